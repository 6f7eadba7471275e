#pragma once

#include <vector>

#include "rubric/fields.hpp"
#include "rubric/safety_spec.hpp"
#include "support/names.hpp"

namespace cugrade {

/// What the emulator counts. Less is better in each.
enum class Metric {
  /// 32-byte sectors per global load or store of a warp; a wide one counts as one per 128 bytes.
  sectors_per_request,
  /// Extra turns per shared-memory request.
  bank_conflicts,
  /// The bytes of all sectors loaded and stored, with no cache.
  global_bytes,
  /// Atomic operations by single threads.
  global_atomics,
  shared_atomics,
  /// The share of lanes that are switched off, over all instructions.
  idle_lanes,
};

inline Names names_of(Metric /*tag*/) {
  static constexpr std::string_view names[] = {"sectors_per_request", "bank_conflicts", "global_bytes",
                                               "global_atomics",      "shared_atomics", "idle_lanes"};
  return names;
}

struct Bound {
  Metric metric = Metric::sectors_per_request;
  double at_most = 0;
  /// `at_most` is a multiple of what the reference measures.
  bool relative = false;
};

struct EfficiencySpec {
  Workload workload;
  /// Each has an equal share of the points.
  std::vector<Bound> bounds;
};

EfficiencySpec read_efficiency_spec(Fields& fields);

}  // namespace cugrade
