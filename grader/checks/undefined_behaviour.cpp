#include "checks/undefined_behaviour.hpp"

#include <algorithm>

#include "checks/chosen_tests.hpp"
#include "checks/safety.hpp"
#include "feedback/causes.hpp"
#include "runs/emulated/budget.hpp"
#include "runs/emulated/diagnosis.hpp"
#include "runs/emulated/large.hpp"

namespace cugrade::checks {
namespace {

using protocol::Luck;
using runs::Record;

bool is_a_matter_of_chance(const Finding& fault) {
  return fault.kind == FindingKind::race || fault.kind == FindingKind::uninitialized_read ||
         fault.kind == FindingKind::missing_wait;
}

/// A suspicion counts only where the test failed, since right programs raise them too.
bool has_a_fact(const Record& record, auto is_wanted) {
  return std::ranges::any_of(record.executions, [&](const runs::Execution& execution) {
    return std::ranges::any_of(execution.report.facts, is_wanted) ||
           (record.failed() && std::ranges::any_of(execution.report.suspicions, is_wanted));
  });
}

/// A thread that exits before a barrier leaves nothing to chance.
bool has_a_fault(const Record& checked) {
  return has_a_fact(checked, [](const protocol::Fact& fact) {
    const auto* barrier = std::get_if<fact::MissedBarrier>(&fact.what);
    return feedback::can_spoil_a_result(fact.kind) &&
           (barrier == nullptr || barrier->instead != fact::MissedBarrier::Instead::left);
  });
}

bool has_a_sure_race(const Record& checked) {
  return has_a_fact(checked, [](const protocol::Fact& fact) {
    return fact.kind == FindingKind::race && !fact.is_doubtful;
  });
}

/// A spent budget is no hang yet, since a larger one may be due.
bool is_stuck(const Record& checked) { return checked.timed_out() && !spent_budget(checked); }

Record at_the_usual_luck(const Context& context, const runs::Spec& spec, const Record& checked) {
  return checked.timed_out() ? emulate_further(context.runs, spec, checked) : emulate(context.runs, spec);
}

/// It asks for the runs, and not which have ended so far, so that the order of the tests plays no part.
bool hangs_in_a_small_test(const Context& context, const UndefinedBehaviour& undefined) {
  const auto hangs = [&](const runs::Test& test) {
    const runs::Spec spec = context.spec_for(test);
    const Record& checked = checked_run(context.runs, spec);
    // A forgiving run may yet pass one with a charged fault.
    return checked.timed_out() && at_the_usual_luck(context, spec, checked).timed_out() &&
           !(has_a_fault(checked) && undefined.is_charged_for(spec));
  };
  // Tests of speed are long, and seldom marked as large.
  return std::ranges::any_of(context.assignment.checks, [&](const Check& check) {
    const auto* spec = std::get_if<TestsSpec>(&check.spec);
    return spec != nullptr && std::ranges::any_of(choose_tests(spec->selection, context).tests, hangs);
  });
}

Record as_failed(Record record) {
  record.status = runs::Status::failed;
  record.reason.clear();
  record.needs_gpu = false;
  return record;
}

Record as_forgiven(Record record) {
  record.was_forgiven = true;
  return record;
}

}  // namespace

UndefinedBehaviour::UndefinedBehaviour(const Context& context)
    : context_(context), charged_(std::async(std::launch::deferred, [&context] {
        std::vector<Finding> faults = charged_faults(context);
        std::erase_if(faults, [](const Finding& fault) { return !feedback::can_spoil_a_result(fault.kind); });
        return faults;
      })) {}

bool UndefinedBehaviour::is_charged_for(const runs::Spec& work) const {
  return !charged_.get().empty() &&
         has_a_fact(checked_run(context_.runs, work), [&](const protocol::Fact& fact) {
           return std::ranges::count(charged_.get(), fact.kind, &Finding::kind) > 0;
         });
}

std::optional<Finding> UndefinedBehaviour::charged_chance() const {
  const auto fault = std::ranges::find_if(charged_.get(), is_a_matter_of_chance);
  return fault == charged_.get().end() ? std::nullopt : std::optional(*fault);
}

Record UndefinedBehaviour::whatever_the_luck(const runs::Test& test, const Record& checked) {
  const runs::Spec spec = context_.spec_for(test);
  Record usual = at_the_usual_luck(context_, spec, checked);
  // As in a large test, an answer that has run away elsewhere is not taken to be only slow.
  if (usual.pending() && spent_budget(usual) && hangs_in_a_small_test(context_, *this))
    usual = as_failed(std::move(usual));
  if (usual.failed() && has_a_fault(checked) && is_charged_for(spec)) {
    Record forgiving = emulate(context_.runs, context_.spec_for(test, {.luck = Luck::forgiving}));
    has_forgiven_ = has_forgiven_ || forgiving.passed();
    if (forgiving.passed()) return as_forgiven(std::move(forgiving));
  }
  if (usual.passed() && has_a_sure_race(checked) && !context_.assignment.is_advisory(FindingKind::race) &&
      std::ranges::count(charged_.get(), FindingKind::race, &Finding::kind) == 0) {
    // A block that waits for a later wave waits for ever there, so only a wrong value counts.
    const Record& crowded = context_.runs.run(
        context_.spec_for(test, {.instruction_budget = budget_for_a_small_run, .luck = Luck::crowded}));
    if (crowded.failed() && crowded.failure.finding.kind == FindingKind::wrong_result) return crowded;
  }
  if (usual.ran_away()) has_hung_ = true;
  if (usual.failed()) has_failed_ = true;
  return diagnosed(std::move(usual), context_.runs, spec);
}

Record UndefinedBehaviour::decide(const runs::Test& test) {
  const Record& checked = checked_run(context_.runs, context_.spec_for(test));
  return checked.passed() && !has_a_fault(checked) ? checked : whatever_the_luck(test, checked);
}

std::optional<Record> UndefinedBehaviour::overrule(const runs::Test& test) {
  const Record& checked = checked_run(context_.runs, context_.spec_for(test));
  if (is_stuck(checked)) has_hung_ = true;
  if (!has_a_fault(checked)) {
    if (checked.failed() && !spent_budget(checked)) has_failed_ = true;
    return std::nullopt;
  }
  Record record = whatever_the_luck(test, checked);
  return record.pending() ? std::nullopt : std::optional(std::move(record));
}

bool UndefinedBehaviour::fails_for_an_overrun() const {
  return would_charge(FindingKind::out_of_bounds, context_.assignment) && charged_.get().empty() &&
         !hangs_in_a_small_test(context_, *this);
}

Record UndefinedBehaviour::large_whatever_the_luck(const runs::Test& test) const {
  runs::Spec spec = context_.spec_for(test);
  if (has_hung_) spec.patience = runs::Patience::after_a_hang;
  const auto forgiving = [&] {
    return emulate_large(context_.runs, context_.spec_for(test, {.luck = Luck::forgiving}), has_failed_);
  };
  // Either run may pass it, so the likelier goes first.
  if (has_forgiven_ && !has_hung_ && forgiving().passed()) return as_forgiven(forgiving());
  Record usual = emulate_large(context_.runs, spec, has_failed_);
  if (usual.ran_away()) return usual;
  if (const auto overrun = bad_address_in(usual); overrun && fails_for_an_overrun()) {
    usual.failure = *overrun;
    return as_failed(std::move(usual));
  }
  if (usual.failed() && !charged_.get().empty() && forgiving().passed()) return as_forgiven(forgiving());
  if (const std::optional<Finding> fault = usual.needs_gpu ? charged_chance() : std::nullopt) {
    return {.test = test,
            .status = runs::Status::failed,
            .failure = {.finding = *fault, .summary = fault->message, .is_fault = true},
            .large = true};
  }
  return diagnosed(std::move(usual), context_.runs, spec);
}

Record UndefinedBehaviour::decide_large(const runs::Test& test) {
  if (!context_.settings.emulates_large_tests) return runs::left_to_a_card(test);
  return large_whatever_the_luck(test);
}

std::optional<Record> UndefinedBehaviour::overrule_large(const runs::Test& test) {
  const bool looks_for_an_overrun = fails_for_an_overrun();
  if (!looks_for_an_overrun && (has_hung_ || charged_.get().empty())) return std::nullopt;
  context_.await_needs();
  Record record = large_whatever_the_luck(test);
  const bool decides = looks_for_an_overrun ? bad_address_in(record).has_value() : !record.pending();
  return decides ? std::optional(std::move(record)) : std::nullopt;
}

}  // namespace cugrade::checks
