#pragma once

// Pinned, managed and registered memory: pages of the link's file, mapped here and in the guest. The guest
// can change them at any moment, so only kernels and copies look at them.

#include <map>
#include <optional>
#include <vector>

#include "device/guest.hpp"
#include "emulator/memory.hpp"
#include "support/mapping.hpp"

namespace cugrade::device {

class SharedPages : public emulator::HostMemory {
 public:
  SharedPages(int link_file, Guest& guest);

  std::byte* share(const emulator::Allocation& allocation) override;
  void withdraw(const emulator::Allocation& allocation) override;

  std::size_t live_allocations() const { return views_.size() + allocations_in_slabs_; }

 private:
  /// Whole pages, at the guest's address.
  struct Run {
    emulator::Address address = 0;
    std::size_t size = 0;
    /// All of it belongs to the allocation.
    bool is_exclusive = true;
  };
  struct Placed {
    std::uint64_t offset = 0;
    int users = 0;
  };

  /// One run for many allocations and the gaps between them, since Linux limits a process's mappings.
  struct Slab {
    Run run;
    Mapping view;
    std::size_t allocations = 0;
  };

  static std::vector<Run> runs_of(const emulator::Allocation& allocation);
  std::optional<std::uint64_t> take_offset(std::size_t size);
  bool add_run(const Run& run, char* here, bool keeps_content);
  void drop_run(const Run& run, char* here, bool keeps_content);
  Slab* slab_at(emulator::Address address);
  /// Null if these pages are to be mapped by themselves.
  Slab* slab_for(const Run& pages);
  void leave_slab(Slab& slab, const Run& pages);
  std::byte* share_alone(const emulator::Allocation& allocation);

  int file_;
  Guest& guest_;
  std::uint64_t file_size_;
  std::uint64_t next_offset_ = protocol::first_shared_offset;
  /// Sizes, by offset.
  std::map<std::uint64_t, std::size_t> taken_;
  std::map<emulator::Address, Placed> runs_;
  /// By the allocation's address.
  std::map<emulator::Address, Mapping> views_;
  std::size_t runs_in_views_ = 0;
  std::map<emulator::Address, Slab> slabs_;
  std::size_t allocations_in_slabs_ = 0;
};

}  // namespace cugrade::device
