#pragma once

#include <string>
#include <vector>

#include "score/source_line.hpp"
#include "support/names.hpp"

namespace cugrade {

enum class FindingKind {
  compile_error,
  wrong_result,
  crash,
  timeout,
  limit,
  unchecked_call,
  unchecked_launch,
  unfair_timer,
  out_of_bounds,
  misaligned,
  use_after_free,
  uninitialized_read,
  race,
  barrier_divergence,
  host_pointer,
  leak,
  uncoalesced,
  bank_conflict,
  memory_traffic,
  too_many_atomics,
  idle_lanes,
  too_slow,
  unsupported,
  api_error,
  forbidden_library,
  no_kernel,
  submission,
  suspicious,
  compiler_warning,
  missing_wait,
  wrong_free,
  overlapping_copy,
  memset_value,
  technique,
};

inline Names names_of(FindingKind /*tag*/) {
  static constexpr std::string_view names[] = {"compile-error",
                                               "wrong-result",
                                               "crash",
                                               "timeout",
                                               "limit",
                                               "unchecked-call",
                                               "unchecked-launch",
                                               "unfair-timer",
                                               "out-of-bounds",
                                               "misaligned",
                                               "use-after-free",
                                               "uninitialized-read",
                                               "race",
                                               "barrier-divergence",
                                               "host-pointer",
                                               "leak",
                                               "uncoalesced",
                                               "bank-conflict",
                                               "memory-traffic",
                                               "too-many-atomics",
                                               "idle-lanes",
                                               "too-slow",
                                               "unsupported",
                                               "api-error",
                                               "forbidden-library",
                                               "no-kernel",
                                               "submission",
                                               "suspicious",
                                               "compiler-warning",
                                               "missing-wait",
                                               "wrong-free",
                                               "overlapping-copy",
                                               "memset-value",
                                               "technique"};
  return names;
}

/// One cause of lost points: where, what, and what to do next.
struct Finding {
  FindingKind kind = FindingKind::wrong_result;
  SourceLine where;
  std::string message;
  std::string hint;
  /// Lines to show as they are, such as expected and found output.
  std::string detail;
  /// Like `detail`, but it could reveal a hidden test, so only staff see it.
  std::string staff_detail;
  /// Other lines that take part, such as the second access of a race.
  std::vector<SourceLine> related;
  /// The tests that met this cause.
  std::vector<std::string> tests;
  /// The text of the line at `where`.
  std::string source;
  /// Shown, not charged.
  bool advisory = false;
  /// No checker watched the tests that met it, so a fault that was found elsewhere may be its cause.
  bool unexamined = false;
  /// A public test that shows it under `cugrade test`.
  std::string replay;
  /// The first lines that the student's code printed in that test.
  std::string printed;

  bool operator==(const Finding&) const = default;
};

}  // namespace cugrade
