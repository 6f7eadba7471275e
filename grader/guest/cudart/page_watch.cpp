// A fault costs tens of microseconds, and a right program may fill one buffer while the device empties
// another. So the watch grows coarser the more it sees: first every access, by stepping over it and closing
// the page again; then the first access to each page; then the first to each allocation; at last none.

#include "guest/cudart/page_watch.hpp"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "guest/cudart/connection.hpp"

namespace cugrade::guest {
namespace {

using protocol::Address;
using protocol::HostDeed;

// Counts of faults: since the pages were last closed, and in the whole run.
constexpr unsigned stepped_faults = 128;
constexpr unsigned paged_faults = 384;
constexpr unsigned fine_faults_in_a_run = 2000;
constexpr unsigned faults_in_a_run = 3000;
/// Closing an allocation costs one, and one more for each 256 KB.
constexpr std::size_t closings_in_a_run = 50'000;

#ifdef __x86_64__
constexpr bool can_step = true;
constexpr greg_t trap_flag = 0x100;
Address instruction_of(const ucontext_t& at) { return at.uc_mcontext.gregs[REG_RIP]; }
bool is_store(const ucontext_t& at) { return (at.uc_mcontext.gregs[REG_ERR] & 2) != 0; }
void set_stepping(ucontext_t& at, bool steps) {
  greg_t& flags = at.uc_mcontext.gregs[REG_EFL];
  flags = steps ? flags | trap_flag : flags & ~trap_flag;
}
#else
constexpr bool can_step = false;
Address instruction_of(const ucontext_t& at) { return at.uc_mcontext.pc; }
bool is_store(const ucontext_t& /*at*/) { return false; }
void set_stepping(ucontext_t& /*at*/, bool /*steps*/) {}
#endif

struct Watch {
  struct Range {
    std::size_t size = 0;
    /// None of its pages is open, but for a step.
    bool is_closed = false;
  };

  /// The signal handlers take it too. Whoever holds it touches no watched page.
  std::mutex mutex;
  std::map<Address, Range> ranges;
  std::atomic<bool> has_ranges = false;
  bool is_on = false;
  bool is_all_closed = false;
  unsigned lent = 0;
  unsigned recent_faults = 0;
  unsigned faults = 0;
  std::size_t closings = 0;
  std::array<struct sigaction, NSIG> earlier_actions{};

  /// Calls `work(start, range)` for each that has some of these bytes, and says whether there was one.
  bool for_each_in(Address start, std::size_t size, const auto& work) {
    auto at = ranges.upper_bound(start);
    if (at != ranges.begin() && start - std::prev(at)->first < std::prev(at)->second.size) --at;
    const auto first = at;
    for (; at != ranges.end() && (at->first <= start || at->first - start < size); ++at)
      work(at->first, at->second);
    return at != first;
  }

  void open(Address start, std::size_t size, Range& within) {
    mprotect(reinterpret_cast<void*>(start), size, PROT_READ | PROT_WRITE);
    within.is_closed = is_all_closed = false;
  }
} page_watch;

/// An access that this thread is stepping over.
struct SteppedAccess {
  HostDeed deed;
  std::array<char, 16> before{};
  bool closes_again = false;

