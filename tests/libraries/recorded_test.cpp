// recorded/PROGRAM.txt is what a card printed. The emulated libraries must print the same, within the error
// that a line states, and so must any card at hand. To record anew, run the tests on a card with
// CUGRADE_RECORD=1.

#include <cstdlib>

#include "libraries/library_program.hpp"
#include "support/text.hpp"
#include "toolchain/cards.hpp"

namespace cugrade::libraries {
namespace {

struct Program {
  const char* name;
  const char* header;
};

Path recording_of(const Program& program) {
  return tests_folder() / "recorded" / (program.name + std::string(".txt"));
}

/// But for the real cuBLAS's own complaints.
std::vector<std::string> lines_in(const std::string& output) {
  std::vector<std::string> lines;
  for (const std::string_view line : lines_of(output)) {
    if (!line.starts_with(" ** On entry to")) lines.emplace_back(line);
  }
  return lines;
}

void expect_line(const std::string& found, const std::string& recorded) {
  constexpr std::string_view before_sum = ", sum ", before_error = " within ";
  const std::size_t sum_at = recorded.rfind(before_sum) + before_sum.size();
  const std::size_t error_at = recorded.rfind(before_error);
  if (error_at == std::string::npos || found.compare(0, sum_at, recorded, 0, sum_at) != 0) {
    EXPECT_EQ(found, recorded);
    return;
  }
  EXPECT_NEAR(std::stod(found.substr(sum_at)), std::stod(recorded.substr(sum_at)),
              std::stod(recorded.substr(error_at + before_error.size())))
      << recorded;
}

class RecordedLibrary : public testing::TestWithParam<Program> {
 protected:
  void SetUp() override {
    if (!toolkit_has(GetParam().header)) GTEST_SKIP() << "this toolkit has no " << GetParam().header;
  }

  static void expect_the_recording(const runs::Execution& execution) {
    const std::vector<std::string> found = lines_in(execution.outcome.output);
    const std::vector<std::string> recorded = lines_in(read_file(recording_of(GetParam())));
    EXPECT_TRUE(execution.outcome.succeeded());
    EXPECT_EQ(found.size(), recorded.size());
    for (std::size_t i = 0; i < std::min(found.size(), recorded.size()); ++i)
      expect_line(found[i], recorded[i]);
  }
};

TEST_P(RecordedLibrary, EmulatorPrintsTheSame) {
  expect_the_recording(run_of(built(GetParam().name), "", {.check_safety = true}));
}

TEST_P(RecordedLibrary, CardPrintsTheSame) {
  const std::optional<toolchain::Card> card = toolchain::least_busy_card();
  if (!card) GTEST_SKIP() << "this machine has no GPU";
  const runs::Execution execution = run_of(built(GetParam().name, card), "", {}, card);
  if (std::getenv("CUGRADE_RECORD") != nullptr)
    write_atomically(recording_of(GetParam()), execution.outcome.output);
  expect_the_recording(execution);
}

INSTANTIATE_TEST_SUITE_P(, RecordedLibrary,
                         testing::Values(Program{"blas", "cublas_v2.h"}, Program{"legacy", "cublas.h"},
                                         Program{"fft", "cufft.h"}, Program{"random", "curand.h"},
                                         Program{"sparse", "cusparse.h"}),
                         [](const auto& program) { return program.param.name; });

}  // namespace
}  // namespace cugrade::libraries
