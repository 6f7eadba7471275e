#pragma once

#include <string>
#include <vector>

#include "emulator/cases.hpp"

namespace cugrade::emulator {

/// A few lines of PTX that set `d` from `a`, `b`, `c` and `e`.
///
/// `types` names their types in that order. In both strings, `<x|y>` stands for each alternative in turn, and
/// `$1` repeats the first such choice. The code can use the predicates `p` and `q`, the registers `t` and `u`
/// of `d`'s type, `lane`, and the addresses `own_global`, `own_shared` and `own_local` of 16 bytes that are
/// the thread's alone.
struct Form {
  std::string code;
  std::string types;
  Tolerance tolerance;
  int architecture = 75;
  /// Not 0 to keep `a` within this magnitude.
  float largest = 0;
};

std::vector<Form> instruction_forms();
std::vector<Form> newer_forms();

}  // namespace cugrade::emulator
