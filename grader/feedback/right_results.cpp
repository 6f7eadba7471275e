#include "feedback/right_results.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

/// The message gives nothing of a hidden test away, and is its own cause.
TestFinding shown_whole(FindingKind kind, const std::string& message, const std::string& hint) {
  return {{.kind = kind, .message = message, .hint = hint}, message, message};
}

}  // namespace

TestFinding same_without_kernels() {
  return shown_whole(FindingKind::no_kernel,
                     "the results are the same when every kernel is skipped, so no kernel produced them",
                     "Compute the results in a kernel of your own, and print or return what it wrote. A "
                     "printed line that holds a time is not compared.");
}

Finding other_kernels_on_the_card(const std::string& test, const std::vector<std::string>& on_card,
                                  const std::vector<std::string>& emulated) {
  const auto names = [](const std::vector<std::string>& kernels) {
    return kernels.empty() ? "none" : printable(listed(kernels, 4));
  };
  return {.kind = FindingKind::suspicious,
          .message = "the program launches different kernels on the card and on the emulator",
          .hint = "Launch the same kernels on every device. Staff will look at it.",
          .staff_detail = fmt::format("{}: on the card, {}; on the emulator, {}\n", test, names(on_card),
                                      names(emulated)),
          .advisory = true};
}

TestFinding too_slow(double seconds, double reference_seconds, double ratio, const SpeedSpec& spec) {
  return shown_whole(
      FindingKind::too_slow,
      fmt::format(
          "it takes {:.3g} ms, {:.2f} times the reference's {:.3g} ms; full marks need at most {:g} times",
          1e3 * seconds, ratio, 1e3 * reference_seconds, spec.full_marks_ratio),
      spec.hint.empty()
          ? "Use enough threads to fill the card, and let neighbouring threads touch neighbouring addresses."
          : spec.hint);
}

TestFinding untrusted_time(const std::string& suspicion) {
  return shown_whole(FindingKind::suspicious, "the time cannot be trusted: " + suspicion,
                     "Staff will look at it.");
}

TestFinding nothing_to_time() {
  return shown_whole(FindingKind::no_kernel, "no kernel ran, so there is nothing to time",
                     "Do the work in a kernel.");
}

Finding thread_left_running() {
  return {.kind = FindingKind::suspicious,
          .message = "a timed call left a thread running",
          .hint = "Finish all work before returning.",
          .advisory = true};
}

}  // namespace cugrade::feedback
