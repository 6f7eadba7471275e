#include "classroom/pages/class_files.hpp"

#include "classroom/intake/zip.hpp"
#include "classroom/pages/class_report.hpp"
#include "classroom/pages/document_files.hpp"
#include "classroom/pages/staff_page.hpp"
#include "classroom/pages/student_page.hpp"
#include "grading/build.hpp"

namespace cugrade::classroom {
namespace {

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

/// Takes one student at a time, so that a class's scores and files are never in memory at once.
class ClassFiles {
 public:
  ClassFiles(const Classroom& classroom, const Assignment& assignment, const ScoreStore& scores)
      : classroom_(classroom), assignment_(assignment), scores_(scores) {}

  void add(const Standing& standing, Neighbours neighbours) {
    const Handin& handin = *standing.handin;
    const Student& student = *handin.student;
    write_sources(handin);
    write_ungraded(handin, folder_, derived_);
    const Totals* totals = scores_.current(handin);
    std::optional<Score> score;
    if (totals != nullptr && totals->error.empty()) score = load_score(folder_, handin);
    const FileSet sources =
        handin.attempt != nullptr ? folder_.stored_files(handin.attempt->archive) : FileSet();
    Dossier& dossier =
        dossiers_.emplace_back(dossier_of(standing, score ? &*score : nullptr, shelf_.documents_of(handin)));
    const report::Html documents = write_documents(dossier, classroom_, derived_);
    report::PageExtras extras = staff_extras(dossier, neighbours, classroom_, documents, starter_, sources);
    add_staffs_words(extras, dossier, classroom_, assignment_, sources);
    if (score) score = as_it_stands(std::move(*score), dossier);
    derived_.write(staff_page_of(student),
                   staff_page(score ? &*score : nullptr, assignment_, sources, extras));
    if (score) write_feedback(student.id, feedback_page(*score, dossier, classroom_, assignment_, sources));
  }

  void finish() {
    for (const std::string& name : assignment_.files)
      derived_.write(Path("starter") / name, read_file(assignment_.starter_folder / name));
    derived_.finish();
    write_if_changed(folder_.root() / "feedback.zip", zip_.finish());
    write_if_changed(folder_.root() / "report.html", class_report(classroom_, dossiers_, scores_.changes()));
  }

 private:
  void write_sources(const Handin& handin) {
    if (!handin.is_own_work() || handin.original == nullptr || !handin.original->has_work) return;
    for (const auto& [name, text] : folder_.stored_files(handin.original->archive))
      derived_.write(Path("sources") / handin.owner / name, text);
  }

  void write_feedback(const std::string& student, const std::string& page) {
    derived_.write("feedback/" + student + ".html", page);
    // An LMS's zip holds only names that the LMS gave.
    if (lms_names_.empty()) zip_.add(student + "/feedback.html", page);
    if (lms_names_.contains(student)) zip_.add(lms_names_.at(student), page);
  }

  const Classroom& classroom_;
  const Assignment& assignment_;
  const ScoreStore& scores_;
  const ClassFolder& folder_ = classroom_.folder();
  const FileSet starter_ = grading::answer_files(assignment_, assignment_.starter_folder);
  const std::map<std::string, std::string> lms_names_ = lms_names(classroom_);
  const DocumentShelf shelf_{classroom_, assignment_.documents};
  DerivedFiles derived_{folder_.root()};
  ZipWriter zip_;
  std::vector<Dossier> dossiers_;
};

}  // namespace

void write_class_files(const Classroom& classroom, const Assignment& assignment, const ScoreStore& scores,
                       const std::vector<Standing>& standings) {
  ClassFiles files(classroom, assignment, scores);
  const std::vector<const Standing*> order = in_desk_order(standings);
  const auto student_at = [&](std::size_t i) {
    return i < order.size() ? order[i]->handin->student : nullptr;
  };
  for (std::size_t i = 0; i < order.size(); ++i)
    files.add(*order[i], {i > 0 ? student_at(i - 1) : nullptr, student_at(i + 1)});
  files.finish();
}

}  // namespace cugrade::classroom
