#include "sandbox/user_id.hpp"

#include <sys/stat.h>

#include <cmath>

#include "sandbox/fixture.hpp"
#include "support/environment.hpp"

namespace cugrade::sandbox {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class UserId : public testing::Test {
 protected:
  void SetUp() override {
    if (environment_variable("CUGRADE_SANDBOX") != "user-id") GTEST_SKIP() << "another mechanism is in use";
    ASSERT_EQ(mechanism(), Mechanism::user_id) << obstacle_to_user_ids();
  }

  const TemporaryFolder folder_;
};

TEST_F(UserId, EachFolderHasItsOwn) {
  const auto ids_in = [](const Path& folder) {
    return run({.arguments = {"id", "-u"}, .folder = folder}, {}).output;
  };
  const std::string first = ids_in(folder_.path());
  EXPECT_GE(std::stoul(first), 30'000);
  EXPECT_EQ(ids_in(folder_.path()), first);
  EXPECT_NE(ids_in({}), first);
}

TEST_F(UserId, FilesThatComeLaterAreHandedOver) {
  SocketPair go;
  Command command = shell("read -r line <&3; echo new >data/file && echo new >data/other");
  command.descriptors = {{3, go.theirs.get()}};
  Process process(command, as_compiler());
  write_files(process.folder(), {{"data/file", "old"}});
  process.hand_over_folder();
  write_all(go.ours.get(), "\n");
  EXPECT_TRUE(process.wait().succeeded());
}

TEST_F(UserId, ALinkedFileOfAClosedFolderIsReadOnlyAndCostsNoDisk) {
  write_files(folder_.path(), {{"data", std::string(2 << 20, 'x')}});
  const TemporaryFolder work;
  create_symlink(folder_.path() / "data", work.path() / "data");
  Command command = shell("wc -c <data; echo spoilt >data");
  command.folder = work.path();
  Confinement confinement = as_compiler({.disk_mb = 1});
  confinement.linked = {folder_.path() / "data"};
  const Outcome outcome = run(command, confinement);
  EXPECT_EQ(outcome.ending, Ending::exited);
  EXPECT_EQ(outcome.output, "2097152\n");
  EXPECT_EQ(file_size(folder_.path() / "data"), 2 << 20);
}

TEST_F(UserId, ASecretThatIsOpenIsRefused) {
  write_files(folder_.path(), {{"course/hidden_test.cpp", ""}});
  const auto require = [&] { require_hidden({folder_.path() / "course"}); };
  EXPECT_NO_THROW(require());
  chmod(folder_.path().c_str(), 0711);
  EXPECT_THAT(require, ThrowsMessage<GraderError>(HasSubstr("Close it with `chmod o= ")));
}

TEST_F(UserId, AToolThatIsClosedIsOurFailure) {
  write_files(folder_.path(), {{"cuda/include/cuda.h", ""}});
  EXPECT_THAT([&] { run(probe("address"), {.readable = {folder_.path() / "cuda"}}); },
              ThrowsMessage<GraderError>(HasSubstr(folder_.path().string() + " is closed to other users")));
}

TEST_F(UserId, AFolderThatAllCanWriteIsAnObstacle) {
  chmod(folder_.path().c_str(), 0777);
  setenv("TMPDIR", folder_.path().c_str(), 1);
  EXPECT_THAT(obstacle_to_user_ids(), HasSubstr("chmod o-w"));
  {
    const SoleUse sole_use;
    EXPECT_EQ(obstacle_to_user_ids(), "");
  }
  EXPECT_THAT(open_shared_folders(), testing::ElementsAre(folder_.path()));
  unsetenv("TMPDIR");
}

TEST(Deadline, EndsWhatRunsAndStartsNoMore) {
  set_deadline(0.5);
  EXPECT_EQ(run(probe("rest"), as_program()).ending, Ending::starved);
  EXPECT_THAT([] { run(probe("rest"), as_program()); }, ThrowsMessage<GraderError>(HasSubstr("ran out")));
  set_deadline(INFINITY);
}

}  // namespace
}  // namespace cugrade::sandbox
