#include "cli/answer_options.hpp"

#include "authoring/handout.hpp"
#include "sandbox/mechanism.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::cli {
namespace {

// A real course comes before a handout, so that staff who grade a clone below it never run the clone's tests.
bool has_a_course_for(const std::string& assignment) {
  const auto nearest = Course::nearest_to(present_folder());
  return nearest && !authoring::is_from_a_handout(*nearest) &&
         exists(nearest->root() / "assignments" / assignment);
}

void apply_handout(AnswerOptions& options) {
  const bool is_around_us = options.course_folder.empty();
  if (is_around_us && !options.assignment.empty() && has_a_course_for(options.assignment)) return;
  const auto course =
      is_around_us ? authoring::handout_course_nearest_to(present_folder()) : Course(options.course_folder);
  if (!course || !authoring::is_from_a_handout(*course) || course->assignment_names().empty()) return;
  const std::string name = course->assignment_names().front();
  std::string& location = options.source.location;
  const bool names_another = !options.assignment.empty() && lowercase(options.assignment) != lowercase(name);
  const bool looks_like_a_file = exists(Path(options.assignment)) || Path(options.assignment).has_extension();
  if (names_another && (!location.empty() || !looks_like_a_file)) return;
  if (names_another) location = options.assignment;
  options.assignment = name;
  options.public_only = true;
  if (!is_around_us || has_a_course_for(name)) return;

  const Path top = course->root().parent_path();
  if (location.empty()) location = top;
  options.course_folder = course->root();
  options.own_code |=
      is_same_place(location, top) || is_same_place(absolute(Path(location)).parent_path(), top);
}

// The same files always get the same inputs, and no edit can know its inputs beforehand.
std::uint64_t seed_for(const submission::Snapshot& snapshot) {
  return Digest().add(snapshot.digest).number() % 1'000'000'000;
}

}  // namespace

void AnswerOptions::complete() {
  apply_handout(*this);
  if (assignment.empty()) throw InputError("name an assignment, or run this in the folder of a handout");
  if (source.location.empty()) source.location = ".";
  source.may_include_neighbours = true;
}

checks::Settings AnswerOptions::settings_for(const Assignment& loaded,
                                             const submission::Snapshot& snapshot) const {
  checks::Settings chosen = settings(seed_for(snapshot));
  chosen.public_only = public_only;
  const Path location = source.location;
  if (own_code || is_same_place(location, loaded.starter_folder) ||
      is_same_place(location, loaded.reference_folder)) {
    chosen.author = sandbox::Author::user;
  } else {
    sandbox::require_mechanism();
    sandbox::require_hidden({loaded.folder.parent_path().parent_path()});
  }
  return chosen;
}

report::EditorFiles AnswerOptions::editor_files(const Assignment& loaded,
                                                const submission::Snapshot& snapshot) const {
  const Path location = absolute(Path(source.location));
  std::error_code not_on_disk;
  report::EditorFiles files{{location, loaded.starter_folder}, snapshot.original_paths, loaded.files.at(0)};
  if (!is_regular_file(location, not_on_disk)) return files;
  files.folders.front() = location.parent_path();
  if (report::holds_other_files(location)) {
    for (const auto& [name, text] : snapshot.files) files.original_paths[name] = location.filename();
    files.original_paths[files.main_file] = location.filename();
  }
  return files;
}

}  // namespace cugrade::cli
