// The emulator against a real card: live where there is one, and everywhere against a recording of its
// answers. After adding a case, run the live test with CUGRADE_RECORD=1 on an sm_90 card or later to record
// them anew.

#include <gtest/gtest.h>

#include <cstdlib>
#include <regex>

#include "emulator/card.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cugrade::emulator {
namespace {

const Path recording_path = Path(CUGRADE_SOURCE_DIR) / "tests/emulator/card_answers.tsv";

TEST(Recording, EveryVectorLevelAgreesWithTheCardAndTheOthers) {
  const std::string recording = read_file(recording_path);
  std::map<std::string, std::string> summaries;
  for (const std::string_view line : lines_of(recording)) {
    summaries.emplace(line.substr(0, line.find('\t')), line.substr(line.find('\t') + 1));
  }
  const std::vector<Case>& cases = all_cases();
  ASSERT_EQ(cases.size(), summaries.size());
  const std::vector<Answer> answers = emulated_answers(cases, VectorLevel::baseline);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(disagreement(cases[i], answers[i], summaries[cases[i].name]), "") << cases[i].name;
  }
  for (const VectorLevel level : {VectorLevel::avx2, VectorLevel::avx512}) {
    if (level > best_vector_level()) continue;
    const std::vector<Answer> others = emulated_answers(cases, level);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      EXPECT_TRUE(others[i].output == answers[i].output && others[i].text == answers[i].text)
          << cases[i].name << " at level " << static_cast<int>(level);
    }
  }
}

TEST(LoneThreads, ComputeWhatWholeWarpsDo) {
  std::vector<Case> cases = instruction_cases();
  const std::regex needs_company("lane|bar|\\.sync|%|activemask|own_shared");
  std::erase_if(cases, [&](const Case& test) { return std::regex_search(test.name, needs_company); });
  ASSERT_GT(cases.size(), 500);
  const std::vector<Answer> together = emulated_answers(cases, best_vector_level());
  for (Case& test : cases) test.grid.x *= std::exchange(test.block.x, 1);
  const std::vector<Answer> alone = emulated_answers(cases, best_vector_level());
  for (std::size_t i = 0; i < cases.size(); ++i)
    EXPECT_TRUE(alone[i].output == together[i].output) << cases[i].name;
}

TEST(RealCard, AgreesWithTheEmulator) {
  Card card;
  if (card.architecture() < 75) GTEST_SKIP() << "there is no GPU of compute capability 7.5 or later";
  const std::vector<Case>& cases = all_cases();
  const std::vector<Answer> answers = emulated_answers(cases, best_vector_level());
  std::string recording;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (cases[i].architecture > card.architecture()) continue;
    const std::string summary = summary_of(cases[i], card.run(cases[i]));
    EXPECT_EQ(disagreement(cases[i], answers[i], summary), "") << cases[i].name;
    recording += cases[i].name + "\t" + summary + "\n";
  }
  if (std::getenv("CUGRADE_RECORD") != nullptr) write_atomically(recording_path, recording);
}

}  // namespace
}  // namespace cugrade::emulator
