#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "authoring/handout.hpp"
#include "cli/answer_options.hpp"
#include "grading/build.hpp"
#include "grading/profile.hpp"
#include "report/profile_page.hpp"
#include "report/profile_terminal.hpp"
#include "support/errors.hpp"
#include "support/source_names.hpp"

namespace cugrade::cli {
namespace {

struct ProfileOptions : AnswerOptions {
  /// An assignment and a submission, or a program's files.
  std::vector<std::string> words;
  grading::ProfileChoice choice;
  std::vector<std::string> nvcc_options;
  std::string html;
  bool runs_whole = false;
};

/// In a handout, the assignment's own file stands for the assignment.
bool names_a_program(const ProfileOptions& options, const std::vector<std::string>& arguments) {
  if (options.words.empty() || !is_compiled(options.words.front())) return false;
  const auto course = authoring::handout_course_nearest_to(present_folder());
  if (!course || course->assignment_names().empty() || !arguments.empty()) return true;
  const Assignment assignment = course->load(course->assignment_names().front());
  return std::ranges::count(assignment.files, Path(options.words.front()).filename().string()) == 0;
}

grading::Profile profile_a_program(const ProfileOptions& options, const std::vector<std::string>& arguments) {
  if (!options.choice.test.empty() || !options.choice.program.empty())
    throw InputError("--test and --program are for an assignment, and not for a source file");
  const grading::LooseProgram program = grading::build_loose_program(
      options.words,
      {.flags = options.nvcc_options, .host_optimization = 2, .author = sandbox::Author::user});
  grading::Profile profile = grading::profile_program(program,
                                                      {.arguments = arguments,
                                                       .seed = options.seed.value_or(0),
                                                       .instruction_budget = grading::loose_program_budget},
                                                      options.runs_whole);
  profile.title = fmt::format("{}", fmt::join(options.words, " "));
  for (const std::string& argument : arguments) profile.title += ' ' + argument;
  grading::compare_with_the_last(profile, present_folder(), toolchain::Cache());
  return profile;
}

grading::Profile profile_an_answer(ProfileOptions options, const std::vector<std::string>& arguments) {
  if (!options.nvcc_options.empty() || options.runs_whole || !arguments.empty())
    throw InputError(
        "--nvcc, --whole and arguments are for a source file; an assignment's rubric says how it runs");
  if (options.words.size() > 2)
    throw InputError("name one assignment and one submission, or a program's source files");
  options.words.resize(2);
  options.assignment = options.words[0];
  options.source.location = options.words[1];
  options.complete();
  const Assignment assignment = options.course().load(options.assignment);
  const submission::Snapshot snapshot = grading::snapshot_for(assignment, options.source);
  const checks::Settings settings = options.settings_for(assignment, snapshot);
  grading::Profile profile = grading::profile_answer(assignment, snapshot, options.choice, settings);
  grading::compare_with_the_last(profile, weakly_canonical(absolute(Path(options.source.location))),
                                 settings.cache);
  return profile;
}

int run_profile(const ProfileOptions& options, const std::vector<std::string>& arguments) {
  const auto is_the_page = [&](const std::string& word) { return is_same_place(word, options.html); };
  if (is_compiled(options.html) || std::ranges::any_of(options.words, is_the_page))
    throw InputError(fmt::format("the page would replace {}; name another file", options.html));
  const grading::Profile profile = names_a_program(options, arguments)
                                       ? profile_a_program(options, arguments)
                                       : profile_an_answer(options, arguments);
  fmt::print("{}", report::for_terminal(profile, report::TerminalStyle::for_descriptor(STDOUT_FILENO)));
  if (!options.html.empty()) write_atomically(options.html, report::for_html(profile));
  return profile.estimate ? exit_done : exit_fault_found;
}

}  // namespace

Action profile_command(CLI::App& command) {
  const auto options = std::make_shared<ProfileOptions>();
  options->backend = "cpu";
  command.add_option("WHAT", options->words,
                     "An assignment and a submission, as for grade; or any program's source files, with its "
                     "arguments after --");
  command.add_option("--html", options->html, "Also write a page with pictures")->type_name("FILE");
  command
      .add_option("--test", options->choice.test,
                  "The public test to profile (default: the one that is timed)")
      ->type_name("NAME");
  command.add_option("--program", options->choice.program, "Which one, if the assignment has several")
      ->type_name("NAME");
  command
      .add_option("--nvcc", options->nvcc_options,
                  "For source files: an option for nvcc, as in --nvcc=-DSIZE=64")
      ->type_name("OPTION")
      ->allow_extra_args(false);
  command.add_flag("--whole", options->runs_whole,
                   "For source files: run long launches to their end, so that the results are right");
  command.add_flag("--own-code", options->own_code, "Run it even where this machine has no sandbox");
  options->declare_course(command);
  options->declare_seed(command);
  command.footer(
      "It runs on the emulator, with or without a GPU. Examples:\n"
      "  cugrade profile                      (in a handout)\n"
      "  cugrade profile transpose starter/transpose --html profile.html\n"
      "  cugrade profile blur.cu -- 4096 4096");
  return [options, &command] { return run_profile(*options, program_arguments(command)); };
}

}  // namespace cugrade::cli
