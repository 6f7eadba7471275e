// Each test first runs unchanged, which gives its cost, its launches and a digest of its results. A mutant
// then takes the cheap tests that reach it, cheapest first, until one fails. Only one that is seen to differ
// from the reference and passes them all goes through the real checks.

#include "authoring/hunt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <tuple>

#include "checks/chosen_tests.hpp"
#include "checks/judge.hpp"
#include "grading/build.hpp"
#include "rubric/programs.hpp"
#include "runs/emulated/large.hpp"
#include "runs/process_runner.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cugrade::authoring {
namespace {

using protocol::MutationKind;
using protocol::MutationPlan;
using runs::Record;

/// In warp instructions: what the cheap tests of a mutant may cost together.
constexpr std::uint64_t cheap_instructions = 500'000;
constexpr std::uint64_t times_the_unchanged_run = 8;
constexpr std::size_t most_padded_tests = 2;
constexpr std::chrono::seconds time_to_start_mutants{22};

/// Lets a check judge a mutant: every run of the submission gets the plan.
class MutatingRunner : public runs::Runner {
 public:
  MutatingRunner(runs::Service& plain, MutationPlan plan) : plain_(plain), plan_(std::move(plan)) {}

  Record perform(const runs::Spec& spec, runs::Service& /*service*/) override {
    runs::Spec changed = spec;
    if (spec.whose == runs::Whose::submission) changed.experiment.mutating = plan_;
    return plain_.run(changed);
  }
  std::vector<runs::Test> compiled_tests() override { return plain_.runner().compiled_tests(); }
  bool has_reference() override { return true; }
  runs::CallSite site_of(runs::Whose whose, const protocol::HostStack& stack) override {
    return plain_.runner().site_of(whose, stack);
  }

 private:
  runs::Service& plain_;
  MutationPlan plan_;
};

struct SurveyedTest {
  runs::Test test;
  /// False where the rubric says that it is about something else.
  bool is_about_kernels = true;
  /// False if it needs a card. Its launches are known all the same.
  bool is_runnable = false;
  bool is_large = false;
  std::uint64_t instructions = 0;
  TestSurvey survey;
};

std::string digest_in(const Record& record) {
  std::string digest;
  for (const runs::Execution& execution : record.executions) digest += execution.report.output_digest;
  return digest;
}

std::vector<FindingKind> faults_in(const Record& record) {
  std::vector<FindingKind> faults;
  for (const runs::Execution& execution : record.executions) {
    for (const protocol::Fact& fact : execution.report.facts) {
      if (!fact.is_doubtful) faults.push_back(fact.kind);
    }
  }
  return faults;
}

std::optional<FindingKind> new_fault_in(const Record& changed,
                                        const std::function<const Record&()>& unchanged) {
  const std::vector<FindingKind> faults = faults_in(changed);
  for (const FindingKind fault : faults) {
    if (std::ranges::count(faults, fault) > std::ranges::count(faults_in(unchanged()), fault)) return fault;
  }
  return std::nullopt;
}

bool is_about_order(MutationKind kind) {
  return kind == MutationKind::barrier_dropped || kind == MutationKind::atomic_made_plain;
}

bool has_input(const runs::Test& test) {
  const ProgramCase* given = test.program_case;
  return given == nullptr || !given->uploads.empty() || !given->arguments.empty() || !given->files.empty() ||
         !given->input.text.empty() || !given->input.file.empty() || given->input.random_count > 0;
}

struct Fate {
  enum class Kind { untried, harmless, caught, survived };
  Kind kind = Kind::untried;
  Evidence evidence;
};

class Hunter {
 public:
  Hunter(const checks::Context& context, std::size_t jobs) : context_(context) {
    for (const Check& check : context.assignment.checks) {
      const auto* spec = std::get_if<TestsSpec>(&check.spec);
      if (spec == nullptr) continue;
      for (const runs::Test& test : checks::choose_tests(spec->selection, context).tests) {
        const auto is_it = [&](const SurveyedTest& known) {
          return known.test.name == test.name && known.test.owner == test.owner;
        };
        if (std::ranges::none_of(tests_, is_it)) tests_.push_back({test, spec->require_kernel});
      }
    }
    parallel_for(tests_.size(), jobs, [&](std::size_t i) { survey(tests_[i]); });
    std::ranges::stable_sort(
        tests_, {}, [](const SurveyedTest& test) { return std::pair(test.is_large, test.instructions); });
  }

  const std::vector<SurveyedTest>& tests() const { return tests_; }

