#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>

#include "authoring/handout.hpp"
#include "authoring/handout_gradescope.hpp"
#include "authoring/handout_leaks.hpp"
#include "classroom/intake/zip.hpp"
#include "cli/shared_options.hpp"
#include "report/status_line.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cugrade::cli {
namespace {

struct HandoutCommandOptions : SharedOptions {
  std::string assignment;
  std::string folder;
  std::string audience = "students";
  std::string archives;
  authoring::GradescopeTerms gradescope;
  bool overwrite = false;
};

FileSet make_handout(const Assignment& assignment, const authoring::HandoutOptions& options) {
  report::StatusLine status;
  status.show("Counting the hidden tests");
  FileSet files = authoring::handout(assignment, options, {.seed = 1, .author = sandbox::Author::user});
  if (const auto leaks = authoring::leaks_in(files, assignment); !leaks.empty()) {
    throw InputError(fmt::format("nothing was written, because students could read this:\n  {}",
                                 fmt::join(leaks, "\n  ")));
  }
  return files;
}

std::string gradescope_zip(const Assignment& assignment, authoring::HandoutOptions& options) {
  report::StatusLine status;
  status.show("Grading the reference");
  const checks::Settings settings{
      .seed = 1, .estimates_speed = false, .author = sandbox::Author::user, .threads = usable_cores()};
  options.gradescope.points = authoring::points_without_a_card(assignment, settings);
  status.show("Packing");
  FileSet files = authoring::handout(assignment, options, settings);
  if (options.archives.empty()) files.merge(authoring::own_archive());
  classroom::ZipWriter zip;
  for (const auto& [name, content] : files) zip.add(name, content, content.starts_with("#!"));
  return zip.finish();
}

int make_gradescope_bundle(const Assignment& assignment, const HandoutCommandOptions& options) {
  const Path file = absolute(Path(options.folder));
  if (lowercase(file.extension().string()) != ".zip")
    throw InputError(fmt::format("Gradescope takes a zip; name one, such as {}.zip", assignment.name));
  if (exists(file) && !options.overwrite)
    throw InputError(fmt::format("{} exists; use --overwrite to replace it", options.folder));
  authoring::HandoutOptions bundle{authoring::Audience::gradescope, options.archives, options.gradescope};
  write_atomically(file, gradescope_zip(assignment, bundle));
  fmt::print(
      "Wrote {}. It holds the hidden tests and the reference, so give it only to Gradescope.\n"
      "There, set Autograder Points to {:g} and Autograder Timeout to {} minutes.\n",
      printable(options.folder), bundle.gradescope.points, bundle.gradescope.minutes);
  return exit_done;
}

int run_handout(const HandoutCommandOptions& options) {
  const Course course = options.course();
  const Assignment assignment = course.load(options.assignment);
  const authoring::Audience audience = from_name<authoring::Audience>(options.audience).value();
  if (audience == authoring::Audience::gradescope) return make_gradescope_bundle(assignment, options);
  const Path way_to_course =
      course.root().lexically_relative(weakly_canonical(absolute(Path(options.folder))));
  if (audience != authoring::Audience::staff && *way_to_course.begin() != "..") {
    throw InputError(fmt::format(
        "{} holds the course, with its hidden tests; give the handout a folder of its own", options.folder));
  }
  const FileSet files = make_handout(assignment, {audience, options.archives});
  authoring::write_handout(files, options.folder, options.overwrite);
  for (const auto& [name, content] : files) fmt::print("  {}\n", printable(name));
  fmt::print("Wrote {} to {}.\n", counted(files.size(), "file"), printable(options.folder));
  if (options.archives.empty()) {
    fmt::print(
        "With no --archives, they work only where cugrade is installed, or CUGRADE_ARCHIVES is set.\n");
  }
  return exit_done;
}

}  // namespace

Action handout_command(CLI::App& command) {
  const auto options = std::make_shared<HandoutCommandOptions>();
  command.add_option("assignment", options->assignment, "Its name, as `cugrade list` shows it")->required();
  command.add_option("folder", options->folder, "Where the files go; for Gradescope, a zip")->required();
  command
      .add_option("--archives", options->archives,
                  "The address below which you publish the prebuilt archives")
      ->type_name("URL")
      ->envname("CUGRADE_ARCHIVES");
  command
      .add_option(
          "--for", options->audience,
          "A template repository (default), Classroom 50's bundle, the staff's workflow, or an autograder")
      ->transform(CLI::IsMember({"students", "classroom50", "staff", "gradescope"}, CLI::ignore_case));
  command.add_option("--minutes", options->gradescope.minutes, "Gradescope's time limit (default: 10)")
      ->check(CLI::Range(1, 40));
  declare_visibility(command, options->gradescope.visibility);
  command.add_flag("--overwrite", options->overwrite, "Replace the files of an earlier handout");
  options->declare_course(command);
  command.footer(
      "Examples:\n"
      "  cugrade handout fair-timing ../fair-timing-template --archives https://example.edu/cugrade/v1\n"
      "  cugrade handout fair-timing bundle.zip --for gradescope\n"
      "  cugrade handout fair-timing . --for staff --archives https://example.edu/cugrade/v1");
  return [options] { return run_handout(*options); };
}

}  // namespace cugrade::cli