  std::size_t bytes_on_its_page() const {
    return std::min<std::size_t>(before.size(), getpagesize() - deed.address % getpagesize());
  }
};
/// One instruction can reach several pages.
thread_local std::vector<SteppedAccess> stepped_accesses;

Address page_of(Address address) { return address / getpagesize() * getpagesize(); }

/// Leaves the signal to whoever had it before. A fault happens again on return.
void pass_signal_on(int signal, bool happens_again) {
  sigaction(signal, &page_watch.earlier_actions[signal], nullptr);
  if (!happens_again) raise(signal);
}

enum class Opened { nothing, for_a_step, for_good, unwatched };

// A library's code is not followed: it may read past a string's end, or hand the page to a system call.
Opened open_for(SteppedAccess& access, bool is_the_submission) {
  const Address address = access.deed.address;
  Watch& watch = page_watch;
  const std::lock_guard lock(watch.mutex);
  Opened opened = Opened::nothing;
  watch.for_each_in(address, 1, [&](Address start, Watch::Range& range) {
    const unsigned recent = ++watch.recent_faults;
    const bool is_fine = ++watch.faults <= fine_faults_in_a_run && recent <= paged_faults;
    opened = watch.is_on && watch.faults <= faults_in_a_run ? Opened::for_good : Opened::unwatched;
    if (!is_fine || opened == Opened::unwatched) return watch.open(start, range.size, range);
    if (!can_step || !is_the_submission || recent > stepped_faults)
      return watch.open(page_of(address), getpagesize(), range);
    opened = Opened::for_a_step;
    mprotect(reinterpret_cast<void*>(page_of(address)), getpagesize(), PROT_READ | PROT_WRITE);
  });
  if (opened != Opened::nothing)
    std::memcpy(access.before.data(), reinterpret_cast<void*>(address), access.bytes_on_its_page());
  access.closes_again = opened == Opened::for_a_step;
  return opened;
}

void on_closed_page(int signal, siginfo_t* fault, void* context) {
  const KeptErrno kept;
  ucontext_t& at = *static_cast<ucontext_t*>(context);
  const auto address = reinterpret_cast<Address>(fault->si_addr);
  // The runtime's own accesses, and those of a host function in a stream, have their place in the order.
  const bool is_reported = !InsideRuntime::now();
  const bool is_access = fault->si_code == SEGV_ACCERR && address != instruction_of(at);
  SteppedAccess access{{is_store(at) ? HostDeed::Kind::write : HostDeed::Kind::read, address}};
  const Opened opened =
      is_access ? open_for(access, is_reported && submission().holds(instruction_of(at))) : Opened::nothing;
  if (opened == Opened::nothing) return pass_signal_on(signal, fault->si_code > 0);
  if (opened == Opened::unwatched || !is_reported) return;

  access.deed.stack.resize(protocol::deepest_stack);
  access.deed.stack.resize(walk_stack(submission(), access.deed.stack));
  if (!can_step) return report_deed(std::move(access.deed));
  stepped_accesses.push_back(std::move(access));
  set_stepping(at, true);
}

void on_step(int signal, siginfo_t* /*trap*/, void* context) {
  const KeptErrno kept;
  if (stepped_accesses.empty()) return pass_signal_on(signal, false);
  set_stepping(*static_cast<ucontext_t*>(context), false);
  for (SteppedAccess& access : std::exchange(stepped_accesses, {})) {
    const Address address = access.deed.address;
    std::unique_lock lock(page_watch.mutex);
    page_watch.for_each_in(address, 1, [&](Address /*start*/, Watch::Range& /*range*/) {
      void* const page = reinterpret_cast<void*>(page_of(address));
      // Another thread may have closed it since.
      mprotect(page, getpagesize(), PROT_READ | PROT_WRITE);
      // Storing the value that was there disturbs only work that writes, as a read does.
      if (std::memcmp(access.before.data(), reinterpret_cast<void*>(address), access.bytes_on_its_page()) ==
          0)
        access.deed.kind = HostDeed::Kind::read;
      if (access.closes_again && page_watch.is_on && page_watch.lent == 0)
        mprotect(page, getpagesize(), PROT_NONE);
    });
    lock.unlock();
    report_deed(std::move(access.deed));
  }
}

// Each time, since the program may have set a handler of its own meanwhile.
void take_signal(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  struct sigaction earlier {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(signal, &action, &earlier);
  if (earlier.sa_sigaction != handler) page_watch.earlier_actions[signal] = earlier;
}

void close_pages() {
  Watch& watch = page_watch;
  if (watch.is_all_closed || watch.lent > 0) return;
  if (watch.faults >= faults_in_a_run || watch.closings >= closings_in_a_run) return;
  take_signal(SIGSEGV, on_closed_page);
  take_signal(SIGTRAP, on_step);
  watch.is_on = watch.is_all_closed = true;
  watch.recent_faults = 0;
  for (auto& [start, range] : watch.ranges) {
    if (std::exchange(range.is_closed, true)) continue;
    watch.closings += 1 + (range.size >> 18);
    mprotect(reinterpret_cast<void*>(start), range.size, PROT_NONE);
  }
}

}  // namespace

void watch_pages(Address start, std::size_t size) {
  const std::lock_guard lock(page_watch.mutex);
  page_watch.ranges[start] = {size};
  page_watch.has_ranges = true;
  page_watch.is_all_closed = false;
}

void forget_pages(Address start, std::size_t size) {
  if (!page_watch.has_ranges) return;
  const std::lock_guard lock(page_watch.mutex);
  auto& ranges = page_watch.ranges;
  for (auto at = ranges.lower_bound(start); at != ranges.end() && at->first - start < size;
       at = ranges.erase(at)) {
    if (page_watch.is_on) page_watch.open(at->first, at->second.size, at->second);
  }
}

void set_pages_closed(bool closed) {
  if (!page_watch.has_ranges) return;
  const std::lock_guard lock(page_watch.mutex);
  if (closed) return close_pages();
  if (!std::exchange(page_watch.is_on, false)) return;
  for (auto& [start, range] : page_watch.ranges) page_watch.open(start, range.size, range);
}

LentToSystem::LentToSystem(std::span<const iovec> parts) {
  if (!page_watch.has_ranges) return;
  const KeptErrno kept;
  for (const iovec part : parts) {
    const std::lock_guard lock(page_watch.mutex);
    const bool is_watched = page_watch.for_each_in(reinterpret_cast<Address>(part.iov_base), part.iov_len,
                                                   [](Address start, Watch::Range& range) {
                                                     if (page_watch.is_on)
                                                       page_watch.open(start, range.size, range);
                                                   });
    if (!is_watched || !parts_.empty()) continue;
    parts_ = parts;
    ++page_watch.lent;
  }
}

LentToSystem::~LentToSystem() {
  if (parts_.empty()) return;
  const std::lock_guard lock(page_watch.mutex);
  --page_watch.lent;
}

void LentToSystem::report(HostDeed::Kind kind, std::size_t bytes) const {
  if (parts_.empty() || InsideRuntime::now()) return;
  {
    const std::lock_guard lock(page_watch.mutex);
    if (!page_watch.is_on || page_watch.faults >= faults_in_a_run) return;
    ++page_watch.faults;
  }
  for (const iovec& part : parts_) {
    const std::size_t size = std::min(bytes, part.iov_len);
    bytes -= size;
    if (size > 0) report_deed({kind, reinterpret_cast<Address>(part.iov_base), size, host_stack()});
  }
}

}  // namespace cugrade::guest
