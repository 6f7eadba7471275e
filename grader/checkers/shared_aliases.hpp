#pragma once

// Finds `extern __shared__` arrays that are used as if each had memory of its own.
//
// Two names for the one memory are fine in themselves: at different offsets, one after the other, or to store
// as one type and load as another. So it takes all of these: a store through one name destroys a value of the
// other that nothing has read; the other is read there; and the first is read too. Every block does the same,
// so only the start of the first is watched.

#include <bitset>
#include <optional>
#include <vector>

#include "checkers/casebook.hpp"
#include "checkers/code_flow.hpp"

namespace cugrade::emulator {

class SharedAliasChecker {
 public:
  SharedAliasChecker(Casebook& casebook, CodeFlow& flow) : casebook_(casebook), flow_(flow) {}

  void launch_started(const Kernel& kernel, const Launch& launch);
  void launch_ended();
  bool is_watching() const { return accesses_left_ != 0; }
  bool has_a_suspicion() const { return loss_.has_value(); }
  void accessed(const MemoryAccess& access, Lanes lanes);

 private:
  /// Arrays are numbered as in IndexedArray.
  struct Byte {
    std::uint8_t stored_through = 0;
    bool is_unread = false;
    std::uint8_t lost_by = 0;
    const SourceLine* lost_at = nullptr;
  };

  struct Loss {
    Byte byte;
    const SourceLine* read_at = nullptr;
  };

  void load(Byte& byte, std::uint8_t array, const SourceLine* line);
  static void store(Byte& byte, std::uint8_t array, const SourceLine* line);

  Casebook& casebook_;
  CodeFlow& flow_;
  std::size_t accesses_left_ = 0;
  Address start_ = 0;
  std::vector<Byte> bytes_;
  std::bitset<256> arrays_read_;
  std::optional<Loss> loss_;
};

}  // namespace cugrade::emulator
