#include "emulator/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "emulator/observer.hpp"

namespace cugrade::emulator {
namespace {

constexpr std::size_t huge_page = 2 << 20;
constexpr std::size_t gap = 4 * Memory::padding;
constexpr std::size_t farthest_stray = 256 << 20;
constexpr std::size_t remembered_frees = 1 << 16;

Address after_gap(Address end) { return (end + 2 * gap - 1) / gap * gap; }

bool is_host_visible(MemoryKind kind) { return kind == MemoryKind::pinned || kind == MemoryKind::managed; }
bool counts_as_used(MemoryKind kind) { return kind == MemoryKind::device || kind == MemoryKind::managed; }
bool is_mapped(const Allocation& allocation) {
  return is_host_visible(allocation.kind) || allocation.size >= huge_page / 8;
}

std::byte* map_zeros(Address hint, std::size_t size) {
  void* bytes = mmap(reinterpret_cast<void*>(hint), size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) return nullptr;
  // Only advice: it saves most of the page faults.
  if (size >= huge_page) madvise(bytes, size, MADV_HUGEPAGE);
  return static_cast<std::byte*>(bytes);
}

// A host overrun of a few elements passes silently on real pinned memory too.
std::size_t mapped_size(const Allocation& allocation) { return allocation.size + 4096; }

}  // namespace

void fill_with_garbage(std::byte* bytes, std::size_t size, std::uint64_t seed) {
  const auto start = static_cast<std::uint32_t>((seed + 1) * 0x9e3779b97f4a7c15 >> 32);
  const auto word_at = [start](std::size_t index) {
    std::uint32_t word = (start + static_cast<std::uint32_t>(index)) * 0x85ebca6bU;
    word ^= word >> 15;
    return (word & 0x87ff'ffffU) | 0x4800'0000U;
  };
  const std::size_t words = size / 4;
  for (std::size_t i = 0; i < words; ++i) {
    const std::uint32_t word = word_at(i);
    std::memcpy(bytes + 4 * i, &word, 4);
  }
  const std::uint32_t last = word_at(words);
  if (size % 4 != 0) std::memcpy(bytes + 4 * words, &last, size % 4);
}

Memory::Memory(std::size_t capacity, std::uint64_t seed, const std::vector<Observer*>& observers,
               HostMemory* host)
    : capacity_(capacity),
      seed_(seed),
      observers_(observers),
      host_(host),
      next_device_address_(first_device_address + farthest_stray),
      next_host_address_(first_host_address) {}

Memory::~Memory() {
  for (auto& [address, block] : blocks_) release(block);
}

const Allocation* Memory::allocate(MemoryKind kind, std::size_t size, std::uint64_t tag, std::string name) {
  if (kind == MemoryKind::registered) return nullptr;
  if (size > capacity_ - (counts_as_used(kind) ? used_ : 0)) return nullptr;
  Block block{.allocation = {.size = size, .kind = kind, .tag = tag, .name = std::move(name)},
              .needs_garbage = kind == MemoryKind::device || kind == MemoryKind::heap};
  Address& address = block.allocation.address;
  if (!is_host_visible(kind)) {
    address = next_range(next_device_address_, first_device_address, end_of_device_addresses, size);
    block.bytes = is_mapped(block.allocation) ? map_zeros(0, mapped_size(block.allocation))
                                              : static_cast<std::byte*>(std::calloc(size + 1, 1));
  } else {
    address = next_range(next_host_address_, first_host_address, first_device_address, size);
    block.bytes =
        host_ != nullptr ? host_->share(block.allocation) : map_zeros(address, mapped_size(block.allocation));
    if (host_ == nullptr) address = reinterpret_cast<Address>(block.bytes);
  }
  if (block.bytes == nullptr) return nullptr;
  if (counts_as_used(kind)) used_ += size;
  return add(std::move(block));
}

const Allocation* Memory::allocate_again(Address address, std::size_t size, std::uint64_t tag) {
  const Address next = std::exchange(next_device_address_, address);
  // The record of the freed one would make the range look taken.
  if (const auto old = blocks_.find(address); old != blocks_.end() && old->second.allocation.freed)
    blocks_.erase(old);
  const Allocation* allocation = allocate(MemoryKind::device, size, tag);
  next_device_address_ = next;
  return allocation;
}

Address Memory::next_range(Address& next, Address first, Address end, std::size_t size) {
  for (;;) {
    if (next + size + gap > end) next = first;
    const Address address = next;
    const auto later = blocks_.lower_bound(address);
    const bool is_free = later == blocks_.end() || later->first >= address + size + gap;
    next = after_gap(is_free ? address + size : later->first + later->second.allocation.size);
    if (is_free) return address;
  }
}

const Allocation* Memory::register_host(void* host, std::size_t size, std::uint64_t tag) {
  const auto address = reinterpret_cast<Address>(host);
  const bool is_among_ours = address < end_of_device_addresses && address + size > first_host_address;
  if (size == 0 || address + size < address || is_among_ours) return nullptr;
  for (auto at = blocks_.lower_bound(address + size); at != blocks_.begin();) {
    const Allocation& other = (--at)->second.allocation;
    if (other.address + other.size <= address) break;
    if (!other.freed) return nullptr;
  }
  Block block{.allocation = {.address = address, .size = size, .kind = MemoryKind::registered, .tag = tag}};
  block.bytes = host_ != nullptr ? host_->share(block.allocation) : static_cast<std::byte*>(host);
  return block.bytes == nullptr ? nullptr : add(std::move(block));
}

const Allocation* Memory::add(Block block) {
  const Address address = block.allocation.address;
  // The host reuses addresses, so the new range may cover records of freed ones.
  auto first = blocks_.lower_bound(address);
  if (first != blocks_.begin() && std::prev(first)->second.allocation.holds(address)) --first;
  blocks_.erase(first, blocks_.lower_bound(address + std::max<std::size_t>(block.allocation.size, 1)));

  block.allocation.serial = next_serial_++;
  const Allocation& added = blocks_.emplace(address, std::move(block)).first->second.allocation;
  for (Observer* observer : observers_) observer->allocated(added);
  return &added;
}

bool Memory::free(Address address) {
  const auto found = blocks_.find(address);
  if (found == blocks_.end() || found->second.allocation.freed) return false;
  Allocation& allocation = found->second.allocation;
  release(found->second);
  allocation.freed = true;
  if (counts_as_used(allocation.kind)) used_ -= allocation.size;
  for (Observer* observer : observers_) observer->freed(allocation);

  freed_.emplace_back(address, allocation.serial);
  if (freed_.size() > remembered_frees) {
    const auto oldest = blocks_.find(freed_.front().first);
    if (oldest != blocks_.end() && oldest->second.allocation.serial == freed_.front().second)
      blocks_.erase(oldest);
    freed_.pop_front();
  }
  return true;
}

void Memory::release(Block& block) {
  if (block.bytes == nullptr) return;
  const bool is_registered = block.allocation.kind == MemoryKind::registered;
  if (host_ != nullptr && (is_registered || is_host_visible(block.allocation.kind))) {
    host_->withdraw(block.allocation);
  } else if (!is_registered && is_mapped(block.allocation)) {
    munmap(block.bytes, mapped_size(block.allocation));
  } else if (!is_registered) {
    std::free(block.bytes);
  }
  block.bytes = nullptr;
  block.padding_pieces.clear();
}

const Memory::Block* Memory::block_near(Address address) const {
  const auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin()) return next == blocks_.end() ? nullptr : &next->second;
  const Block& previous = std::prev(next)->second;
  const Address end = previous.allocation.address + previous.allocation.size;
  if (next == blocks_.end() || address < end) return &previous;
  // Overruns are far commoner than underruns, so the next block claims only its own padding.
  return next->first - address <= std::min<Address>(padding, address - end) ? &next->second : &previous;
}

const Allocation* Memory::find(Address address) const {
  const Block* block = block_near(address);
  if (block == nullptr) return nullptr;
  const Allocation& allocation = block->allocation;
  return allocation.holds(address) || allocation.address == address ? &allocation : nullptr;
}

const Allocation* Memory::nearest(Address address) const {
  const Block* block = block_near(address);
  if (block == nullptr) return nullptr;
  const Allocation& allocation = block->allocation;
  // The host's other data lies right beside a registered range.
  const std::size_t reach = allocation.kind == MemoryKind::registered ? 256 : farthest_stray;
  return address - allocation.address + reach < allocation.size + 2 * reach ? &allocation : nullptr;
}

std::vector<const Allocation*> Memory::live() const {
  std::vector<const Allocation*> allocations;
  for (const auto& [address, block] : blocks_) {
    if (!block.allocation.freed) allocations.push_back(&block.allocation);
  }
  std::sort(allocations.begin(), allocations.end(), [](auto* a, auto* b) { return a->serial < b->serial; });
  return allocations;
}

Memory::Block* Memory::live_block(Address address, std::size_t size) {
  const auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin()) return nullptr;
  Block& block = std::prev(next)->second;
  return !block.allocation.freed && block.allocation.holds(address, size) ? &block : nullptr;
}

