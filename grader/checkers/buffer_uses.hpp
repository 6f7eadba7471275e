#pragma once

// What the latest work has done with each allocation as a whole. It is cheap enough to keep for all work.

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/observer.hpp"
#include "protocol/facts.hpp"

namespace cugrade::emulator {

/// A kernel, a copy or the like, and its place among all work.
struct StreamWork {
  fact::Work what;
  /// The caller's own: a call site, for example.
  std::uint64_t tag = 0;
  unsigned stream = 0;
  std::uint64_t number = 0;
};

struct BufferUse {
  struct User {
    StreamWork work;
    bool reads = false;
    bool writes = false;
  };

  /// The last of each stream, and the very last at the back.
  std::vector<User> users;
  /// Of the last kernel's accesses, or 0.
  std::uint32_t element_size = 0;
  /// The block that made the last of them.
  std::uint64_t last_block = 0;
  /// The number of the last kernel that wrote to it, or 0.
  std::uint64_t last_writer = 0;
  /// The offset past the last byte that this kernel wrote, and past the last that any did.
  std::size_t last_reach = 0;
  std::size_t farthest_reach = 0;
};

class BufferUses {
 public:
  /// Both must last until the next call.
  void work_started(const Memory& memory, const StreamWork& work);

  void kernel_accessed(const MemoryAccess& access, Lanes lanes);
  void transferred(Address address, bool writes);

  /// For a deputy, in the work that `chief` has started.
  void follow(const BufferUses& chief) { work_started(*chief.memory_, *chief.work_); }
  void take_over_from(std::span<const BufferUses* const> deputies);

  /// Null if no work has used it.
  const BufferUse* of(const Allocation& allocation) const;

 private:
  struct Recent {
    Address address = 0;
    std::size_t size = 0;
    BufferUse* use = nullptr;
  };

  BufferUse& use_by_this_work(std::uint64_t serial);
  void note_store(BufferUse& use, std::size_t reach) const;
  /// Null outside every allocation.
  const Recent* enter(Address address);

  const Memory* memory_ = nullptr;
  const StreamWork* work_ = nullptr;
  /// By serial number.
  std::unordered_map<std::uint64_t, BufferUse> uses_;
  /// Some that the present work has used.
  std::array<Recent, 8> recent_{};
  std::size_t next_recent_ = 0;
};

}  // namespace cugrade::emulator
