#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace cugrade::toolchain {

/// A rubric's or a user's options for nvcc, sorted by who acts on them.
struct Flags {
  /// Passed on as they are.
  std::vector<std::string> others;
  /// From -arch and -gencode: "80", "90a" or "native".
  std::vector<std::string> architectures;
  /// From -I and -isystem, in order.
  std::vector<Path> include_folders;
  /// From -L.
  std::vector<Path> library_folders;
  /// From -include.
  std::vector<std::string> forced_includes;
  /// From -l.
  std::vector<std::string> libraries;
  /// From -x, which must not reach the link.
  std::string language;

  /// As options again, but for the architectures, the libraries and the language.
  std::vector<std::string> for_every_step() const;
  std::vector<std::string> all() const;
  bool has_relocatable_device_code() const;
};

/// Takes every spelling that nvcc does, and several options in one text, as a Makefile has them. What only
/// says how to drive nvcc (-c, -o, -cudart) is dropped.
Flags read_flags(const std::vector<std::string>& texts);

}  // namespace cugrade::toolchain
