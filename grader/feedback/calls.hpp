#pragma once

// The words for a test's call, or a whole program's run, that gave no result to compare.

#include <cstdint>
#include <string>

#include "feedback/test_finding.hpp"
#include "sandbox/outcome.hpp"

namespace cugrade::feedback {

/// A function of the student's. It has no name where a test runs the whole program.
struct Callee {
  std::string name;
  SourceLine where;
};

Finding lacks_main();
Finding damaged_channel();
/// Where the record does not say which.
Finding endless_kernel();
/// Of a whole program that a check only observes.
Finding failed_program(const sandbox::Outcome& outcome);

TestFinding unwanted_exit(const sandbox::Outcome& outcome, const Callee& callee,
                          const std::string& last_words);
TestFinding failed_on_the_device(const Callee& callee, const std::string& error);
/// `argument` counts from 1.
TestFinding overrun(const Callee& callee, std::size_t argument, std::int64_t index, std::uint64_t elements);
/// Adds the call, and any error that CUDA reported in it, to what a test found afterwards.
TestFinding after_call(TestFinding failure, const Callee& callee, const std::string& last_error);
/// Leads with the cause, and tells under it what the test saw.
Finding cause_before(Finding cause, const Finding& symptom);

/// The tests need the declaration `wanted`. `namesake` is the student's function of that name, as declared.
Finding wrong_signature(const std::string& wanted, const Callee& namesake);
/// `similar` has nearly the name, if any has.
Finding missing_function(const std::string& wanted, const Callee& similar);

}  // namespace cugrade::feedback
