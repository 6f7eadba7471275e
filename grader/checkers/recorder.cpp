#include "checkers/recorder.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_set>

#include "checkers/casebook.hpp"
#include "checkers/per_block.hpp"
#include "checkers/value_flow.hpp"
#include "checkers/written_bytes.hpp"

namespace cugrade::emulator {
namespace {

using protocol::Cell;
using protocol::Focus;
using protocol::TypeClass;

/// Of launches, of transfers, of calls and of arrays.
constexpr std::size_t most_listed_work = 10'000;
/// In one block. Later reads are sources without a name.
constexpr std::size_t most_remembered_reads = 1 << 20;

TypeClass type_class_in(std::string_view opcode) {
  const std::string_view type = opcode.substr(opcode.rfind('.') + 1);
  if (type == "f32" || type == "f64") return TypeClass::floating;
  if (type.starts_with('s') || type.starts_with('u')) return TypeClass::signed_integer;
  return TypeClass::other;
}

std::string function_for(AtomicOperation operation) {
  static constexpr const char* names[] = {"Add", "Min", "Max", "Inc",  "Dec",
                                          "And", "Or",  "Xor", "Exch", "CAS"};
  return std::string("atomic") + names[static_cast<int>(operation)];
}

protocol::Extent extent_for(const Dim3& shape) { return {shape.x, shape.y, shape.z}; }

/// Which bytes of an array hold something that the program put there.
struct KnownBytes {
  Address address = 0;
  std::size_t size = 0;
  WrittenBytes written;

  bool holds(const Cell& cell) const { return Allocation{address, size}.holds(cell.address, cell.size); }
};

class TrailRecorder final : public Recorder {
 public:
  TrailRecorder(Memory& memory, Focus focus) : memory_(memory), focus_(std::move(focus)) {
    trail_.has_all_work = trail_.has_all_accesses = true;
    for (const Cell& cell : focus_.cells) {
      for (Address word = cell.address / 8; word * 8 < cell.address + cell.size; ++word) words_.insert(word);
    }
  }

  const trail::Trail& trail() const override { return trail_; }
  void note_call(const std::vector<Address>& addresses) override { list(trail_.calls, {addresses, ++now_}); }
  void name_kernel(const std::string& name) override { kernel_name_ = name; }
  void note_work(fact::Work::Kind kind, const protocol::HostStack& stack) override {
    work_ = kind;
    stack_ = stack;
  }
  void note_row(Address to, std::optional<Address> from, std::size_t size) override {
    using Kind = trail::Transfer::Kind;
    const std::uint64_t bits = from && size <= 8 ? bits_in({false, *from, std::uint32_t(size)}, nullptr) : 0;
    list(trail_.transfers,
         {from ? Kind::copy : Kind::memset, to, from.value_or(0), size, bits, stack_, ++now_});
  }

  void allocated(const Allocation& allocation) override {
    list(trail_.arrays, {allocation.name, allocation.address, allocation.size});
    KnownBytes& known = global_[allocation.address] = {allocation.address, allocation.size};
    known.written.reset(allocation.size);
    // The host writes the other kinds unseen.
    if (allocation.kind != MemoryKind::device && allocation.kind != MemoryKind::heap)
      known.written.mark(0, allocation.size, true);
  }
  void freed(const Allocation& allocation) override { global_.erase(allocation.address); }
  void host_wrote(const Allocation& allocation, Address address, std::size_t size) override {
    global_.at(allocation.address).written.mark(address - allocation.address, size, true);
    if (work_ == fact::Work::Kind::library)
      list(trail_.transfers, {trail::Transfer::Kind::library, address, 0, size, 0, stack_, ++now_});
  }
  void copied(Address to, Address from, std::size_t size) override {
    KnownBytes* const target = known_global({false, to, 1});
    const KnownBytes* const source = known_global({false, from, 1});
    if (target != nullptr && source != nullptr)
      target->written.copy(to - target->address, source->written, from - source->address, size);
  }

