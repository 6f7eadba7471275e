#include "guest/host_stack.hpp"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <array>

#include "protocol/link_messages.hpp"

namespace cugrade::guest {
namespace {

int adopt_if_holder(dl_phdr_info* info, std::size_t /*size*/, void* search) {
  auto& [wanted, found] = *static_cast<std::pair<std::uintptr_t, LoadedObject>*>(search);
  LoadedObject object{info->dlpi_addr, UINTPTR_MAX, 0};
  for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    const std::uintptr_t start = object.base + segment.p_vaddr;
    const std::uintptr_t end = start + segment.p_memsz;
    object.first = std::min(object.first, start);
    object.end = std::max(object.end, end);
    if ((segment.p_flags & PF_X) != 0)
      object.code = {reinterpret_cast<const std::uint8_t*>(start), end - start};
    if ((segment.p_flags & PF_W) != 0)
      object.data.emplace_back(reinterpret_cast<const std::uintptr_t*>(start / 8 * 8), end / 8 - start / 8);
  }
  if (!object.holds(wanted)) return 0;
  found = std::move(object);
  return 1;
}

struct Frame {
  std::uintptr_t return_address;
  /// Where x86-64 keeps it.
  const std::uintptr_t* slot;

  [[gnu::no_sanitize_address]] bool is_in_place() const { return *slot == return_address; }
};

/// Calls `visit` with each frame, innermost first, for as long as it returns true.
template <class Visit>
void for_each_frame(Visit visit) {
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* visitor) {
        // A frame that a signal interrupted is at its instruction, where a return address is past it.
        int interrupted = 0;
        const std::uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
        const auto* slot = reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(frame)) - 1;
        const bool goes_on =
            (*static_cast<Visit*>(visitor))(Frame{address + (interrupted != 0 ? 1 : 0), slot});
        return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &visit);
}

/// A stack that was walked. It is the present one if it starts at the same place and every return address is
/// still where it was. Unwinding costs as much as a small kernel, and this check next to nothing.
struct KnownStack {
  const void* start;
  std::size_t depth;
  std::array<Frame, 40> frames;

  std::span<const Frame> used() const { return std::span(frames).first(depth); }
};

struct KnownStacks {
  std::array<KnownStack, 16> stacks;
  std::size_t next;
};

}  // namespace

LoadedObject LoadedObject::holding(const void* address) {
  std::pair search(reinterpret_cast<std::uintptr_t>(address), LoadedObject());
  dl_iterate_phdr(adopt_if_holder, &search);
  return search.second;
}

std::size_t walk_stack(const LoadedObject& object, std::span<std::uint64_t> frames) {
  std::size_t depth = 0;
  for_each_frame([&](const Frame& frame) {
    if (object.holds(frame.return_address)) frames[depth++] = frame.return_address - object.base;
    return depth < frames.size();
  });
  return depth;
}

// A frame reaches from just above its callee's return address to just above its own.
std::optional<fact::HostObject> place_in_a_frame(const LoadedObject& object, std::uintptr_t address) {
  std::optional<fact::HostObject> place;
  std::uintptr_t function = 0;
  for_each_frame([&](const Frame& frame) {
    const auto top = reinterpret_cast<std::uintptr_t>(frame.slot + 1);
    if (top > address && object.holds(function))
      place = {fact::HostObject::Home::stack, static_cast<std::int64_t>(address - top), 0,
               function - object.base};
    function = frame.return_address;
    return top <= address;
  });
  return place;
}

[[gnu::noinline]] protocol::HostStack present_stack(const LoadedObject& object) {
  static thread_local KnownStacks known;
  const void* const start = __builtin_frame_address(0);
  protocol::HostStack stack;
  const auto add = [&](const Frame& frame) {
    if (object.holds(frame.return_address)) stack.push_back(frame.return_address - object.base);
  };
  for (const KnownStack& candidate : known.stacks) {
    if (candidate.start != start || !std::ranges::all_of(candidate.used(), &Frame::is_in_place)) continue;
    stack.reserve(candidate.depth);
    std::ranges::for_each(candidate.used(), add);
    return stack;
  }
  KnownStack& fresh = known.stacks[known.next++ % known.stacks.size()];
  fresh = {start};
  for_each_frame([&](const Frame& frame) {
    // The walk's own frames lie below, and the outermost one returns nowhere.
    if (frame.slot < start && !object.holds(frame.return_address)) return true;
    if (frame.return_address == 0) return false;
    add(frame);
    if (fresh.depth == fresh.frames.size() || !frame.is_in_place()) fresh.start = nullptr;
    if (fresh.start != nullptr) fresh.frames[fresh.depth++] = frame;
    return stack.size() < protocol::deepest_stack;
  });
  return stack;
}

}  // namespace cugrade::guest
