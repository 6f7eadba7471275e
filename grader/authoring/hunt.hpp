#pragma once

// The hunt for weak tests: the reference is run on the emulator with one mistake at a time, on any host.

#include <string>
#include <vector>

#include "authoring/mutants.hpp"
#include "checks/check.hpp"

namespace cugrade::authoring {

/// A mistake that changes what the reference does, and costs nothing.
struct Survivor {
  protocol::MutationKind kind = protocol::MutationKind::outputs_zeroed;
  SourceLine where;
  std::string advice;
  /// Zeros get full marks, which nothing can excuse.
  bool is_fatal = false;
};

struct Hunt {
  std::size_t caught = 0;
  std::size_t harmless = 0;
  /// Left when the time ran out.
  std::size_t untried = 0;
  /// By line.
  std::vector<Survivor> survivors;
  /// Tests that the emulator cannot run, and that might catch more.
  std::vector<std::string> left_out;
};

/// The reference must pass its checks. `jobs` mutants are tried at once.
Hunt hunt_for_weak_tests(const Assignment& assignment, const checks::Settings& settings, std::size_t jobs);

}  // namespace cugrade::authoring
