#include "device/transfer.hpp"

#include <algorithm>
#include <cstring>

namespace cugrade::device {
namespace {

enum class Place { pageable, page_locked, managed, device };

using protocol::Size3;

bool is_empty(const Size3& size) { return std::ranges::count(size, 0) > 0; }

std::size_t volume_of(const Size3& size) { return size[0] * size[1] * size[2]; }

/// From a box's first byte to its last; the largest size if that overflows.
std::size_t span_of(const Box& box, const Size3& size) {
  const auto capped = [](__uint128_t bytes) { return std::min<__uint128_t>(bytes, SIZE_MAX); };
  return capped(capped(__uint128_t{box.slice_pitch} * (size[2] - 1)) +
                capped(__uint128_t{box.row_pitch} * (size[1] - 1)) + size[0]);
}

/// Refuses a box that is not wholly in one piece of memory, as far as the runtime can know.
Place checked_place(const emulator::Memory& memory, const Box& box, const Size3& size, Operand role) {
  using emulator::MemoryKind;
  const emulator::Address address = box.start;
  if (address == 0) {
    throw EndCall(cudaErrorInvalidValue, Reason::null_operand, role);
  }
  const emulator::Allocation* allocation = memory.find(address);
  if (allocation == nullptr && emulator::Memory::is_device_address(address)) {
    throw EndCall(cudaErrorInvalidValue, Reason::wild_operand, role).as(FindingKind::out_of_bounds);
  }
  if (allocation == nullptr || (allocation->freed && allocation->kind == MemoryKind::registered)) {
    return Place::pageable;
  }
  if (allocation->freed) {
    throw EndCall(cudaErrorInvalidValue, Reason::freed_operand, role).as(FindingKind::use_after_free);
  }
  if (const std::size_t span = span_of(box, size); !allocation->holds(address, span)) {
    throw EndCall(cudaErrorInvalidValue, Reason::small_operand, role, span,
                  allocation->address + allocation->size - address)
        .as(FindingKind::out_of_bounds);
  }
  if (allocation->kind == MemoryKind::pinned || allocation->kind == MemoryKind::registered)
    return Place::page_locked;
  return allocation->kind == MemoryKind::managed ? Place::managed : Place::device;
}

void require_reachable(Place place, Operand role) {
  if (place != Place::pageable) return;
  throw EndCall(cudaErrorInvalidValue, Reason::host_operand, role).as(FindingKind::host_pointer);
}

/// Managed memory is wherever the program says that it is.
bool is_on_device(Place place, bool said_to_be_on_host) {
  return place == Place::device || (place == Place::managed && !said_to_be_on_host);
}

/// A box in one kind of memory.
struct End {
  Box box;
  Place place = Place::pageable;
  /// Into an argument's guard zone.
  bool strays = false;

