#include "authoring/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "authoring/handout.hpp"
#include "authoring/handout_leaks.hpp"
#include "authoring/hunt.hpp"
#include "authoring/variants.hpp"
#include "grading/build.hpp"
#include "grading/grade.hpp"
#include "rubric/case_files.hpp"
#include "rubric/programs.hpp"
#include "runs/emulated/budget.hpp"
#include "runs/examples.hpp"
#include "runs/process_runner.hpp"
#include "runs/test_files.hpp"
#include "score/points.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cugrade::authoring {
namespace {

constexpr std::uint64_t seeds_tried = 3;
constexpr const char* name_of_mutants = "mutants";

using Faults = std::vector<std::string>;

struct Trial {
  std::string name;
  FileSet files;
  std::function<Faults(const Score&)> faults_in;
  std::uint64_t seed_offset = 0;
  /// Whether every student who hands this in must get one score, whatever their seed.
  bool must_be_steady = false;
  /// If small tests make all of these checks take points, the large ones are spared.
  std::vector<std::string> loses;
};

// Points that the reference leaves pending would be pending for every student too.
Faults faults_of_reference(const Score& score, const Assignment& assignment) {
  Faults faults = differences({}, score);
  std::set<std::string> pending;
  for (std::size_t i = 0; i < score.checks.size(); ++i) {
    const CheckScore& check = score.checks[i];
    if (check.status != CheckStatus::pending) continue;
    pending.insert(check.id);
    const bool waits_for_a_card =
        score.environment.backend == Backend::cpu && check.figures.contains("needs_gpu");
    const bool waits_for_another = std::ranges::any_of(
        assignment.checks[i].needs, [&](const Need& need) { return pending.contains(need.id); });
    if (check.kind == "manual" || waits_for_a_card || waits_for_another) continue;
    faults.push_back(fmt::format("'{}' is pending: {}", check.id, check.note));
  }
  return faults;
}

Faults faults_of_starter(const Score& score, const std::optional<Expectation>& expected) {
  Faults faults = expected ? differences(*expected, score) : Faults();
  if (score.score >= score.max_score) faults.emplace_back("it gets full marks");
  // Some starters have blanks to fill in.
  if (expected &&
      std::ranges::count(expected->findings, FindingKind::compile_error, &ExpectedFinding::kind) > 0)
    return faults;
  for (const CheckScore& check : score.checks) {
    for (const Finding& finding : check.findings) {
      if (finding.kind != FindingKind::compile_error) continue;
      return {fmt::format("it does not build: {}:{}: {}", finding.where.file, finding.where.line,
                          finding.message)};
    }
  }
  return faults;
}

Faults faults_of_doing_nothing(const Score& score) {
  Faults faults;
  for (const CheckScore& check : score.checks) {
    if (check.score == 0) continue;
    faults.push_back(
        fmt::format("'{}' gives it {:g} points; does that check lack 'needs'?", check.id, check.score));
  }
  return faults;
}

FileSet answer_that_does_nothing(const Assignment& assignment) {
  FileSet files;
  for (const std::string& name : assignment.files) files[name] = "\n";
  // Weak, because a supplied file may hold the real one.
  for (const Assignment& program : programs_of(assignment))
    files[program.files.front()] = "__attribute__((weak)) int main() {}\n";
  return files;
}

std::vector<Trial> trials_of(const Assignment& assignment, const Variants& variants) {
  std::vector<Trial> trials;
  const FileSet reference = grading::answer_files(assignment, assignment.reference_folder);
  trials.reserve(seeds_tried);
  for (std::uint64_t i = 0; i < seeds_tried; ++i)
    trials.push_back({"reference", reference,
                      [&](const Score& score) { return faults_of_reference(score, assignment); }, i});
  trials.push_back({"starter", grading::answer_files(assignment, assignment.starter_folder),
                    [&](const Score& score) { return faults_of_starter(score, variants.starter); }});
  trials.push_back({"doing nothing", answer_that_does_nothing(assignment), faults_of_doing_nothing});
  for (const Variant& variant : variants.answers) {
    trials.push_back({variant.name, variant.files,
                      [&](const Score& score) { return differences(variant.expectation, score); }, 0,
                      variant.expectation.may_lose.empty(), variant.expectation.loses});
  }
  return trials;
}

/// The checks that need no second seed: those that take no random input, are blocked, or only count.
std::vector<CheckScore> beyond_chance(const Score& score) {
  std::vector<CheckScore> checks = score.checks;
  std::erase_if(checks, [](const CheckScore& check) {
    if (check.kind == "efficiency") return has_lost_points(check) && check.status != CheckStatus::blocked;
    return check.status != CheckStatus::blocked && check.kind != "error-handling" &&
           check.kind != "fair-timing";
  });
  return checks;
}

bool awaits_large_tests(const Trial& trial, const Score& score) {
  // Whether a check earns anything at all decides whether those that need it are blocked.
  return std::ranges::any_of(score.checks, [&](const CheckScore& check) {
    return std::ranges::count(trial.loses, check.id) > 0 && check.kind != "speed" &&
           check.status == CheckStatus::pending && (!has_lost_points(check) || check.score == 0);
  });
}

Proof run_trial(const Trial& trial, const Assignment& assignment, checks::Settings settings) {
  settings.seed += trial.seed_offset;
  settings.spares_faults_of_the_course = false;
  const auto grade = [&](const std::vector<CheckScore>& settled) {
    Score score = grading::grade(
        assignment, {.files = trial.files, .digest = Digest().add(trial.files).hex()}, settings, settled);
    return score.status == ScoreStatus::error ? throw GraderError(score.error) : score;
  };
  settings.emulates_large_tests = trial.loses.empty();
  Score score = grade({});
  if (awaits_large_tests(trial, score) && !std::exchange(settings.emulates_large_tests, true))
    score = grade({});
  Proof proof{trial.name == "reference" ? fmt::format("reference, seed {}", settings.seed) : trial.name,
              score, trial.faults_in(score)};
  // Later seeds take the large tests only where those are what catches the mistake.
  settings.emulates_large_tests &= score.score + score.pending < score.max_score - points_rounding;
  // On a card each seed would cost contexts, and speed points vary anyway.
  for (std::uint64_t i = 1; i < seeds_tried && trial.must_be_steady && !settings.card && proof.faults.empty();
       ++i) {
    ++settings.seed;
    const Score other = grade(beyond_chance(score));
    if (std::abs(other.score + other.pending - score.score - score.pending) > 2 * points_rounding) {
      proof.faults.push_back(fmt::format("with seed {} it gets {:g}, so a test leaves this mistake to chance",
                                         settings.seed, other.score));
    }
  }
  return proof;
}

Proof prove_every_test_counts(const Assignment& assignment, const checks::Settings& settings) {
  Proof proof{"every test is used by a check"};
  const auto filter_of = []<class Spec>(const Spec& spec) -> std::string {
    if constexpr (requires { spec.selection; }) return spec.selection.filter;
    if constexpr (requires { spec.workload; }) return spec.workload.main ? "" : spec.workload.filter;
    return "";
  };
  for (const runs::Test& test : runs::compiled_tests(assignment, settings.cache)) {
    const auto uses_it = [&](const Check& check) {
      const std::string filter = std::visit(filter_of, check.spec);
      // Such a check runs only what its program's other checks select.
      const bool follows_others = !check.program.empty() && filter == "*" && selection_of(check) == nullptr;
      return !follows_others && runs::passes_filter(test.name, filter);
    };
    if (!runs::is_an_example(test) && std::ranges::none_of(assignment.checks, uses_it))
      proof.faults.push_back("no check selects " + test.name);
  }
  return proof;
}

// No check need select an example, so no grade of the reference tries it.
std::map<std::string, std::string> faults_in_examples(const Assignment& program,
                                                      const checks::Settings& settings) {
  std::map<std::string, std::string> faults;
  const auto reference = [&] { return grading::build_reference(program, settings).value(); };
  runs::ProcessRunner runner({program, settings.cache, std::nullopt, sandbox::Author::user, reference});
  runs::Service service(runner, program, 1);
  const checks::Context context{program, settings, service};
  for (const runs::Test& test : runner.compiled_tests()) {
    if (!runs::is_an_example(test)) continue;
    const runs::Record record = runs::emulate(service, context.spec_for(test));
    if (record.failed()) faults[test.name] = record.failure.finding.message;
    if (record.pending() && !record.needs_gpu) faults[test.name] = record.reason;
  }
  return faults;
}

// An example names no program, so it is enough that one passes it.
Proof prove_examples_pass(const Assignment& assignment, const checks::Settings& settings) {
  std::map<std::string, std::string> faults = faults_in_examples(programs_of(assignment).front(), settings);
  for (const Assignment& program : programs_of(assignment).subspan(1)) {
    const auto own = faults_in_examples(program, settings);
    std::erase_if(faults, [&](const auto& fault) { return !own.contains(fault.first); });
  }
  Proof proof{"the reference passes the examples"};
  for (const auto& [test, fault] : faults) proof.faults.push_back(fmt::format("{}: {}", test, fault));
  return proof;
}

Proof prove_every_check_can_fail(const Assignment& assignment, const Variants& variants) {
  Proof proof{"every check is failed by a variant"};
  for (const Check& check : assignment.checks) {
    const auto fails_it = [&](const Variant& variant) {
      const std::vector<std::string>& lost = variant.expectation.loses;
      return std::count(lost.begin(), lost.end(), check.id) > 0;
    };
    if (check.kind == "manual" || std::any_of(variants.answers.begin(), variants.answers.end(), fails_it))
      continue;
    proof.faults.push_back(fmt::format("no variant in {} loses '{}'",
                                       (assignment.reference_folder / "variants.yaml").string(), check.id));
  }
  return proof;
}

std::string_view text_at(const SourceLine& where, const FileSet& files) {
  const std::vector<std::string_view> lines = lines_of(files.at(where.file));
  return static_cast<std::size_t>(where.line) <= lines.size() ? trimmed(lines[where.line - 1]) : "";
}

Proof prove_mutants_lose(const Assignment& assignment, const Variants& variants,
                         const checks::Settings& settings, const ValidationOptions& options) {
  const Hunt hunt = hunt_for_weak_tests(assignment, settings, options.jobs);
  const FileSet reference = grading::answer_files(assignment, assignment.reference_folder);
  Proof proof;
  std::size_t excused = 0;
  for (const Survivor& survivor : hunt.survivors) {
    const std::string_view line = text_at(survivor.where, reference);
    const auto excuses_it = [&](const Excuse& excuse) {
      return excuse.kind == survivor.kind && line.find(excuse.at) != std::string_view::npos;
    };
    if (!survivor.is_fatal && std::ranges::any_of(variants.excuses, excuses_it)) {
      ++excused;
      continue;
    }
    const std::string entry = fmt::format("{}:{}: {}: {}\n  | {}", survivor.where.file, survivor.where.line,
                                          name_of(survivor.kind), survivor.advice, line);
    Faults& list = survivor.is_fatal || options.is_strict ? proof.faults : proof.weaknesses;
    if (std::ranges::count(list, entry) == 0) list.push_back(entry);
  }
  proof.subject = fmt::format("mutants: {} caught, {} harmless, {} explained, {} missed", hunt.caught,
                              hunt.harmless, excused, hunt.survivors.size() - excused);
  if (!hunt.left_out.empty())
    proof.subject +=
        fmt::format("; tried without {}, which the emulator cannot run", listed(hunt.left_out, 3));
  if (hunt.untried > 0) {
    proof.weaknesses.push_back(
        fmt::format("time ran out with {} untried. Add small tests, which catch most sooner.",
                    counted(hunt.untried, "mutant")));
  }
  return proof;
}

// The reference is graded as a student would grade it, from the files of the handout alone.
Faults faults_in_handout(const FileSet& files, const Assignment& assignment, checks::Settings settings) {
  const TemporaryFolder folder;
  write_files(folder.path(), files);
  const Assignment public_part = handout_course_nearest_to(folder.path()).value().load(assignment.name);
  settings.public_only = true;
  const Trial trial{"handout", grading::answer_files(assignment, assignment.reference_folder),
                    [](const Score& score) { return differences({}, score); }};
  return run_trial(trial, public_part, settings).faults;
}

std::vector<Proof> prove_handout(const Assignment& assignment, const checks::Settings& settings) {
  try {
    const FileSet files = handout(assignment, {}, settings);
    return {
        {"nothing hidden reaches the handout", {}, leaks_in(files, assignment)},
        {"the reference loses nothing in the handout", {}, faults_in_handout(files, assignment, settings)}};
  } catch (const InputError& error) {
    return {{"the handout works", {}, {error.what()}}};
  }
}

}  // namespace

