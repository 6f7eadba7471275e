#include "checks/sanitizer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "feedback/run_notes.hpp"

namespace cugrade::checks {
namespace {

struct Tool {
  const char* name;
  std::vector<std::string> options;
  std::vector<FindingKind> kinds;
};

std::vector<Tool> tools_for(const std::vector<FindingKind>& kinds) {
  using enum FindingKind;
  std::vector<Tool> tools = {{"memcheck",
                              {"--leak-check=full", "--padding=256"},
                              {out_of_bounds, misaligned, use_after_free, host_pointer, leak}},
                             {"racecheck", {"--racecheck-num-workers=2"}, {race}},
                             // Copying a partly written buffer is no fault.
                             {"initcheck", {"--check-api-memory-access=no"}, {uninitialized_read}},
                             {"synccheck", {}, {barrier_divergence}}};
  std::erase_if(tools, [&](const Tool& tool) {
    return std::ranges::find_first_of(tool.kinds, kinds) == tool.kinds.end();
  });
  return tools;
}

}  // namespace

SanitizerReport sanitize(const std::vector<FindingKind>& kinds, const Context& context,
                         const runs::Spec& work) {
  std::vector<std::string> files = context.assignment.files;
  files.insert(files.end(), context.assignment.supplied.begin(), context.assignment.supplied.end());
  const std::vector<Tool> tools = tools_for(kinds);
  std::vector<runs::Record> records(tools.size());
  context.runs.for_each(tools.size(), [&](std::size_t i) {
    runs::Spec spec = work.as(runs::Manner::sanitized);
    spec.tool = tools[i].options;
    spec.tool.push_back(fmt::format("--tool={}", tools[i].name));
    records[i] = context.runs.run(spec);
  });

  SanitizerReport whole;
  for (const runs::Record& record : records) {
    if (record.executions.empty())
      whole.obstacle = record.pending() ? record.reason : feedback::clauses::nothing_to_sanitize;
    for (const runs::Execution& execution : record.executions) {
      const SanitizerReport part = feedback::read_sanitizer_log(execution.tool_log, files);
      whole.findings.insert(whole.findings.end(), part.findings.begin(), part.findings.end());
      if (!execution.obstacle.empty()) whole.obstacle = feedback::clauses::card_refused_the_sanitizer;
      if (!part.obstacle.empty()) whole.obstacle = part.obstacle;
    }
  }
  return whole;
}

}  // namespace cugrade::checks
