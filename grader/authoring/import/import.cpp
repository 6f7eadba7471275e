#include "authoring/import/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "authoring/import/rubric_text.hpp"
#include "authoring/variants.hpp"
#include "grading/build.hpp"
#include "grading/grade.hpp"
#include "rubric/case_files.hpp"
#include "rubric/course.hpp"
#include "rubric/programs.hpp"
#include "runs/lent_files.hpp"
#include "score/points.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::authoring {
namespace {

constexpr int points_in_all = 100;
constexpr int points_for_a_write_up = 20;

bool waits_for_a_card(const CheckScore& check) {
  return check.figures.contains("needs_gpu") && !has_lost_points(check);
}

bool has_a_compile_error(const CheckScore& check) {
  return std::ranges::count(check.findings, FindingKind::compile_error, &Finding::kind) > 0;
}

void share_out(std::vector<CheckDraft>& checks, int points) {
  int weights = 0;
  for (const CheckDraft& check : checks) weights += check.points;
  int given = 0, weighed = 0;
  for (CheckDraft& check : checks) {
    weighed += check.points;
    check.points = points * weighed / weights - given;
    given += check.points;
  }
}

class Importer {
 public:
  Importer(const Homework& homework, std::string name, checks::Settings settings)
      : name_(std::move(name)), settings_(std::move(settings)), draft_(draft_of(homework, doubts_)) {
    write_files(course_.path() / "starter" / name_, draft_.starter);
    write_files(course_.path() / "reference" / name_, draft_.reference);
  }

  Imported finish() {
    for (std::size_t program = 0; program < draft_.programs.size(); ++program) choose_checks_for(program);
    const int for_documents = draft_.documents.empty() ? 0 : points_for_a_write_up;
    share_out(chosen_, points_in_all - for_documents);
    if (draft_.readme.empty()) {
      draft_.readme = fmt::format("# {}\n", name_);
      doubts_.emplace_back("There is no README.md, so the handout has only a title.");
    }
    return {
        {{"assignments",
          {{"assignment.yaml", rubric_text(draft_, chosen_, for_documents)}, {"README.md", draft_.readme}}},
         {"reference", with_variants(draft_.reference)},
         {"starter", draft_.starter}},
        draft_.origin,
        doubts_};
  }

 private:
  Assignment assignment_with(const std::vector<CheckDraft>& checks) const {
    write_files(course_.path() / "assignments" / name_,
                {{"assignment.yaml", rubric_text(draft_, checks, 0)}});
    return Course(course_.path()).load(name_);
  }

  CheckScore score_in(const CheckDraft& check, runs::Whose whose) const {
    // Safety and efficiency run the cases of the results.
    std::vector<CheckDraft> checks = {{check.program}};
    std::vector<CheckScore> settled;
    if (check.proposal != Proposal::results) {
      settled.push_back({.id = id_of(checks.front(), draft_)});
      checks.push_back(check);
    }
    try {
      const Assignment assignment = assignment_with(checks);
      const Path& folder =
          whose == runs::Whose::reference ? assignment.reference_folder : assignment.starter_folder;
      Score score = grading::grade(assignment, {.files = grading::answer_files(assignment, folder)},
                                   settings_, settled);
      return score.status == ScoreStatus::error ? throw GraderError(score.error) : score.checks.back();
    } catch (const InputError& error) {
      return {.max_score = 1, .note = replaced(error.what(), (canonical(course_.path()) / "").native(), "")};
    }
  }

  CheckScore solutions(const CheckDraft& check) const { return score_in(check, runs::Whose::reference); }
  CheckScore starters(const CheckDraft& check) const { return score_in(check, runs::Whose::submission); }

  /// A log that names lines of the source differs for every student, so only its verdict can be compared.
  void narrow_to_the_verdict(std::size_t index) {
    const Assignment assignment = assignment_with({{index}});
    const Assignment& program = program_of(assignment, assignment.checks.front());
    const ProgramCase& first = selection_of(program.checks.front())->cases.front();
    const toolchain::Build build =
        grading::build_answer(program, grading::answer_files(program, program.reference_folder), settings_);
    if (!build.succeeded() || !first.input.file.empty()) return;
    const runs::Options options{.experiment = {.instruction_budget = checks::budget_for_a_small_run},
                                .author = settings_.author,
                                .lent = runs::data_of(program)};
    const std::string output =
        runs::run_program(build.library, {.arguments = first.arguments, .lent = first.data}, options)
            .outcome.output;
    if (output.find(program.files.front()) == std::string::npos) return;
    static const std::regex verdict(R"([A-Za-z ]{0,40}(correct|success|passed)[a-z]*[.!]*)",
                                    std::regex::icase);
    for (const std::string_view line : lines_of(output)) {
      if (std::regex_match(line.begin(), line.end(), verdict))
        draft_.programs[index].only_lines = {std::string(line)};
    }
  }