  Fate fate_of(const Mutant& mutant) const {
    const MutationKind kind = mutant.mutation.kind;
    Evidence evidence;
    for (const SurveyedTest* test : cheap_among(mutant.tests)) {
      const bool is_checked = is_about_order(kind) || kind == MutationKind::bound_off_by_one;
      const Record& record = run(*test, {mutant.mutation}, {.check_safety = is_checked});
      if (costs_points(record)) return {Fate::Kind::caught};
      if (evidence.kind == Evidence::Kind::none) evidence = difference_in(record, *test, mutant, is_checked);
      if (evidence.kind == Evidence::Kind::fault && loses_points(mutant, {test->test.name}))
        return {Fate::Kind::caught};
    }
    if (evidence.kind == Evidence::Kind::none && matters_at_other_sizes(mutant))
      evidence.kind = Evidence::Kind::other_size;
    if (evidence.kind == Evidence::Kind::none) return {Fate::Kind::harmless};
    const bool changes_no_run = mutant.tests.empty();
    return {changes_no_run || !loses_points(mutant, {}) ? Fate::Kind::survived : Fate::Kind::caught,
            evidence};
  }

  /// The cheap tests whose results the mutant changes, and that still pass.
  std::vector<std::string> tests_fooled_by(const Mutant& mutant) const {
    std::vector<std::string> names;
    for (const SurveyedTest* test : cheap_among(mutant.tests)) {
      if (!test->is_about_kernels) continue;
      const Record& record = run(*test, {mutant.mutation});
      if (record.passed() && difference_in(record, *test, mutant, false).kind != Evidence::Kind::none)
        names.push_back(test->test.name);
    }
    return names;
  }

 private:
  const Record& run(const SurveyedTest& test, MutationPlan plan, protocol::Experiment experiment = {}) const {
    experiment.instruction_budget = !plan.mutation && plan.padded.empty()
                                        ? runs::most_instructions_of_a_large_test
                                        : test.instructions * times_the_unchanged_run + cheap_instructions;
    experiment.mutating = std::move(plan);
    runs::Spec spec = context_.spec_for(test.test, experiment);
    spec.runs_if_large = true;
    return context_.runs.run(spec);
  }

  void survey(SurveyedTest& test) const {
    const Record& whole = run(test, {});
    test.is_runnable = whole.passed();
    test.is_large = whole.large;
    test.survey.has_input = has_input(test.test);
    for (const runs::Execution& execution :
         (test.is_runnable ? whole : run(test, {}, {.skip_kernels = true})).executions) {
      test.instructions += execution.report.warp_instructions;
      std::ranges::copy(execution.report.survey, std::back_inserter(test.survey.launches));
    }
  }

  /// At least one, if any can run.
  std::vector<const SurveyedTest*> cheap_among(const std::vector<std::size_t>& indices) const {
    std::vector<const SurveyedTest*> cheap;
    std::uint64_t cost = 0;
    for (const std::size_t index : indices) {
      const SurveyedTest& test = tests_[index];
      cost += test.instructions;
      if (test.is_runnable && (cheap.empty() || (cost <= cheap_instructions && !test.is_large)))
        cheap.push_back(&test);
    }
    return cheap;
  }

  bool costs_points(const Record& record) const {
    return record.failed() && !context_.assignment.is_advisory(record.failure.finding.kind);
  }

  Evidence difference_in(const Record& record, const SurveyedTest& test, const Mutant& mutant,
                         bool is_checked) const {
    if (record.pending()) return {};
    const auto unchanged = [&]() -> const Record& { return run(test, {}, {.check_safety = is_checked}); };
    if (const auto fault = new_fault_in(record, unchanged))
      return {Evidence::Kind::fault, test.test.name, *fault};
    // Another order of float atomics gives other last digits, so there only a race counts.
    if (is_about_order(mutant.mutation.kind) || digest_in(record) == digest_in(unchanged())) return {};
    // A program may draw its inputs from the clock, which a trace holds still.
    if (record.ran_main &&
        digest_in(run(test, {mutant.mutation}, {.trace = true})) == digest_in(run(test, {}, {.trace = true})))
      return {};
    return {Evidence::Kind::other_output, test.test.name};
  }

  /// For a mutant that changes nothing in any test, since none has the size that it is wrong for.
  bool matters_at_other_sizes(const Mutant& mutant) const {
    if (mutant.mutation.kind == MutationKind::grid_capped) return mutant.tests.empty();
    const auto is_guarded = [&](const protocol::SurveyedLaunch& launch) {
      return std::ranges::count(mutant.guarded, launch.site) > 0;
    };
    std::vector<std::size_t> reaching;
    for (std::size_t i = 0; i < tests_.size(); ++i) {
      if (std::ranges::any_of(tests_[i].survey.launches, is_guarded)) reaching.push_back(i);
    }
    const std::vector<const SurveyedTest*> cheap = cheap_among(reaching);
    return std::any_of(cheap.begin(), cheap.begin() + std::min(cheap.size(), most_padded_tests),
                       [&](const SurveyedTest* test) { return needs_its_guard(*test, mutant); });
  }