  /// The program may have freed it from another stream since the call.
  bool is_there(Context& context, const Size3& size) const {
    if (place == Place::pageable) return true;
    if (strays) return context.arguments.around(box.start, span_of(box, size), context.memory()) != nullptr;
    const emulator::Allocation* allocation = context.memory().find(box.start);
    return allocation != nullptr && !allocation->freed && allocation->holds(box.start, span_of(box, size));
  }
  std::optional<Box> if_pageable() const {
    return place == Place::pageable ? std::optional(box) : std::nullopt;
  }
};

End checked_end(ApiCall& call, const Box& box, const Size3& size, Operand role) {
  Context& context = call.context;
  const std::size_t span = span_of(box, size);
  const emulator::Allocation* argument = context.arguments.around(box.start, span, context.memory());
  if (argument == nullptr || argument->holds(box.start, span))
    return {box, checked_place(context.memory(), box, size, role)};
  if (context.experiment.check_safety && !call.stack.empty()) {
    const fact::Element start{{.size = argument->size},
                              static_cast<std::int64_t>(box.start - argument->address)};
    context.record.add_once({.kind = FindingKind::out_of_bounds,
                             .what = fact::StrayCopy{role, span, start},
                             .stack = call.stack});
  }
  return {box, Place::device, true};
}

void copy_stray_row(Context& context, const End& to, emulator::Address target, const End& from,
                    emulator::Address source, std::size_t width) {
  std::vector<std::byte> row(width);
  auto next = row.begin();
  if (from.place == Place::pageable) {
    context.guest.read_row(row.data(), width);
  } else {
    for_each_piece(context.memory(), source, width, false,
                   [&](std::byte* bytes, std::size_t count) { next = std::copy_n(bytes, count, next); });
  }
  if (to.place == Place::pageable) return context.guest.write_row(row.data(), width);
  next = row.begin();
  for_each_piece(context.memory(), target, width, true, [&](std::byte* bytes, std::size_t count) {
    std::copy_n(next, count, bytes);
    next += count;
  });
}

void copy_rows(Context& context, const End& to, const End& from, const Size3& size) {
  emulator::Memory& memory = context.memory();
  if (!to.is_there(context, size) || !from.is_there(context, size)) return;
  const protocol::MoveBytes guests_part{to.if_pageable(), from.if_pageable(), size};
  if (guests_part.to || guests_part.from) context.guest.send(guests_part);
  if (guests_part.to && guests_part.from) return;
  const std::size_t width = size[0];
  to.box.for_each_row(size, from.box, [&](emulator::Address target, emulator::Address source) {
    if (to.strays || from.strays) return copy_stray_row(context, to, target, from, source, width);
    context.checking.watch_row(memory, target, source, width, [&] {
      if (guests_part.from) return context.guest.read_row(memory.overwrite(target, width), width);
      if (guests_part.to) return context.guest.write_row(memory.read(source, width), width);
      memory.copy(target, source, width);
    });
  });
}

/// Holds the host for as long as NVIDIA's "API synchronization behavior" says. The copy follows `start`.
void await_as_a_card_would(ApiCall& call, const Milestone& start, const Milestone& end, bool is_async,
                           Place to, Place from) {
  Context& context = call.context;
  const auto is_on_host = [](Place place) { return place == Place::pageable || place == Place::page_locked; };
  const bool is_within_host = is_on_host(to) && is_on_host(from);
  const bool is_within_device = to == Place::device && from == Place::device;
  const bool is_staged = to == Place::device && from == Place::pageable;
  if (is_within_host || (!is_async && !is_within_device && !is_staged)) return context.wait_for(end);
  if (!is_async && is_staged) {
    context.checking.note_staged_upload(call.stack);
    context.wait_for(start);
  }
  if (to != Place::pageable && from != Place::pageable) return;
  // The device cannot reach pageable memory by itself, so even an Async copy holds the host. It flushes no
  // prints.
  context.trace.wait_until(end.time);
  if (to == Place::pageable) return context.catch_up(end);
  // An upload returns once it is staged, when it may not have arrived.
  context.run_ahead(end);
}

CopyEnd described(const End& end, const Size3& size, Operand role, const ApiCall& call) {
  return {end.box, span_of(end.box, size),
          end.place == Place::pageable ? call.host_objects[static_cast<int>(role)] : std::nullopt};
}

std::function<void()> copy_work(const End& target, const End& source, const Size3& size, bool is_download,
                                const ApiCall& call) {
  return [&context = call.context, target, source, size, stack = call.stack, is_download,
          to = described(target, size, Operand::destination, call),
          from = described(source, size, Operand::source, call)] {
    HostChecks* const host = is_download && !stack.empty() ? context.checking.host() : nullptr;
    if (host == nullptr) return copy_rows(context, target, source, size);
    context.checking.before_copy_to_host(context.memory(), source.box.start, stack);
    host->before_download(to, from, size, stack);
    copy_rows(context, target, source, host->transfers().varied_size(source.box.start, size, stack));
  };
}

void fill_rows(Context& context, const End& end, const protocol::Fill& fill) {
  if (!end.is_there(context, fill.size)) return;
  emulator::Memory& memory = context.memory();
  const std::size_t width = fill.size[0];
  std::size_t written = 0;
  const auto set = [&](std::byte* bytes, std::size_t count) {
    if (fill.element_size <= 1) return void(std::memset(bytes, static_cast<std::uint8_t>(fill.value), count));
    const std::size_t within_element = fill.element_size == 2 ? 1 : 3;
    for (std::size_t i = 0; i < count; ++i)
      bytes[i] = static_cast<std::byte>(fill.value >> 8 * (written++ & within_element));
  };
  end.box.for_each_row(fill.size, end.box, [&](emulator::Address to, emulator::Address /*same*/) {
    if (end.strays) return for_each_piece(memory, to, width, true, set);
    context.checking.watch_row(memory, to, std::nullopt, width,
                               [&] { set(memory.overwrite(to, width), width); });
  });
}

/// A test's own copies take no time.
Timeline* timeline_for(const ApiCall& call) {
  return call.stack.empty() ? nullptr : call.context.estimator.timeline();
}

}  // namespace

void transfer(const protocol::Copy& copy, const Box& to_box, const Box& from_box, ApiCall& call) {
  Context& context = call.context;
  Step& step = call.step;
  require(copy.direction <= cudaMemcpyDefault, Reason::unknown_direction, cudaErrorInvalidMemcpyDirection);
  Stream& stream = context.streams.stream(copy.stream.value_or(0));
  if (is_empty(copy.size)) return;
  const End target = checked_end(call, to_box, copy.size, Operand::destination);
  const End source = checked_end(call, from_box, copy.size, Operand::source);
  const Place to = target.place;
  const Place from = source.place;
  const bool both = copy.direction == cudaMemcpyDeviceToDevice;
  if (both || copy.direction == cudaMemcpyHostToDevice) require_reachable(to, Operand::destination);
  if (both || copy.direction == cudaMemcpyDeviceToHost) require_reachable(from, Operand::source);

  const bool neither = copy.direction == cudaMemcpyHostToHost;
  const bool to_device = is_on_device(to, neither || copy.direction == cudaMemcpyDeviceToHost);
  const bool from_device = is_on_device(from, neither || copy.direction == cudaMemcpyHostToDevice);
  const std::size_t bytes = volume_of(copy.size);
  step.set_bytes(bytes);
  Time length = to_device == from_device
                    ? step.cost(nominal::copy_of(bytes))
                    : context.streams.book_the_bus(
                          stream, to_device,
                          step.cost(to_device ? Phase::h2d : Phase::d2h, nominal::copy_of(bytes), bytes));
  if (from_device && to == Place::pageable && copy.size[0] == bytes)
    length += step.cost_of_first_touch(to_box.start, bytes, context.guest);

  if (to_device != from_device && context.techniques.is_on()) {
    context.techniques.note_copy(context.streams.earliest_place_in(stream), bytes, to_device,
                                 (to_device ? from : to) == Place::page_locked, call.stack);
  }
  const Milestone start = context.streams.tail_of(stream);
  std::function<void()> work = copy_work(target, source, copy.size, from_device && !to_device, call);
  if (Timeline* timeline = timeline_for(call)) {
    work = timeline->with_copy(
        std::move(work), {bytes, to_device, from_device, to == Place::pageable || from == Place::pageable});
  }
  const Milestone end =
      context.enqueue(stream, length,
                      context.checking.watched(context.streams, stream, {fact::Work::Kind::copy}, call.stack,
                                               std::move(work)));
  if (HostChecks* host = context.checking.host(); host != nullptr && !call.stack.empty()) {
    host->transfers().check_copy(described(target, copy.size, Operand::destination, call),
                                 described(source, copy.size, Operand::source, call), copy.size, call.stack);
  }
  if (!call.is_in_graph) await_as_a_card_would(call, start, end, copy.stream.has_value(), to, from);
}

void transfer(const protocol::Fill& fill, const Box& to, ApiCall& call) {
  Context& context = call.context;
  Stream& stream = context.streams.stream(fill.stream.value_or(0));
  if (is_empty(fill.size)) return;
  const End target = checked_end(call, to, fill.size, Operand::destination);
  const Place place = target.place;
  if (place == Place::pageable) {
    throw EndCall(cudaErrorInvalidValue, Reason::memset_on_host).as(FindingKind::host_pointer);
  }
  call.step.set_bytes(volume_of(fill.size));
  HostChecks* const host = call.stack.empty() ? nullptr : context.checking.host();
  const protocol::Fill made = host != nullptr ? host->transfers().varied(fill, call.stack) : fill;
  std::function<void()> work = [&context, target, made] { fill_rows(context, target, made); };
  if (Timeline* timeline = timeline_for(call))
    work = timeline->with_fill(std::move(work), volume_of(fill.size));
  const Milestone end =
      context.enqueue_eagerly(stream, call.step.cost(Phase::fill, nominal::memset),
                              context.checking.watched(context.streams, stream, {fact::Work::Kind::memset},
                                                       call.stack, std::move(work)));
  if (host != nullptr) host->transfers().check_fill(fill, to.start, call.stack);
  if (!fill.stream && place != Place::device) context.wait_for(end);
}

}  // namespace cugrade::device
