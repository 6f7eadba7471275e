#include "device/missing_waits.hpp"

#include <algorithm>

namespace cugrade::device {

void MissingWaits::note_access(const protocol::HostDeed& deed, const Streams& streams) {
  // An honest guest stays below these.
  constexpr std::size_t most_accesses = 4096;
  constexpr std::uint64_t most_bytes = 256 << 20;
  const emulator::Allocation* allocation = observed_.live_allocation(deed.address);
  if (allocation == nullptr || emulator::Memory::is_device_address(deed.address) || deed.stack.empty())
    return;
  if (!streams.has_unawaited_work() || accesses_.size() >= most_accesses || reported_bytes_ > most_bytes)
    return;

  Access access{deed, *allocation, streams.tail().ticket, last_run_, streams.awaited()};
  access.deed.size = std::min(deed.size, allocation->address + allocation->size - deed.address);
  reported_bytes_ += access.deed.size;
  if (is_polling(access)) return;
  const std::uint64_t told =
      std::max(observed_.checkers.stream_races().talk().told, std::min(polled_for_, last_run_));
  for (std::uint64_t& over : access.over) over = std::max(over, told);
  accesses_.push_back(std::move(access));
}

// A compiler may peel the first look off a loop, so the earlier ones are withdrawn whatever their place.
bool MissingWaits::is_polling(const Access& access) {
  const auto is_same_look = [&](const Access& other) {
    return other.deed.kind == protocol::HostDeed::Kind::read && other.deed.size == 1 &&
           other.deed.address == access.deed.address && other.issued == access.issued;
  };
  if (!is_same_look(access)) return false;
  if (polled_for_ != access.issued) flags_.clear();
  if (flags_.contains(access.deed.address)) return true;
  if (std::ranges::none_of(accesses_, [&](const Access& earlier) {
        return is_same_look(earlier) &&
               (earlier.deed.stack == access.deed.stack || earlier.run != access.run);
      })) {
    return false;
  }
  std::erase_if(accesses_, is_same_look);
  flags_.insert(access.deed.address);
  polled_for_ = access.issued;
  return true;
}

void MissingWaits::before_work(std::uint64_t number) {
  const auto later =
      std::ranges::find_if(accesses_, [&](const Access& access) { return access.issued >= number; });
  std::for_each(accesses_.begin(), later, [this](const Access& access) { judge(access); });
  accesses_.erase(accesses_.begin(), later);
  last_run_ = number;
}

void MissingWaits::judge_all() {
  for (const Access& access : std::exchange(accesses_, {})) judge(access);
}

void MissingWaits::judge(const Access& access) const {
  using Deed = fact::MissingWait::Deed;
  emulator::StreamRaceChecker& races = observed_.checkers.stream_races();
  const auto may_be_running = [&](const emulator::StreamWork& work) {
    return work.number > access.over[work.stream];
  };
  const bool writes = access.deed.kind == protocol::HostDeed::Kind::write;
  if (may_be_running(races.talk().cooperated) || (writes && may_be_running(races.talk().listened))) return;
  if (const auto rival = races.rival_of_the_host(writes, access.deed.address, access.deed.size, access.over))
    report(writes ? Deed::write : Deed::read, access.deed.stack, access.allocation, *rival);
}

void MissingWaits::judge_free(const emulator::Allocation& allocation,
                              const protocol::HostStack& stack) const {
  if (const auto rival = observed_.checkers.stream_races().rival_of_a_free(allocation))
    report(fact::MissingWait::Deed::free, stack, allocation, *rival);
}

void MissingWaits::report(fact::MissingWait::Deed deed, const protocol::HostStack& stack,
                          const emulator::Allocation& allocation,
                          const emulator::StreamRaceChecker::Rival& rival) const {
  const fact::Work& work = rival.work.what;
  observed_.record.add_once(
      {.kind = FindingKind::missing_wait,
       .what = fact::MissingWait{deed, storage_of(allocation), plain_name_of(allocation), rival.writes},
       .kernel = work.kind == fact::Work::Kind::kernel ? work.kernel : "",
       .stack = stack,
       .allocation_stack = observed_.stacks.at(allocation.tag),
       .earlier_stack = observed_.stacks.at(rival.work.tag)});
}

}  // namespace cugrade::device
