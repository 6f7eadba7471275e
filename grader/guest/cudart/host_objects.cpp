// The heap's blocks are known by standing ahead of the C library's allocator. Only those that the submission
// asks for itself are noted, as a vector's are. Every free in the process comes through here, so a table of
// counters turns nearly all of them away before the lock.

#include "guest/cudart/host_objects.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

#include "emulator/memory.hpp"
#include "guest/cudart/call.hpp"
#include "guest/cudart/page_watch.hpp"

// Looking these up by name would allocate.
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void __libc_free(void* block);
}

namespace cugrade::guest {
namespace {

using fact::HostObject;
using protocol::Address;

class HeapBlocks {
 public:
  void add(Address start, HostObject object) {
    // A list's or a tree's nodes would crowd out the arrays.
    if (is_small(object) && small_ones_.load(std::memory_order_relaxed) >= most_small_ones) return;
    const std::lock_guard lock(mutex_);
    if (blocks_.size() >= most_blocks || !blocks_.try_emplace(start, object).second) return;
    ++counter_for(start);
    if (is_small(object)) ++small_ones_;
  }

  /// Its size, or 0 if it was not known.
  std::size_t remove(Address start) {
    if (counter_for(start).load(std::memory_order_relaxed) == 0) return 0;
    // Freeing the node comes back here, so it outlives the lock.
    std::map<Address, HostObject>::node_type node;
    const std::lock_guard lock(mutex_);
    node = blocks_.extract(start);
    if (node.empty()) return 0;
    --counter_for(start);
    if (is_small(node.mapped())) --small_ones_;
    return node.mapped().size;
  }

  std::optional<HostObject> holding(Address address) {
    const std::lock_guard lock(mutex_);
    const auto after = blocks_.upper_bound(address);
    if (after == blocks_.begin()) return std::nullopt;
    auto [start, object] = *std::prev(after);
    object.offset = address - start;
    return address - start < object.size ? std::optional(object) : std::nullopt;
  }

 private:
  static constexpr std::size_t most_small_ones = 20'000;
  static constexpr std::size_t most_blocks = 60'000;

  static bool is_small(const HostObject& object) { return object.size < 1024; }

  std::atomic<std::uint16_t>& counter_for(Address start) {
    return counters_[(start >> 4 ^ start >> 19) % counters_.size()];
  }

  // Static, so that they are zero before any constructor has run.
  static inline std::array<std::atomic<std::uint16_t>, 1 << 15> counters_{};
  std::atomic<std::size_t> small_ones_ = 0;
  std::mutex mutex_;
  std::map<Address, HostObject> blocks_;
} heap_blocks;

bool is_the_runtimes(Address address) {
  return address >= emulator::Memory::first_host_address &&
         address < emulator::Memory::end_of_device_addresses;
}

/// Unwinding takes as long as a small copy, so a loop's answer is kept.
std::optional<HostObject> local_variable_at(Address address, const protocol::HostStack& stack) {
  struct Known {
    Address address = 0;
    const void* frame = nullptr;
    protocol::HostStack stack;
    std::optional<HostObject> object;
  };
  static thread_local std::array<Known, 8> all_known;
  Known& known = all_known[address / 4 % all_known.size()];
  const void* const frame = __builtin_frame_address(0);
  if (address < address_of(frame)) return std::nullopt;
  if (known.address != address || known.frame != frame || known.stack != stack)
    known = {address, frame, stack, place_in_a_frame(submission(), address)};
  return known.object;
}

}  // namespace

std::optional<HostObject> host_object_at(Address address, const protocol::HostStack& stack) {
  if (stack.empty() || is_the_runtimes(address)) return std::nullopt;
  if (submission().holds(address))
    return HostObject{HostObject::Home::image, static_cast<std::int64_t>(address - submission().base)};
  if (const auto block = heap_blocks.holding(address)) return block;
  return local_variable_at(address, stack);
}

// ASan has an allocator of its own, which stands ahead of this library.
#ifndef __SANITIZE_ADDRESS__
static void* noted(void* block, std::size_t size, const void* caller) {
  if (submission().holds(address_of(caller)) && block != nullptr && size > 0)
    heap_blocks.add(address_of(block), {.size = size});
  return block;
}

static void before_release(void* block) {
  const Address address = address_of(block);
  if (is_the_runtimes(address)) [[unlikely]] {
    // The C library would crash or abort too, and say less.
    report_deed({.kind = protocol::HostDeed::Kind::free, .address = address, .stack = host_stack()});
    std::abort();
  }
  // It may still be registered.
  if (const std::size_t size = heap_blocks.remove(address)) forget_pages(address, size);
}

CUGRADE_INTERPOSE(void*, malloc, (std::size_t size)) {
  return noted(__libc_malloc(size), size, __builtin_return_address(0));
}

CUGRADE_INTERPOSE(void*, calloc, (std::size_t count, std::size_t size)) {
  return noted(__libc_calloc(count, size), count * size, __builtin_return_address(0));
}

CUGRADE_INTERPOSE(void*, realloc, (void* block, std::size_t size)) {
  before_release(block);
  return noted(__libc_realloc(block, size), size, __builtin_return_address(0));
}

CUGRADE_INTERPOSE(void*, aligned_alloc, (std::size_t alignment, std::size_t size)) {
  return noted(CUGRADE_NEXT(aligned_alloc)(alignment, size), size, __builtin_return_address(0));
}

CUGRADE_INTERPOSE(int, posix_memalign, (void** block, std::size_t alignment, std::size_t size)) {
  const int error = CUGRADE_NEXT(posix_memalign)(block, alignment, size);
  if (error == 0) noted(*block, size, __builtin_return_address(0));
  return error;
}

// operator new and operator new[]. Their deletes call free.
CUGRADE_INTERPOSE(void*, _Znwm, (std::size_t size)) {
  return noted(CUGRADE_NEXT(_Znwm)(size), size, __builtin_return_address(0));
}

CUGRADE_INTERPOSE(void*, _Znam, (std::size_t size)) {
  return noted(CUGRADE_NEXT(_Znam)(size), size, __builtin_return_address(0));
}

CUGRADE_INTERPOSE(void, free, (void* block)) {
  before_release(block);
  __libc_free(block);
}
#endif

/// For the worker: a host buffer that a test passes to the submission. A size of 0 withdraws it.
extern "C" void cugrade_declare_host_argument(void* buffer, std::size_t size) {
  heap_blocks.remove(address_of(buffer));
  if (size > 0) heap_blocks.add(address_of(buffer), {.home = HostObject::Home::argument, .size = size});
}

}  // namespace cugrade::guest
