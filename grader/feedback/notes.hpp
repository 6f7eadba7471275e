#pragma once

// The sentence under a check: what was measured, or why points are pending.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/outcome.hpp"

namespace cugrade::feedback::notes {

// Of a run.
constexpr const char* beyond_the_emulator =
    "The emulator does not support all that this program uses; grade it on a GPU.";
constexpr const char* no_whole_record =
    "The emulated device did not finish its record of the run; grade it again.";
constexpr const char* over_budget = "The program does more work than the emulator allows for this check.";

// Of `manual`, and of any check.
constexpr const char* entered_by_staff = "Staff enter these points.";
constexpr const char* no_program = "There is no program to test.";

// Of `efficiency`.
constexpr const char* counts_need_right_results = "Efficiency is measured only when the results are right.";
constexpr const char* cannot_count =
    "Only the emulator can measure this, and it cannot run this program; staff must decide.";
constexpr const char* counts_were_lost = "The program ended before the emulator had reported all its counts.";

// Of `speed`.
constexpr const char* speed_needs_a_card = "Speed needs a GPU.";
constexpr const char* speed_needs_the_reference =
    "Speed is compared with the staff's solution, which is not here.";
constexpr const char* speed_needs_sure_results = "Speed counts only when the results do not depend on luck.";
constexpr const char* time_needs_staff = "Staff must look at this time.";
constexpr const char* card_was_busy = "The card was too busy for a fair time; grade it again.";

// Of `safety`.
constexpr const char* must_run_to_its_end = "The program must run to its end for this check.";
constexpr const char* sanitizer_decided =
    "The emulator cannot run this program, so compute-sanitizer decided.";

// Of `inspect`.
constexpr const char* does_not_compile = "The program does not compile.";
constexpr const char* launched_nothing = "The program launched no kernel.";
constexpr const char* seen_until_unsupported =
    "The emulator cannot run all of the program: this is what it saw until then.";
constexpr const char* not_probed = "Error handling and timers were not checked.";
constexpr const char* probed_without_kernels = "For error handling and timers, its kernels were skipped.";
std::string partly_probed(std::string_view why);
std::string seen_until(const sandbox::Outcome& outcome);
std::string seen_within(std::uint64_t instruction_budget);

std::string starved(const sandbox::Outcome& outcome);
std::string grader_failed(std::string_view why);
std::string not_set_up(const std::string& problem);

std::string tests_passed(std::size_t passed, std::size_t total, bool lacked_a_kernel);
std::string passed_by_luck(std::size_t tests);
std::string not_tested(std::size_t hidden_tests);
/// Empty if no class of calls is.
std::string unchecked(const std::vector<std::string_view>& classes);
std::string fair_times(std::size_t fair, std::size_t total);
std::string counts(const std::vector<std::string>& quantities, bool lacks_reference);
std::string no_fault_so_far(const std::string& why_undecided);
std::string sanitizer_failed(const std::string& obstacle);

std::string waits_for(const std::string& check);
/// A `share` of 0 stands for any points.
std::string blocked_by(const std::string& check, double share);

}  // namespace cugrade::feedback::notes
