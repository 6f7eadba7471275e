#pragma once

// Why one run decides nothing, and the words for the few failures that a run finds by itself.

#include <cstdint>
#include <string>

#include "feedback/test_finding.hpp"
#include "sandbox/outcome.hpp"

namespace cugrade::feedback {

namespace notes {

// Of the emulator.
constexpr const char* large_test = "A large test needs a GPU.";
constexpr const char* too_large_for_the_emulator = "A test is too large for the emulator; it needs a GPU.";
constexpr const char* longer_than_the_emulator_waits =
    "A kernel ran for longer than the emulator can wait; a GPU must decide.";
constexpr const char* large_test_outgrew_the_emulator =
    "On a large test, this answer needs more time or memory than the emulator has; a GPU must decide.";
std::string data_do_not_fit(std::uint64_t device_mb);
std::string device_failed(const std::string& log);

// Of a card.
constexpr const char* back_ends_disagree =
    "A result is wrong on the card, but right and free of faults on the emulator; staff must decide.";
constexpr const char* too_busy_to_tell = "The card is too busy to tell a slow program from a stuck one.";
constexpr const char* reference_failed_on_the_card = "The reference failed on this card.";
std::string card_is_full(std::uint64_t free_bytes);
std::string card_is_broken(const std::string& problem);

// Of a case, a test host or a worker. What follows a colon may quote a hidden test.
constexpr const char* case_needs_the_reference =
    "A test compares your output with that of the staff's solution, which is not here.";
constexpr const char* reference_failed_a_case = "The reference could not run a case here.";
constexpr const char* may_be_a_time =
    "The output differs only in a number that may be a time. The staff's solution is needed to tell, and it "
    "is not here.";
std::string test_decided_nothing(const std::string& name, bool hidden, const std::string& reason);
std::string not_loaded(const std::string& missing);
std::string worker_failed(const sandbox::Outcome& outcome, const std::string& last_words);

}  // namespace notes

/// Parts of sentences.
namespace clauses {

// For `notes::sanitizer_failed`.
constexpr const char* no_sanitizer = "compute-sanitizer is not installed";
constexpr const char* sanitizer_not_confined =
    "compute-sanitizer can be confined only by bubblewrap, which does not work here";
constexpr const char* nothing_to_sanitize = "compute-sanitizer had nothing to run";
constexpr const char* card_refused_the_sanitizer = "the card could not run it under compute-sanitizer";

// For `untrusted_time`.
constexpr const char* faster_than_memory = "it seems to read its inputs faster than the card's memory allows";
constexpr const char* faster_than_is_likely = "its kernels take under a tenth of the reference's time";
constexpr const char* hides_time = "each call took longer by the grader's clock than by its own process's";

// Why a program cannot be experimented on.
constexpr const char* unsteady_calls = "the program makes different CUDA calls each time that it runs";
constexpr const char* too_many_calls = "the program makes too many CUDA calls to try each one";
constexpr const char* too_long_to_repeat = "the program takes too long to be run once for each of its calls";

std::string process_ended(const sandbox::Outcome& outcome);

}  // namespace clauses

TestFinding wrong_exit_status(int found, std::size_t expected);
TestFinding file_not_written(const std::string& name);
TestFinding wrong_when_repeated();

}  // namespace cugrade::feedback
