#include "device/arguments.hpp"

#include <algorithm>
#include <cstring>

#include "protocol/link.hpp"

namespace cugrade::device {

static_assert(protocol::guard_zone_bytes <= emulator::Memory::padding);

void Arguments::declare(const protocol::DeclareArgument& argument, emulator::Memory& memory) {
  const emulator::Allocation* allocation = memory.find(argument.address);
  if (allocation == nullptr || allocation->freed || allocation->kind != emulator::MemoryKind::device)
    throw protocol::Breach("an argument is not device memory");
  serials_.insert(allocation->serial);
  // No checker hears of this, so the bytes still count as never written.
  if (argument.poison)
    std::memset(memory.window(allocation->address).bytes, *argument.poison, allocation->size);
}

const emulator::Allocation* Arguments::around(emulator::Address address, std::size_t size,
                                              const emulator::Memory& memory) const {
  const emulator::Allocation* near = memory.nearest(address);
  if (near == nullptr || near->freed || !includes(*near)) return nullptr;
  const emulator::Allocation with_zones{near->address - protocol::guard_zone_bytes,
                                        near->size + 2 * protocol::guard_zone_bytes};
  return with_zones.holds(address, size) ? near : nullptr;
}

void for_each_piece(emulator::Memory& memory, emulator::Address address, std::size_t size, bool overwrites,
                    const std::function<void(std::byte*, std::size_t)>& work) {
  for (const emulator::Address end = address + size; address < end;) {
    const emulator::Memory::Window window = memory.window(address);
    if (window.size == 0) return;
    const std::size_t count = std::min(end, window.address + window.size) - address;
    if (overwrites) memory.overwrite(address, count);
    work(window.bytes + (address - window.address), count);
    address += count;
  }
}

}  // namespace cugrade::device