std::byte* Memory::bytes_of(Block& block) const {
  if (block.needs_garbage && !starts_zeroed_)
    fill_with_garbage(block.bytes, block.allocation.size, seed_ ^ block.allocation.address);
  block.needs_garbage = false;
  return block.bytes;
}

Stray Memory::classify(Address address) const {
  // A null pointer plus an index, of either sign, lies within this distance of 0.
  constexpr Address near_null = Address{1} << 32;
  constexpr Address end_of_host_addresses = Address{1} << 48;
  if (const Allocation* near = nearest(address))
    return near->freed && near->holds(address) ? Stray::freed : Stray::beside_an_allocation;
  if (address + near_null < 2 * near_null) return Stray::null_pointer;
  return address < end_of_host_addresses && !is_device_address(address) ? Stray::host_pointer : Stray::wild;
}

const std::byte* Memory::read(Address address, std::size_t size) {
  Block* block = live_block(address, size);
  if (block == nullptr) return nullptr;
  return bytes_of(*block) + (address - block->allocation.address);
}

std::byte* Memory::overwrite(Address address, std::size_t size) {
  Block* block = live_block(address, size);
  if (block == nullptr) return nullptr;
  if (size == block->allocation.size) block->needs_garbage = false;
  for (Observer* observer : observers_) observer->host_wrote(block->allocation, address, size);
  return bytes_of(*block) + (address - block->allocation.address);
}

