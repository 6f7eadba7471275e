// recorded/PROGRAM-SCENARIO.txt is what a card printed. The emulated runtime must print the same, and so must
// any card at hand. To record anew, run the tests on a card with CUGRADE_RECORD=1.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "runtime/scenario.hpp"
#include "support/text.hpp"
#include "toolchain/cards.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::runtime {
namespace {

Path recording_of(const std::string& program, const std::string& scenario) {
  return Path(CUGRADE_SOURCE_DIR) / "tests/runtime/recorded" / (program + "-" + scenario + ".txt");
}

std::string transcript(const sandbox::Outcome& outcome) {
  std::string text = outcome.output;
  // The recordings are of CUDA 13, which has one name for these two errors.
  const std::string older_name = "cudaErrorInvalidConfiguration";
  for (std::size_t at = 0;
       toolchain::toolkit().major < 13 && (at = text.find(older_name)) != std::string::npos;) {
    text.replace(at, older_name.size(), "cudaErrorInvalidValue");
  }
  return text +
         fmt::format("exit status {}\n", outcome.signal != 0 ? 128 + outcome.signal : outcome.exit_code);
}

std::vector<std::string> scenarios_of(const std::string& program) {
  const std::string listing = play(program, "").outcome.output;
  const std::vector<std::string_view> names = lines_of(listing);
  EXPECT_THAT(names, testing::Not(testing::IsEmpty()));
  return {names.begin(), names.end()};
}

class Recorded : public testing::TestWithParam<std::string> {};

TEST_P(Recorded, EmulatorPrintsTheSame) {
  for (const std::string& scenario : scenarios_of(GetParam())) {
    EXPECT_EQ(transcript(play(GetParam(), scenario).outcome), read_file(recording_of(GetParam(), scenario)))
        << scenario;
  }
}

TEST_P(Recorded, TracingChangesNoOutput) {
  for (const std::string& scenario : scenarios_of(GetParam())) {
    EXPECT_EQ(transcript(play(GetParam(), scenario, protocol::Experiment{.trace = true}).outcome),
              read_file(recording_of(GetParam(), scenario)))
        << scenario;
  }
}

TEST_P(Recorded, CardPrintsTheSame) {
  if (toolchain::cards().empty()) GTEST_SKIP() << "this machine has no GPU";
  // The driver's own libraries may be on the inherited path.
  const char* inherited = std::getenv("LD_LIBRARY_PATH");
  const std::string path =
      toolchain::toolkit().library_folder.string() + ":" + (inherited != nullptr ? inherited : "");
  for (const std::string& scenario : scenarios_of(GetParam())) {
    const std::string printed =
        transcript(sandbox::run_trusted(scenario_command(GetParam(), scenario, path), 60));
    if (std::getenv("CUGRADE_RECORD") != nullptr)
      write_atomically(recording_of(GetParam(), scenario), printed);
    EXPECT_EQ(printed, read_file(recording_of(GetParam(), scenario))) << scenario;
  }
}

INSTANTIATE_TEST_SUITE_P(, Recorded,
                         testing::Values("errors", "features", "graphs", "textures", "libraries", "separate"),
                         [](const auto& program) { return program.param; });

}  // namespace
}  // namespace cugrade::runtime
