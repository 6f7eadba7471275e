#include <fmt/core.h>

#include <memory>

#include "authoring/import/import.hpp"
#include "cli/shared_options.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::cli {
namespace {

struct ImportOptions : SharedOptions {
  std::string folder;
  std::string solution;
  std::string name;
};

int run_import(const ImportOptions& options) {
  const authoring::Homework homework = authoring::read_homework(options.folder, options.solution);
  const Path root = authoring::root_for_a_new_assignment(options.course_folder);
  for (const std::string& theirs : {options.folder, options.solution}) {
    if (!theirs.empty() && is_within(absolute(root), absolute(Path(theirs))))
      throw InputError(
          fmt::format("the course would lie inside {}; name another folder with --course", theirs));
  }
  const std::string name = options.name.empty() ? authoring::name_after(options.folder) : options.name;
  authoring::require_a_free_name(root, name);
  const authoring::Imported imported = authoring::import_homework(homework, name, options.settings(1));
  authoring::add_parts(root, name, imported.parts);

  fmt::print("Copied into {0}: starter/{1}, reference/{1} and assignments/{1}.\n", printable(root.string()),
             name);
  if (!imported.origin.empty()) fmt::print("The sources and flags come from {}.\n", imported.origin);
  const std::string& rubric = imported.parts.at("assignments").at("assignment.yaml");
  fmt::print("\nassignments/{}/assignment.yaml:\n", name);
  for (const std::string_view line : lines_of(rubric)) {
    if (!line.starts_with('#')) fmt::print("  {}\n", printable(line));
  }
  fmt::print("\nYours to decide:\n");
  for (const std::string& doubt : imported.doubts)
    fmt::print("  - {}\n", printable(replaced(doubt, "\n", "\n    ")));
  fmt::print("  - The points are a guess, and no case is hidden yet.\n");
  fmt::print("\nEdit the rubric, then prove it with: cugrade validate {}\n", name);
  return exit_done;
}

}  // namespace

Action import_command(CLI::App& command) {
  const auto options = std::make_shared<ImportOptions>();
  command
      .add_option("folder", options->folder,
                  "Your own homework: its starter, or a folder with starter/ and solution/")
      ->required();
  command.add_option("--solution", options->solution, "Your solution, if it is not in that folder")
      ->type_name("DIR");
  command.add_option("--name", options->name, "Of the assignment (default: the folder's)")->type_name("NAME");
  command
      .add_option("--course", options->course_folder,
                  "The course (default: the nearest upward, else a new one here)")
      ->type_name("DIR");
  options->declare_backend(command);
  command.footer(
      "Examples:\n"
      "  cugrade import ../last-year/hw3\n"
      "  cugrade import ../labs/lab2 --solution ../solutions/lab2 --name matmul");
  return [options] { return run_import(*options); };
}

}  // namespace cugrade::cli
