// nvcc and every check start together, each on its own thread, so that test programs, workers and CUDA
// contexts are ready when the compile ends. A check's `needs` are applied to its verdict afterwards.

#include "grading/grade.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <future>
#include <iterator>
#include <map>

#include "checks/judge.hpp"
#include "feedback/notes.hpp"
#include "feedback/remarks.hpp"
#include "grading/blame.hpp"
#include "grading/build.hpp"
#include "grading/tally.hpp"
#include "rubric/programs.hpp"
#include "runs/process_runner.hpp"
#include "sandbox/mechanism.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::grading {
namespace {

/// Whether this finding about the submission leaves the program with nothing to build.
bool stops(const Finding& finding, const Assignment& program, const submission::Snapshot& snapshot) {
  return !finding.advisory &&
         (!snapshot.usable() || std::ranges::count(program.files, finding.where.file) > 0);
}

bool is_handed_in(const Assignment& program, const submission::Snapshot& snapshot) {
  return std::ranges::none_of(snapshot.findings,
                              [&](const Finding& finding) { return stops(finding, program, snapshot); });
}

toolchain::Build build_if_wanted(const Assignment& program, const submission::Snapshot& snapshot,
                                 const checks::Settings& settings) {
  const bool is_wanted = !program.checks.empty() && is_handed_in(program, snapshot);
  return is_wanted ? build_answer(program, snapshot.files, settings) : toolchain::Build();
}

/// One program's build, and the runs of it.
class ProgramInProgress {
 public:
  ProgramInProgress(const Assignment& program, const checks::Settings& settings, std::size_t threads)
      : runner_({program, settings.cache, settings.card, settings.author, [this] { return library(); },
                 [&] { return build_reference(program, settings); }}),
        service_(runner_, program, threads, !settings.is_one_of_many),
        context_{program, settings, service_} {}

  void compile(const submission::Snapshot& snapshot) {
    try {
      built_.set_value(build_if_wanted(context_.assignment, snapshot, context_.settings));
    } catch (...) {
      built_.set_exception(std::current_exception());
    }
  }

  /// Waits for it.
  const toolchain::Build& build() const { return build_.get(); }
  const checks::Context& context() const { return context_; }

  Path library() const {
    return build().succeeded() && !build().is_too_new_for_the_card ? build().library
                                                                   : throw runs::Abandoned();
  }

 private:
  std::promise<toolchain::Build> built_;
  std::shared_future<toolchain::Build> build_ = built_.get_future();
  runs::ProcessRunner runner_;
  runs::Service service_;
  checks::Context context_;
};

class GradeInProgress {
 public:
  GradeInProgress(const Assignment& assignment, const submission::Snapshot& snapshot,
                  const checks::Settings& settings, const std::vector<CheckScore>& settled)
      : assignment_(assignment), settled_(settled) {
    const std::span<const Assignment> programs = programs_of(assignment);
    for (const Assignment& program : programs)
      programs_.emplace_back(program, settings, (settings.threads + programs.size() - 1) / programs.size());
    builds_ = std::async(std::launch::async, [&] {
      parallel_for(programs_.size(), settings.threads,
                   [&](std::size_t i) { programs_[i].compile(snapshot); });
    });
    // With one core nothing would overlap, and a small container has no memory for all at once.
    const auto start = usable_cores() > 1 || settings.card ? std::launch::async : std::launch::deferred;
    for (const Check& check : assignment.checks) {
      rulings_[check.id] =
          std::async(start, [this, &check, earlier = rulings_] { return rule_on(check, earlier); });
    }
  }

  const toolchain::Build& build_of(const Assignment& program) const { return progress_of(program).build(); }
  const Ruling& ruling_on(const Check& check) const { return rulings_.at(check.id).get(); }

 private:
  using Rulings = std::map<std::string, std::shared_future<Ruling>>;

  const ProgramInProgress& progress_of(const Assignment& program) const {
    return programs_[&program - programs_of(assignment_).data()];
  }

  Ruling rule_on(const Check& check, const Rulings& earlier) const {
    const auto gate = [&] {
      return gate_of(check, [&](const std::string& id) -> const Ruling& { return earlier.at(id).get(); });
    };
    const Assignment& program = program_of(assignment_, check);
    // A run knows its case by the program's own copy of the check.
    const auto own = std::ranges::find(program.checks, check.id, &Check::id);
    checks::Verdict verdict =
        verdict_on(own == program.checks.end() ? check : *own, progress_of(program), gate);
    if (!build_of(program).succeeded() && !std::holds_alternative<ManualSpec>(check.spec)) {
      return {{.note = feedback::notes::no_program}, true};
    }
    return pass_through(gate(), std::move(verdict));
  }

  checks::Verdict verdict_on(const Check& check, const ProgramInProgress& program,
                             const std::function<Gate()>& gate) const {
    for (const CheckScore& score : settled_) {
      if (score.id == check.id) return ruling_from(score).verdict;
    }
    checks::Context context = program.context();
    context.await_needs = [&] {
      if (gate().state == Gate::State::closed) throw runs::Abandoned();
    };
    try {
      checks::Verdict verdict = checks::judge(check, context);
      // Staff read the work whether or not it builds.
      if (!context.settings.spares_faults_of_the_course || std::holds_alternative<ManualSpec>(check.spec))
        return verdict;
      return spare_crashes_in_supplied_code(
          spare_what_the_reference_suffers(std::move(verdict), check, context), context, program.library());
    } catch (const runs::Abandoned&) {
      return {};
    } catch (const InputError&) {
      throw;
    } catch (const WriteError&) {
      throw;
    } catch (const std::exception& failure) {
      return checks::Verdict::undecided(feedback::notes::grader_failed(failure.what()));
    }
  }

