#pragma once

#include "checkers/casebook.hpp"
#include "checkers/code_flow.hpp"

namespace cugrade::emulator {

/// Finds a recursion that overflows a card's stack. The emulator's own is far deeper.
///
/// The driver enlarges the stack for what it can foresee, and leaves it so. A recursion gets that on top of
/// the limit: with the usual 1024 bytes, an H100 runs nine frames of 120 bytes and faults at the tenth.
class StackChecker {
 public:
  StackChecker(Casebook& casebook, CodeFlow& flow) : casebook_(casebook), flow_(flow) {}

  void launch_started();
  void follow(const StackChecker& chief) { enlarged_to_ = chief.enlarged_to_; }
  void function_entered(const Actor& actor);

 private:
  Casebook& casebook_;
  CodeFlow& flow_;
  std::uint64_t enlarged_to_ = 0;
  bool has_overflowed_ = false;
};

}  // namespace cugrade::emulator
