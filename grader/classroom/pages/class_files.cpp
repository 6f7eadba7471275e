#include "classroom/pages/class_files.hpp"

#include "classroom/intake/zip.hpp"
#include "classroom/pages/class_report.hpp"
#include "classroom/pages/document_files.hpp"
#include "classroom/pages/staff_page.hpp"
#include "classroom/pages/starter_diff.hpp"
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

/// Takes a few students at a time, so that a class's scores and files are never in memory at once.
class ClassFiles {
 public:
  ClassFiles(const Classroom& classroom, const Assignment& assignment, const ScoreStore& scores,
             const std::vector<Standing>& standings)
      : classroom_(classroom), assignment_(assignment), scores_(scores), order_(in_desk_order(standings)) {}

  void write() {
    while (dossiers_.size() < order_.size()) {
      const std::vector<FileSet> sources = next_students_sources();
      const std::vector<report::Html> changes = changes_from(starter_, sources);
      for (std::size_t i = 0; i < sources.size(); ++i) add_next_student(sources[i], changes[i]);
    }
    finish();
  }

 private:
  std::vector<FileSet> next_students_sources() const {
    constexpr std::size_t enough_bytes = 2 << 20;
    std::vector<FileSet> sources;
    for (std::size_t i = dossiers_.size(), bytes = 0; i < order_.size() && bytes < enough_bytes; ++i) {
      const Attempt* attempt = order_[i]->handin->attempt;
      sources.push_back(attempt != nullptr ? folder_.stored_files(attempt->archive) : FileSet());
      for (const auto& [name, text] : sources.back()) bytes += text.size();
      for (const auto& [name, text] : starter_) bytes += text.size();
    }
    return sources;
  }

  Neighbours neighbours_of(std::size_t index) const {
    return {index > 0 ? order_[index - 1]->handin->student : nullptr,
            index + 1 < order_.size() ? order_[index + 1]->handin->student : nullptr};
  }

  void add_next_student(const FileSet& sources, const report::Html& change) {
    const Standing& standing = *order_[dossiers_.size()];
    const Neighbours neighbours = neighbours_of(dossiers_.size());
    const Handin& handin = *standing.handin;
    const Student& student = *handin.student;
    write_sources(handin);
    write_ungraded(handin, folder_, derived_);
    const Totals* totals = scores_.current(handin);
    std::optional<Score> score;
    if (totals != nullptr && totals->error.empty()) score = load_score(folder_, handin);
    Dossier& dossier =
        dossiers_.emplace_back(dossier_of(standing, score ? &*score : nullptr, shelf_.documents_of(handin)));
    const report::Html documents = write_documents(dossier, classroom_, derived_);
    report::PageExtras extras = staff_extras(dossier, neighbours, classroom_, {documents, change},
                                             sources.empty() ? starter_ : sources);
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
  const std::vector<const Standing*> order_;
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
  ClassFiles(classroom, assignment, scores, standings).write();
}

}  // namespace cugrade::classroom
