#include <fmt/core.h>

#include <memory>

#include "authoring/new_assignment.hpp"
#include "cli/shared_options.hpp"
#include "support/text.hpp"
#include "toolchain/installation.hpp"

namespace cugrade::cli {
namespace {

struct NewOptions : SharedOptions {
  std::string name;
  std::string example;
};

// The instructor's own assignment of that name, else the example course's.
Assignment find_example(const Path& root, const std::string& name) {
  const bool is_own = exists(root / "assignments" / name / "assignment.yaml");
  return Course(is_own ? root : toolchain::installation().example_course).load(name);
}

int run_new(const NewOptions& options) {
  const Path root = authoring::root_for_a_new_assignment(options.course_folder);
  std::optional<Assignment> example;
  if (!options.example.empty()) example = find_example(root, options.example);
  const std::vector<std::string> files = authoring::add_assignment(root, options.name, example);

  fmt::print("Made in {}:\n", printable(root.string()));
  for (const std::string& file : files) fmt::print("  {}\n", printable(file));
  fmt::print("Edit them, then prove the result with: cugrade validate {}\n", options.name);
  return exit_done;
}

}  // namespace

Action new_command(CLI::App& command) {
  const auto options = std::make_shared<NewOptions>();
  command.add_option("name", options->name, "Letters, digits, - and _")->required();
  command.add_option("--from", options->example, "Start from a copy of this assignment, yours or an example")
      ->type_name("EXAMPLE");
  command
      .add_option("--course", options->course_folder,
                  "The course (default: the nearest upward, else a new one here)")
      ->type_name("DIR");
  command.footer(
      "Examples:\n"
      "  cugrade new relu\n"
      "  cugrade new blur --from moving-average");
  return [options] { return run_new(*options); };
}

}  // namespace cugrade::cli
