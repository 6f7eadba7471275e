// nvcc and every check start together, each on its own thread, so that test programs, workers and CUDA
// contexts are ready when the compile ends. A check's `needs` are applied to its verdict afterwards.

#include "grading/grade.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <map>

#include "checks/judge.hpp"
#include "feedback/notes.hpp"
#include "feedback/remarks.hpp"
#include "grading/blame.hpp"
#include "grading/build.hpp"
#include "grading/tally.hpp"
#include "runs/process_runner.hpp"
#include "sandbox/mechanism.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::grading {
namespace {

class GradeInProgress {
 public:
  GradeInProgress(const Assignment& assignment, const submission::Snapshot& snapshot,
                  const checks::Settings& settings, const std::vector<CheckScore>& settled)
      : settled_(settled),
        build_(std::async(std::launch::async,
                          [&] {
                            return snapshot.usable() ? build_answer(assignment, snapshot.files, settings)
                                                     : toolchain::Build();
                          })),
        runner_({assignment, settings.cache, settings.card, settings.author, [this] { return library(); },
                 [&] { return build_reference(assignment, settings); }}),
        service_(runner_, assignment, settings.threads),
        context_{assignment, settings, service_} {
    for (const Check& check : assignment.checks) {
      rulings_[check.id] = std::async(std::launch::async,
                                      [this, &check, earlier = rulings_] { return rule_on(check, earlier); });
    }
  }

  const toolchain::Build& build() const { return build_.get(); }
  const Ruling& ruling_on(const Check& check) const { return rulings_.at(check.id).get(); }

 private:
  using Rulings = std::map<std::string, std::shared_future<Ruling>>;

  Ruling rule_on(const Check& check, const Rulings& earlier) const {
    const auto gate = [&] {
      return gate_of(check, [&](const std::string& id) -> const Ruling& { return earlier.at(id).get(); });
    };
    checks::Verdict verdict = verdict_on(check, gate);
    if (!build().succeeded() && !std::holds_alternative<ManualSpec>(check.spec)) {
      return {{.note = feedback::notes::no_program}, true};
    }
    return pass_through(gate(), std::move(verdict));
  }

  Path library() const {
    return build().succeeded() && !build().is_too_new_for_the_card ? build().library
                                                                   : throw runs::Abandoned();
  }

  checks::Verdict verdict_on(const Check& check, const std::function<Gate()>& gate) const {
    for (const CheckScore& score : settled_) {
      if (score.id == check.id) return ruling_from(score).verdict;
    }
    checks::Context context = context_;
    context.await_needs = [&] {
      if (gate().state == Gate::State::closed) throw runs::Abandoned();
    };
    try {
      checks::Verdict verdict = checks::judge(check, context);
      if (!context.settings.spares_faults_of_the_course) return verdict;
      return spare_crashes_in_supplied_code(
          spare_what_the_reference_suffers(std::move(verdict), check, context), context, library());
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

  const std::vector<CheckScore>& settled_;
  std::shared_future<toolchain::Build> build_;
  runs::ProcessRunner runner_;
  runs::Service service_;
  checks::Context context_;
  // Last, so that its destructor waits for the checks' threads while the rest still exists.
  Rulings rulings_;
};

// What stopped the build is reported once, under the first check that it cost.
void report_build(Score& score, const toolchain::Build& build, const submission::Snapshot& snapshot) {
  const auto first_blocked =
      std::find_if(score.checks.begin(), score.checks.end(),
                   [](const CheckScore& check) { return check.status == CheckStatus::blocked; });
  const bool stopped = !build.succeeded() && first_blocked != score.checks.end();
  if (stopped) {
    first_blocked->status = CheckStatus::failed;
    first_blocked->note.clear();
  }
  for (const auto* findings : {&snapshot.findings, &build.findings}) {
    for (Finding finding : *findings) {
      finding.advisory |= build.succeeded();
      (stopped && !finding.advisory ? first_blocked->findings : score.findings).push_back(finding);
    }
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
  const toolchain::Build& build = progress.build();
  if (snapshot.usable() && !build.succeeded() && settings.spares_faults_of_the_course)
    require_a_sound_course(build, assignment, settings);
  if (build.succeeded() && build.is_too_new_for_the_card) {
    checks::Settings with_no_card = settings;
    score.findings.push_back(too_new_for(*std::exchange(with_no_card.card, std::nullopt), build));
    return run_checks(score, assignment, snapshot, with_no_card, settled);
  }
  for (const Check& check : assignment.checks) {
    settings.waiting_for(
        fmt::format("'{}', check {} of {}", check.id, score.checks.size() + 1, assignment.checks.size()));
    score.checks.push_back(points_for(check, progress.ruling_on(check)));
  }
  report_build(score, build, snapshot);
  for (const Finding& warning : build.warnings) {
    if (std::ranges::count(assignment.supplied, warning.where.file) == 0) score.findings.push_back(warning);
  }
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

}  // namespace cugrade::grading
