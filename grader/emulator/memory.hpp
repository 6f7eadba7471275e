#pragma once

// The memory of an emulated device.
//
// Device addresses lie in a range that the process never maps, so the host cannot dereference them; their
// bytes are stored elsewhere. Pinned, registered and managed memory has one address on both sides. Addresses
// only grow, with a gap between allocations, so a stray or stale pointer still names the allocation that it
// came from.

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace cugrade::emulator {

using Address = std::uint64_t;

class Observer;

enum class MemoryKind : std::uint8_t {
  device,      // cudaMalloc
  pinned,      // cudaMallocHost
  registered,  // cudaHostRegister
  managed,     // cudaMallocManaged and __managed__
  global,      // __device__ variables and string literals
  constant,    // __constant__ variables
  heap,        // malloc in a kernel
};

struct Allocation {
  Address address = 0;
  std::size_t size = 0;
  MemoryKind kind = MemoryKind::device;
  bool freed = false;
  /// Counts allocations from 0, in the order they were made.
  std::uint64_t serial = 0;
  /// The caller's own: a call site, for example.
  std::uint64_t tag = 0;
  /// A module variable's name, as the PTX spells it.
  std::string name;
  /// Of the rows that cudaMallocPitch lays out; else 0.
  std::size_t pitch = 0;

  bool holds(Address first, std::size_t bytes = 1) const {
    return first - address <= size && bytes <= size - (first - address);
  }
};

/// What an address that no live allocation holds most likely is.
enum class Stray : std::uint8_t { beside_an_allocation, freed, null_pointer, host_pointer, wild };

constexpr std::size_t aligned_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

/// The garbage that fresh memory holds: as floats it is neither NaN nor small enough to pass for zero.
void fill_with_garbage(std::byte* bytes, std::size_t size, std::uint64_t seed);

/// Has the bytes of pinned, managed and registered memory, where the host is another process.
class HostMemory {
 public:
  virtual ~HostMemory() = default;

  /// Lets the host reach the allocation at its address, and returns its bytes here. Null if there is no room.
  virtual std::byte* share(const Allocation& allocation) = 0;
  virtual void withdraw(const Allocation& allocation) = 0;
};

class Memory {
 public:
  // Linux places programs, heaps and mappings far from these, with or without a stack limit.
  static constexpr Address first_host_address = 0x3800'0000'0000;
  static constexpr Address first_device_address = 0x4000'0000'0000;
  static constexpr Address end_of_device_addresses = 0x5000'0000'0000;

  /// A kernel may stray this far to either side of a live allocation without a fault, as it can on a card.
  static constexpr std::size_t padding = 64 << 10;

  /// `capacity` bounds device memory. `observers` and `host` must outlive this object. With no `host`, this
  /// process is the host.
  Memory(std::size_t capacity, std::uint64_t seed, const std::vector<Observer*>& observers,
         HostMemory* host = nullptr);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  /// Null when there is no room. Device and heap memory holds seeded garbage, the rest zeros.
  /// The pointer stays valid until the allocation is freed and many more have been freed after it.
  const Allocation* allocate(MemoryKind kind, std::size_t size, std::uint64_t tag = 0, std::string name = {});
  /// Device memory in the place of an allocation of that size which was freed.
  const Allocation* allocate_again(Address address, std::size_t size, std::uint64_t tag);
  /// Lets kernels reach the caller's memory. Null if the range is empty or overlaps a live allocation.
  const Allocation* register_host(void* host, std::size_t size, std::uint64_t tag = 0);
  void note_pitch(Address allocation, std::size_t pitch) { blocks_.at(allocation).allocation.pitch = pitch; }
  /// Frees or unregisters. False unless a live allocation starts at `address`.
  bool free(Address address);

  /// The allocation, live or freed, that holds `address`; else null.
  const Allocation* find(Address address) const;
  /// As `find`, or else the allocation that a stray `address` most likely ran off; null if none is close.
  const Allocation* nearest(Address address) const;
  Stray classify(Address address) const;
  /// In the order they were made.
  std::vector<const Allocation*> live() const;
  /// Whether `address` is in the range that only the device can reach, allocated or not.
  static bool is_device_address(Address address) {
    return address >= first_device_address && address < end_of_device_addresses;
  }

  /// From now on, fresh memory holds zeros in place of garbage.
  void start_zeroed() { starts_zeroed_ = true; }

  std::size_t capacity() const { return capacity_; }
  /// Device memory in use.
  std::size_t used() const { return used_; }

  /// The bytes of a range for the host to read; null unless one live allocation holds it all.
  const std::byte* read(Address address, std::size_t size);
  /// As `read`, for a caller that now writes every one of the bytes. Observers hear of a host write.
  std::byte* overwrite(Address address, std::size_t size);
  /// Copies between allocations; the ranges may overlap. False if either is not whole and live.
  bool copy(Address to, Address from, std::size_t size);

  /// A range of addresses whose bytes are contiguous.
  struct Window {
    Address address = 0;
    std::size_t size = 0;
    std::byte* bytes = nullptr;
    bool is_padding = false;
  };
  /// What a kernel reaches at `address`: a live allocation, a piece of its padding, or nothing (size 0).
  Window window(Address address);

 private:
  struct Block {
    Allocation allocation;
    std::byte* bytes = nullptr;
    /// Garbage is written at the first use, so untouched memory costs nothing.
    bool needs_garbage = false;
    std::map<Address, std::array<std::byte, 256>> padding_pieces;
  };

  const Allocation* add(Block block);
  const Block* block_near(Address address) const;
  Block* live_block(Address address, std::size_t size);
  Address next_range(Address& next, Address first, Address end, std::size_t size);
  std::byte* bytes_of(Block& block) const;
  void release(Block& block);

  std::size_t capacity_;
  std::uint64_t seed_;
  bool starts_zeroed_ = false;
  const std::vector<Observer*>& observers_;
  HostMemory* host_;
  std::map<Address, Block> blocks_;
  std::deque<std::pair<Address, std::uint64_t>> freed_;
  Address next_device_address_;
  Address next_host_address_;
  std::uint64_t next_serial_ = 0;
  std::size_t used_ = 0;
};

}  // namespace cugrade::emulator
