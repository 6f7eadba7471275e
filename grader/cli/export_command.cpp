#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "classroom/gradebook/gradebook.hpp"
#include "classroom/intake/enrol.hpp"
#include "classroom/pages/class_summary.hpp"
#include "cli/shared_options.hpp"
#include "rubric/course.hpp"
#include "support/errors.hpp"

namespace cugrade::cli {
namespace {

struct ExportOptions {
  std::string folder;
  std::string gradebook = "csv";
  std::string worksheet;
  std::string output;
};

/// Grades that were reported stay valid, for instance once the assignment is rewritten for the next term.
void mention_changed_assignment(const classroom::ClassRecord& record) {
  if (!record.course_is_at_hand()) return;
  try {
    if (classroom::rubric_digest_of(Course(record.course).load(record.assignment)) == record.rubric_digest)
      return;
    fmt::print(stderr,
               "These grades are from before the assignment last changed; `cugrade class` regrades.\n");
  } catch (const std::runtime_error&) {
    // The course is half rewritten or partly private, and the class folder stands alone.
  }
}

int run_export(const ExportOptions& options) {
  using classroom::Gradebook;
  const Gradebook kind = from_name<Gradebook>(options.gradebook).value();
  if (!options.worksheet.empty() && kind != Gradebook::moodle && kind != Gradebook::blackboard)
    throw InputError("--worksheet goes with --to moodle or --to blackboard");
  const classroom::Classroom classroom((classroom::ClassFolder(options.folder)));
  for (const Path& input :
       {classroom.folder().staff_sheet(), Path(classroom.record().roster), Path(options.worksheet)}) {
    if (is_same_place(input, options.output))
      throw InputError(fmt::format("the gradebook would replace {}; name another file", input.string()));
  }
  const auto standings = standings_of(classroom, classroom::ScoreStore(classroom));
  const std::string text = classroom::for_gradebook(kind, classroom, standings, options.worksheet);
  if (options.output.empty()) {
    write_all(STDOUT_FILENO, text);
  } else {
    const Path file = options.output;
    // A link that staff name is their own, and its target must not keep the old grades.
    write_atomically(is_regular_file(file) && file.parent_path() != "/dev" ? canonical(file) : file, text);
  }
  fmt::print(stderr, "{}", classroom::class_summary(classroom, standings));
  if (kind == Gradebook::blackboard && options.worksheet.empty()) {
    fmt::print(stderr,
               "Blackboard makes a new text column of this. To fill the assignment's own, download the "
               "gradebook and name it with --worksheet.\n");
  }
  mention_changed_assignment(classroom.record());
  return exit_done;
}

}  // namespace

Action export_command(CLI::App& command) {
  const auto options = std::make_shared<ExportOptions>();
  command.add_option("folder", options->folder, "The --out of `cugrade class`")->required()->type_name("DIR");
  command.add_option("--to", options->gradebook, "The gradebook (default: csv)")
      ->transform(CLI::IsMember({"d2l", "canvas", "moodle", "blackboard", "csv"}, CLI::ignore_case));
  command
      .add_option("--worksheet", options->worksheet,
                  "Moodle's grading worksheet, or Blackboard's gradebook, as downloaded")
      ->type_name("FILE");
  command.add_option("-o,--output", options->output, "Where the file goes (default: standard output)")
      ->type_name("FILE");
  command.footer(
      "Examples:\n"
      "  cugrade export graded/lab2 --to d2l -o lab2.csv\n"
      "  cugrade export graded/lab2 --to moodle --worksheet Grades.csv -o lab2.csv");
  return [options] { return run_export(*options); };
}

}  // namespace cugrade::cli
