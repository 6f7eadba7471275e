#include "authoring/import/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "authoring/import/case_choice.hpp"
#include "authoring/variants.hpp"
#include "score/points.hpp"

namespace cugrade::authoring {
namespace {

constexpr int points_in_all = 100;
constexpr int points_for_a_write_up = 20;

bool has_finding(const CheckScore& check, FindingKind kind) {
  return std::ranges::count(check.findings, kind, &Finding::kind) > 0;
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
      : name_(std::move(name)),
        draft_(draft_of(homework, doubts_)),
        trial_(draft_, name_, std::move(settings)) {}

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
  CheckScore solutions(const CheckDraft& check) const {
    return trial_.score_in(check, runs::Whose::reference);
  }
  CheckScore starters(const CheckDraft& check) const {
    return trial_.score_in(check, runs::Whose::submission);
  }

  void choose_checks_for(std::size_t index) {
    const ProgramDraft& program = draft_.programs[index];
    const CheckScore results = settle_cases(index, draft_, trial_, doubts_);
    if (results.status != CheckStatus::passed && !waits_for_a_card(results))
      return leave_to_staff(index, results);
    const CheckScore of_starter = starters({index});
    starter_builds_ = starter_builds_ && !has_finding(of_starter, FindingKind::compile_error);
    const std::size_t first = chosen_.size();
    keep({index, Proposal::results, 6}, of_starter);
    const bool is_large = program.cases.front().is_large;
    if (is_large) {
      doubts_.push_back(fmt::format(
          "The run of {} is large, so it may wait for a card, and no safety check can use it. Write a small "
          "test that launches its kernel.",
          program.name));
    } else {
      consider_safety(index, of_starter);
    }
    if (of_starter.status != CheckStatus::passed) return;
    // With a starter that gives right results, the homework is about something else.
    for (const Proposal proposal : {Proposal::errors, Proposal::efficiency}) {
      const CheckDraft check{index, proposal, 2};
      if (!is_large && solutions(check).status == CheckStatus::passed) keep_if_lost(check, starters(check));
    }
    const auto tells_them_apart = [&](const CheckDraft& check) {
      return std::ranges::count(starter_loses_, id_of(check, draft_)) > 0;
    };
    if (std::any_of(chosen_.begin() + std::ptrdiff_t(first), chosen_.end(), tells_them_apart)) return;
    doubts_.push_back(fmt::format(
        "The starter of {} passes every check that was tried, so staff give most of its points. Add a check "
        "that it fails.",
        program.name));
    chosen_[first].points = 2;
    chosen_.push_back({index, Proposal::review, 6});
  }

  void consider_safety(std::size_t index, const CheckScore& starters_results) {
    const CheckDraft check{index, Proposal::safety, 2};
    CheckScore score = solutions(check);
    if (has_finding(score, FindingKind::leak) && !std::exchange(draft_.forgives_leaks, true)) {
      doubts_.emplace_back("The solution leaks memory, so leaks are shown and not charged.");
      score = solutions(check);
    }
    if (score.status != CheckStatus::passed) {
      return doubts_.push_back(fmt::format("There is no '{}', as the solution does not pass it: {}",
                                           id_of(check, draft_), first_charge_in(score)));
    }
    const bool is_blocked = starters_results.score + starters_results.pending == 0;
    keep(check, is_blocked ? starters_results : starters(check));
  }

  void keep_if_lost(const CheckDraft& check, const CheckScore& of_starter) {
    if (has_lost_points(of_starter)) keep(check, of_starter);
  }

  void keep(CheckDraft check, const CheckScore& of_starter) {
    check.needs_results = check.proposal != Proposal::results;
    chosen_.push_back(check);
    (has_lost_points(of_starter) ? starter_loses_ : starter_keeps_).push_back(id_of(check, draft_));
  }

  void leave_to_staff(std::size_t index, const CheckScore& results) {
    const ProgramDraft& program = draft_.programs[index];
    const std::string trouble =
        has_finding(results, FindingKind::compile_error)
            ? "does not build. Mend that, delete the three new folders and import it again"
            : fmt::format("fails a run {}. Give it cases or tests",
                          program.cases == std::vector<CaseDraft>(1)
                              ? "with no arguments"
                              : "with the arguments that were found or guessed");
    doubts_.push_back(fmt::format("Staff give the points of {}, as the solution {}:\n{}", program.name,
                                  trouble, first_charge_in(results)));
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
  Doubts doubts_;
  Draft draft_;
  TrialCourse trial_;
  /// Until they are shared out, the points are weights.
  std::vector<CheckDraft> chosen_;
  std::vector<std::string> starter_loses_;
  std::vector<std::string> starter_keeps_;
  bool starter_builds_ = true;
};

}  // namespace

Imported import_homework(const Homework& homework, const std::string& name, checks::Settings settings) {
  return Importer(homework, name, std::move(settings)).finish();
}

}  // namespace cugrade::authoring
