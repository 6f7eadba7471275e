#pragma once

// The device buffers that a test passes to the submission. On a card each lies between two guard zones, in
// one allocation. Here the zones are the allocation's padding, which copies and fills may reach too. So a
// program meets the same as on a card, and the same in every experiment, and the checkers still see the true
// bounds.

#include <functional>
#include <set>

#include "emulator/memory.hpp"
#include "protocol/link_messages.hpp"

namespace cugrade::device {

class Arguments {
 public:
  /// Throws protocol::Breach unless it names an allocation of device memory.
  void declare(const protocol::DeclareArgument& argument, emulator::Memory& memory);

  bool includes(const emulator::Allocation& allocation) const { return serials_.contains(allocation.serial); }

  /// The argument that holds all of the range, if need be with its guard zones; else null.
  const emulator::Allocation* around(emulator::Address address, std::size_t size,
                                     const emulator::Memory& memory) const;

 private:
  std::set<std::uint64_t> serials_;
};

/// Calls `work(bytes, count)` for each piece of a range that is in an allocation or its padding.
void for_each_piece(emulator::Memory& memory, emulator::Address address, std::size_t size, bool overwrites,
                    const std::function<void(std::byte*, std::size_t)>& work);

}  // namespace cugrade::device
