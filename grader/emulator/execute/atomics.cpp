#include "emulator/execute/access.hpp"
#include "emulator/execute/floats.hpp"
#include "emulator/execute/lanewise.hpp"
#include "emulator/parallel/journal.hpp"

namespace cugrade::emulator {
namespace {

/// The new bits from the old ones, the two operands, and whether the memory is global.
using Update = u64 (*)(u64 old, u64 operand, u64 replacement, bool is_global);

/// Copies between a lane's value and memory, which may run from an allocation into its padding.
void exchange_bytes(Warp& warp, const AccessForm& form, Address address, unsigned lane, u64& value,
                    bool writes) {
  auto* bytes = reinterpret_cast<std::byte*>(&value);
  for (unsigned i = 0; i < form.element_size; ++i) {
    const std::span<std::byte> memory = reach(warp, form.space, address + i, lane);
    if (!memory.empty()) (writes ? memory[0] : bytes[i]) = writes ? bytes[i] : memory[0];
  }
}

template <class Word, Update update>
void replay_atomics(std::span<const DeferredAtomics::Update> updates) {
  for (const auto& [place, operand] : updates) {
    Word& word = *reinterpret_cast<Word*>(place);
    word = update(word, operand, 0, true);
  }
}

bool can_be_deferred(const Instruction& instruction) {
  const AccessForm& form = instruction.access;
  return !form.result_is_used && form.ordering == Ordering::relaxed && form.scope != Scope::block &&
         static_cast<AtomicOperation>(instruction.variant) != AtomicOperation::compare_and_swap;
}

/// Updates of one place become one, if their order and grouping make no difference.
template <class Word, Update update, bool combines>
void defer(Journal& journal, BufferView& view, Address address, std::byte* place, Word operand) {
  std::uint32_t& last = journal.last_update_of(place);
  DeferredAtomics::Update* const earlier =
      journal.atomics.in_last_run(last, replay_atomics<Word, update>, place);
  if (earlier == nullptr) {
    journal.mark(view, address, sizeof(Word), Journal::Deed::deferred_update);
  } else if (combines) {
    earlier->operand = static_cast<Word>(update(earlier->operand, operand, 0, true));
    return;
  }
  last = journal.atomics.count();
  journal.atomics.add(replay_atomics<Word, update>, {place, operand});
}

/// Updates the lanes' words from the first on, while each is aligned and lies whole in that lane's region.
/// Returns the lanes that are left.
template <class Word, Update update, bool combines>
Lanes update_in_region(Warp& warp, const Instruction& instruction, Lanes lanes, const Addresses& addresses) {
  const Address first = addresses[first_lane(lanes)];
  const Region region = region_at(warp, instruction.access.space, first, instruction.id);
  if (region.is_local || region.window.size < sizeof(Word) || warp.run->would_stray_first(region.window))
    return lanes;
  const Space space = resolved(instruction.access.space, first).first;
  const bool is_global = space == Space::global;
  const bool is_for_the_host =
      is_global && instruction.access.scope == Scope::system && !Memory::is_device_address(first);
  if (is_for_the_host || space == Space::parameter) warp.run->require_order();
  const SourceRow<Word> operands(warp, instruction.slots[2]), replacements(warp, instruction.slots[3]);
  auto* const results = warp.row<Stored<Word>>(instruction.slots[0]);
  Journal* const journal = region.view != nullptr ? warp.run->journal : nullptr;
  const auto deed = can_be_deferred(instruction) ? Journal::Deed::deferred_update : Journal::Deed::write;
  if (journal != nullptr) journal->needs_marks(*region.view, deed);
  Word changes = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = first_lane(lanes);
    const Address address = addresses[lane], offset = address - region.window.address;
    if (offset > region.window.size - sizeof(Word) || address % sizeof(Word) != 0) break;
    if (journal != nullptr) {
      if (deed == Journal::Deed::deferred_update) {
        defer<Word, update, combines>(*journal, *region.view, address, region.window.bytes + offset,
                                      operands[lane]);
        warp.has_deferred_an_atomic = true;
        continue;
      }
      journal->mark(*region.view, address, sizeof(Word), deed);
    }
    Word& word = *reinterpret_cast<Word*>(region.window.bytes + offset);
    const Word before = word, after = update(before, operands[lane], replacements[lane], is_global);
    word = after;
    changes |= before ^ after;
    results[lane] = before;
  }
  warp.made_progress |= changes != 0;
  return lanes;
}

/// For a word that is misaligned, illegal, local or partly in padding.
template <class Word>
void update_doubtful(Warp& warp, const Instruction& instruction, unsigned lane, Address address,
                     Update update) {
  const AccessForm& form = instruction.access;
  warp.run->require_order();
  if (address % sizeof(Word) != 0) return;
  u64 before = 0;
  exchange_bytes(warp, form, address, lane, before, false);
  u64 after = static_cast<Word>(update(before, SourceRow<Word>(warp, instruction.slots[2])[lane],
                                       SourceRow<Word>(warp, instruction.slots[3])[lane],
                                       resolved(form.space, address).first == Space::global));
  exchange_bytes(warp, form, address, lane, after, true);
  warp.made_progress |= before != after;
  warp.row<Stored<Word>>(instruction.slots[0])[lane] = before;
}

template <class Word, Update update, bool combines = false>
void run_atomic(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const AccessForm& form = instruction.access;
  const Addresses addresses = addresses_of(warp, instruction);
  const auto operation = static_cast<AtomicOperation>(instruction.variant);
  if (warp.run->launch.may_give_up) warp.run->extra_cost += std::popcount(lanes) / 2;
  Lanes doubtful = 0;
  for (Lanes rest = lanes; rest != 0;) {
    const unsigned lane = first_lane(rest);
    rest = update_in_region<Word, update, combines>(warp, instruction, rest, addresses);
    if ((rest & lane_bit(lane)) == 0) continue;
    update_doubtful<Word>(warp, instruction, lane, addresses[lane], update);
    doubtful |= lane_bit(lane);
    rest ^= lane_bit(lane);
  }
  if (warp.is_observed) {
    MemoryAccess access{.kind = AccessKind::atomic,
                        .cannot_race = warp.run->journal != nullptr && can_be_deferred(instruction),
                        .operation = operation,
                        .result_is_used = form.result_is_used};
    report_access(warp, instruction, lanes, addresses, access);
  }
  for (const unsigned lane : each_lane(doubtful)) {
    require_legal(warp, instruction, form, AccessKind::atomic, addresses[lane], lane);
  }
}

u64 add_floats(u64 old, u64 operand, u64, bool is_global) {
  const auto a = std::bit_cast<float>(static_cast<u32>(old)),
             b = std::bit_cast<float>(static_cast<u32>(operand));
  return std::bit_cast<u32>(with_card_nan(is_global ? flushed(flushed(a) + flushed(b)) : a + b));
}

u64 add_doubles(u64 old, u64 operand, u64, bool is_global) {
  const auto a = std::bit_cast<double>(old), b = std::bit_cast<double>(operand);
  if (is_global && std::isunordered(a, b)) return std::isnan(b) ? operand : old;
  return std::bit_cast<u64>(with_card_nan(a + b, b, a));
}

template <class Format>
u64 add_short_floats(u64 old, u64 operand, u64, bool) {
  const auto sum = [=](unsigned shift) {
    return u32{Format::rounded(
               sum_to_round(Format::value_of(old >> shift), Format::value_of(operand >> shift)))}
           << shift;
  };
  return sum(0) | sum(16);
}

template <class Integer, AtomicOperation operation>
u64 update_integer(u64 old, u64 operand, u64 replacement, bool) {
  using enum AtomicOperation;
  const bool is_below = static_cast<Integer>(old) < static_cast<Integer>(operand);
  switch (operation) {
    case add:
      return old + operand;
    case minimum:
      return is_below ? old : operand;
    case maximum:
      return is_below ? operand : old;
    case increment:
      return is_below ? old + 1 : 0;
    case decrement:
      return old == 0 || old > operand ? operand : old - 1;
    case bit_and:
      return old & operand;
    case bit_or:
      return old | operand;
    case bit_xor:
      return old ^ operand;
    case exchange:
      return operand;
    case compare_and_swap:
      return old == operand ? replacement : old;
  }
  return old;
}

template <class Word>
Handler integer_atomic(AtomicOperation operation, bool is_signed) {
  using enum AtomicOperation;
  using Signed = std::make_signed_t<Word>;
  switch (operation) {
    case add:
      return run_atomic<Word, update_integer<Word, add>, true>;
    case minimum:
      return is_signed ? run_atomic<Word, update_integer<Signed, minimum>, true>
                       : run_atomic<Word, update_integer<Word, minimum>, true>;
    case maximum:
      return is_signed ? run_atomic<Word, update_integer<Signed, maximum>, true>
                       : run_atomic<Word, update_integer<Word, maximum>, true>;
    case increment:
      return run_atomic<Word, update_integer<Word, increment>>;
    case decrement:
      return run_atomic<Word, update_integer<Word, decrement>>;
    case bit_and:
      return run_atomic<Word, update_integer<Word, bit_and>, true>;
    case bit_or:
      return run_atomic<Word, update_integer<Word, bit_or>, true>;
    case bit_xor:
      return run_atomic<Word, update_integer<Word, bit_xor>, true>;
    case exchange:
      return run_atomic<Word, update_integer<Word, exchange>>;
    case compare_and_swap:
      return run_atomic<Word, update_integer<Word, compare_and_swap>>;
  }
  return nullptr;
}

template <class Format>
Handler short_float_atomic(Type type) {
  return type.is_pair ? run_atomic<u32, add_short_floats<Format>> : run_atomic<u16, add_short_floats<Format>>;
}

}  // namespace

Handler atomic_handler(AtomicOperation operation, Type type) {
  using enum AtomicOperation;
  if (type.is_float()) {
    if (operation != add) return nullptr;
    if (type.kind == Type::Kind::brain_float) return short_float_atomic<BrainFloat>(type);
    if (type.is_half()) return short_float_atomic<Half>(type);
    return type.bits == 32 ? run_atomic<u32, add_floats> : run_atomic<u64, add_doubles>;
  }
  if (type.bits == 16 && operation == compare_and_swap)
    return run_atomic<u16, update_integer<u16, compare_and_swap>>;
  if (type.bits == 32) return integer_atomic<u32>(operation, type.is_signed());
  return type.bits == 64 ? integer_atomic<u64>(operation, type.is_signed()) : nullptr;
}

}  // namespace cugrade::emulator
