#pragma once

// A function while it is being decoded: slots hold register numbers, and blocks are in the order of the text.

#include <vector>

#include "emulator/execute/program.hpp"

namespace cugrade::emulator {

/// An operand that the handlers can read.
struct Value {
  Slot slot = false_slot;
  Width width = Width::predicate;

  bool is_constant() const { return (slot & constant_flag) != 0; }
};

struct Register {
  Width width = Width::predicate;
  /// The decoder's own: it lives only within one PTX instruction.
  bool is_temporary = false;
};

struct Draft {
  /// The first is `false_slot`.
  std::vector<Register> registers{Register{}};
  std::vector<BasicBlock> blocks;

  Value new_register(Width width, bool is_temporary) {
    registers.push_back({width, is_temporary});
    return {static_cast<Slot>(registers.size() - 1), width};
  }
};

/// The `variant` of floating-point instructions that name no rounding, and of moves: the fusing pass looks
/// for them.
enum class Fusable : std::uint8_t { product = 0xf0, sum, difference, copy, negation };

/// Calls `visit` on a block's instructions, `last` included.
template <class Block, class Visit>
void for_each_instruction(Block& block, Visit visit) {
  for (auto& instruction : block.body) visit(instruction);
  visit(block.last);
}

// The passes, in the order in which they run.

/// Fuses a multiplication into the additions that use it, where ptxas would.
void fuse_products(Draft& draft, VectorLevel level);
/// Sets each block's polling cost, and which of each access's results are used.
void mark_polling(Draft& draft);
/// Drops unreachable blocks and orders the rest for reconvergence.
void order_blocks(Draft& draft);
/// Turns register numbers into offsets, and returns how many rows they need.
std::uint32_t allocate_registers(Draft& draft);
/// Sets `shape` and `repeats_address`, once instructions have their ids.
void share_shapes(Draft& draft, VectorLevel level);

/// How often each register is written and read.
struct RegisterUse {
  std::uint32_t writes = 0;
  std::uint32_t reads = 0;
};
std::vector<RegisterUse> count_uses(const Draft& draft);

}  // namespace cugrade::emulator
