#pragma once

// Follows values that nothing wrote through a warp's registers, to see whether they come to matter.
//
// Loading such a value is harmless, and correct code does it: at the ragged edge of a tile, in a struct's
// padding, in a shuffle whose result is thrown away. It matters once it decides a branch or an address, or
// leaves the block. Only a warp that holds such a value is stepped, so other code pays nothing.

#include <array>
#include <functional>
#include <unordered_map>

#include "checkers/code_flow.hpp"
#include "protocol/facts.hpp"

namespace cugrade::emulator {

using GarbageUse = fact::UnwrittenRead::Use;

/// The mark on one lane's value.
struct Garbage {
  /// Which read it came from, counted from 1; 0 for a sound value.
  std::uint32_t origin : 31 = 0;
  /// It may be a struct's padding or a field that is not in use, and so far it has only been copied.
  std::uint32_t is_padding : 1 = 0;

  explicit operator bool() const { return origin != 0; }
};

using GarbageRow = std::array<Garbage, warp_size>;

class GarbageFlow {
 public:
  /// Hears of a value that matters: how it was used, and where.
  using Alarm = std::function<void(Garbage, GarbageUse use, const SourceLine& line)>;

  /// Null if every lane is sound.
  const GarbageRow* find(const Warp& warp, Slot slot) const;
  void assign(Warp& warp, Slot slot, Lanes lanes, const GarbageRow& values);
  void clear() { registers_.clear(); }

  /// Before an instruction runs. What loads, stores, shuffles and reductions carry is left to the caller.
  void step(Warp& warp, const Instruction& instruction, Lanes lanes, const Alarm& alarm);

 private:
  struct Register {
    Lanes lanes = 0;
    GarbageRow values{};
  };

  void require_sound(const Warp& warp, const Instruction& instruction, Slot slot, Lanes lanes, GarbageUse use,
                     const Alarm& alarm) const;
  void compute(Warp& warp, const Instruction& instruction, Lanes lanes);

  /// By the address of the register's row, which tells frames apart.
  std::unordered_map<const void*, Register> registers_;
};

}  // namespace cugrade::emulator
