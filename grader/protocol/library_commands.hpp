#pragma once

// The commands of cuBLAS, cuFFT, cuRAND and cuSPARSE. As on a card, a library checks its arguments in the
// program's own process, and gives the device only work on memory.

#include <string>

#include "protocol/commands.hpp"
#include "protocol/library_reasons.hpp"

namespace cugrade::protocol {

/// Makes a handle, a plan or a generator.
struct OpenLibrary {
  static constexpr CallClass call_class = CallClass::library;

  static auto members(auto& /*self*/) { return std::tie(); }
};

/// Destroys one, which waits for the device.
struct CloseLibrary {
  static auto members(auto& /*self*/) { return std::tie(); }
};

struct LibraryWork {
  static constexpr CallClass call_class = CallClass::library;

  std::string function;
  /// A library::Job as its bytes, so that only the libraries' code depends on that type.
  std::string job;
  Handle stream = 0;

  static auto members(auto& self) { return std::tie(self.function, self.job, self.stream); }
};

/// For the record: the library has refused a call.
struct NoteRefusal {
  std::string function;
  fact::RefusedLibraryCall refusal;

  static auto members(auto& self) { return std::tie(self.function, self.refusal); }
};

}  // namespace cugrade::protocol
