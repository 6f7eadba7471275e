#pragma once

// How `cugrade validate` has the device put a mistake into the reference, and what the device tells it.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "protocol/facts.hpp"

namespace cugrade::protocol {

/// The first four change launches, and the rest the PTX.
enum class MutationKind {
  outputs_zeroed,
  launch_skipped,
  grid_capped,
  grid_rounded_down,
  barrier_dropped,
  bound_off_by_one,
  atomic_made_plain,
  precision_lowered,
};

inline Names names_of(MutationKind /*tag*/) {
  static constexpr std::string_view names[] = {"outputs-zeroed",    "launch-skipped",   "grid-capped",
                                               "grid-rounded-down", "barrier-dropped",  "bound-off-by-one",
                                               "atomic-made-plain", "precision-lowered"};
  return names;
}

/// All the launches of one kernel through one chain of calls.
struct LaunchSite {
  std::string kernel;
  /// Empty where a test launches the kernel.
  HostStack stack;

  static auto members(auto& self) { return std::tie(self.kernel, self.stack); }
  bool operator==(const LaunchSite&) const = default;
};

struct Mutation {
  MutationKind kind = MutationKind::outputs_zeroed;
  /// In the PTX, every instruction of the kind from this place changes, so an unrolled loop is one mutant.
  SourceLine where;
  int column = 0;
  /// Tells the bounds of one condition apart.
  std::string operand;
  /// What is added to a bound, the most blocks of a capped grid, or the bits of the type that is lowered.
  int amount = 0;
  /// Of the grid: 0 for x.
  int axis = 0;
  /// The launches that change.
  std::vector<LaunchSite> sites;

  static auto members(auto& self) {
    return std::tie(self.kind, self.where, self.column, self.operand, self.amount, self.axis, self.sites);
  }
  bool operator==(const Mutation&) const = default;
};

struct MutationPlan {
  /// With none, the run is the one that mutants are compared with.
  std::optional<Mutation> mutation;
  /// These get one more block each way, so that some thread meets the kernel's bounds whatever the size.
  std::vector<LaunchSite> padded;

  static auto members(auto& self) { return std::tie(self.mutation, self.padded); }
};

/// One dimension of the grids of a site.
struct GridAxis {
  std::uint32_t most_blocks = 0;
  /// The kernel reads this `blockIdx` but not this `gridDim`, so each block has a fixed part of the work.
  bool needs_every_block = false;
  /// In some launch an integer argument, divided by a block's share, gave the number of blocks.
  bool was_divided_evenly = false;
  bool was_rounded_up = false;

  static auto members(auto& self) {
    return std::tie(self.most_blocks, self.needs_every_block, self.was_divided_evenly, self.was_rounded_up);
  }
};

struct SurveyedLaunch {
  LaunchSite site;
  /// The kernel's first line; not known for a library's.
  SourceLine definition;
  std::array<GridAxis, 3> axes;
  /// What can be changed in the kernel and in the functions that it may call.
  std::vector<Mutation> in_code;

  static auto members(auto& self) { return std::tie(self.site, self.definition, self.axes, self.in_code); }
};

}  // namespace cugrade::protocol
