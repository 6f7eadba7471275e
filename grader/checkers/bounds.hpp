#pragma once

#include <array>
#include <optional>
#include <vector>

#include "checkers/casebook.hpp"
#include "checkers/code_flow.hpp"
#include "checkers/footprint.hpp"

namespace cugrade::emulator {

/// Whether an access is part of a load or store for tensor cores.
inline bool moves_a_fragment(const Instruction& code) {
  return code.opcode.starts_with("wmma") || code.opcode.starts_with("ldmatrix") ||
         code.opcode.starts_with("stmatrix");
}

/// Finds accesses that are out of bounds, misaligned, to freed memory or through a host pointer.
class BoundsChecker {
 public:
  BoundsChecker(const Memory& memory, Casebook& casebook, CodeFlow& flow)
      : memory_(memory), casebook_(casebook), flow_(flow) {}

  void launch_started(const Kernel& kernel, const Launch& launch);
  void freed() { recent_ = {}; }

  /// The lanes whose access is sound.
  Lanes check(const MemoryAccess& access, const Footprint& footprint) {
    const Range& recent = recent_for(access);
    if (recent.holds(footprint.lowest(), footprint.extent()) && footprint.is_aligned())
      return access.actor.lanes;
    return check_each_lane(access, footprint);
  }

 private:
  struct Range {
    Address address = 0;
    std::size_t size = 0;

    bool holds(Address first, std::uint64_t bytes) const {
      return first - address < size && bytes <= size - (first - address);
    }
  };

  Range& recent_for(const MemoryAccess& access) {
    return recent_[static_cast<std::size_t>(access.space)][access.actor.instruction % recent_.front().size()];
  }
  Lanes check_each_lane(const MemoryAccess& access, const Footprint& footprint);
  /// Empty unless the code shows which local array it indexes.
  Range local_array_of(const MemoryAccess& access) const;
  bool is_in_local_bounds(const MemoryAccess& access, Address address) const;
  Location locate(const MemoryAccess& access, Address address, FindingKind kind);
  fact::BadAccess::Suspect suspect_for(const MemoryAccess& access, Address address, FindingKind kind) const;
  Range range_at(Space space, Address address) const;
  FindingKind fault_at(const MemoryAccess& access, Address address) const;
  void report(const MemoryAccess& access, unsigned lane);

  const Memory& memory_;
  Casebook& casebook_;
  CodeFlow& flow_;
  std::vector<Range> shared_;
  /// By space and instruction: the variable or allocation that it reached last.
  std::array<std::array<Range, 64>, 4> recent_{};
  std::optional<Thread> first_stray_;
};

}  // namespace cugrade::emulator
