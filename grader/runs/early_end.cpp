#include "runs/early_end.hpp"

#include <algorithm>

#include "feedback/calls.hpp"
#include "feedback/endings.hpp"
#include "feedback/facts.hpp"
#include "feedback/notes.hpp"
#include "feedback/runaways.hpp"

namespace cugrade::runs {
namespace {

EarlyEnd stopped_by_runtime(const protocol::RuntimeReport& report) {
  if (report.stop == protocol::Stop::calls && !report.facts.empty())
    return {feedback::endless_calls(report.facts.back())};
  Finding finding =
      report.facts.empty() ? feedback::endless_kernel() : feedback::finding_for(report.facts.back());
  if (report.stop != protocol::Stop::unsupported) return {finding};
  finding.kind = FindingKind::unsupported;
  return {finding, feedback::notes::beyond_the_emulator};
}

}  // namespace

std::optional<EarlyEnd> early_end_of(const Execution& execution) {
  using sandbox::Ending;
  const Ending ending = execution.outcome.ending;
  // It comes first, so that nothing else that the program arranges can make it pending.
  if (execution.report.stop == protocol::Stop::breach) return stopped_by_runtime(execution.report);
  if (!execution.obstacle.empty()) return EarlyEnd{.pending = execution.obstacle};
  if (execution.lacks_main) return EarlyEnd{feedback::lacks_main()};
  if (execution.report.stop != protocol::Stop::none) return stopped_by_runtime(execution.report);
  if (ending == Ending::exited && execution.lacks_record)
    return EarlyEnd{.pending = feedback::notes::no_whole_record};
  if (ending == Ending::exited) return std::nullopt;
  if (ending == Ending::starved) return EarlyEnd{.pending = feedback::notes::starved(execution.outcome)};
  if (ending == Ending::stopped || ending == Ending::deserted) return EarlyEnd{feedback::damaged_channel()};
  // The emulator can tell why the host crashed when it used a device pointer.
  const auto& seen = execution.report.facts;
  if (ending == Ending::signalled && !seen.empty() && seen.back().kind == FindingKind::host_pointer) {
    Finding finding = feedback::finding_for(seen.back());
    if (finding.where.line == 0) finding.where = execution.last_line;
    return EarlyEnd{finding};
  }
  for (const protocol::Fact& fact : seen) {
    if (ending == Ending::signalled && std::holds_alternative<fact::FreedByHost>(fact.what))
      return EarlyEnd{feedback::finding_for(fact)};
  }
  Finding finding = feedback::finding_for(execution.outcome);
  if (ending == Ending::signalled || ending == Ending::time_limit || ending == Ending::stack_limit) {
    finding.where = execution.last_line;
  }
  return EarlyEnd{finding};
}

std::optional<EarlyEnd> early_end_in_record(const Execution& execution) {
  const bool was_stopped =
      execution.report.stop != protocol::Stop::none || execution.outcome.ending == sandbox::Ending::stopped;
  if (!execution.lacks_record && !was_stopped) return std::nullopt;
  return early_end_of(execution);
}

std::optional<Finding> first_fault(const protocol::RuntimeReport& report) {
  static constexpr FindingKind faults[] = {FindingKind::out_of_bounds, FindingKind::misaligned,
                                           FindingKind::use_after_free, FindingKind::host_pointer,
                                           FindingKind::crash};
  for (const protocol::Fact& fact : report.facts) {
    if (std::ranges::count(faults, fact.kind) > 0) return feedback::finding_for(fact);
  }
  return std::nullopt;
}

}  // namespace cugrade::runs
