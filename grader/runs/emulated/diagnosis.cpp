#include "runs/emulated/diagnosis.hpp"

#include <algorithm>

#include "feedback/calls.hpp"
#include "feedback/facts.hpp"
#include "runs/early_end.hpp"
#include "runs/emulated/budget.hpp"

namespace cugrade::runs {
namespace {

std::optional<TestFinding> fault_behind(const Record& failed, const Record& replay,
                                        const Assignment& assignment) {
  for (const Execution& execution : replay.executions) {
    std::optional<Finding> fault = first_fault(execution.report);
    if (!fault || assignment.is_advisory(fault->kind)) continue;
    if (fault->where.line == 0) fault->where = failed.failure.finding.where;
    return TestFinding{.finding = std::move(*fault), .is_fault = true};
  }
  return std::nullopt;
}

bool is_refused_launch(const protocol::Fact& fact) {
  const auto* call = std::get_if<fact::RefusedCall>(&fact.what);
  return call != nullptr && call->is_launch;
}

/// A refused launch or library call explains any failure. Another refused call explains only one that CUDA's
/// error led to, and a wrong free only a crash.
std::optional<TestFinding> refused_call_behind(const Record& failed, const Record& replay) {
  const TestFinding& symptom = failed.failure;
  for (const bool any_call : {false, symptom.follows_an_error}) {
    for (const Execution& execution : replay.executions) {
      for (const protocol::Fact& fact : execution.report.facts) {
        const bool lost_work =
            is_refused_launch(fact) || std::holds_alternative<fact::RefusedLibraryCall>(fact.what);
        const bool explains =
            fact.kind == FindingKind::api_error
                ? any_call || lost_work
                : fact.kind == FindingKind::wrong_free && symptom.finding.kind == FindingKind::crash;
        if (!explains) continue;
        const Finding finding = feedback::cause_before(feedback::finding_for(fact), symptom.finding);
        return TestFinding{
            .finding = finding, .summary = is_refused_launch(fact) ? finding.message : "", .is_fault = true};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<TestFinding> bad_address_in(const Record& record) {
  for (const Execution& execution : record.executions) {
    const protocol::RuntimeReport& report = execution.report;
    const auto fatal = std::ranges::find_if(report.facts, [](const protocol::Fact& fact) {
      return fact.kind == FindingKind::out_of_bounds &&
             std::holds_alternative<fact::UnfinishedKernel>(fact.what);
    });
    if (report.stray_write || fatal != report.facts.end()) {
      return TestFinding{.finding = feedback::finding_for(report.stray_write ? *report.stray_write : *fatal),
                         .is_fault = true};
    }
  }
  return std::nullopt;
}

Record diagnosed(Record record, Service& service, const Spec& spec) {
  const FindingKind kind = record.failure.finding.kind;
  if (!record.failed() || record.timed_out() || kind == FindingKind::limit ||
      kind == FindingKind::compile_error || kind == FindingKind::suspicious ||
      kind == FindingKind::api_error) {
    return record;
  }
  if (std::optional<TestFinding> cause = record.large ? bad_address_in(record) : std::nullopt;
      cause && !service.assignment().is_advisory(cause->finding.kind)) {
    record.failure = std::move(*cause);
    return record;
  }
  // Launches are refused whether or not kernels run, so even a large test can be replayed for that.
  const bool is_checked = !record.large && (record.failure.is_fault || record.ran_main);
  const Record replay =
      emulate(service, spec.as(Manner::emulated, {.check_safety = is_checked, .skip_kernels = record.large}));
  std::optional<TestFinding> cause;
  if (is_checked) cause = fault_behind(record, replay, service.assignment());
  if (!cause && !service.assignment().is_advisory(FindingKind::api_error))
    cause = refused_call_behind(record, replay);
  if (cause) record.failure = std::move(*cause);
  return record;
}

Record decide_on_the_emulator(Service& service, const Spec& spec) {
  return diagnosed(emulate(service, spec.as(Manner::emulated)), service, spec);
}

}  // namespace cugrade::runs
