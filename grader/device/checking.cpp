#include "device/checking.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "device/streams.hpp"

namespace cugrade::device {
namespace {

/// Threads that leave before a barrier leave their part of a shared array unwritten.
std::vector<emulator::TaggedFact> with_early_exits(std::vector<emulator::TaggedFact> facts) {
  for (const emulator::TaggedFact& exit : facts) {
    const auto* barrier = std::get_if<fact::MissedBarrier>(&exit.fact.what);
    if (barrier == nullptr || barrier->instead != fact::MissedBarrier::Instead::left) continue;
    for (emulator::TaggedFact& other : facts) {
      const auto* read = std::get_if<fact::UnwrittenRead>(&other.fact.what);
      if (read != nullptr && read->region == fact::Region::shared) other.fact.earlier_at = exit.fact.where;
    }
    break;
  }
  return facts;
}

}  // namespace

void Checking::pass_on(emulator::TaggedFact tagged, const protocol::HostStack& stack) const {
  if (const auto cause = host_ ? host_->transfers().cause_of(tagged) : std::nullopt)
    return record_.add_once(*cause);
  tagged.fact.stack = stack;
  tagged.fact.allocation_stack = stacks_.at(tagged.allocation_tag);
  tagged.fact.earlier_stack = stacks_.at(tagged.earlier_tag);
  record_.add_once(tagged.fact);
}

void Checking::pass_on_race(emulator::TaggedFact race, std::uint64_t tag) const {
  const auto& what = std::get<fact::StreamRace>(race.fact.what);
  if (race.earlier_tag != 0 && staged_uploads_.contains(race.earlier_tag)) {
    if (what.work.kind == fact::Work::Kind::kernel) race.fact.kernel = what.work.kernel;
    race.fact.what = fact::LateUpload{};
    std::swap(tag, race.earlier_tag);
  }
  pass_on(std::move(race), stacks_.at(tag));
}

void Checking::attach_to(emulator::Device& device) {
  if (experiment_.focus && !experiment_.check_safety) {
    recorder_ = emulator::Recorder::make(device.memory(), *experiment_.focus);
    device.attach(*recorder_);
  }
  if (!is_on()) return;
  checkers_ =
      emulator::Checkers::make(device.memory(), experiment_.check_safety, experiment_.count_efficiency);
  device.attach(*checkers_);
  if (experiment_.check_safety)
    host_ =
        std::make_unique<HostChecks>(Observed{experiment_, record_, device.memory(), *checkers_, stacks_});
}

std::uint64_t Checking::tag_of(const protocol::HostStack& stack) {
  if (stack.empty() || !experiment_.check_safety) return 0;
  const auto [entry, is_new] = tags_.try_emplace(stack, stacks_.size());
  if (is_new) stacks_.push_back(stack);
  return entry->second;
}

std::function<void()> Checking::watched(const Streams& streams, const Stream& stream, fact::Work what,
                                        const protocol::HostStack& stack, std::function<void()> work) {
  if (recorder_) {
    return [this, kind = what.kind, stack, work = std::move(work)] {
      recorder_->note_work(kind, stack);
      work();
      recorder_->note_work(fact::Work::Kind::kernel, {});
    };
  }
  if (!experiment_.check_safety) return work;
  return [this, &streams, place = streams.next_place_in(stream), what = std::move(what), tag = tag_of(stack),
          work = std::move(work)] {
    if (!host_) return work();
    host_->before_work(place, streams, what, tag);
    work();
    if (const auto race = checkers_->stream_races().work_ended()) pass_on_race(*race, tag);
  };
}

void Checking::watch_row(emulator::Memory& memory, emulator::Address to,
                         std::optional<emulator::Address> from, std::size_t size,
                         const std::function<void()>& write) {
  if (recorder_) recorder_->note_row(to, from, size);
  if (!host_) return write();
  const auto watched_bytes = [&](emulator::Address address, bool writes) {
    const bool is_watched =
        memory.find(address) != nullptr && checkers_->stream_races().watches_transfer(address, size, writes);
    return is_watched ? memory.read(address, size) : nullptr;
  };
  if (from && watched_bytes(*from, false) != nullptr) checkers_->stream_races().transfer_read(*from, size);
  const std::byte* bytes = watched_bytes(to, true);
  if (bytes == nullptr) return write();
  const std::vector<std::byte> before(bytes, bytes + size);
  write();
  checkers_->stream_races().transfer_wrote(to, before, {bytes, size});
}

void Checking::before_kernel(const std::string& name) {
  is_cleaning_up_ = false;
  if (checkers_) checkers_->name_kernel(name);
  if (recorder_) recorder_->name_kernel(name);
}

void Checking::after_kernel(const RanKernel& kernel) {
  if (!checkers_) return;
  for (const emulator::TaggedFact& tagged : with_early_exits(checkers_->take_facts()))
    pass_on(tagged, tagged.fact.where.line != 0 ? protocol::HostStack() : kernel.stack);
  if (!host_) return;
  host_->after_kernel(kernel);
  if (kernel.has_printed && std::exchange(would_lose_output_, false)) {
    record_.add_once({.kind = FindingKind::missing_wait,
                      .what = fact::LostOutput{},
                      .kernel = kernel.name,
                      .stack = kernel.stack});
  }
}

void Checking::note_host_deed(const protocol::HostDeed& deed, const emulator::Memory& memory,
                              const Streams& streams) {
  using Kind = protocol::HostDeed::Kind;
  // The guest aborts now, so this is the cause of its end in any run.
  if (deed.kind == Kind::free) {
    const emulator::Allocation* allocation = memory.nearest(deed.address);
    if (allocation == nullptr) return;
    return pass_on({{.kind = FindingKind::wrong_free, .what = fact::FreedByHost{storage_of(*allocation)}},
                    allocation->tag},
                   deed.stack);
  }
  if (host_)
    deed.kind == Kind::assignment ? host_->note_assignment(deed) : host_->waits().note_access(deed, streams);
}

void Checking::before_reset(const emulator::Memory& memory) {
  for (const emulator::Allocation* allocation : memory.live()) freed_by_reset_.insert(allocation->address);
}

void Checking::look_back(const std::optional<Exit>& exit, const std::function<void()>& run_queued_work) {
  would_lose_output_ = exit && exit->status == 0;
  // A program that has read too early may well have crashed for that.
  if (exit || (host_ && host_->waits().has_accesses())) run_queued_work();
}

void Checking::finish() {
  if (host_) host_->finish();
  send_counts();
  send_trail();
}

void Checking::send_trail() {
  constexpr std::size_t piece = protocol::longest_record / 2;
  if (!experiment_.focus) return;
  const std::string bytes = trail::encode(
      recorder_ ? recorder_->trail() : trail::Trail{.has_all_work = true, .has_all_accesses = true});
  for (std::size_t first = 0; first < bytes.size(); first += piece)
    record_.add({.trail = bytes.substr(first, piece)});
}

// Only a note: timing a transfer does just this.
void Checking::before_copy_to_host(const emulator::Memory& memory, emulator::Address address,
                                   const protocol::HostStack& stack) const {
  const emulator::Allocation* allocation =
      stack.empty() || !experiment_.check_safety ? nullptr : memory.find(address);
  if (allocation == nullptr || allocation->freed || !checkers_->was_never_written(*allocation)) return;
  record_.add_once({.kind = FindingKind::uninitialized_read,
                    .what = fact::UnwrittenCopy{},
                    .is_doubtful = true,
                    .stack = stack});
}

void Checking::send_counts() {
  constexpr std::size_t lines_per_record = 100;
  if (!checkers_) return;
  std::vector<protocol::LineCounts> counts = checkers_->take_counts();
  if (experiment_.count_efficiency && library_counts_.warp_instructions > 0)
    counts.push_back(library_counts_);
  for (std::size_t first = 0; first < counts.size(); first += lines_per_record) {
    record_.add({.counts = {counts.begin() + first,
                            counts.begin() + std::min(first + lines_per_record, counts.size())}});
  }
}

// A program that gives up on an error need not tidy up, and `exit` runs no destructor of a local variable.
void Checking::report_leaks(const emulator::Memory& memory, const Exit& exit) const {
  if (!experiment_.check_safety || (exit.status != 0 && (exit.is_early || !is_cleaning_up_))) return;
  std::vector<const emulator::Allocation*> live = memory.live();
  std::erase_if(live, [&](const emulator::Allocation* allocation) {
    return allocation->tag == 0 || wrongly_freed_.contains(allocation->address);
  });
  std::set<const emulator::Allocation*> held;
  for (const emulator::Address pointer : exit.static_pointers) held.insert(memory.find(pointer));
  std::map<protocol::HostStack, fact::Leak> leaks;
  for (const emulator::Allocation* allocation : live) {
    fact::Leak& leak = leaks[stacks_.at(allocation->tag)];
    leak = {leak.allocations + 1,
            leak.bytes + allocation->size,
            allocation->kind == emulator::MemoryKind::pinned,
            leak.is_held && held.contains(allocation),
            array_sites_.contains(allocation->tag),
            allocation->kind == emulator::MemoryKind::registered};
  }
  for (const auto& [stack, leak] : leaks) {
    record_.add_once({.kind = FindingKind::leak,
                      .what = leak,
                      .is_doubtful = leak.is_held || leak.is_registered || exit.is_early,
                      .stack = stack});
  }
}

}  // namespace cugrade::device
