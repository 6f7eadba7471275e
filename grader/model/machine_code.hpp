#pragma once

// A guess at what ptxas makes of a kernel's PTX: which instructions it removes or merges, which branches it
// turns into predicates, and which loops it unrolls.

#include <cstdint>
#include <vector>

#include "emulator/execute/program.hpp"
#include "model/loops.hpp"
#include "model/opcodes.hpp"

namespace cugrade::model {

struct Step {
  const emulator::Instruction* code = nullptr;
  Cost cost = no_cost;
  /// Numbered over the whole kernel.
  std::vector<std::uint32_t> sources, results;
  /// Set on the first instruction of a basic block, and on its last.
  const emulator::BasicBlock* starts = nullptr;
  const emulator::BasicBlock* ends = nullptr;
  /// If it starts a loop's first block, or ends a loop of one block.
  const Loop* loop = nullptr;
  /// A branch that stays one. Instructions are scheduled freely between two such.
  bool is_a_branch = false;
  /// A load that may read what an earlier store wrote, and so is not moved above it.
  bool follows_stores = false;
  bool awaits_copies = false;
  /// Of an access: bit `4 + n` is set if its block has a like one `n` elements on from the same base.
  std::uint8_t neighbours = 0;
  /// A comparison that decides when this loop ends.
  const Loop* ends_loop = nullptr;
};

class MachineCode {
 public:
  explicit MachineCode(const emulator::Kernel& kernel);
  MachineCode(const MachineCode&) = delete;
  MachineCode& operator=(const MachineCode&) = delete;

  /// By Instruction::id.
  const std::vector<Step>& steps() const { return steps_; }
  std::uint32_t register_count() const { return register_count_; }
  /// False if running a block has effects that cannot be undone, as `malloc` has.
  bool can_be_sampled() const { return can_be_sampled_; }

 private:
  void read_function(const emulator::Function& function);
  void mark_loop(const Loop& loop);

  std::vector<Step> steps_;
  std::deque<Loop> loops_;
  std::uint32_t register_count_ = 0;
  bool can_be_sampled_ = true;
};

}  // namespace cugrade::model
