#pragma once

// A kernel's loops, and the registers that count their iterations.

#include <set>
#include <vector>

#include "emulator/execute/program.hpp"

namespace cugrade::model {

/// With its `last`.
std::vector<const emulator::Instruction*> instructions_of(const emulator::BasicBlock& block);
/// With its guard, and with no constants.
std::vector<emulator::Slot> registers_read_by(const emulator::Instruction& code);
std::vector<emulator::Slot> registers_written_by(const emulator::Instruction& code);
/// Those that carry a value from one basic block to another.
std::set<emulator::Slot> lasting_registers(const emulator::Function& function);

struct Loop {
  /// A register that may grow by the same amount in each iteration, as an index or a pointer does.
  struct Counter {
    emulator::Slot slot = 0;
    bool is_wide = false;
  };

  /// Its blocks are all that lie between these.
  const emulator::BasicBlock* first = nullptr;
  const emulator::BasicBlock* last = nullptr;
  std::vector<Counter> counters;
  /// Those of counters that decide whether it goes on.
  std::vector<const emulator::Instruction*> comparisons;
  /// So many iterations stand for the rest.
  unsigned window = 0;
  /// By ptxas.
  unsigned unrolling = 1;
  /// It changes nothing, and watches memory that another block is to change.
  bool only_waits = false;

  bool holds(const emulator::BasicBlock* block) const { return block >= first && block <= last; }
};

std::vector<Loop> loops_of(const emulator::Function& function, const std::set<emulator::Slot>& lasting);

}  // namespace cugrade::model
