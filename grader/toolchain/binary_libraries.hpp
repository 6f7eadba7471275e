#pragma once

// NVIDIA's binary libraries carry their own runtime, so with no card they fail in silence and a right answer
// would look wrong. Each call into one is therefore linked through a guard. On a card it is the library's
// function itself. On the emulator it is the one in guest/libraries/, or else it stops the program as
// `unsupported`, at that call.

#include <set>
#include <string>
#include <vector>

namespace cugrade::toolchain {

struct LibraryLinks {
  /// Names as after -l.
  std::set<std::string> libraries;
  /// The functions to link with --wrap, and C++ that defines their wrappers.
  std::vector<std::string> guarded;
  std::string guards;
};

/// What a program with these undefined symbols must be linked with. With no card there may be no driver
/// either.
LibraryLinks links_for(const std::set<std::string>& undefined_symbols, bool has_card);

}  // namespace cugrade::toolchain
