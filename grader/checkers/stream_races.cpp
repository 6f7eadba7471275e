#include "checkers/stream_races.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "emulator/execute/access.hpp"

namespace cugrade::emulator {
namespace {

constexpr std::uint64_t most_transferred_bytes = 128 << 20;

/// Calls `work(offset, size)` for each whole word of a range, and each byte at its ends.
void for_each_piece(Address address, std::size_t size, const auto& work) {
  for (std::size_t offset = 0; offset < size;) {
    const std::uint32_t piece = (address + offset) % 4 == 0 && size - offset >= 4 ? 4 : 1;
    work(offset, piece);
    offset += piece;
  }
}

std::array<std::byte, 16> bytes_stored_by(const MemoryAccess& access, unsigned lane) {
  std::array<std::byte, 16> bytes{};
  const std::size_t size = access.size / access.elements;
  for (unsigned element = 0; element < access.elements; ++element) {
    const std::uint64_t value = access.stored(lane, element);
    std::memcpy(bytes.data() + element * size, &value, size);
  }
  return bytes;
}

}  // namespace

void StreamRaceChecker::work_started(const Memory& memory, const StreamPlace& place, fact::Work what,
                                     std::uint64_t tag, Exposure exposure, bool host_is_free) {
  place_ = place;
  place_.after[place.stream] = place.number;
  work_ = {std::move(what), tag, place.stream, place.number};
  uses_.work_started(memory, work_);
  exposure_ = transferred_bytes_ <= most_transferred_bytes ? exposure : Exposure::none;
  host_is_free_ = host_is_free;
  is_watching_ = true;
  is_kernel_ = false;
  own_cells_ = {};
}

std::optional<TaggedFact> StreamRaceChecker::work_ended() {
  is_watching_ = false;
  return std::exchange(race_, {});
}

void StreamRaceChecker::follow(const StreamRaceChecker& chief) {
  is_deputy_ = true;
  exposure_ = chief.exposure_;
  is_watching_ = chief.is_watching_;
  if (is_watching_) uses_.follow(chief.uses_);
}

bool StreamRaceChecker::is_exposed(Address address) const {
  return exposure_ == Exposure::all || (exposure_ != Exposure::none && !Memory::is_device_address(address));
}

bool StreamRaceChecker::watches_transfer(Address address, std::size_t size, bool writes) {
  constexpr std::size_t largest_flag = 8;
  if (!is_watching_) return false;
  uses_.transferred(address, writes);
  if (writes && host_is_free_ && size <= largest_flag && !Memory::is_device_address(address))
    talk_.told = work_.number;
  if (!is_exposed(address)) return false;
  transferred_bytes_ += size;
  if (transferred_bytes_ > most_transferred_bytes) exposure_ = Exposure::none;
  return exposure_ != Exposure::none;
}

// A host that is free may find even a plain store at its first look, and take it for a flag.
void StreamRaceChecker::note_talk(const MemoryAccess& access, Lanes lanes) {
  const bool is_atomic = access.kind == AccessKind::atomic, is_load = access.kind == AccessKind::load;
  const bool is_plain = !is_atomic && access.ordering == Ordering::weak;
  if (!is_load && (!is_plain || (host_is_free_ && std::has_single_bit(lanes)))) talk_.told = work_.number;
  if (is_plain) return;
  if (is_load || (is_atomic && access.scope == Scope::system)) {
    if (talk_.cooperated.number != work_.number) talk_.cooperated = work_;
  } else if (is_atomic && access.result_is_used && talk_.listened.number != work_.number) {
    talk_.listened = work_;
  }
}

void StreamRaceChecker::kernel_accessed(const MemoryAccess& access, Lanes lanes) {
  if (access.space != Space::global && access.space != Space::constant) return;
  uses_.kernel_accessed(access, lanes);
  const Address first = access.addresses[first_lane(lanes)];
  if (!is_exposed(first)) return;
  if (is_deputy_) throw NeedsOrder{};
  if (!Memory::is_device_address(first)) note_talk(access, lanes);
  is_kernel_ = true;
  const bool is_atomic = access.kind == AccessKind::atomic, is_load = access.kind == AccessKind::load;
  const bool is_flag = !is_atomic && access.ordering != Ordering::weak;
  const bool may_wait = is_atomic ? access.result_is_used : is_load && is_flag;
  const bool may_tell_the_host = !is_load && (is_atomic || is_flag) && !Memory::is_device_address(first);
  if (may_wait) signalled_ = std::max(signalled_, place_.number - 1);
  if (may_tell_the_host) signalled_ = place_.number;
  if (is_flag) return;
  Deed deed = is_atomic ? Deed::atomic : Deed::write;
  if (is_load) {
    const Uses& uses = flow_.uses_of(*access.actor.code);
    deed = uses.is_compared && !uses.is_stored ? Deed::look : Deed::read;
  }
  forget_if_full();
  for (const unsigned lane : each_lane(lanes)) {
    const Address address = access.addresses[lane];
    if (deed == Deed::write) {
      visit(deed, address, access.size, reach(*access.actor.state, access.space, address, lane).data(),
            bytes_stored_by(access, lane).data());
    } else {
      visit(deed, address, access.size);
    }
  }
}

void StreamRaceChecker::transfer_read(Address address, std::size_t size) {
  for_each_piece(address, size, [&](std::size_t offset, std::uint32_t piece) {
    forget_if_full();
    visit(Deed::read, address + offset, piece);
  });
}

void StreamRaceChecker::transfer_wrote(Address address, std::span<const std::byte> before,
                                       std::span<const std::byte> after) {
  for_each_piece(address, after.size(), [&](std::size_t offset, std::uint32_t piece) {
    forget_if_full();
    visit(Deed::write, address + offset, piece, &before[offset], &after[offset]);
  });
}

void StreamRaceChecker::forget_if_full() {
  const std::size_t entry_bytes = std::min(memory_limit_, entries_.size() * sizeof(Entry));
  if (!history_.forget_if_over(memory_limit_ - entry_bytes)) return;
  entries_.clear();
  own_cells_ = {};
}

void StreamRaceChecker::visit(Deed deed, Address address, std::uint32_t size, const std::byte* before,
                              const std::byte* after) {
  using enum History::Party;
  History::Page& page = history_.page_at(address, size);
  const std::uint32_t cell_size = 1U << page.shift;
  for (std::uint32_t offset = 0; offset < size; offset += cell_size) {
    const std::size_t index = (address + offset) % History::page_bytes >> page.shift;
    const auto rival = [&](unsigned plane) { return rival_in(history_.get(page, plane, index)); };
    if (deed == Deed::write && std::equal(before + offset, before + offset + cell_size, after + offset)) {
      // Whoever follows this work finds the value there, whether or not the rival has run.
      if (rival(writers) != nullptr) history_.set(page, writers, index, 0);
      continue;
    }
    const History::Party own = deed == Deed::write ? writers : deed == Deed::atomic ? atomics : readers;
    judge(deed, rival(writers), address);
    for (const History::Party party : {readers, atomics}) {
      if (party == own) continue;
      judge(deed, rival(party), address);
      judge(deed, rival(party + 1), address);
    }
    // A rival stays beside us, for a later writer that follows only one of the two.
    history_.set(page, own != writers && rival(own) != nullptr ? own + 1 : own, index, own_cell(deed));
  }
}

History::Cell StreamRaceChecker::own_cell(Deed deed) {
  History::Cell& cell = own_cells_[static_cast<unsigned>(deed)];
  if (cell != 0) return cell;
  cell = history_.add({.time = entries_.size()});
  entries_.push_back({work_, deed, is_kernel_});
  return cell;
}

const StreamRaceChecker::Entry* StreamRaceChecker::rival_in(History::Cell cell) const {
  if (cell == 0) return nullptr;
  const Entry& entry = entries_[history_.visit_of(cell).time];
  return is_unordered(entry.work) ? &entry : nullptr;
}

bool StreamRaceChecker::is_unordered(const StreamWork& earlier) const {
  return earlier.number > std::max(signalled_, place_.after[earlier.stream]);
}

std::optional<StreamRaceChecker::Rival> StreamRaceChecker::rival_of_the_host(bool writes, Address address,
                                                                             std::size_t size,
                                                                             const StreamProgress& over) {
  for (const Address end = address + size; address < end;) {
    const History::Page& page = history_.page_at(address, 4);
    const std::size_t index = address % History::page_bytes >> page.shift;
    for (unsigned plane = 0; plane < page.planes.size(); ++plane) {
      const History::Cell cell = history_.get(page, plane, index);
      if (cell == 0) continue;
      const Entry& entry = entries_[history_.visit_of(cell).time];
      if (entry.work.number > over[entry.work.stream] && (writes || changes_memory(entry.deed)))
        return Rival{entry.work, changes_memory(entry.deed)};
    }
    address = ((address >> page.shift) + 1) << page.shift;
  }
  return std::nullopt;
}

std::optional<StreamRaceChecker::Rival> StreamRaceChecker::rival_of_a_free(
    const Allocation& allocation) const {
  const BufferUse* use = uses_.of(allocation);
  // With no history, a flag between kernels would have gone unnoticed.
  if (use == nullptr || exposure_ != Exposure::all) return std::nullopt;
  for (const BufferUse::User& user : use->users) {
    if (is_unordered(user.work)) return Rival{user.work, user.writes};
  }
  return std::nullopt;
}

void StreamRaceChecker::judge(Deed deed, const Entry* rival, Address address) {
  if (rival == nullptr || race_) return;
  if (is_kernel_ && rival->is_kernel && (deed == Deed::look || rival->deed == Deed::look)) return;
  const Location location = casebook_.locate(Space::global, address, 1);
  if (!location.is_in_a_buffer()) return;
  const fact::StreamRace race{location.element.buffer, work_.what, changes_memory(deed), rival->work.what,
                              changes_memory(rival->deed)};
  race_ = {{.kind = FindingKind::race, .what = race}, location.allocation_tag, rival->work.tag};
}

}  // namespace cugrade::emulator
