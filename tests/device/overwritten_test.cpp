#include <gtest/gtest.h>

#include "model/sampling.hpp"

namespace cugrade::model {
namespace {

// The host's allocator gives the second buffer the place of the first.
TEST(Overwritten, RestoresNothingInMemoryThatWasFreed) {
  emulator::Device device;
  emulator::Memory& memory = device.memory();
  const auto buffer_of = [&](char letter) {
    const emulator::Address address = memory.allocate(emulator::MemoryKind::global, 2000)->address;
    *memory.overwrite(address, 1) = static_cast<std::byte>(letter);
    return address;
  };
  const emulator::Address kept = buffer_of('k'), workspace = buffer_of('w'), after = buffer_of('a');
  Overwritten overwritten;
  for (const emulator::Address address : {kept, after, workspace}) overwritten.keep(memory, address, 1);
  *memory.overwrite(kept, 1) = std::byte{'x'};
  memory.free(workspace);
  const emulator::Address later = buffer_of('l');
  overwritten.restore();
  EXPECT_EQ(*memory.read(kept, 1), std::byte{'k'});
  EXPECT_EQ(*memory.read(later, 1), std::byte{'l'});
}

}  // namespace
}  // namespace cugrade::model
