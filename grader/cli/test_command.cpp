#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "authoring/handout.hpp"
#include "cli/answer_options.hpp"
#include "debugging/walk.hpp"
#include "grading/build.hpp"
#include "report/status_line.hpp"
#include "report/walkthrough_page.hpp"
#include "report/walkthrough_terminal.hpp"
#include "support/errors.hpp"
#include "support/source_names.hpp"
#include "support/text.hpp"

namespace cugrade::cli {
namespace {

using debugging::Walkthrough;

struct TestOptions : AnswerOptions {
  /// An assignment, a submission and a test. Any may be left out where it is implied.
  std::vector<std::string> words;
  debugging::Wishes wishes;
  std::string thread;
  std::string block;
  std::string html;
  bool uses_gdb = false;
  std::string replay_folder;
};

/// "1,0", or "(1, 0)" as a finding spells it.
fact::Coordinates coordinates_in(const std::string& typed, std::string_view option) {
  std::string numbers = without_spaces(typed);
  if (numbers.starts_with('(') && numbers.ends_with(')')) numbers = numbers.substr(1, numbers.size() - 2);
  fact::Coordinates at;
  if (typed.empty()) return at;
  bool is_right = true;
  for (const std::string& number : CLI::detail::split(numbers, ','))
    is_right &= CLI::detail::lexical_cast(number, at.emplace_back()) && !number.starts_with('-');
  if (!is_right || at.size() > 3)
    throw InputError(fmt::format("{} {}: write x, or x,y, or x,y,z, with numbers from 0", option, typed));
  return at;
}

bool is_implied_by_a_handout(const TestOptions& options, const std::string& word) {
  const auto course = options.course_folder.empty() ? authoring::handout_course_nearest_to(present_folder())
                                                    : Course(options.course_folder);
  if (!course || !authoring::is_from_a_handout(*course)) return false;
  return std::ranges::none_of(course->assignment_names(),
                              [&](const std::string& name) { return lowercase(name) == lowercase(word); });
}

/// The last word is a test's name, unless it is needed as the assignment or it is on the disk.
void sort_words(TestOptions& options) {
  std::vector<std::string>& words = options.words;
  std::error_code unreadable;
  const bool ends_in_a_test =
      words.size() == 3 ||
      (!words.empty() && !exists(Path(words.back()), unreadable) && !is_compiled(words.back()) &&
       (words.size() == 2 || is_implied_by_a_handout(options, words.back())));
  if (ends_in_a_test) {
    options.wishes.test = words.back();
    words.pop_back();
  }
  if (!words.empty()) options.assignment = words[0];
  if (words.size() > 1) options.source.location = words[1];
}

/// It has what was typed to choose the answer, and the test that was chosen.
std::string command_to_repeat(const TestOptions& typed, const Walkthrough& walk) {
  std::vector<std::string> words{"cugrade", "test"};
  words.insert(words.end(), typed.words.begin(), typed.words.end());
  words.push_back(walk.test);
  const std::pair<const char*, std::string> options[] = {
      {"--course", typed.course_folder},
      {"--program", walk.program},
      {"--revision", typed.source.revision},
      {"--seed", typed.seed ? std::to_string(*typed.seed) : ""}};
  for (const auto& [option, value] : options) {
    if (!value.empty()) words.insert(words.end(), {option, value});
  }
  if (typed.own_code) words.emplace_back("--own-code");
  if (typed.wishes.may_be_hidden) words.emplace_back("--staff");
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::format("{}", fmt::join(words, " "));
}

int show(const TestOptions& typed, const Walkthrough& walk, const FileSet& sources) {
  fmt::print("{}", report::for_terminal(walk, command_to_repeat(typed, walk),
                                        report::TerminalStyle::for_descriptor(STDOUT_FILENO)));
  if (!typed.html.empty()) write_atomically(typed.html, report::for_html(walk, sources));
  const bool is_sound =
      walk.outcome == Walkthrough::Outcome::passed || walk.outcome == Walkthrough::Outcome::undecided;
  return is_sound ? exit_done : exit_fault_found;
}

int run_test(TestOptions typed, const std::vector<std::string>& gdb_arguments) {
  if (!typed.replay_folder.empty()) debugging::become_the_worker(typed.replay_folder);
  if (!gdb_arguments.empty() && !typed.uses_gdb) throw InputError("what follows -- is for gdb; add --gdb");
  sort_words(typed);
  TestOptions options = typed;
  options.complete();
  if (is_compiled(options.html) || is_same_place(options.html, options.source.location))
    throw InputError(fmt::format("the page would replace {}; name another file", options.html));
  debugging::Wishes& wishes = options.wishes;
  wishes.wants_frames = !options.html.empty();
  wishes.thread = coordinates_in(options.thread, "--thread");
  wishes.block = coordinates_in(options.block, "--block");
  const Assignment assignment = options.course().load(options.assignment);
  const submission::Snapshot snapshot = grading::snapshot_for(assignment, options.source);
  const checks::Settings settings = options.settings_for(assignment, snapshot);
  if (options.uses_gdb && settings.author != sandbox::Author::user)
    throw InputError("gdb runs the code outside the sandbox; if the code is your own, add --own-code");

  FileSet own_files = snapshot.files;
  for (const auto& [name, text] : grading::supplied_files(assignment)) own_files.erase(name);

  std::optional<report::StatusLine> status(std::in_place);
  status->show("Building and testing");
  if (!options.uses_gdb) {
    const Walkthrough walk = debugging::walk_through(assignment, snapshot, settings, wishes);
    status.reset();
    return show(typed, walk, own_files);
  }
  const auto [walk, session] = debugging::prepare_for_gdb(assignment, snapshot, settings, wishes);
  status.reset();
  const int verdict = show(typed, walk, own_files);
  if (session) debugging::become_gdb(*session, gdb_arguments);
  return verdict;
}

void declare_what_to_follow(CLI::App& command, TestOptions& options) {
  debugging::Wishes& wishes = options.wishes;
  command
      .add_option("--thread", options.thread, "List the reads and writes of the thread with this threadIdx")
      ->type_name("X,Y,Z");
  command
      .add_option("--block", options.block, "Its blockIdx (default: where the first wrong value was written)")
      ->type_name("X,Y,Z");
  command.add_option("--launch", wishes.launch, "Its launch, counted from 1")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N");
  command.add_option("--element", wishes.element, "List all that reads or writes one, such as 'tile[1][0]'")
      ->type_name("NAME[I]");
  command.add_option("--steps", wishes.most_steps, "How many reads and writes to list (default: 60)")
      ->check(CLI::Range(1, 10'000).description(""))
      ->type_name("N");
}

void declare_the_test(CLI::App& command, TestOptions& options) {
  command
      .add_option("words", options.words,
                  "[ASSIGNMENT [SUBMISSION]] [TEST]. A handout implies the first two. With no test: the "
                  "smallest that fails")
      ->expected(0, 3)
      ->type_name("");
  declare_what_to_follow(command, options);
  command.add_option("--html", options.html, "Also write a page, with the arrays coloured by thread")
      ->type_name("FILE");
  command.add_option("--program", options.wishes.program, "Only this program's tests")->type_name("NAME");
  command.add_option("--revision", options.source.revision, "The git commit, tag or branch to test");
  command.add_flag("--staff", options.wishes.may_be_hidden,
                   "Allow hidden tests, which a handout does not have");
  command.add_flag("--own-code", options.own_code, "Run it even where this machine has no sandbox");
  options.declare_course(command);
  options.declare_backend(command);
  options.declare_seed(command);
}

}  // namespace

Action test_command(CLI::App& command) {
  const auto options = std::make_shared<TestOptions>();
  declare_the_test(command, *options);
  command
      .add_option("--printed", options->wishes.most_printed, "How many printed lines to show (default: 40)")
      ->check(CLI::Range(0, 1'000'000).description(""))
      ->type_name("N");
  command
      .add_flag("--gdb", options->uses_gdb, "Run the test's host code under gdb; what follows -- goes to gdb")
      ->excludes("--thread", "--block", "--launch", "--element");
  command.add_option("--replay", options->replay_folder)->group("");
  command.footer(
      "Examples:\n"
      "  cugrade test                         (in a handout)\n"
      "  cugrade test Small.Square --thread 1,0\n"
      "  cugrade test --html test.html\n"
      "  cugrade test transpose starter/transpose Example");
  return [options, &command] { return run_test(*options, program_arguments(command)); };
}

Action trace_command(CLI::App& command) {
  const auto options = std::make_shared<TestOptions>();
  options->wishes.wants_only_histories = true;
  declare_the_test(command, *options);
  command.footer(
      "Examples:\n"
      "  cugrade trace                        (the thread that wrote the first wrong value)\n"
      "  cugrade trace --thread 1,0\n"
      "  cugrade trace Small.Square --element 'tile[1][0]'");
  return [options] { return run_test(*options, {}); };
}

}  // namespace cugrade::cli