  void launch_started(const Kernel& kernel, const Launch& launch) override {
    trail::Launch entry{kernel_name_, kernel.name, extent_for(launch.grid), extent_for(launch.block),
                        launch.dynamic_shared_bytes};
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
      std::memcpy(&entry.arguments.emplace_back(), launch.arguments[i],
                  std::min(kernel.parameters[i].size, sizeof(std::uint64_t)));
    }
    for (const Kernel::SharedVariable& variable : kernel.shared_variables) {
      if (!variable.is_reserved)
        entry.shared_arrays.push_back({variable.name, variable.address, variable.size});
    }
    if (!kernel.dynamic_shared_name.empty()) {
      entry.shared_arrays.push_back(
          {kernel.dynamic_shared_name, kernel.dynamic_shared_address, launch.dynamic_shared_bytes});
    }
    entry.stack = stack_;
    entry.moment = ++now_;
    launch_ = trail_.launches.size();
    if (!list(trail_.launches, std::move(entry))) trail_.has_all_accesses = false;
  }
  void launch_ended(const Outcome& /*outcome*/) override { blocks_.close_all(); }
  void block_started(std::uint64_t block) override {
    blocks_.open(block) = {.is_in_focus = focus_.block ? *focus_.block == trail::BlockOfLaunch{launch_, block}
                                                       : focus_.threads != Focus::Threads::none};
  }
  void block_ended(std::uint64_t block) override { blocks_.close(block); }

  void function_entered(const Actor& actor) override {
    actor.state->is_traced = trail_.has_all_accesses && blocks_[actor.block].is_in_focus;
  }
  void stepping(const Actor& actor) override {
    actor.state->is_traced = trail_.has_all_accesses;
    blocks_[actor.block].warps[actor.warp].step(*actor.state, *actor.code, actor.lanes);
  }
  void warp_met(const WarpMeeting& meeting) override {
    if (meeting.actor.state->is_traced) blocks_[meeting.actor.block].warps[meeting.actor.warp].met(meeting);
  }
  void barrier_reached(const Actor& actor) override {
    ++now_;
    const BlockState& state = blocks_[actor.block];
    const Lanes lanes = lanes_in_focus(state, actor);
    if (lanes != 0 && has_room())
      trail_.arrivals.push_back(
          {{launch_, actor.block}, actor.warp, lanes, state.barriers, *actor.line, now_});
  }
  void barrier_completed(std::uint64_t block) override { ++blocks_[block].barriers; }

  void accessed(const MemoryAccess& access) override {
    ++now_;
    if (!trail_.has_all_accesses) return;
    BlockState& state = blocks_[access.actor.block];
    const bool moves_a_value = access.purpose == Purpose::ordinary || access.purpose == Purpose::copy_started;
    if (access.space == Space::local) {
      if (access.actor.state->is_traced) state.warps[access.actor.warp].accessed_local_memory(access);
    } else if (moves_a_value) {
      for (const unsigned lane : each_lane(access.actor.lanes)) {
        for (unsigned element = 0; element < access.elements; ++element) note(state, access, lane, element);
      }
    }
  }

 private:
  struct BlockState {
    bool is_in_focus = false;
    std::uint32_t barriers = 0;
    KnownBytes shared;
    std::map<std::uint32_t, ValueFlow> warps;
    std::vector<trail::Value> reads;
  };

  template <class Entry>
  bool list(std::vector<Entry>& entries, Entry entry) {
    const bool fits = entries.size() < most_listed_work;
    if (fits) entries.push_back(std::move(entry));
    trail_.has_all_work &= fits;
    return fits;
  }

  bool has_room() {
    return trail_.has_all_accesses &= trail_.accesses.size() + trail_.arrivals.size() < focus_.most_accesses;
  }

  Lanes lanes_in_focus(const BlockState& state, const Actor& actor) const {
    if (!state.is_in_focus || focus_.threads == Focus::Threads::none) return 0;
    if (focus_.threads == Focus::Threads::all) return actor.lanes;
    return focus_.thread / warp_size == actor.warp ? actor.lanes & lane_bit(focus_.thread % warp_size) : 0;
  }

  bool is_in_focus(const BlockState& state, const MemoryAccess& access, const Cell& cell) const {
    if (focus_.only_their_writes && access.kind == AccessKind::load) return false;
    return words_.contains(cell.address / 8) && (state.is_in_focus || !cell.is_shared) &&
           std::ranges::any_of(focus_.cells, [&](const Cell& wanted) { return wanted.overlaps(cell); });
  }

  KnownBytes* known_global(const Cell& cell) {
    const auto after = global_.upper_bound(cell.address);
    return after != global_.begin() && std::prev(after)->second.holds(cell) ? &std::prev(after)->second
                                                                            : nullptr;
  }

  /// Null outside every array, and for an address that the access will fault on.
  KnownBytes* known_bytes(BlockState& state, const Cell& cell, const Warp& warp) {
    if (cell.address % cell.size != 0) return nullptr;
    if (!cell.is_shared) return known_global(cell);
    if (state.shared.size == 0) state.shared.written.reset(state.shared.size = warp.block->shared.size());
    return state.shared.holds(cell) ? &state.shared : nullptr;
  }