  /// The solution's score, with its cases left to a card if the emulator cannot run them.
  CheckScore settle_the_cases(std::size_t index) {
    narrow_to_the_verdict(index);
    CheckScore score = solutions({index});
    if (score.status != CheckStatus::pending || waits_for_a_card(score)) return score;
    draft_.programs[index].is_large = true;
    CheckScore as_large = solutions({index});
    return waits_for_a_card(as_large) ? as_large : score;
  }

  void choose_checks_for(std::size_t index) {
    const ProgramDraft& program = draft_.programs[index];
    const CheckScore results = settle_the_cases(index);
    if (results.status != CheckStatus::passed && !waits_for_a_card(results))
      return leave_to_staff(index, results);
    const CheckScore of_starter = starters({index});
    starter_builds_ = starter_builds_ && !has_a_compile_error(of_starter);
    const std::size_t first = chosen_.size();
    const bool starter_is_right = of_starter.status == CheckStatus::passed;
    keep({index, Proposal::results, 6}, of_starter);
    if (waits_for_a_card(results))
      return doubts_.push_back(fmt::format(
          "The run of {} needs a card. Give it a small case too, and a safety check.", program.name));
    for (const Proposal proposal : {Proposal::safety, Proposal::errors, Proposal::efficiency})
      consider({index, proposal, 2}, of_starter);
    if (starter_is_right && chosen_.size() > first + 1) chosen_[first].points = 0;
    if (starter_is_right && chosen_.size() == first + 1) {
      doubts_.push_back(fmt::format(
          "The starter of {} passes every check that was tried. Add one that it fails.", program.name));
      chosen_.push_back({index, Proposal::review, 6});
    }
    doubts_.push_back(fmt::format(
        "{} must print {}. If answers may differ there, change the case or write tests.", program.name,
        program.only_lines.empty() ? "all that the solution prints, but for times"
                                   : yaml_word(program.only_lines.front())));
  }

  void consider(CheckDraft check, const CheckScore& starters_results) {
    const bool starter_is_right = starters_results.status == CheckStatus::passed;
    // Efficiency is asked for only where it may be the point of the homework.
    if (check.proposal == Proposal::efficiency && !starter_is_right) return;
    if (const CheckScore score = solutions(check); score.status != CheckStatus::passed) {
      if (check.proposal == Proposal::safety)
        doubts_.push_back(fmt::format("There is no '{}', as the solution does not pass it: {}", score.id,
                                      first_charge_in(score)));
      return;
    }
    const bool is_blocked = starters_results.score + starters_results.pending == 0;
    const CheckScore score =
        is_blocked && check.proposal == Proposal::safety ? starters_results : starters(check);
    check.needs_results = true;
    if (has_lost_points(score)) keep(check, score);
  }

  void keep(const CheckDraft& check, const CheckScore& of_starter) {
    chosen_.push_back(check);
    (has_lost_points(of_starter) ? starter_loses_ : starter_keeps_).push_back(id_of(check, draft_));
  }

  void leave_to_staff(std::size_t index, const CheckScore& results) {
    const ProgramDraft& program = draft_.programs[index];
    const bool had_arguments = program.cases != std::vector<CaseDraft>(1);
    doubts_.push_back(fmt::format(
        "{} is left to staff, as its solution does not pass a run {}: {} Give it cases or tests.",
        program.name, had_arguments ? "as in the scripts" : "with no arguments", first_charge_in(results)));
    chosen_.push_back({index, Proposal::review, 10});
  }

  /// A check that the starter passes is proved by an answer with nothing in it to build.
  FileSet with_variants(FileSet reference) const {
    std::string& text = reference["variants.yaml"];
    text = fmt::format("starter: {{loses: {}{}}}\nvariants:\n", yaml_list(starter_loses_),
                       starter_builds_ ? "" : ", findings: {kind: compile-error}");
    if (!starter_loses_.empty())
      text += fmt::format("  - {{name: untouched, from: starter, edits: [], loses: {}}}\n",
                          yaml_list(starter_loses_));
    if (starter_keeps_.empty()) return reference;
    text += fmt::format("  - name: does-not-build\n    loses: {}\n    may_lose: {}\n    edits:\n",
                        yaml_list(starter_keeps_), yaml_list(starter_loses_));
    for (const auto& [name, content] : draft_.reference) {
      if (content.find(';') != std::string::npos)
        text +=
            fmt::format("      - {{file: {}, replace: \";\", with: \"@\", every: true}}\n", yaml_word(name));
    }
    return reference;
  }

  std::string name_;
  checks::Settings settings_;
  Doubts doubts_;
  Draft draft_;
  TemporaryFolder course_;
  /// Until they are shared out, the points are weights.
  std::vector<CheckDraft> chosen_;
  std::vector<std::string> starter_loses_;
  std::vector<std::string> starter_keeps_;
  bool starter_builds_ = true;
};

}  // namespace

Imported import_homework(const Homework& homework, const std::string& name, checks::Settings settings) {
  settings.author = sandbox::Author::user;
  settings.spares_faults_of_the_course = false;
  settings.emulates_large_tests = false;
  return Importer(homework, name, std::move(settings)).finish();
}

}  // namespace cugrade::authoring
