#include "device/shared_pages.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "device/end_call.hpp"

namespace cugrade::device {
namespace {

// Linux gives a process 65,530 mappings by default. These limits are fixed, so that every host agrees.
constexpr std::size_t runs_before_slabs = 4096;
/// A registered run splits one of the guest's mappings, and so takes two.
constexpr std::size_t most_runs = 24'000;
constexpr std::size_t most_runs_in_views = 48'000;
constexpr std::size_t slab_bytes = 256 << 20;

std::uint64_t size_of_file(int file) {
  struct stat status {};
  checked(fstat(file, &status), "measure the link");
  return status.st_size;
}

bool is_registered(const emulator::Allocation& allocation) {
  return allocation.kind == emulator::MemoryKind::registered;
}

/// Empty if there is no room.
Mapping reserved_addresses(std::size_t size) try {
  return {size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1};
} catch (const GraderError&) {
  return {};
}

}  // namespace

SharedPages::SharedPages(int link_file, Guest& guest)
    : file_(link_file), guest_(guest), file_size_(size_of_file(link_file)) {}

std::vector<SharedPages::Run> SharedPages::runs_of(const emulator::Allocation& allocation) {
  const std::size_t page = getpagesize();
  // A host overrun of a few elements passes silently on real pinned memory too.
  if (!is_registered(allocation))
    return {{allocation.address, emulator::aligned_up(allocation.size, page) + page}};
  // A registered range can have its first and its last page in common with others.
  const emulator::Address first = allocation.address / page * page;
  const emulator::Address last = (allocation.address + allocation.size - 1) / page * page;
  std::vector<Run> runs = {{first, page, allocation.holds(first, page)}};
  if (last > first + page) runs.push_back({first + page, last - first - page});
  if (last > first) runs.push_back({last, page, allocation.holds(last, page)});
  return runs;
}

std::optional<std::uint64_t> SharedPages::take_offset(std::size_t size) {
  for (std::uint64_t offset : {next_offset_, protocol::first_shared_offset}) {
    for (auto later = taken_.lower_bound(offset); later != taken_.end() && later->first < offset + size;
         ++later)
      offset = later->first + later->second;
    if (offset + size > file_size_) continue;
    taken_[offset] = size;
    next_offset_ = offset + size;
    return offset;
  }
  return std::nullopt;
}

bool SharedPages::add_run(const Run& run, char* here, bool keeps_content) {
  const auto known = runs_.find(run.address);
  const bool is_new = known == runs_.end();
  const std::optional<std::uint64_t> offset = is_new ? take_offset(run.size) : known->second.offset;
  if (!offset) return false;
  if (mmap(here, run.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file_, *offset) == MAP_FAILED) {
    if (is_new) taken_.erase(*offset);
    return false;
  }
  ++runs_.try_emplace(run.address, Placed{*offset}).first->second.users;
  if (is_new) guest_.send(protocol::Share{run.address, run.size, *offset, keeps_content, run.is_exclusive});
  return true;
}

void SharedPages::drop_run(const Run& run, char* here, bool keeps_content) {
  Placed& placed = runs_.at(run.address);
  if (--placed.users > 0) return;
  const protocol::Unshare message{run.address, run.size, keeps_content};
  keeps_content ? guest_.send_and_wait(message) : guest_.send(message);
  madvise(here, run.size, MADV_REMOVE);
  taken_.erase(placed.offset);
  runs_.erase(run.address);
}

SharedPages::Slab* SharedPages::slab_at(emulator::Address address) {
  const auto later = slabs_.upper_bound(address);
  if (later == slabs_.begin()) return nullptr;
  Slab& slab = std::prev(later)->second;
  return address - slab.run.address < slab.run.size ? &slab : nullptr;
}

// In a slab, a host's stray or early access goes unnoticed. So only a program with very many allocations gets
// one.
SharedPages::Slab* SharedPages::slab_for(const Run& pages) {
  if (Slab* slab = slab_at(pages.address)) {
    const std::size_t before = pages.address - slab->run.address;
    if (pages.size <= slab->run.size - before) return slab;
    // The next takes over the rest of its addresses.
    slab->run.size = before;
  } else if (runs_.size() < runs_before_slabs) {
    return nullptr;
  }
  const auto later = runs_.lower_bound(pages.address);
  const emulator::Address end =
      std::min(emulator::Memory::first_device_address, later == runs_.end() ? UINT64_MAX : later->first);
  const Run run{pages.address, std::min<std::size_t>(std::max(slab_bytes, pages.size), end - pages.address),
                false};
  Mapping view = reserved_addresses(run.size);
  if (run.size < pages.size || view.data() == nullptr || !add_run(run, view.data(), false)) return nullptr;
  return &(slabs_[run.address] = {run, std::move(view)});
}

void SharedPages::leave_slab(Slab& slab, const Run& pages) {
  madvise(slab.view.data() + (pages.address - slab.run.address), pages.size, MADV_REMOVE);
  --allocations_in_slabs_;
  if (--slab.allocations > 0) return;
  const auto empty = slabs_.extract(slab.run.address);
  drop_run(empty.mapped().run, empty.mapped().view.data(), false);
}

std::byte* SharedPages::share(const emulator::Allocation& allocation) {
  if (is_registered(allocation)) {
    if (std::byte* bytes = share_alone(allocation)) return bytes;
    throw EndCall(cudaErrorMemoryAllocation, Reason::too_many_registrations).as(FindingKind::limit);
  }
  Slab* slab = slab_for(runs_of(allocation).front());
  if (slab == nullptr) return share_alone(allocation);
  ++slab->allocations;
  ++allocations_in_slabs_;
  return reinterpret_cast<std::byte*>(slab->view.data() + (allocation.address - slab->run.address));
}

std::byte* SharedPages::share_alone(const emulator::Allocation& allocation) {
  if (runs_.size() >= most_runs || runs_in_views_ >= most_runs_in_views) return nullptr;
  const std::vector<Run> runs = runs_of(allocation);
  const emulator::Address first = runs.front().address;
  Mapping view = reserved_addresses(runs.back().address + runs.back().size - first);
  if (view.data() == nullptr) return nullptr;
  const auto here = [&](const Run& run) { return view.data() + (run.address - first); };
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (add_run(runs[i], here(runs[i]), is_registered(allocation))) continue;
    while (i-- > 0) drop_run(runs[i], here(runs[i]), is_registered(allocation));
    return nullptr;
  }
  runs_in_views_ += runs.size();
  const Mapping& kept = views_[allocation.address] = std::move(view);
  return reinterpret_cast<std::byte*>(kept.data() + (allocation.address - first));
}

void SharedPages::withdraw(const emulator::Allocation& allocation) {
  const std::vector<Run> runs = runs_of(allocation);
  if (Slab* slab = slab_at(allocation.address)) return leave_slab(*slab, runs.front());
  // An earlier try may have ended halfway, with the guest.
  const auto view = views_.extract(allocation.address);
  if (!view) return;
  runs_in_views_ -= runs.size();
  for (const Run& run : runs)
    drop_run(run, view.mapped().data() + (run.address - runs.front().address), is_registered(allocation));
}

}  // namespace cugrade::device
