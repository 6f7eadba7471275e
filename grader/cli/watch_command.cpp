// One thread looks in turn at the files, the keyboard and the command that it has started. Grading happens in
// another cugrade, so that a save can end it at once, even within an endless kernel.

#include <fmt/core.h>
#include <unistd.h>

#include <cctype>
#include <memory>

#include "cli/answer_options.hpp"
#include "cli/keyboard.hpp"
#include "cli/own_command.hpp"
#include "grading/build.hpp"
#include "report/next_step.hpp"
#include "report/wording.hpp"
#include "score/yaml.hpp"
#include "submission/saves.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::cli {
namespace {

/// An editor may save in several steps, so grading starts once a look finds nothing new.
constexpr std::chrono::milliseconds between_looks(50);
constexpr char end_of_input = 4;

std::vector<std::string> names_handed_in(const Assignment& assignment) {
  std::vector<std::string> names = assignment.files;
  names.insert(names.end(), assignment.documents.begin(), assignment.documents.end());
  return names;
}

class Watch {
 public:
  explicit Watch(const AnswerOptions& options) : options_(options) {}

  int run() {
    bool is_due = true;
    while (true) {
      if (saves_.has_changed()) {
        running_.reset();
        is_due = true;
      } else if (std::exchange(is_due, false)) {
        start_grading();
      }
      if (running_) look_at_command();
      const auto key = keyboard_.next_key(running_ ? std::chrono::milliseconds(0) : between_looks);
      if (key == 'q' || key == 'Q' || key == end_of_input) return exit_done;
      if (key && score_ && !is_due && !is_grading_) obey(static_cast<char>(std::tolower(*key & 0x7f)));
    }
  }

 private:
  static void say(std::string_view text) { write_all(STDOUT_FILENO, text, "to standard output"); }

  /// Asked anew each time, since the window may have been resized.
  report::TerminalStyle style() const {
    return options_.wants_gcc() ? report::TerminalStyle()
                                : report::TerminalStyle::for_descriptor(STDOUT_FILENO);
  }

  void start(const std::string& command, const std::vector<std::string>& more, sandbox::Streams streams) {
    std::vector<std::string> arguments = {command, assignment_.name,
                                          absolute(Path(options_.source.location))};
    arguments.insert(arguments.end(), more.begin(), more.end());
    arguments.insert(arguments.end(), {"--course", course_.root()});
    if (options_.seed) arguments.insert(arguments.end(), {"--seed", std::to_string(*options_.seed)});
    if (options_.own_code) arguments.emplace_back("--own-code");
    running_.reset();
    running_.emplace(std::move(arguments), streams);
    is_grading_ = command == "grade";
  }

  void start_grading() {
    say("Grading...\n");
    std::vector<std::string> more = {"--format",  "yaml",      "--output",
                                     "/dev/null", "--backend", options_.backend};
    if (options_.public_only) more.emplace_back("--public");
    start("grade", more, sandbox::Streams::separate);
  }

  void look_at_command() {
    const std::optional<sandbox::Outcome> outcome = running_->outcome();
    if (!outcome) return;
    running_.reset();
    if (std::exchange(is_grading_, false)) return take_grade(*outcome);
    say('\n' + keys_line());
  }

  /// Whatever went wrong, the next save may mend it.
  void take_grade(const sandbox::Outcome& outcome) {
    score_.reset();
    try {
      snapshot_ = grading::snapshot_for(assignment_, options_.source);
      if (!outcome.output.empty()) score_ = score_from_yaml(outcome.output, "the score");
    } catch (const std::exception& failure) {
      say(fmt::format("cugrade: {}\n", printable(failure.what())));
    }
    if (score_) {
      const std::size_t step_before = progress_.present_step();
      progress_.take(*score_);
      if (progress_.present_step() != step_before) hints_shown_ = 0;
      show_next_step();
    } else {
      say(outcome.errors.empty() ? "cugrade: the grade ended with no score\n" : printable(outcome.errors));
    }
    if (!is_a_screen_ || !score_) say("Waiting for the next save.\n");
  }

