#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/execute/program.hpp"

namespace cugrade::emulator {

/// Calls `visit` on a block's instructions, `last` included.
template <class Visit>
void for_each_step(const BasicBlock& block, Visit visit) {
  for (const Instruction& instruction : block.body) visit(instruction);
  visit(block.last);
}

inline std::span<const Slot> results_of(const Instruction& instruction) {
  return std::span(instruction.slots).first(instruction.result_count);
}
inline std::span<const Slot> sources_of(const Instruction& instruction) {
  return std::span(instruction.slots).first(instruction.slot_count).subspan(instruction.result_count);
}

/// Which registers a function may read before it writes them.
class Liveness {
 public:
  explicit Liveness(const Function& function);

  /// Empty in a function that is too large to work through.
  std::vector<Slot> live_at_entry() const;
  /// Whether some block reads it first. The slots of the other registers are reused.
  bool crosses_blocks(Slot slot) const { return numbers_.contains(slot); }

 private:
  void solve(const Function& function, const std::vector<std::vector<Slot>>& first_reads);

  std::vector<Slot> slots_;
  std::unordered_map<Slot, std::size_t> numbers_;
  /// By block, a bit for each of `slots_`.
  std::vector<std::vector<std::uint64_t>> live_;
};

}  // namespace cugrade::emulator
