// The `safety` check: all the points if the chosen kinds of fault are absent, and none otherwise. A wrong
// result costs nothing here; a crash does, since what follows it was never looked at.

#include "checks/safety.hpp"

#include <algorithm>

#include "checks/observed_run.hpp"
#include "checks/sanitizer.hpp"
#include "checks/suspicions.hpp"
#include "feedback/facts.hpp"
#include "feedback/hidden_tests.hpp"
#include "feedback/notes.hpp"
#include "feedback/repeats.hpp"
#include "runs/early_end.hpp"

namespace cugrade::checks {
namespace {

using runs::Record;
using runs::Status;

constexpr std::size_t most_safety_findings = 12;

bool is_bad_address(const Finding& finding) {
  return finding.kind == FindingKind::out_of_bounds || finding.kind == FindingKind::misaligned ||
         finding.kind == FindingKind::use_after_free || finding.kind == FindingKind::host_pointer;
}

/// Gathers the findings of a workload's runs: each cause once, with the tests that met it.
class SafetyLedger {
 public:
  SafetyLedger(const SafetySpec& spec, const Assignment& assignment) : spec_(spec), assignment_(assignment) {}

  void add(const Finding& finding, const runs::Test& test) {
    if (std::ranges::count(spec_.kinds, finding.kind) == 0) return;
    Finding marked = finding;
    if (spec_.strict_barriers && finding.kind == FindingKind::barrier_divergence) marked.advisory = false;
    marked.advisory |= assignment_.is_advisory(finding.kind);
    enter(std::move(marked), test, "");
  }

  void add_emulated(const Record& result) {
    for (const runs::Execution& execution : result.executions) {
      const SafetyAudit audit = audit_safety(execution);
      for (const Finding& finding : audit.findings) add(finding, result.test);
      if (!audit.fatal || result.pending()) continue;
      const bool follows_a_refusal = result.failure.finding.kind == FindingKind::api_error;
      add_fatal(follows_a_refusal ? result.failure.finding : *audit.fatal, result.test,
                follows_a_refusal ? result.failure.summary : "");
    }
  }

  /// It costs the points whatever its kind.
  void add_fatal(const Finding& finding, const runs::Test& test, const std::string& summary = "") {
    has_stopped_ = true;
    enter(finding, test, summary);
  }

  bool is_lost() const {
    return has_stopped_ ||
           std::ranges::any_of(findings_, [](const Finding& finding) { return !finding.advisory; });
  }
  bool has_stopped() const { return has_stopped_; }

  const std::vector<Finding>& all_findings() const { return findings_; }
  std::vector<Finding> findings() const {
    std::vector<Finding> shown = findings_;
    std::stable_partition(shown.begin(), shown.end(),
                          [](const Finding& finding) { return !finding.advisory; });
    shown.resize(std::min(shown.size(), most_safety_findings));
    return shown;
  }

 private:
  void enter(Finding finding, const runs::Test& test, const std::string& summary) {
    feedback::add_fault_of_a_test(
        findings_,
        feedback::fault_for_student(std::move(finding), {test.name, test.hidden}, assignment_, summary));
  }

