#include "report/gradescope.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "report/terminal.hpp"
#include "report/wording.hpp"
#include "score/excerpt.hpp"
#include "score/points.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

using Results = nlohmann::ordered_json;

bool is_undecided(const CheckScore& check) {
  return check.status == CheckStatus::pending && check.score == 0 && !has_lost_points(check);
}

std::string note_and_findings(const CheckScore& check) {
  return std::string(trimmed(printable(note_of(check)) + "\n\n" + for_terminal(check.findings, {})));
}

/// Gradescope draws a status as a tick or a cross, so an undecided check has none.
Results unscored_test(const CheckScore& check, std::string_view remark, Visibility visibility) {
  Results test = {{"name", on_one_line(check.id) + std::string(remark)},
                  {"output", note_and_findings(check)},
                  {"visibility", name_of(visibility)}};
  if (!is_undecided(check)) test["status"] = has_lost_points(check) ? "failed" : "passed";
  return test;
}

Results scored_test(const CheckScore& check, Visibility visibility) {
  std::string remark = is_undecided(check) ? " (pending)" : "";
  if (check.pending > 0) remark = fmt::format(" ({:g} pending, not lost)", check.pending);
  Results test = unscored_test(check, remark, visibility);
  if (is_undecided(check)) return test;
  test["score"] = check.score;
  test["max_score"] = in_hundredths(check.max_score - check.pending);
  return test;
}

std::string summary_of(const GradescopeRun& run) {
  const Score& score = run.score;
  std::string text;
  if (run.ran_out_of_time) {
    text +=
        "Grading ran out of time, so what was left is pending. Look for a loop that never ends; if there is "
        "none, tell your instructor.\n";
  }
  if (run.ran_out_of_memory) {
    text +=
        "The program or its compiler needed more memory than this machine has, so what it stopped is "
        "pending. "
        "Look for memory that is allocated without end; if there is none, tell your instructor.\n";
  }
  if (run.preview) {
    text += fmt::format(
        "These are the public tests. Your score, with the hidden tests, is shown {}.\n",
        run.visibility == Visibility::after_due_date ? "after the due date" : "when grades are published");
  } else if (score.pending == 0) {
    text += fmt::format("You earned {:g} of {:g} points.\n", score.score, score.max_score);
  } else if (std::ranges::all_of(score.checks, is_undecided)) {
    text += fmt::format("This is no grade: all {:g} points are pending, not lost.\n", score.pending);
  } else {
    text += fmt::format(
        "You earned {:g} of the {:g} points that were decided here.\n"
        "The other {:g} are pending, not lost: your course's staff decide them later.\n",
        score.score, in_hundredths(score.max_score - score.pending), score.pending);
  }
  const Score shown = without_staff_details(run.preview.value_or(score));
  return std::string(trimmed(text + '\n' + for_terminal(shown.findings, {})));
}

/// A program that skips its work would lead every one of these, so only right answers enter.
Results leaderboard_of(const GradescopeRun& run) {
  if (run.ran_out_of_time || run.ran_out_of_memory) return Results::array();
  const auto judges_results = [](const CheckScore& check) {
    return check.kind == "tests" || check.kind == "safety";
  };
  Results entries = Results::array();
  for (const CheckScore& check : (run.preview ? *run.preview : run.score).checks) {
    if (judges_results(check) && has_lost_points(check)) return Results::array();
    if (check.status == CheckStatus::blocked) continue;
    for (const auto& [name, value] : check.figures) {
      const bool is_a_cost =
          (check.kind == "efficiency" && name != "needs_gpu") || name == "ratio" || name == "estimated_ratio";
      if (is_a_cost)
        entries.push_back({{"name", on_one_line(check.id + ": " + name)},
                           {"value", std::round(value * 1000) / 1000},
                           {"order", "asc"}});
    }
  }
  return entries;
}

void require_a_grade(const GradescopeRun& run) {
  const Score& score = run.score;
  const bool decided_nothing =
      score.status == ScoreStatus::error || std::ranges::all_of(score.checks, is_undecided);
  if (decided_nothing && run.ran_out_of_time)
    throw GraderError("the time ran out before any point was decided; give the autograder more time");
  // A student can do with less memory, or without what the emulator lacks, once they are told.
  if (run.ran_out_of_memory) return;
  if (score.status == ScoreStatus::error) throw GraderError(score.error);
  if (decided_nothing &&
      std::ranges::count(findings_of(score), FindingKind::unsupported, &Finding::kind) == 0)
    throw GraderError("no point could be decided: " +
                      (score.checks.empty() ? "" : score.checks.front().note));
}

}  // namespace

std::string gradescope_results(const GradescopeRun& run) {
  require_a_grade(run);
  Results tests = Results::array();
  for (const CheckScore& check : without_staff_details(run.preview.value_or(Score())).checks)
    tests.push_back(unscored_test(check, " (public tests)", Visibility::visible));
  for (const CheckScore& check : without_staff_details(run.score).checks)
    tests.push_back(scored_test(check, run.visibility));
  // The default for the first is HTML.
  const Results results = {{"output_format", "text"},
                           {"test_output_format", "text"},
                           {"test_name_format", "text"},
                           {"stdout_visibility", "hidden"},
                           {"score", run.score.score},
                           {"execution_time", std::lround(run.seconds)},
                           {"output", summary_of(run)},
                           {"tests", tests},
                           {"leaderboard", leaderboard_of(run)},
                           {"extra_data",
                            {{"pending", run.score.pending},
                             {"max_score", run.score.max_score},
                             {"ran_out_of_time", run.ran_out_of_time},
                             {"ran_out_of_memory", run.ran_out_of_memory}}}};
  return results.dump(2, ' ', false, Results::error_handler_t::replace) + '\n';
}

}  // namespace cugrade::report
