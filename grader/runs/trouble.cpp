#include "runs/trouble.hpp"

#include <algorithm>

#include "feedback/endings.hpp"
#include "support/text.hpp"

namespace cugrade::runs {
namespace {

Trouble stopped_by_runtime(const protocol::RuntimeReport& report) {
  Finding finding{.kind = FindingKind::timeout, .message = "a kernel does not finish"};
  if (!report.observations.empty()) finding = made_safe(report.observations.back().finding);
  if (report.stop != protocol::Stop::unsupported) return {finding};
  finding.kind = FindingKind::unsupported;
  return {finding, "The emulator does not support all that this program uses; grade it on a GPU."};
}

}  // namespace

Finding made_safe(Finding finding) {
  for (std::string* text : {&finding.message, &finding.hint, &finding.detail, &finding.where.file}) {
    *text = printable(shortened(*text, 1000));
  }
  return finding;
}

std::optional<Trouble> trouble_with(const Execution& execution) {
  using sandbox::Ending;
  const Ending ending = execution.outcome.ending;
  // It comes first, so that nothing else that the program arranges can make it pending.
  if (execution.report.stop == protocol::Stop::breach) return stopped_by_runtime(execution.report);
  if (!execution.obstacle.empty()) return Trouble{.pending = execution.obstacle};
  if (execution.lacks_main) {
    return Trouble{Finding{.kind = FindingKind::compile_error,
                           .message = "the program has no main function",
                           .hint = "Keep the starter's main, or write one."}};
  }
  if (execution.report.stop != protocol::Stop::none) return stopped_by_runtime(execution.report);
  if (ending == Ending::exited && execution.lacks_record)
    return Trouble{.pending = "The emulated device left no whole record of the run; grade it again."};
  if (ending == Ending::exited) return std::nullopt;
  if (ending == Ending::starved) {
    return Trouble{.pending = "The program " + feedback::describe(execution.outcome) + "; grade it again."};
  }
  if (ending == Ending::stopped || ending == Ending::deserted) {
    return Trouble{
        Finding{.kind = FindingKind::suspicious,
                .message = "the program damaged its connection to the grader",
                .hint = "Look for a write through a wild pointer, or to a file that you did not open."}};
  }
  // The emulator can tell why the host crashed when it used a device pointer.
  const auto& seen = execution.report.observations;
  if (ending == Ending::signalled && !seen.empty() && seen.back().finding.kind == FindingKind::host_pointer) {
    Finding finding = made_safe(seen.back().finding);
    if (finding.where.line == 0) finding.where = execution.last_line;
    return Trouble{finding};
  }
  Finding finding = feedback::finding_for(execution.outcome);
  if (ending == Ending::signalled || ending == Ending::time_limit || ending == Ending::stack_limit) {
    finding.where = execution.last_line;
  }
  return Trouble{finding};
}

std::optional<Trouble> trouble_with_record(const Execution& execution) {
  const bool was_stopped =
      execution.report.stop != protocol::Stop::none || execution.outcome.ending == sandbox::Ending::stopped;
  if (!execution.lacks_record && !was_stopped) return std::nullopt;
  return trouble_with(execution);
}

std::optional<Finding> first_fault(const protocol::RuntimeReport& report) {
  static constexpr FindingKind faults[] = {FindingKind::out_of_bounds, FindingKind::misaligned,
                                           FindingKind::use_after_free, FindingKind::host_pointer,
                                           FindingKind::crash};
  for (const protocol::Observation& observation : report.observations) {
    if (std::ranges::count(faults, observation.finding.kind) > 0) return made_safe(observation.finding);
  }
  return std::nullopt;
}

}  // namespace cugrade::runs
