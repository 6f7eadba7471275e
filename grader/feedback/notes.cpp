#include "feedback/notes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "feedback/endings.hpp"
#include "support/text.hpp"

namespace cugrade::feedback::notes {

std::string starved(const sandbox::Outcome& outcome) {
  return fmt::format("The program {}; grade it again.", describe(outcome));
}

std::string not_set_up(const std::string& problem) {
  return fmt::format("The test could not be set up: {}.", problem);
}

std::string tests_passed(std::size_t passed, std::size_t total, bool lacked_a_kernel) {
  return fmt::format("{} of {} tests passed.{}", passed, total,
                     lacked_a_kernel ? " They count once a kernel's result is right." : "");
}

std::string not_tested(std::size_t hidden_tests) {
  return fmt::format("Not tested: {}.", counted(hidden_tests, "hidden test"));
}

std::string unchecked(const std::vector<std::string_view>& classes) {
  return classes.empty() ? "" : fmt::format("Unchecked: {}.", fmt::join(classes, ", "));
}

std::string fair_times(std::size_t fair, std::size_t total) {
  return fmt::format("Fair times: {} of {}.", fair, total);
}

std::string counts(const std::vector<std::string>& quantities, bool lacks_reference) {
  return fmt::format(
      "Counted {}.{}", fmt::join(quantities, ", "),
      lacks_reference ? " A bound that is relative to the reference cannot be judged here." : "");
}

std::string no_fault_so_far(const std::string& why_undecided) { return "No fault so far. " + why_undecided; }

std::string sanitizer_failed(const std::string& obstacle) {
  return fmt::format("The emulator cannot run this program, and {}.", obstacle);
}

std::string waits_for(const std::string& check) {
  return fmt::format("It counts once '{}' is decided.", check);
}

std::string blocked_by(const std::string& check, double share) {
  const std::string amount = share > 0 ? fmt::format("{:g}% of its points", 100 * share) : "points";
  return fmt::format("It counts only when '{}' earns {}.", check, amount);
}

}  // namespace cugrade::feedback::notes