  std::uint64_t bits_in(const Cell& cell, const Warp* warp) {
    const Memory::Window window =
        cell.is_shared ? Memory::Window{0, warp->block->shared.size(), warp->block->shared.data()}
                       : memory_.window(cell.address);
    std::uint64_t bits = 0;
    if (Allocation{window.address, window.size}.holds(cell.address, cell.size) && window.size > 0)
      std::memcpy(&bits, window.bytes + (cell.address - window.address), std::min<std::size_t>(cell.size, 8));
    return bits;
  }

  void note(BlockState& state, const MemoryAccess& access, unsigned lane, unsigned element) {
    const Actor& actor = access.actor;
    const std::uint32_t size = access.size / access.elements;
    const Cell cell{access.space == Space::shared, access.addresses[lane] + element * size, size};
    const bool is_wanted =
        (lanes_in_focus(state, actor) >> lane & 1) != 0 || is_in_focus(state, access, cell);
    const bool is_traced = actor.state->is_traced, is_store = access.kind == AccessKind::store;
    if (access.kind == AccessKind::load && !is_wanted && !is_traced) return;

    Lineage given;
    if (is_traced && access.kind != AccessKind::load)
      given = state.warps[actor.warp].of(*actor.state, actor.code->slots[is_store ? element + 1 : 2], lane);
    const bool is_garbage = note_garbage(known_bytes(state, cell, *actor.state), access, cell, given);
    if (!is_wanted && (!is_traced || is_store)) return;

    const std::uint64_t bits = is_store && access.rows[element] != nullptr ? access.stored(lane, element)
                                                                           : bits_in(cell, actor.state);
    const trail::Value value{cell, bits, type_class_in(actor.code->opcode), is_garbage, now_};
    if (is_wanted && has_room()) trail_.accesses.push_back(entry_for(state, access, lane, value, given));
    if (!is_traced || is_store) return;
    Lineage read{.has_more = state.reads.size() >= most_remembered_reads, .is_garbage = is_garbage};
    if (!read.has_more) {
      read.reads[read.count++] = state.reads.size();
      if (is_garbage) read.garbage_read = state.reads.size();
      state.reads.push_back(value);
    }
    state.warps[actor.warp].assign(*actor.state, actor.code->slots[element], lane, read);
  }

  /// Whether the value that the cell gives or gets is garbage. A cell that gets some counts as unwritten.
  static bool note_garbage(KnownBytes* known, const MemoryAccess& access, const Cell& cell,
                           const Lineage& given) {
    const bool overwrites =
        access.kind == AccessKind::store ||
        (access.kind == AccessKind::atomic && access.operation == AtomicOperation::exchange);
    const bool is_garbage =
        given.is_garbage ||
        (!overwrites &&
         (known == nullptr || !known->written.has_any(cell.address - known->address, cell.size)));
    if (known != nullptr && access.kind != AccessKind::load)
      known->written.mark(cell.address - known->address, cell.size, !is_garbage);
    return is_garbage;
  }

  trail::Access entry_for(const BlockState& state, const MemoryAccess& access, unsigned lane,
                          const trail::Value& value, const Lineage& given) const {
    const Actor& actor = access.actor;
    trail::Access entry{access_of(access.kind),
                        {launch_, actor.block},
                        thread_of(actor, lane).index,
                        state.barriers,
                        *actor.line,
                        value};
    if (access.kind == AccessKind::atomic) {
      const Slot operand = actor.code->slots[2];
      entry.operation = function_for(access.operation);
      entry.operand = value.cell.size == 8 ? actor.state->row<std::uint64_t>(operand)[lane]
                                           : actor.state->row<std::uint32_t>(operand)[lane];
    }
    for (unsigned i = 0; i < given.count; ++i) entry.sources.push_back(state.reads[given.reads[i]]);
    if (given.garbage_read && std::ranges::none_of(entry.sources, &trail::Value::is_garbage))
      entry.sources.back() = state.reads[*given.garbage_read];
    entry.is_asynchronous = access.purpose == Purpose::copy_started;
    entry.has_more_sources = given.has_more;
    return entry;
  }

  Memory& memory_;
  const Focus focus_;
  /// The 8-byte words that the focus's cells touch.
  std::unordered_set<Address> words_;
  trail::Trail trail_;
  trail::Moment now_ = 0;
  std::uint32_t launch_ = 0;
  std::string kernel_name_;
  fact::Work::Kind work_ = fact::Work::Kind::kernel;
  protocol::HostStack stack_;
  std::map<Address, KnownBytes> global_;
  PerBlock<BlockState> blocks_;
};

}  // namespace

std::unique_ptr<Recorder> Recorder::make(Memory& memory, const Focus& focus) {
  return std::make_unique<TrailRecorder>(memory, focus);
}

}  // namespace cugrade::emulator