  void show_next_step() const {
    std::string text =
        fmt::format("{}{}\n{}\n", is_a_screen_ ? "\x1b[H\x1b[2J" : "", report::on_one_line(assignment_.title),
                    steps_for_terminal(progress_, snapshot_.files, starter_, style()));
    if (options_.wants_gcc()) {
      text += in_gcc_format(feedback::causes_of(*score_), options_.editor_files(assignment_, snapshot_));
    } else {
      text += cause_for_terminal(progress_, *score_, style());
    }
    text += standing_for_terminal(progress_, *score_, style());
    // With no keys, nobody could ask for the first hint.
    const std::size_t hints = Keyboard::is_there() ? hints_shown_ : 1;
    if (hints > 0 && !hints_of(progress_).empty()) text += '\n';
    for (std::size_t i = 0; i < hints; ++i) text += hint_line(i);
    say(text + '\n' + keys_line());
  }

  std::string hint_line(std::size_t index) const {
    const std::vector<std::string> hints = hints_of(progress_);
    if (index >= hints.size()) return "";
    return report::wrapped(fmt::format("Hint {} of {}: {}", index + 1, hints.size(), hints[index]), 0, 2,
                           style());
  }

  std::string keys_line() const {
    if (!Keyboard::is_there()) return "";
    const std::size_t hints = hints_of(progress_).size();
    return fmt::format(
        "{}t test   p profile   a all findings   n next step   q quit\n",
        hints_shown_ < hints ? fmt::format("h hint ({} of {})   ", hints_shown_ + 1, hints) : "");
  }

  void obey(char key) {
    if (std::string_view("htpan").find(key) == std::string_view::npos) return;
    running_.reset();
    if (key == 'h' && hints_shown_ < hints_of(progress_).size()) ++hints_shown_;
    if (key == 'h' || key == 'n') return show_next_step();
    say("\n");
    if (key == 'a') return say(report::for_terminal(*score_, style()) + '\n' + keys_line());
    std::vector<std::string> test;
    if (const auto& cause = progress_.next_cause(); key == 't' && cause && !cause->finding.replay.empty())
      test.push_back(cause->finding.replay);
    start(key == 't' ? "test" : "profile", test, sandbox::Streams::inherited);
  }

  const AnswerOptions& options_;
  const Course course_ = options_.course();
  const Assignment assignment_ = course_.load(options_.assignment);
  const FileSet starter_ = grading::answer_files(assignment_, assignment_.starter_folder);
  /// Each grade replaces the one before, and is not added below it.
  const bool is_a_screen_ = style().columns > 0 && environment_variable("TERM") != "dumb";
  submission::SaveWatcher saves_{options_.source.location, names_handed_in(assignment_)};
  Keyboard keyboard_;
  report::Progress progress_{assignment_.steps};
  submission::Snapshot snapshot_;
  std::optional<Score> score_;
  std::size_t hints_shown_ = 0;
  std::optional<OwnCommand> running_;
  bool is_grading_ = false;
};

int run_watch(AnswerOptions options) {
  options.complete();
  if (std::error_code missing; !exists(Path(options.source.location), missing))
    throw InputError(fmt::format("there is no file or folder {} to watch", options.source.location));
  return Watch(options).run();
}

}  // namespace

Action watch_command(CLI::App& command) {
  const auto options = std::make_shared<AnswerOptions>();
  command.add_option("assignment", options->assignment,
                     "Its name, as `cugrade list` shows it; implied in a handout");
  command.add_option("submission", options->source.location, "A folder or a file (default: this folder)");
  command.add_flag("--public", options->public_only, "Use the public tests only; implied in a handout");
  command.add_flag("--own-code", options->own_code, "Run it even where this machine has no sandbox");
  options->declare_course(command);
  options->declare_backend(command);
  options->declare_seed(command);
  options->declare_format(command, {"text", "gcc"});
  command.footer(
      "Keys: h for a hint, t to show the failing test, p to profile, a for all findings,\n"
      "n for the next step again, and q to quit.\n\n"
      "Examples:\n"
      "  cugrade watch                        (in a handout)\n"
      "  cugrade watch transpose my-answer --public");
  return [options] { return run_watch(*options); };
}

}  // namespace cugrade::cli
