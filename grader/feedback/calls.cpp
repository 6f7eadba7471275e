#include "feedback/calls.hpp"

#include <fmt/core.h>

#include "feedback/endings.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

constexpr const char* keep_the_signature = "Keep the names and parameters that the starter has.";

}  // namespace

Finding lacks_main() {
  return {.kind = FindingKind::compile_error,
          .message = "the program has no main function",
          .hint = "Keep the starter's main, or write one."};
}

Finding damaged_channel() {
  return {.kind = FindingKind::suspicious,
          .message = "the program damaged its connection to the grader",
          .hint = "Look for a write through a wild pointer, or to a file that you did not open."};
}

Finding endless_kernel() { return {.kind = FindingKind::timeout, .message = "a kernel does not finish"}; }

Finding failed_program(const sandbox::Outcome& outcome) {
  return {.kind = FindingKind::crash,
          .message = "the program " + describe(outcome),
          .hint = "Run it yourself, and read what it prints."};
}

TestFinding unwanted_exit(const sandbox::Outcome& outcome, const Callee& callee,
                          const std::string& last_words) {
  const std::string when = callee.name.empty() ? "" : fmt::format(" before {} returned", callee.name);
  return {
      .finding = {.kind = FindingKind::crash,
                  .where = callee.where,
                  .message = "the program " + describe(outcome) + when,
                  .hint =
                      last_words.empty()
                          ? "Look for a call of exit, or a return from main with a status other than 0."
                          : "If one of your error checks stopped it, its message names the call that failed.",
                  .detail = last_words},
      // The status could carry a hidden input.
      .summary = "the program exited early, or with an error",
      .cause = "exit",
      .is_fault = true,
      .follows_an_error = true};
}

TestFinding failed_on_the_device(const Callee& callee, const std::string& error) {
  return {
      .finding = {.kind = FindingKind::crash,
                  .where = callee.where,
                  .message = fmt::format("{} failed on the device: {}", callee.name, error),
                  .hint = error.find("illegal memory") == std::string::npos
                              ? "Check the result of each CUDA call and launch, to find the one that fails."
                              : "Check every index against its array's length, and give kernels only "
                                "pointers to device memory."},
      .is_fault = true};
}

TestFinding overrun(const Callee& callee, std::size_t argument, std::int64_t index, std::uint64_t elements) {
  const std::string summary = fmt::format("{} wrote outside its argument {}", callee.name, argument);
  return {
      .finding = {.kind = FindingKind::out_of_bounds,
                  .where = callee.where,
                  .message = fmt::format("{}: it wrote index {}, and the array has {} elements", summary,
                                         index, elements),
                  .hint =
                      "Compare each index with the length before you use it, and check the sizes of copies."},
      .summary = summary,
      .is_fault = true};
}

TestFinding after_call(TestFinding failure, const Callee& callee, const std::string& last_error) {
  failure.finding.where = callee.where;
  failure.cause += " " + callee.name;
  if (!callee.name.empty()) {
    failure.finding.message = fmt::format("after {}, {}", callee.name, failure.finding.message);
    failure.summary = fmt::format("after {}, {}", callee.name, failure.summary);
  }
  if (!last_error.empty()) {
    failure.finding.detail += fmt::format("CUDA's last error: {}\n", last_error);
    failure.finding.hint = "A CUDA call or launch failed. Check each one's result to find which.";
    failure.is_fault = failure.follows_an_error = true;
  }
  return failure;
}

Finding cause_before(Finding cause, const Finding& symptom) {
  if (cause.where.line == 0) cause.where = symptom.where;
  cause.detail = fmt::format("Then {}\n{}", symptom.message, symptom.detail);
  return cause;
}

Finding wrong_signature(const std::string& wanted, const Callee& namesake) {
  return {.kind = FindingKind::compile_error,
          .where = namesake.where,
          .message = fmt::format("the tests need {}, but yours is {}", wanted,
                                 printable(shortened(namesake.name, 300))),
          .hint = keep_the_signature};
}

Finding missing_function(const std::string& wanted, const Callee& similar) {
  const std::string guess =
      similar.name.empty() ? "" : fmt::format("Is '{}' meant to be it? ", printable(similar.name));
  return {.kind = FindingKind::compile_error,
          .where = similar.where,
          .message = fmt::format("the tests need {}, but nothing of that name is defined", wanted),
          .hint = guess + keep_the_signature};
}

}  // namespace cugrade::feedback
