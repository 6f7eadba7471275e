#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "protocol/facts.hpp"
#include "toolchain/elf_file.hpp"

struct Dwarf;

namespace cugrade::toolchain {

struct HostVariable {
  std::string name;
  /// Counted as the offset that it was found by.
  std::int64_t start = 0;
  std::uint64_t size = 0;
};

/// Finds the variables of a built submission's host code by their places. Where several share a place, the
/// answer is the one that reaches farthest.
class HostVariables {
 public:
  explicit HostVariables(const Path& library);

  /// `offset` is from where the library is loaded.
  std::optional<HostVariable> static_at(std::int64_t offset) const;
  /// `offset` is from the canonical frame address of the function that has this return address.
  std::optional<HostVariable> local_at(std::uint64_t return_offset, std::int64_t offset) const;

 private:
  ElfFile file_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> debug_;
};

/// The array, pointer or vector of this name that the innermost frame of `stack` to have one can see. Only
/// the name is filled in if there is none.
fact::Declared host_declaration(const Path& library, const protocol::HostStack& stack,
                                const std::string& name);

}  // namespace cugrade::toolchain
