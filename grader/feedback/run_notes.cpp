#include "feedback/run_notes.hpp"

#include <fmt/core.h>

#include "feedback/endings.hpp"
#include "feedback/notes.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

TestFinding unlike_the_handout(const std::string& message) {
  return {{.message = message, .hint = "Compare it with what the handout asks for."}, message, message};
}

}  // namespace

std::string notes::data_do_not_fit(std::uint64_t device_mb) {
  return not_set_up(fmt::format("its data do not fit in the emulated device's {} MB", device_mb));
}

std::string notes::device_failed(const std::string& log) {
  return fmt::format("The grader's emulated device failed: {}", log.empty() ? "it crashed." : log);
}

std::string notes::card_is_full(std::uint64_t free_bytes) {
  return fmt::format("The card has only {} MB of free memory.", free_bytes >> 20);
}

std::string notes::card_is_broken(const std::string& problem) {
  return fmt::format("The card could not run a known-good kernel: {}.", problem);
}

// An exception's text may quote the test's values.
std::string notes::test_decided_nothing(const std::string& name, bool hidden, const std::string& reason) {
  return fmt::format("{} could not be judged, because {}", hidden ? "A hidden test" : "The test " + name,
                     hidden ? reason.substr(0, reason.find(':')) : printable(shortened(reason, 300)));
}

std::string notes::not_loaded(const std::string& missing) {
  return fmt::format("The program could not be loaded: {}.", missing);
}

std::string notes::worker_failed(const sandbox::Outcome& outcome, const std::string& last_words) {
  return fmt::format("The grader's worker {} before it was ready: {}", describe(outcome), last_words);
}

std::string clauses::process_ended(const sandbox::Outcome& outcome) {
  return "its process " + describe(outcome);
}

TestFinding wrong_exit_status(int found, std::size_t expected) {
  TestFinding failure = unlike_the_handout("the program exited with the wrong status");
  failure.finding.message =
      fmt::format("the program exited with status {}, and should exit with {}", found, expected);
  return failure;
}

TestFinding file_not_written(const std::string& name) {
  return unlike_the_handout("the program did not write " + name);
}

TestFinding wrong_when_repeated() {
  const std::string message =
      "a timed repeat on new inputs gave a wrong result, though the first call was right";
  return {{.message = message,
           .hint = "Every call must do all its work before it returns, and keep nothing from an earlier one. "
                   "A race can also show only now and then."},
          message,
          "repeat"};
}

}  // namespace cugrade::feedback
