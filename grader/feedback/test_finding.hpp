#pragma once

#include <string>

#include "score/finding.hpp"

namespace cugrade::feedback {

/// The finding that failed a test, with what it takes to hide it and to know its repeats.
struct TestFinding {
  Finding finding;
  /// The message without any value that the test or the submission chose, for a hidden test. Empty if the
  /// message and the hint can hold such a value.
  std::string summary;
  /// Those of one kind and cause are reported as one. Empty means that the line tells them apart.
  std::string cause;
  /// More than a wrong value: a crash, a hang, an overrun or a CUDA error.
  bool is_fault = false;
  /// CUDA reported an error, or the program exited as its own check of one would make it.
  bool follows_an_error = false;
};

// The test host words a wrong result, and the grader may know more about it.
constexpr const char* never_written = "never written";
constexpr const char* store_and_copy_back =
    "Check that the kernel stores its results, and that they are copied back.";
/// Takes its place where nothing was launched.
constexpr const char* launch_a_kernel =
    "No kernel was launched in this test. Launch one that computes these results.";

// These tell one cause of their kind from the others, so a hidden test keeps them.
constexpr const char* order_the_streams =
    "Put both in one stream, or record an event after the first and call cudaStreamWaitEvent before the "
    "second. A non-blocking stream does not even wait for the default stream.";
constexpr const char* unregister_first =
    "Pair each cudaHostRegister with a cudaHostUnregister before your function returns.";
constexpr const char* align_the_fragment =
    "A fragment must start at a multiple of 32 bytes, and its pitch must take a multiple of 16 bytes: 8 "
    "halves, or 4 floats.";

}  // namespace cugrade::feedback