bool Memory::copy(Address to, Address from, std::size_t size) {
  Block* origin = live_block(from, size);
  Block* block = live_block(to, size);
  if (origin == nullptr || block == nullptr) return false;
  const std::byte* source = bytes_of(*origin) + (from - origin->allocation.address);
  if (size == block->allocation.size) block->needs_garbage = false;
  std::memmove(bytes_of(*block) + (to - block->allocation.address), source, size);
  for (Observer* observer : observers_) observer->copied(to, from, size);
  return true;
}

Memory::Window Memory::window(Address address) {
  const Block* near = block_near(address);
  if (near == nullptr || near->allocation.freed) return {};
  Block& block = blocks_.at(near->allocation.address);
  const Allocation& allocation = block.allocation;
  if (allocation.holds(address)) return {allocation.address, allocation.size, bytes_of(block)};

  const std::size_t reach = allocation.kind == MemoryKind::registered ? 256 : padding;
  if (address - allocation.address + reach >= allocation.size + 2 * reach) return {};
  constexpr std::size_t piece_size = 256;
  const Address start = address / piece_size * piece_size;
  const auto [piece, is_new] = block.padding_pieces.try_emplace(start);
  if (is_new && !starts_zeroed_)
    fill_with_garbage(piece->second.data(), piece_size, seed_ ^ (start - allocation.address));
  // The piece's range must leave out the allocation's own bytes.
  const bool is_before = address < allocation.address;
  const Address first = is_before ? start : std::max(start, allocation.address + allocation.size);
  const Address end = is_before ? std::min(start + piece_size, allocation.address) : start + piece_size;
  return {first, end - first, piece->second.data() + (first - start), true};
}

}  // namespace cugrade::emulator
