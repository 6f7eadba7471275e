#include "authoring/import/trial_course.hpp"

#include "grading/build.hpp"
#include "grading/grade.hpp"
#include "rubric/case_files.hpp"
#include "rubric/course.hpp"
#include "rubric/programs.hpp"
#include "runs/lent_files.hpp"
#include "runs/watched_runs.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::authoring {
namespace {

constexpr double seconds_for_a_probe = 60;
/// More would make every grade slow, however few instructions its kernels need.
constexpr std::size_t most_bytes_uploaded = 32 << 20;

FileSet files_of(runs::Whose whose, const Assignment& assignment) {
  return grading::answer_files(
      assignment, whose == runs::Whose::reference ? assignment.reference_folder : assignment.starter_folder);
}

Probe::End end_of(const runs::WatchedRun& run) {
  using sandbox::Ending;
  const sandbox::Outcome& outcome = run.execution.outcome;
  std::size_t uploaded = 0;
  for (const std::string& bytes : run.uploads) uploaded += bytes.size();
  if (run.execution.report.stop == protocol::Stop::budget || outcome.ending == Ending::time_limit ||
      uploaded > most_bytes_uploaded || outcome.ending == Ending::memory_limit ||
      (run.end && outcome.succeeded()))
    return Probe::End::too_large;
  return outcome.succeeded() ? Probe::End::well : Probe::End::badly;
}

}  // namespace

TrialCourse::TrialCourse(const Draft& draft, std::string name, checks::Settings settings)
    : draft_(draft), name_(std::move(name)), settings_(std::move(settings)) {
  settings_.author = sandbox::Author::user;
  settings_.spares_faults_of_the_course = false;
  write_files(course_.path() / "starter" / name_, draft.starter);
  write_files(course_.path() / "reference" / name_, draft.reference);
}

Assignment TrialCourse::assignment_with(const Draft& draft, const std::vector<CheckDraft>& checks) const {
  write_files(course_.path() / "assignments" / name_, {{"assignment.yaml", rubric_text(draft, checks, 0)}});
  return Course(course_.path()).load(name_);
}

CheckScore TrialCourse::score_in(const CheckDraft& check, runs::Whose whose) const {
  // Safety and efficiency run the cases of the results.
  std::vector<CheckDraft> checks = {{check.program}};
  std::vector<CheckScore> settled;
  if (check.proposal != Proposal::results) {
    settled.push_back({.id = id_of(checks.front(), draft_)});
    checks.push_back(check);
  }
  try {
    const Assignment assignment = assignment_with(draft_, checks);
    Score score = grading::grade(assignment, {.files = files_of(whose, assignment)}, settings_, settled);
    return score.status == ScoreStatus::error ? throw GraderError(score.error) : score.checks.back();
  } catch (const InputError& error) {
    return {.max_score = 1, .note = replaced(error.what(), (canonical(course_.path()) / "").native(), "")};
  }
}

Probe TrialCourse::probe(std::size_t program, const CaseDraft& draft, runs::Whose whose) const {
  Draft alone{.programs = draft_.programs};
  alone.programs[program].cases = {draft};
  try {
    const Assignment whole = assignment_with(alone, {{program}});
    const Assignment& assignment = program_of(whole, whole.checks.front());
    const ProgramCase& first = selection_of(assignment.checks.front())->cases.front();
    const toolchain::Build build = grading::build_answer(assignment, files_of(whose, whole), settings_);
    if (!build.succeeded()) return {};
    const runs::ProgramInput input{
        .arguments = first.arguments,
        .input = first.input.file.empty() ? first.input.text : read_file(first.input.file),
        .lent = first.data,
        .lists_copies = true};
    const runs::Options options{.experiment = {.instruction_budget = checks::budget_for_a_small_run},
                                .limits = {.seconds = seconds_for_a_probe},
                                .author = settings_.author,
                                .lent = runs::data_of(assignment)};
    runs::WatchedRun run = runs::WatchedRuns().run(input, [&](std::initializer_list<int> files, bool) {
      return runs::Worker(options, input).run_main(build.library, {}, files);
    });
    return {end_of(run), run.execution.outcome.output, std::move(run.uploads), std::move(run.downloads)};
  } catch (const InputError&) {
    // The grade that follows says why.
    return {};
  }
}

}  // namespace cugrade::authoring
