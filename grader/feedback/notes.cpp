#include "feedback/notes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "feedback/endings.hpp"
#include "support/text.hpp"

namespace cugrade::feedback::notes {

std::string partly_probed(std::string_view why) {
  return fmt::format("Error handling and timers were only partly checked: {}.", why);
}

std::string seen_until(const sandbox::Outcome& outcome) {
  return fmt::format("The program {}, so nothing after that was checked.", describe(outcome));
}

std::string seen_within(std::uint64_t instruction_budget) {
  return fmt::format(
      "The program is too large to finish: this is what its first {} million warp instructions showed. Give "
      "it a smaller input, or raise --budget.",
      instruction_budget / 1'000'000);
}

std::string starved(const sandbox::Outcome& outcome) {
  return fmt::format("The program {}; grade it again.", describe(outcome));
}

std::string grader_failed(std::string_view why) {
  return fmt::format("The grader failed: {}{}", why, why.ends_with('.') ? "" : ".");
}

std::string not_set_up(const std::string& problem) {
  return fmt::format("The test could not be set up: {}.", problem);
}

std::string tests_passed(std::size_t passed, std::size_t total, bool lacked_a_kernel) {
  return fmt::format("{} of {} passed.{}", passed, counted(total, "test"),
                     lacked_a_kernel ? " A test that passes with no kernel earns nothing alone." : "");
}

std::string passed_by_luck(std::size_t tests) {
  return fmt::format("Of those, {} passed only by luck; the safety check takes the points for that.", tests);
}

std::string not_tested(std::size_t hidden_tests) {
  return fmt::format("Not run here: {}.", counted(hidden_tests, "hidden test"));
}

std::string unchecked(const std::vector<std::string_view>& classes) {
  return classes.empty() ? "" : fmt::format("Calls with no error check: {}.", fmt::join(classes, ", "));
}

std::string fair_times(std::size_t fair, std::size_t total) {
  return fmt::format("Fair times: {} of {}.", fair, total);
}

std::string counts(const std::vector<std::string>& quantities, bool lacks_reference) {
  return fmt::format(
      "Counted {}.{}", fmt::join(quantities, ", "),
      lacks_reference ? " A limit that depends on the staff's solution cannot be checked here." : "");
}

std::string no_fault_so_far(const std::string& why_undecided) { return "No fault so far. " + why_undecided; }

std::string sanitizer_failed(const std::string& obstacle) {
  return fmt::format("The emulator cannot run this program, and {}.", obstacle);
}

std::string waits_for(const std::string& check) {
  return fmt::format("These points wait until '{}' is decided.", check);
}

std::string blocked_by(const std::string& check, double share) {
  if (share >= 1) return fmt::format("This counts only when '{}' has full marks.", check);
  const std::string amount = share > 0 ? fmt::format("{:g}% of its points", 100 * share) : "points";
  return fmt::format("This counts only when '{}' earns {}.", check, amount);
}

}  // namespace cugrade::feedback::notes
