#include "checkers/unwritten.hpp"

#include <algorithm>

#include "emulator/execute/warp.hpp"
#include "emulator/parallel/journal.hpp"

namespace cugrade::emulator {
namespace {

/// How far padding can be from a field of its struct.
constexpr std::size_t struct_reach = 64;

/// printf takes its arguments from local memory.
bool is_for_printf(const BasicBlock& block, const Instruction& store) {
  const Function* callee = block.exit == Exit::call ? block.call.callee : nullptr;
  return callee != nullptr && callee->name == "vprintf" && block.last.line == store.line;
}

}  // namespace

void UnwrittenChecker::allocated(const Allocation& allocation) {
  Shadow& shadow = (*shadows_)[allocation.address] = {allocation.address, allocation.size};
  shadow.written.reset(allocation.size);
  if (allocation.kind != MemoryKind::device && allocation.kind != MemoryKind::heap) {
    shadow.written.mark(0, allocation.size, true);
  }
}

void UnwrittenChecker::freed(const Allocation& allocation) {
  shadows_->erase(allocation.address);
  recent_shadows_ = {};
}

void UnwrittenChecker::host_wrote(const Allocation& allocation, Address address, std::size_t size) {
  shadows_->at(allocation.address).written.mark(address - allocation.address, size, true);
}

void UnwrittenChecker::copied(Address to, Address from, std::size_t size) {
  if (size == 0) return;
  const Allocation &target = *memory_.find(to), &source = *memory_.find(from);
  // The host may write its own memory unseen.
  if (target.kind != MemoryKind::device) return;
  shadows_->at(target.address)
      .written.copy(to - target.address, shadows_->at(source.address).written, from - source.address, size);
}

bool UnwrittenChecker::was_never_written(const Allocation& allocation) const {
  return shadows_->at(allocation.address).written.is_empty();
}

std::optional<Address> UnwrittenChecker::first_unwritten(Address address, std::size_t size,
                                                         std::size_t element_size) const {
  const Shadow& shadow = std::prev(shadows_->upper_bound(address))->second;
  if (shadow.written.is_full()) return std::nullopt;
  for (Address element = address; element < address + size; element += element_size) {
    if (!shadow.written.has_any(element - shadow.address, element_size)) return element;
  }
  return std::nullopt;
}

// The gaps between variables count as written, so that a block whose arrays are all filled is known to be
// full.
void UnwrittenChecker::launch_started(const Kernel& kernel, const Launch& launch) {
  steps_ = &steps_by_kernel_[&kernel];
  fresh_shared_.size = kernel.dynamic_shared_address + launch.dynamic_shared_bytes;
  WrittenBytes& written = fresh_shared_.written;
  written.reset(fresh_shared_.size);
  written.mark(0, fresh_shared_.size, true);
  for (const auto& variable : kernel.shared_variables)
    written.mark(variable.address, variable.size, variable.is_reserved);
  written.mark(kernel.dynamic_shared_address, launch.dynamic_shared_bytes, false);
}

void UnwrittenChecker::follow(const UnwrittenChecker& chief) {
  is_deputy_ = true;
  shadows_ = chief.shadows_;
  fresh_shared_ = chief.fresh_shared_;
  steps_ = &(steps_of_deputy_ = *chief.steps_);
}

void UnwrittenChecker::kernel_wrote(Address address, std::size_t size) {
  Shadow& shadow = global_shadow_at(address);
  shadow.written_by_kernel = true;
  shadow.written.mark(address - shadow.address, size, true);
}

void UnwrittenChecker::block_started(std::uint64_t block) {
  if (is_deputy_ && block != next_block_of_deputy_++) skip_first_blocks();
  BlockState& state = blocks_.open(block);
  state.shared = fresh_shared_;
  if (state.origins.empty()) return;
  state.origins.clear();
  state.marks_registers = false;
  state.unset_in_shuffle = {};
  state.stored_in_shared.clear();
  state.stored_in_local.clear();
  for (GarbageFlow& warp : state.warps) warp.clear();
}

UnwrittenChecker::Shadow& UnwrittenChecker::global_shadow_at(Address address) {
  for (Shadow* shadow : recent_shadows_) {
    if (shadow != nullptr && address - shadow->address < shadow->size) return *shadow;
  }
  return *(recent_shadows_[next_recent_++ % recent_shadows_.size()] =
               &std::prev(shadows_->upper_bound(address))->second);
}

void UnwrittenChecker::stepping(Warp& warp, const Instruction& instruction, Lanes lanes) {
  BlockState& state = blocks_[warp.block->index];
  if (state.marks_registers) step_unset_registers(state, warp, instruction, lanes);
  const auto alarm = [&](Garbage garbage, GarbageUse use, const SourceLine& line) {
    // A library may look at the unset items of a ragged tile, and then drop them.
    if (!instruction.in_library || state.origins[garbage.origin - 1].space != Space::local)
      report(state, garbage, use, line);
  };
  state.warps[warp.index].step(warp, instruction, lanes, std::cref(alarm));
}

void UnwrittenChecker::accessed(const MemoryAccess& access, const Footprint& footprint, Lanes lanes) {
  if (access.space == Space::constant) return;
  BlockState& state = blocks_[access.actor.block];
  if (access.kind == AccessKind::load) return load(state, access, footprint, lanes);
  const bool was_written = is_all_written(state, access, footprint, lanes);
  if (access.kind == AccessKind::atomic && (!was_written || access.actor.state->is_traced))
    update(state, access, lanes);
  if (!was_written) {
    mark_written(state, access, footprint, lanes);
  } else if (access.space == Space::global && !is_deputy_) {
    global_shadow_at(footprint.lowest()).written_by_kernel = true;
  }
  if (access.bulk_source != 0) [[unlikely]]
    return copy_garbage(state, access);
  if (access.kind == AccessKind::store && access.actor.state->is_traced) store_garbage(state, access, lanes);
}

// nvcc copies a struct with a vector load, or with several loads on one line, padding and all.
bool UnwrittenChecker::may_be_padding(const MemoryAccess& access, const Shadow& shadow, std::size_t offset) {
  const Instruction& code = *access.actor.code;
  const auto [entry, is_new] = copies_a_struct_.try_emplace(&code, access.elements > 1);
  if (is_new) {
    for (const Instruction& other : flow_.block_of(code).body) {
      entry->second |= &other != &code && reaches_memory(other) && other.result_count > 0 &&
                       other.line == code.line && other.access.space == code.access.space;
    }
  }
  const std::size_t start = offset - std::min(offset, struct_reach);
  return entry->second && shadow.written.has_any(start, offset - start + struct_reach);
}

Garbage UnwrittenChecker::garbage_at(BlockState& state, const MemoryAccess& access, unsigned lane,
                                     unsigned element) {
  const std::uint32_t size = access.size / access.elements;
  const Address address = access.addresses[lane] + element * size;
  if (access.space == Space::local) return garbage_in_local(state, access, lane, address);
  const Shadow& shadow = shadow_at(state, access.space, address);
  // Loads and bitwise atomics also serve to reach some bytes of a word. A sum or an extreme needs them all.
  const bool needs_every_byte =
      access.kind == AccessKind::atomic && access.operation <= AtomicOperation::decrement;
  const unsigned missing = shadow.written.missing_in(address - shadow.address, size);
  if (is_deputy_ && missing != 0 && access.space == Space::global) throw NeedsOrder{};
  if (needs_every_byte ? missing == 0 : missing != (1U << size) - 1) return {};
  const bool is_shared = access.space == Space::shared;
  if (const auto stored = state.stored_in_shared.find(address);
      is_shared && stored != state.stored_in_shared.end()) {
    return stored->second;
  }
  // CUB reads the unused part of its tiles and scratch space on purpose.
  const bool is_library_scratch = is_shared ? access.actor.in_library && access.kind == AccessKind::load
                                            : access.actor.line->line == 0 && shadow.written_by_kernel;
  if (is_library_scratch || state.origins.size() >= most_origins) return {};
  state.origins.push_back({access.actor.line, thread_of(access.actor, lane), access.space,
                           static_cast<std::uint8_t>(size), address, access.elements > 1});
  return {static_cast<std::uint32_t>(state.origins.size()),
          may_be_padding(access, shadow, address - shadow.address)};
}

bool UnwrittenChecker::is_all_written(BlockState& state, const MemoryAccess& access,
                                      const Footprint& footprint, Lanes lanes) {
  constexpr std::size_t longest_look = 1024;
  if (access.space == Space::local) return false;
  if (access.space == Space::shared && state.shared.written.is_full()) return true;
  const Shadow& shadow = shadow_at(state, access.space, access.addresses[first_lane(lanes)]);
  const std::size_t offset = footprint.lowest() - shadow.address;
  if (offset > shadow.size || footprint.extent() > shadow.size - offset) return false;
  return shadow.written.is_full() ||
         (footprint.extent() <= longest_look && shadow.written.has_all(offset, footprint.extent()));
}

Lanes UnwrittenChecker::lacking_lanes(BlockState& state, const MemoryAccess& access,
                                      const Footprint& footprint, Lanes lanes) {
  const Shadow* shadow = &shadow_at(state, access.space, access.addresses[first_lane(lanes)]);
  Journal* const journal = access.space == Space::global ? access.actor.state->run->journal : nullptr;
  Lanes lacking = 0;
  footprint.stretches().for_each(lanes, [&](unsigned first, unsigned count) {
    const Address start = access.addresses[first];
    if (start - shadow->address >= shadow->size) shadow = &shadow_at(state, access.space, start);
    const std::size_t offset = start - shadow->address;
    if (count > 1 && offset + count * access.size <= shadow->size &&
        shadow->written.has_all(offset, count * access.size))
      return;
    for (unsigned lane = first; lane < first + count; ++lane) {
      const Address address = access.addresses[lane];
      if (address - shadow->address >= shadow->size) shadow = &shadow_at(state, access.space, address);
      if (shadow->written.missing_in(address - shadow->address, access.size) == 0) continue;
      if (journal == nullptr || !journal->has_written(address, access.size)) lacking |= lane_bit(lane);
    }
  });
  return lacking;
}

void UnwrittenChecker::load(BlockState& state, const MemoryAccess& access, const Footprint& footprint,
                            Lanes lanes) {
  Lanes doubtful = 0;
  if (access.space == Space::local) {
    if (!state.stored_in_local.empty()) {
      doubtful = lanes;
    } else if (flow_.study().has_local_variables) {
      doubtful = state.locals[access.actor.warp].doubtful_in(access, lanes);
    }
  } else if (!is_all_written(state, access, footprint, lanes)) {
    doubtful = lacking_lanes(state, access, footprint, lanes);
  }
  if (doubtful != 0) load_garbage(state, access, doubtful);
}

[[gnu::noinline]] void UnwrittenChecker::load_garbage(BlockState& state, const MemoryAccess& access,
                                                      Lanes lanes) {
  for (unsigned element = 0; element < access.elements; ++element) {
    GarbageRow values{};
    for (const unsigned lane : each_lane(lanes)) values[lane] = garbage_at(state, access, lane, element);
    state.warps[access.actor.warp].assign(*access.actor.state, access.actor.code->slots[element], lanes,
                                          values);
  }
}

void UnwrittenChecker::mark_written(BlockState& state, const MemoryAccess& access, const Footprint& footprint,
                                    Lanes lanes) {
  if (access.space == Space::local) {
    if (flow_.study().has_local_variables) state.locals[access.actor.warp].stored(access, lanes);
    for (const unsigned lane : each_lane(state.stored_in_local.empty() ? 0 : lanes)) {
      const std::uint32_t thread = thread_of(access.actor, lane).index;
      auto& stored = state.stored_in_local;
      stored.erase(stored.lower_bound({thread, access.addresses[lane]}),
                   stored.lower_bound({thread, access.addresses[lane] + access.size}));
    }
    return;
  }
  if (access.space == Space::global && is_deputy_) return;
  footprint.stretches().for_each(lanes, [&](unsigned lane, unsigned count) {
    if (count == 1 && access.space == Space::shared)
      return state.shared.written.mark_access(access.addresses[lane], access.size);
    // Registered ranges can touch, so a stretch may run from one into the next.
    for (Address address = access.addresses[lane], end = address + count * access.size; address < end;) {
      Shadow& shadow = shadow_at(state, access.space, address);
      const std::size_t size = std::min(end, shadow.address + shadow.size) - address;
      shadow.written_by_kernel = true;
      shadow.written.mark(address - shadow.address, size, true);
      address += size;
    }
  });
}

[[gnu::noinline]] void UnwrittenChecker::store_garbage(BlockState& state, const MemoryAccess& access,
                                                       Lanes lanes) {
  const Actor& actor = access.actor;
  const std::uint32_t size = access.size / access.elements;
  for (unsigned element = 0; element < access.elements; ++element) {
    const GarbageRow* values = state.warps[actor.warp].find(*actor.state, actor.code->slots[element + 1]);
    for (const unsigned lane : each_lane(values == nullptr ? 0 : lanes)) {
      const Garbage garbage = (*values)[lane];
      if (!garbage) continue;
      const bool is_variable = state.origins[garbage.origin - 1].space == Space::local;
      if (garbage.is_padding && !is_variable) continue;
      if (access.space == Space::local && is_for_printf(flow_.block_of(*actor.code), *actor.code))
        return report(state, garbage, GarbageUse::print, *actor.line);
      if (garbage.is_padding && may_store_a_struct(access)) continue;
      const Address address = access.addresses[lane] + element * size;
      if (access.space == Space::global) return report(state, garbage, GarbageUse::global_store, *actor.line);
      if (access.space == Space::shared) {
        state.keep_in_shared(address, size, garbage);
        continue;
      }
      state.stored_in_local[{thread_of(actor, lane).index, address}] = garbage;
    }
  }
}

[[gnu::noinline]] void UnwrittenChecker::copy_garbage(BlockState& state, const MemoryAccess& store) {
  const Allocation* allocation = memory_.find(store.bulk_source);
  if (allocation == nullptr || allocation->freed || !allocation->holds(store.bulk_source + store.size - 1))
    return;
  const unsigned lane = first_lane(store.actor.lanes);
  std::array<Address, warp_size> sources{};
  sources[lane] = store.bulk_source;
  const MemoryAccess load{
      .actor = store.actor, .size = store.size, .elements = store.elements, .addresses = sources.data()};
  const std::uint32_t size = store.size / store.elements;
  for (unsigned element = 0; element < store.elements; ++element) {
    const Garbage garbage = garbage_at(state, load, lane, element);
    if (garbage && !garbage.is_padding)
      state.keep_in_shared(store.addresses[lane] + element * size, size, garbage);
  }
}

[[gnu::noinline]] void UnwrittenChecker::update(BlockState& state, const MemoryAccess& access, Lanes lanes) {
  const Actor& actor = access.actor;
  const GarbageRow* operands = state.warps[actor.warp].find(*actor.state, actor.code->slots[2]);
  const bool ignores_old_value = access.operation == AtomicOperation::exchange && !access.result_is_used;
  for (const unsigned lane : each_lane(lanes)) {
    Garbage garbage = ignores_old_value ? Garbage{} : garbage_at(state, access, lane, 0);
    if (!garbage && operands != nullptr) garbage = (*operands)[lane];
    if (garbage) return report(state, garbage, GarbageUse::atomic, *actor.line);
  }
}

void UnwrittenChecker::reduce_garbage(const WarpMeeting& meeting) {
  const Actor& actor = meeting.actor;
  GarbageFlow& registers = blocks_[actor.block].warps[actor.warp];
  const GarbageRow* given = registers.find(*actor.state, actor.code->slots[3]);
  GarbageRow taken{};
  for (const unsigned lane : each_lane(given == nullptr ? 0 : actor.lanes)) {
    if (!(*given)[lane]) continue;
    for (const unsigned member : each_lane(meeting.members[lane]))
      taken[member].origin = (*given)[lane].origin;
  }
  registers.assign(*actor.state, actor.code->slots[0], actor.lanes, taken);
}

void UnwrittenChecker::warp_met(const WarpMeeting& meeting) {
  const Actor& actor = meeting.actor;
  if (meeting.operation == WarpOperation::reduction && actor.state->is_traced) return reduce_garbage(meeting);
  if (meeting.operation != WarpOperation::shuffle) return;
  if (!actor.state->is_traced && meeting.read_absent_lane == 0) return;
  BlockState& state = blocks_[actor.block];
  GarbageFlow& registers = state.warps[actor.warp];
  const GarbageRow* given = registers.find(*actor.state, actor.code->slots[3]);
  if (given != nullptr) note_shuffle(state, actor, *given);
  GarbageRow taken{};
  for (const unsigned lane : each_lane(actor.lanes)) {
    if ((meeting.read_absent_lane & lane_bit(lane)) == 0) {
      if (given != nullptr) taken[lane] = (*given)[meeting.sources[lane]];
    } else if (actor.line->line != 0 && state.origins.size() < most_origins) {
      state.origins.push_back({actor.line, thread_of(actor, lane), Space::generic, 0, meeting.sources[lane]});
      taken[lane].origin = state.origins.size();
    }
  }
  registers.assign(*actor.state, actor.code->slots[0], actor.lanes, taken);
  registers.assign(*actor.state, actor.code->slots[1], actor.lanes, {});
}

void UnwrittenChecker::report(const BlockState& state, Garbage garbage, GarbageUse use,
                              const SourceLine& line) {
  const Origin& origin = state.origins[garbage.origin - 1];
  if (origin.space == Space::shared && state.unset_in_shuffle)
    return report(state, state.unset_in_shuffle, GarbageUse::shuffle, *state.shuffle_line);
  const SourceLine& read_at = origin.line != nullptr ? *origin.line : line;
  if (!casebook_.is_first(FindingKind::uninitialized_read, &read_at)) return;
  const bool is_shuffle = origin.space == Space::generic;
  Location source = is_shuffle ? Location() : casebook_.locate(origin.space, origin.address, origin.size);
  source.element.is_in_bytes = origin.is_part_of_a_vector;
  const fact::UnwrittenRead read{.thread = casebook_.identify(origin.thread),
                                 .region = region_of(origin.space),
                                 .element = source.element,
                                 .absent_lane = is_shuffle ? origin.address : 0,
                                 .use = use,
                                 .used_at = line == read_at ? SourceLine() : line};
  casebook_.add({FindingKind::uninitialized_read, read_at, read}, source.allocation_tag);
}

}  // namespace cugrade::emulator