  /// Whether the reference copes with a spare block, and a mutant of its code does not.
  bool needs_its_guard(const SurveyedTest& test, const Mutant& mutant) const {
    const protocol::Experiment checked{.check_safety = true};
    const auto unchanged = [&]() -> const Record& { return run(test, {}, checked); };
    const auto copes = [&](const std::optional<protocol::Mutation>& mutation) {
      const Record& record = run(test, {mutation, mutant.guarded}, checked);
      return record.passed() && !new_fault_in(record, unchanged);
    };
    return copes(std::nullopt) && (!mutant.mutation.sites.empty() || !copes(mutant.mutation));
  }

  /// With `only_tests`, just the checks of tests and of safety judge, and on those alone.
  bool loses_points(const Mutant& mutant, const std::set<std::string>& only_tests) const {
    const Assignment& assignment = context_.assignment;
    MutatingRunner runner(context_.runs, {mutant.mutation});
    runs::Service service(runner, assignment, 1);
    checks::Context context{assignment, context_.settings, service};
    context.only_tests = only_tests;
    return std::ranges::any_of(assignment.checks, [&](const Check& check) {
      if (std::holds_alternative<SpeedSpec>(check.spec)) return false;
      const bool sees_faults =
          std::holds_alternative<SafetySpec>(check.spec) || std::holds_alternative<TestsSpec>(check.spec);
      if (!only_tests.empty() && !sees_faults) return false;
      const checks::Verdict verdict = checks::judge(check, context);
      return verdict.earned + verdict.pending < 1 - 1e-9;
    });
  }

  const checks::Context& context_;
  /// Cheapest first.
  std::vector<SurveyedTest> tests_;
};

void add_fate(const Mutant& mutant, const Fate& fate, const Hunter& hunter, Hunt& hunt) {
  const MutationKind kind = mutant.mutation.kind;
  const bool is_zeros = kind == MutationKind::outputs_zeroed;
  hunt.caught += fate.kind == Fate::Kind::caught ? 1 : 0;
  hunt.harmless += fate.kind == Fate::Kind::harmless ? 1 : 0;
  hunt.untried += fate.kind == Fate::Kind::untried ? 1 : 0;
  if (fate.kind == Fate::Kind::survived)
    hunt.survivors.push_back({kind, mutant.where, advice_on(mutant, fate.evidence), is_zeros});
  if (!is_zeros || fate.kind != Fate::Kind::caught) return;
  if (const std::vector<std::string> fooled = hunter.tests_fooled_by(mutant); !fooled.empty()) {
    hunt.survivors.push_back({kind, mutant.where,
                              fmt::format("kernels that write only zeros pass {}. Compare the results there, "
                                          "with a tolerance below their size.",
                                          listed(fooled, 4))});
  }
}

void hunt_in(const Assignment& assignment, const checks::Settings& settings, std::size_t jobs, Hunt& hunt) {
  const auto deadline = std::chrono::steady_clock::now() + time_to_start_mutants;
  // A card's build runs on the emulator too, so nothing is compiled again.
  const Path library = grading::build_reference(assignment, settings).value();
  checks::Settings with_no_card = settings;
  with_no_card.card.reset();
  runs::ProcessRunner runner({assignment, settings.cache, std::nullopt, settings.author,
                              [&] { return Path(library); }, [&] { return Path(library); }});
  runs::Service service(runner, assignment, 1);
  const checks::Context context{assignment, with_no_card, service};
  const Hunter hunter(context, jobs);

  std::vector<TestSurvey> surveys;
  for (const SurveyedTest& test : hunter.tests()) {
    surveys.push_back(test.survey);
    if (!test.is_runnable) hunt.left_out.push_back(test.test.name);
  }
  const std::vector<Mutant> mutants = mutants_for(
      surveys, grading::answer_files(assignment, assignment.reference_folder), [&](const auto& stack) {
        const std::vector<SourceLine> lines = runner.site_of(runs::Whose::submission, stack).lines;
        return lines.empty() ? SourceLine() : lines.front();
      });
  std::vector<Fate> fates(mutants.size());
  parallel_for(mutants.size(), jobs, [&](std::size_t i) {
    if (i == 0 || std::chrono::steady_clock::now() < deadline) fates[i] = hunter.fate_of(mutants[i]);
  });
  for (std::size_t i = 0; i < mutants.size(); ++i) add_fate(mutants[i], fates[i], hunter, hunt);
}

}  // namespace

Hunt hunt_for_weak_tests(const Assignment& assignment, const checks::Settings& settings, std::size_t jobs) {
  Hunt hunt;
  for (const Assignment& program : programs_of(assignment)) {
    if (!program.checks.empty()) hunt_in(program, settings, jobs, hunt);
  }
  std::ranges::stable_sort(hunt.survivors, {}, [](const Survivor& survivor) {
    return std::tie(survivor.where.file, survivor.where.line);
  });
  return hunt;
}

}  // namespace cugrade::authoring
