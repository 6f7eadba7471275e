#include <gmock/gmock.h>

#include "feedback/facts.hpp"
#include "runtime/scenario.hpp"
#include "support/text.hpp"
#include "toolchain/line_table.hpp"

namespace cugrade::runtime {
namespace {

using testing::HasSubstr;

std::string unsound_line(int line) {
  const std::string source = read_file(Path(CUGRADE_SOURCE_DIR) / "tests/runtime/programs/unsound.cu");
  return std::string(lines_of(source).at(line - 1));
}

std::string unsound_line(const protocol::HostStack& stack) {
  return unsound_line(toolchain::LineTable(program_path("unsound")).student_frames(stack).at(0).line);
}

std::vector<protocol::Fact> facts_of(const std::string& scenario) {
  return play("unsound", scenario, {.check_safety = true}).report.facts;
}

TEST(GraphsAndTextures, SoundProgramsHaveNoFacts) {
  for (const char* scenario : {"ordered_nodes", "sound_picture"}) {
    for (const protocol::Fact& fact : facts_of(scenario))
      ADD_FAILURE() << feedback::finding_for(fact).message;
  }
}

TEST(GraphsAndTextures, AKernelCanAskForAnObjectsSize) {
  EXPECT_EQ(play("unsound", "sound_picture").outcome.output, "8 by 4 by 1\n");
}

TEST(GraphsAndTextures, EachMistakeIsNamedAtItsLine) {
  struct Mistake {
    const char* scenario;
    FindingKind kind;
    const char* line;
    const char* words;
  };
  for (const auto& [scenario, kind, line, words] : std::initializer_list<Mistake>{
           {"unordered_nodes", FindingKind::race, "// later node", "twice"},
           {"stale_graph_memory", FindingKind::use_after_free, "void set(", "freed"},
           {"wait_in_capture", FindingKind::api_error, "// wait in capture", "not allowed during a capture"},
           {"unwritten_texels", FindingKind::uninitialized_read, "// fetch", "sample"},
           {"racing_texels", FindingKind::race, "// paint", "paint"},
           {"outside_surface", FindingKind::crash, "// paint", "its x is 32, and the last is 28"},
           {"destroyed_texture", FindingKind::crash, "// fetch", "a texture object that was never created"},
           {"freed_array", FindingKind::use_after_free, "// fetch", "freed"},
           {"leaked_array", FindingKind::leak, "// array", "128 bytes"},
           {"oversized_resource", FindingKind::out_of_bounds, "// index", "thread 8"}}) {
    SCOPED_TRACE(scenario);
    const protocol::Fact fact = facts_of(scenario).at(0);
    EXPECT_EQ(fact.kind, kind);
    EXPECT_THAT(fact.where.line != 0 ? unsound_line(fact.where.line) : unsound_line(fact.stack),
                HasSubstr(line));
    EXPECT_THAT(feedback::finding_for(fact).message, HasSubstr(words));
  }
}

TEST(GraphsAndTextures, AKernelCountsAndTakesTimeWhenItsGraphIsLaunched) {
  const protocol::RuntimeReport report = play("unsound", "ordered_nodes", {.trace = true}).report;
  EXPECT_EQ(report.launches, 6);
  std::vector<std::string> timed;
  for (const protocol::Event& event : report.events) {
    if (std::ranges::count(event.phases, Phase::kernel) > 0) timed.push_back(event.name);
  }
  EXPECT_EQ(timed, std::vector<std::string>(3, "cudaGraphLaunch"));
}

TEST(GraphsAndTextures, AFetchCountsAsALoadOfEachTexelThatItWeighs) {
  const auto requests = [](const char* scenario) {
    std::uint64_t sum = 0;
    for (const auto& line : play("unsound", scenario, {.count_efficiency = true}).report.counts)
      sum += line.global_load_requests;
    return sum;
  };
  EXPECT_EQ(requests("sound_picture"), 1);
  EXPECT_EQ(requests("unwritten_texels"), 2);
}

}  // namespace
}  // namespace cugrade::runtime