  const SafetySpec& spec_;
  const Assignment& assignment_;
  std::vector<Finding> findings_;
  bool has_stopped_ = false;
};

SafetyLedger ledger_of(const std::vector<Record>& results, const ObservedRun& run, const SafetySpec& spec,
                       const Context& context) {
  SafetyLedger ledger(spec, context.assignment);
  for (const Record& result : results) ledger.add_emulated(result);
  for (const Record& result : results) {
    if (ledger.is_lost()) break;
    for (const Finding& finding : try_suspicions(result, run.spec_for(result.test), context.runs))
      ledger.add(finding, result.test);
  }
  return ledger;
}

/// A test that could not even call the code, or code that failed before its first kernel, shows nothing safe.
const Record* failure_before_any_work(const std::vector<Record>& results) {
  std::uint64_t launches = 0;
  for (const Record& result : results) {
    if (result.failed() && result.failure.finding.kind == FindingKind::compile_error) return &result;
    for (const runs::Execution& execution : result.executions) launches += execution.report.launches;
  }
  const auto failed = std::ranges::find_if(results, &Record::failed);
  return launches == 0 && failed != results.end() ? &*failed : nullptr;
}

/// Settles on the card the results that the emulator left to one. False if there were none.
bool consult_sanitizer(std::vector<Record>& results, SafetyLedger& ledger, const ObservedRun& run,
                       const SafetySpec& spec, const Context& context) {
  bool has_decided = false;
  for (Record& result : results) {
    if (result.status != Status::pending || !result.needs_gpu || ledger.is_lost()) continue;
    const SanitizerReport report = sanitize(spec.kinds, context, run.spec_for(result.test));
    for (const Finding& finding : report.findings) ledger.add(finding, result.test);
    result.needs_gpu = false;
    if (!report.obstacle.empty() && !ledger.is_lost()) {
      result.reason = feedback::notes::sanitizer_failed(report.obstacle);
      break;
    }
    result.status = Status::passed;
    has_decided = true;
  }
  return has_decided;
}

/// A check with no points of its own can still block others.
bool can_cost_points(const Check& check, const Assignment& assignment) {
  return check.points > 0 || std::ranges::any_of(assignment.checks, [&](const Check& other) {
           return std::ranges::count(other.needs, check.id, &Need::id) > 0;
         });
}

}  // namespace

SafetyAudit audit_safety(const runs::Execution& execution) {
  SafetyAudit audit;
  const std::optional<runs::EarlyEnd> early_end = runs::early_end_of(execution);
  std::span<const protocol::Fact> facts = execution.report.facts;
  // The runtime's reason for stopping is the early end.
  if (execution.report.stop != protocol::Stop::none && !facts.empty()) {
    facts = facts.first(facts.size() - 1);
  }
  for (const protocol::Fact& fact : facts) {
    Finding finding = feedback::finding_for(fact);
    finding.advisory = fact.is_doubtful;
    if (finding.kind == FindingKind::crash && !audit.fatal) {
      // The checkers know more of a fault than the runtime, which reports it next.
      const auto cause = std::find_if(audit.findings.rbegin(), audit.findings.rend(), is_bad_address);
      audit.fatal = cause != audit.findings.rend() ? *cause : finding;
    }
    feedback::add_fault_of_a_run(audit.findings, finding.kind == FindingKind::crash ? *audit.fatal : finding);
  }
  if (!audit.fatal && early_end && !early_end->is_pending())
    feedback::add_fault_of_a_run(audit.findings, audit.fatal.emplace(*early_end->finding));
  return audit;
}

std::vector<Finding> charged_faults(Context context) {
  context.only_tests.clear();
  std::vector<Finding> faults;
  for (const Check& check : context.assignment.checks) {
    const auto* spec = std::get_if<SafetySpec>(&check.spec);
    if (spec == nullptr || !can_cost_points(check, context.assignment)) continue;
    const ObservedRun run(spec->workload, context, {.check_safety = true});
    const SafetyLedger ledger = ledger_of(run.emulate(), run, *spec, context);
    for (const Finding& finding : ledger.all_findings()) {
      if (!finding.advisory) faults.push_back(finding);
    }
  }
  return faults;
}

bool would_charge(FindingKind kind, const Assignment& assignment) {
  return !assignment.is_advisory(kind) && std::ranges::any_of(assignment.checks, [&](const Check& check) {
    const auto* spec = std::get_if<SafetySpec>(&check.spec);
    return spec != nullptr && std::ranges::count(spec->kinds, kind) > 0 && can_cost_points(check, assignment);
  });
}

Verdict judge(const SafetySpec& spec, const Context& context) {
  const ObservedRun run(spec.workload, context, {.check_safety = true});
  run.prepare();
  std::vector<Record> results = run.emulate();
  SafetyLedger ledger = ledger_of(results, run, spec, context);
  if (const Record* failed = failure_before_any_work(results); failed != nullptr && !ledger.is_lost()) {
    ledger.add_fatal(failed->failure.finding, failed->test, failed->failure.summary);
  }
  const bool used_sanitizer = context.settings.card && consult_sanitizer(results, ledger, run, spec, context);

  Verdict verdict{.findings = ledger.findings()};
  if (used_sanitizer) verdict.note = feedback::notes::sanitizer_decided;
  if (ledger.has_stopped()) verdict.note = feedback::notes::must_run_to_its_end;
  if (ledger.is_lost()) return verdict;
  run.compare_with_the_card(results, verdict);
  const std::string undecided = run.undecided(results);
  (undecided.empty() ? verdict.earned : verdict.pending) = 1;
  if (undecided.empty()) return verdict;
  verdict.note = feedback::notes::no_fault_so_far(undecided);
  if (!context.settings.card && waits_for_a_card(results)) verdict.figures["needs_gpu"] = 1;
  for (const Finding& finding : findings_from(results, context.assignment)) {
    if (finding.kind == FindingKind::unsupported) verdict.findings.push_back(finding);
  }
  return verdict;
}

}  // namespace cugrade::checks
