#pragma once

// An assignment's GoogleTest files. In a student's clone they are the student's to edit, so the compiler and
// the test host are confined: they read the course and write nothing that lasts.

#include "runs/suite.hpp"
#include "sandbox/process.hpp"
#include "toolchain/cache.hpp"

namespace cugrade::runs {

/// Every GoogleTest case. Test files are compiled on first use, and cached. One that does not compile is an
/// InputError.
std::vector<Test> compiled_tests(const Assignment& assignment, const toolchain::Cache& cache);

/// Runs one case, with the grader at the other end of `channel`.
sandbox::Process start_test_host(const Test& test, const Assignment& assignment, std::uint64_t seed,
                                 int channel);

}  // namespace cugrade::runs
