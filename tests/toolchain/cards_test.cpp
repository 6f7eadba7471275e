#include <gmock/gmock.h>

#include "sandbox/process.hpp"

namespace cugrade::toolchain {
namespace {

using testing::HasSubstr;

class Cards : public testing::Test {
 protected:
  std::string listed_with(std::vector<std::string> variables) const {
    const Path program = CUGRADE_LIST_CARDS;
    variables.insert(variables.begin(), {"env", "-u", "CUDA_VISIBLE_DEVICES", "MOCK_CUDA=13000",
                                         "LD_LIBRARY_PATH=" + program.parent_path().string(),
                                         "XDG_CACHE_HOME=" + cache_.path().string()});
    variables.push_back(program);
    return sandbox::run_trusted({.arguments = variables}).output;
  }

  TemporaryFolder cache_;
};

TEST_F(Cards, TheIdleUsableOneIsChosen) {
  const std::string listed = listed_with({});
  EXPECT_THAT(listed,
              HasSubstr("Mock H100, GPU-a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0, 90, 16384 MB\nMock T4"));
  EXPECT_THAT(listed, HasSubstr("cannot build for the Mock K80 (compute capability 3.7)"));
  EXPECT_THAT(listed, HasSubstr("chosen: Mock T4"));
}

TEST_F(Cards, TheyAreRememberedForEachChoiceOfDevices) {
  EXPECT_EQ(listed_with({"MOCK_BROKEN=1"}), "chosen: none\n");
  const std::string listed = listed_with({});
  EXPECT_EQ(listed_with({"MOCK_BROKEN=1"}), listed);
  EXPECT_THAT(listed_with({"CUDA_VISIBLE_DEVICES=0"}), HasSubstr("chosen: Mock H100"));
}

TEST_F(Cards, ExclusiveProcessModeIsNamedWithItsRemedy) {
  EXPECT_THAT(listed_with({}), Not(HasSubstr("exclusive")));
  EXPECT_THAT(listed_with({"MOCK_EXCLUSIVE=1"}),
              AllOf(HasSubstr("The Mock H100 is in exclusive-process mode"), HasSubstr("Ask the site")));
}

TEST_F(Cards, AnOldDriverMakesThemUnusable) {
  EXPECT_THAT(listed_with({"MOCK_CUDA=11080"}),
              AllOf(HasSubstr("The driver runs CUDA 11 at most"), HasSubstr("chosen: none")));
}

}  // namespace
}  // namespace cugrade::toolchain
