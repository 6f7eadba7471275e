#include "classroom/pages/class_files.hpp"

#include "classroom/gradebook/staff_points.hpp"
#include "classroom/intake/zip.hpp"
#include "classroom/pages/class_report.hpp"
#include "classroom/pages/derived_files.hpp"
#include "report/html_report.hpp"
#include "score/excerpt.hpp"

namespace cugrade::classroom {
namespace {

using report::Html;
using report::html;

Html grade_notice(const Standing& standing, const Classroom& classroom, const Score& score) {
  Html lines;
  for (const std::string& step : standing.steps) lines += html("<p>{}</p>", step);
  if (standing.state == State::held) {
    lines += html("<p><b>This is not your final grade.</b></p>");
  } else if (standing.state == State::excused) {
    lines += html("<p><b>You are excused from this assignment.</b></p>");
  } else if (!lines.empty() || grade_scale(classroom) != score.max_score) {
    lines += html("<p><b>Your grade: {:g} / {:g}</b></p>", standing.grade.value(), grade_scale(classroom));
  }
  return lines.empty() ? lines : html(R"(<div class="card">{}</div>)", lines);
}

/// The table with the points that count, so that it adds up to what the notice starts from.
Score as_it_stands(Score score, const Standing& standing) {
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

std::string feedback_page(const Standing& standing, const Classroom& classroom, const Assignment& assignment,
                          const Score& score, const FileSet& sources) {
  Score shown = without_staff_details(score);
  if (standing.state != State::excused) shown = as_it_stands(std::move(shown), standing);
  // With the seed, a resubmission could know its inputs.
  shown.environment.seed = 0;
  return report::for_html(shown, assignment, sources, grade_notice(standing, classroom, score));
}

/// Where the LMS expects it: beside the student's own upload, which for a partner is not the one graded.
std::map<std::string, std::string> lms_names(const Classroom& classroom) {
  std::map<std::string, std::string> names;
  for (const Match& match : classroom.matches()) {
    if (match.students.empty() || match.submitter->attempts.empty()) continue;
    const std::string& student = match.students.front();
    const Handin& handin = classroom.handin_of(student);
    const bool counts =
        handin.owner == student && handin.original != nullptr && !handin.original->feedback_name.empty();
    const std::string& name = (counts ? *handin.original : match.submitter->attempts.back()).feedback_name;
    if (!name.empty()) names[student] = name;
  }
  return names;
}

/// All that the student handed in and that is not graded: other files, and other versions.
void write_ungraded(const Handin& handin, const ClassFolder& folder, DerivedFiles& derived) {
  for (const Attempt* upload : handin.uploads) {
    FileSet files = upload->others.empty() ? FileSet() : folder.stored_files(upload->others);
    // Another assignment's files are among the others, under their own names.
    if (upload->has_work && upload->likeness != Likeness::other &&
        (handin.original == nullptr || upload->archive != handin.original->archive))
      files.merge(folder.stored_files(upload->archive));
    for (const auto& [name, content] : files)
      derived.write(ungraded_folder(handin.student->id, *upload) / name, content);
  }
}

}  // namespace

void write_class_files(const Classroom& classroom, const Assignment& assignment, const ScoreStore& scores,
                       const std::vector<Standing>& standings) {
  const Path& root = classroom.folder().root();
  DerivedFiles derived(root);
  for (const std::string& name : assignment.files)
    derived.write(Path("starter") / name, read_file(assignment.starter_folder / name));
  const std::map<std::string, std::string> names = lms_names(classroom);
  ZipWriter zip;
  ClassReport report;
  for (const Standing& standing : standings) {
    const Handin& handin = *standing.handin;
    const std::string& student = handin.student->id;
    if (handin.is_own_work() && handin.original != nullptr && handin.original->has_work) {
      for (const auto& [name, text] : classroom.folder().snapshot_of(*handin.original).files) {
        derived.write(Path("sources") / student / name, text);
      }
    }
    write_ungraded(handin, classroom.folder(), derived);
    const Totals* totals = scores.current(handin);
    if (totals == nullptr || !totals->error.empty()) continue;
    const Score score = load_score(classroom.folder(), handin);
    if (handin.is_own_work()) report.add(student, score);
    const std::string text = feedback_page(standing, classroom, assignment, score,
                                           classroom.folder().snapshot_of(*handin.attempt).files);
    derived.write("feedback/" + student + ".html", text);
    // An LMS's zip holds only names that the LMS gave.
    if (names.empty()) zip.add(student + "/feedback.html", text);
    if (names.contains(student)) zip.add(names.at(student), text);
  }
  derived.finish();
  write_if_changed(root / "feedback.zip", zip.finish());
  write_if_changed(root / "report.html", report.html_page(classroom, standings, scores.changes()));
}

}  // namespace cugrade::classroom