  const Assignment& assignment_;
  const std::vector<CheckScore>& settled_;
  std::deque<ProgramInProgress> programs_;
  std::future<void> builds_;
  // Last, so that its destructor waits for the checks' threads while the rest still exists.
  Rulings rulings_;
};

// What stopped the build is reported once, under the first check that it cost.
void report_build(Score& score, const Assignment& program, const toolchain::Build& build,
                  const submission::Snapshot& snapshot) {
  const auto first_blocked = std::ranges::find_if(score.checks, [&](const CheckScore& check) {
    return check.status == CheckStatus::blocked &&
           std::ranges::count(program.checks, check.id, &Check::id) > 0;
  });
  const bool stopped = !build.succeeded() && first_blocked != score.checks.end();
  if (stopped) {
    first_blocked->status = CheckStatus::failed;
    first_blocked->note.clear();
  }
  std::vector<Finding> findings;
  std::ranges::copy_if(snapshot.findings, std::back_inserter(findings),
                       [&](const Finding& finding) { return stops(finding, program, snapshot); });
  findings.insert(findings.end(), build.findings.begin(), build.findings.end());
  std::ranges::copy_if(build.warnings, std::back_inserter(findings), [&](const Finding& warning) {
    return std::ranges::count(program.supplied, warning.where.file) == 0;
  });
  for (Finding& finding : findings) {
    finding.advisory |= build.succeeded();
    std::vector<Finding>& list = stopped && !finding.advisory ? first_blocked->findings : score.findings;
    // Programs may share a file.
    const auto is_the_same = [&](const Finding& other) {
      return other.where == finding.where && other.message == finding.message;
    };
    if (std::ranges::none_of(list, is_the_same)) list.push_back(std::move(finding));
  }
}

// The checks pass over a library's code, and #line can make any code look like that. This costs no point.
void flag_line_directives(Score& score, const FileSet& files) {
  for (const auto& [name, content] : files) {
    int number = 0;
    for (const std::string_view line : lines_of(content)) {
      ++number;
      if (!trimmed(line).starts_with('#')) continue;
      const std::string_view directive = trimmed(trimmed(line).substr(1));
      if (!directive.starts_with("line") && directive.find_first_of("0123456789") != 0) continue;
      score.findings.push_back(feedback::line_directive({name, number}));
      return;
    }
  }
}

void run_checks(Score& score, const Assignment& assignment, const submission::Snapshot& snapshot,
                const checks::Settings& settings, const std::vector<CheckScore>& settled) {
  score.environment.backend = settings.backend();
  score.environment.device = settings.card ? settings.card->name : "emulator";
  score.environment.nvcc = toolchain::toolkit().version;
  const GradeInProgress progress(assignment, snapshot, settings, settled);
  settings.waiting_for("the compiler");
  for (const Assignment& program : programs_of(assignment)) {
    const toolchain::Build& build = progress.build_of(program);
    if (!build.succeeded() && !build.findings.empty() && settings.spares_faults_of_the_course)
      require_a_sound_course(build, program, settings);
    if (build.succeeded() && build.is_too_new_for_the_card) {
      checks::Settings with_no_card = settings;
      score.findings.push_back(too_new_for(*std::exchange(with_no_card.card, std::nullopt), build));
      return run_checks(score, assignment, snapshot, with_no_card, settled);
    }
  }
  for (const Check& check : assignment.checks) {
    settings.waiting_for(
        fmt::format("'{}', check {} of {}", check.id, score.checks.size() + 1, assignment.checks.size()));
    score.checks.push_back(points_for(check, progress.ruling_on(check)));
  }
  std::ranges::copy_if(snapshot.findings, std::back_inserter(score.findings), &Finding::advisory);
  for (const Assignment& program : programs_of(assignment))
    report_build(score, program, progress.build_of(program), snapshot);
}

}  // namespace

Score grade(const Assignment& assignment, const submission::Snapshot& snapshot,
            const checks::Settings& settings, const std::vector<CheckScore>& settled) {
  Score score{
      .assignment = assignment.name,
      .public_only = settings.public_only,
      .submission = {snapshot.commit, snapshot.digest},
      .environment = {.sandbox = std::string(name_of(sandbox::mechanism())), .seed = settings.seed},
  };
  try {
    run_checks(score, assignment, snapshot, settings, settled);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& failure) {
    score.error = failure.what();
    score.checks.clear();
    for (const Check& check : assignment.checks) {
      score.checks.push_back(points_for(check, {checks::Verdict::undecided("")}));
    }
  }
  if (snapshot.usable() && is_untouched(snapshot, answer_files(assignment, assignment.starter_folder))) {
    score.findings.push_back(feedback::unchanged_starter());
  }
  flag_line_directives(score, snapshot.files);
  FileSet sources = supplied_files(assignment);
  sources.insert(snapshot.files.begin(), snapshot.files.end());
  tidy_findings(score, assignment, sources);
  add_up(score);
  return score;
}

void build_ahead(const Assignment& assignment, const submission::Snapshot& snapshot,
                 const checks::Settings& settings) try {
  for (const Assignment& program : programs_of(assignment)) build_if_wanted(program, snapshot, settings);
} catch (const std::exception&) {
  // The grade meets it again.
}

}  // namespace cugrade::grading