std::vector<Proof> validate(const Assignment& assignment, const checks::Settings& settings,
                            const ValidationOptions& options) {
  const Variants variants = read_variants(assignment);
  std::vector<Trial> trials = trials_of(assignment, variants);
  for (const std::string& name : options.only) {
    if (name != name_of_mutants && std::ranges::count(trials, name, &Trial::name) == 0)
      throw InputError(fmt::format("{} has no variant '{}'", assignment.name, name));
  }
  const auto is_chosen = [&](const std::string& name) {
    return options.only.empty() || std::ranges::count(options.only, name) > 0;
  };
  // The first trial is the reference's, without which a mutant's loss would prove nothing.
  std::erase_if(trials, [&](const Trial& trial) {
    const bool backs_mutants =
        trial.name == "reference" && trial.seed_offset == 0 && is_chosen(name_of_mutants);
    return !is_chosen(trial.name) && !backs_mutants;
  });
  // Whoever names a variant wants to read all that its author would.
  for (Trial& trial : trials) {
    if (!options.only.empty()) trial.loses.clear();
  }
  std::vector<Proof> proofs(trials.size());
  std::vector<Proof> of_handout;
  parallel_for(trials.size() + 1, options.jobs, [&](std::size_t i) {
    if (i < trials.size()) proofs[i] = run_trial(trials[i], assignment, settings);
    if (i == trials.size() && options.only.empty()) of_handout = prove_handout(assignment, settings);
  });
  if (is_chosen(name_of_mutants) && proofs.front().faults.empty())
    proofs.push_back(prove_mutants_lose(assignment, variants, settings, options));
  if (!options.only.empty()) return proofs;
  proofs.push_back(prove_every_check_can_fail(assignment, variants));
  proofs.push_back(prove_every_test_counts(assignment, settings));
  if (std::ranges::any_of(runs::compiled_tests(assignment, settings.cache), runs::is_an_example))
    proofs.push_back(prove_examples_pass(assignment, settings));
  proofs.insert(proofs.end(), of_handout.begin(), of_handout.end());
  return proofs;
}

}  // namespace cugrade::authoring
