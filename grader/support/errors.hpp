#pragma once

#include <stdexcept>
#include <string_view>

namespace cugrade {

/// A wrong call, or bad input from the instructor. The command exits with 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The grader or the machine failed. Never the student's zero; the command exits with 3.
struct GraderError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The disk is full, or a file is over the shell's limit. Nothing that follows can be trusted, so a grade
/// stops.
struct WriteError : GraderError {
  using GraderError::GraderError;
};

/// Throws a GraderError or a WriteError that reads "cannot <action>: <errno's text>".
[[noreturn]] void throw_system_error(std::string_view action);

/// Passes a system call's result through, or throws if it is negative.
template <class Result>
Result checked(Result result, std::string_view action) {
  if (result < 0) throw_system_error(action);
  return result;
}

}  // namespace cugrade
