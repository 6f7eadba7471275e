#include "classroom/pages/student_page.hpp"

#include <algorithm>

#include "classroom/gradebook/staff_points.hpp"
#include "report/wording.hpp"
#include "score/excerpt.hpp"
#include "submission/choice.hpp"

namespace cugrade::classroom {
namespace {

using report::Html;
using report::html;

Html grade_line(const Standing& standing, const Classroom& classroom) {
  if (standing.state == State::held) return html("<p><b>This is not your final grade.</b></p>");
  if (standing.state == State::excused) return html("<p><b>You are excused from this assignment.</b></p>");
  if (!standing.grade || (standing.steps.empty() && grade_scale(classroom) == classroom.record().max_score()))
    return {};
  return html("<p><b>Your grade: {:g} / {:g}</b></p>", *standing.grade, grade_scale(classroom));
}

/// A comment for a cause goes to the student's own line of it, and a bare line is in the first file.
SourceLine place_for(const StaffComment& comment, const Dossier& dossier, const Assignment& assignment,
                     const FileSet& sources) {
  const auto cause = std::ranges::find(dossier.causes, comment.cause, &Finding::kind);
  if (cause != dossier.causes.end() && comment.where.line == 0 && !cause->where.file.empty())
    return cause->where;
  SourceLine where = comment.where;
  if (where.file.empty() && where.line > 0) where.file = assignment.files.front();
  std::vector<std::string> names;
  for (const auto& [name, text] : sources) names.push_back(name);
  const std::vector<std::string> meant = submission::paths_named(names, where.file);
  if (meant.size() == 1) where.file = meant.front();
  return where;
}

}  // namespace

Score as_it_stands(Score score, const Dossier& dossier) {
  const Standing& standing = *dossier.standing;
  if (standing.state == State::excused) return score;
  for (const HandedDocument& document : dossier.documents) {
    if (document.advice) score.findings.push_back(*document.advice);
  }
  // The table must add up to what the steps start from.
  for (std::size_t i = 0; i < score.checks.size(); ++i) {
    CheckTotal total = standing.checks[i];
    if (standing.state == State::graded && total.status == CheckStatus::pending)
      total = {
          .status = CheckStatus::blocked, .score = total.score, .note = "The grade does not depend on it."};
    score.checks[i] = with_points_of(total, score.checks[i]);
  }
  score.score = standing.raw;
  score.pending = standing.pending;
  score.status = standing.pending > 0 ? ScoreStatus::provisional : ScoreStatus::final;
  return score;
}

void add_staffs_words(report::PageExtras& extras, const Dossier& dossier, const Classroom& classroom,
                      const Assignment& assignment, const FileSet& sources) {
  Html lines;
  for (const StaffComment& comment : dossier.standing->comments) {
    const SourceLine where = place_for(comment, dossier, assignment, sources);
    extras.comments.push_back({where, comment.text});
    if (comment.is_a_reason) continue;
    lines += html("<p>Comment from staff{}: {}</p>",
                  where.file.empty() ? Html() : html(" on <code>{}</code>", report::place_of(where)),
                  comment.text);
  }
  for (const std::string& step : dossier.standing->steps) lines += html("<p>{}</p>", step);
  lines += grade_line(*dossier.standing, classroom);
  if (!lines.empty()) extras.notice = html(R"(<div class="card">{}</div>{})", lines, extras.notice);
}

std::string feedback_page(const Score& score, const Dossier& dossier, const Classroom& classroom,
                          const Assignment& assignment, const FileSet& sources) {
  Score shown = without_staff_details(score);
  // With the seed, a resubmission could know its inputs.
  shown.environment.seed = 0;
  report::PageExtras extras;
  add_staffs_words(extras, dossier, classroom, assignment, sources);
  return report::for_html(shown, assignment, sources, extras);
}

}  // namespace cugrade::classroom
