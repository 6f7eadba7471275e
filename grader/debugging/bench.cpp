#include "debugging/bench.hpp"

#include <algorithm>

#include "checks/safety.hpp"
#include "checks/suspicions.hpp"
#include "feedback/facts.hpp"
#include "feedback/repeats.hpp"
#include "grading/build.hpp"
#include "runs/emulated/budget.hpp"
#include "runs/emulated/diagnosis.hpp"
#include "runs/emulated/large.hpp"
#include "runs/examples.hpp"
#include "runs/gpu/second_opinion.hpp"

namespace cugrade::debugging {
namespace {

template <class Spec>
constexpr Purpose purpose_of_checks_like =
    std::is_same_v<Spec, SpeedSpec>                                       ? Purpose::timing
    : std::is_same_v<Spec, TestsSpec> || std::is_same_v<Spec, SafetySpec> ? Purpose::correctness
                                                                          : Purpose::counting;

template <class Spec>
bool selects(const Spec& spec, const runs::Test& test) {
  if constexpr (requires { spec.selection; }) return runs::passes_filter(test.name, spec.selection.filter);
  if constexpr (requires { spec.workload; })
    return !spec.workload.main && runs::passes_filter(test.name, spec.workload.filter);
  return false;
}

std::optional<Purpose> purpose_of(const runs::Test& test, const Assignment& program) {
  if (runs::is_an_example(test)) return Purpose::example;
  std::optional<Purpose> first;
  for (const Check& check : program.checks) {
    std::visit(
        [&]<class Spec>(const Spec& spec) {
          if (selects(spec, test))
            first = std::min(first.value_or(Purpose::timing), purpose_of_checks_like<Spec>);
        },
        check.spec);
  }
  return first;
}

bool forbids_early_returns(const Assignment& program) {
  return std::ranges::any_of(program.checks, [](const Check& check) {
    const auto* spec = std::get_if<SafetySpec>(&check.spec);
    return spec != nullptr && spec->strict_barriers;
  });
}

void add_what_the_checkers_saw(const runs::Record& checked, const Assignment& program, Trial& trial) {
  for (const runs::Execution& execution : checked.executions) {
    for (Finding finding : checks::audit_safety(execution).findings) {
      if (finding.kind == FindingKind::timeout) continue;
      if (finding.kind == FindingKind::barrier_divergence && forbids_early_returns(program))
        finding.advisory = false;
      finding.advisory |=
          program.is_advisory(finding.kind) || (finding.kind == FindingKind::api_error && !checked.failed());
      feedback::add_fault_of_a_run(trial.faults, finding);
    }
    std::ranges::remove_copy_if(execution.report.facts, std::back_inserter(trial.facts),
                                &protocol::Fact::is_doubtful);
  }
}

FileSet with_supplied(FileSet files, const Assignment& program) {
  for (auto& [name, text] : grading::supplied_files(program)) files[name] = std::move(text);
  return files;
}

}  // namespace

const protocol::Fact* Trial::fact_behind(const Finding& fault) const {
  const auto found = std::ranges::find_if(facts, [&](const protocol::Fact& fact) {
    return fact.kind == fault.kind && fact.where == fault.where;
  });
  return found == facts.end() ? nullptr : &*found;
}

bool Trial::has_a_fault() const { return !std::ranges::all_of(faults, &Finding::advisory); }

Bench::Bench(const Assignment& program, const submission::Snapshot& snapshot,
             const checks::Settings& settings, std::launch when)
    : sources_(with_supplied(snapshot.files, program)),
      build_(std::async(when, [&] { return grading::build_answer(program, snapshot.files, settings); })),
      runner_({program, settings.cache, settings.card, settings.author,
               [this] { return build().succeeded() ? build().library : throw runs::Abandoned(); },
               [&] { return grading::build_reference(program, settings); }}),
      service_(runner_, program, settings.threads),
      context_{program, settings, service_} {}

std::vector<Candidate> Bench::candidates() {
  const Assignment& program = context_.assignment;
  std::vector<Candidate> all;
  for (const runs::Test& test : runner_.compiled_tests()) {
    if (const auto purpose = purpose_of(test, program)) all.push_back({test, *purpose});
  }
  for (const Check& check : program.checks) {
    std::visit(
        [&]<class Spec>(const Spec& spec) {
          if constexpr (requires { spec.selection; }) {
            for (const ProgramCase& given : spec.selection.cases)
              all.push_back({{given.name, given.hidden, {}, &given, check.id}, purpose_of_checks_like<Spec>});
          }
        },
        check.spec);
  }
  std::ranges::stable_sort(all, {}, &Candidate::purpose);
  return all;
}

void Bench::prepare(const Candidate& candidate) {
  service_.prepare(context_.spec_for(candidate.test));
  if (context_.settings.card) service_.prepare(context_.spec_for(candidate.test).as(runs::Manner::on_card));
}

Trial Bench::on_the_emulator(const Candidate& candidate, bool has_a_card, bool is_named) {
  const runs::Spec spec = context_.spec_for(candidate.test);
  Trial trial;
  if (candidate.purpose == Purpose::timing) {
    trial.record = has_a_card ? runs::left_to_a_card(candidate.test) : emulate(service_, spec);
  } else if (candidate.purpose == Purpose::counting && !is_named && emulate(service_, spec).passed()) {
    trial.record = emulate(service_, spec);
  } else {
    const runs::Record& checked = checked_run(service_, spec);
    trial.was_checked = !checked.large && !spent_budget(checked);
    trial.record = spent_budget(checked) ? emulate(service_, spec) : checked;
    add_what_the_checkers_saw(checked, context_.assignment, trial);
    if (trial.was_checked && !trial.has_a_fault()) {
      const runs::Spec again = context_.spec_for(candidate.test, {.check_safety = true});
      for (const Finding& finding : checks::try_suspicions(checked, again, service_))
        feedback::add_fault_of_a_run(trial.faults, finding);
    }
    feedback::drop_notes_on_early_returns(trial.faults, sources_);
  }
  if (trial.record.large && trial.record.pending() && !has_a_card && is_named)
    trial.record = emulate_large(service_, spec);
  // The checkers have named whatever a diagnosis would.
  if (!trial.has_a_fault()) trial.record = diagnosed(std::move(trial.record), service_, spec);
  return trial;
}

// As in a grade, the card decides unless the checkers find a fault.
Trial Bench::try_out(const Candidate& candidate, bool is_named) {
  const bool has_a_card = context_.settings.card && !build().is_too_new_for_the_card;
  Trial trial = on_the_emulator(candidate, has_a_card, is_named);
  if (!has_a_card || trial.has_a_fault() || trial.record.timed_out()) return trial;
  runs::Record on_card = runs::CardJudge(service_).decide(context_.spec_for(candidate.test));
  if (on_card.status == trial.record.status && !on_card.pending()) return trial;
  trial.record = std::move(on_card);
  trial.is_from_the_card = true;
  return trial;
}

}  // namespace cugrade::debugging
