#include "device/shared_pages.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace cugrade::device {
namespace {

std::uint64_t size_of_file(int file) {
  struct stat status {};
  checked(fstat(file, &status), "measure the link");
  return status.st_size;
}

bool is_registered(const emulator::Allocation& allocation) {
  return allocation.kind == emulator::MemoryKind::registered;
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

std::byte* SharedPages::share(const emulator::Allocation& allocation) {
  const std::vector<Run> runs = runs_of(allocation);
  const emulator::Address first = runs.front().address;
  Mapping view;
  try {
    view =
        Mapping(runs.back().address + runs.back().size - first, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  } catch (const GraderError&) {
    return nullptr;
  }
  const auto here = [&](const Run& run) { return view.data() + (run.address - first); };
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (add_run(runs[i], here(runs[i]), is_registered(allocation))) continue;
    while (i-- > 0) drop_run(runs[i], here(runs[i]), is_registered(allocation));
    return nullptr;
  }
  const Mapping& kept = views_[allocation.address] = std::move(view);
  return reinterpret_cast<std::byte*>(kept.data() + (allocation.address - first));
}

void SharedPages::withdraw(const emulator::Allocation& allocation) {
  // An earlier try may have ended halfway, with the guest.
  const auto view = views_.extract(allocation.address);
  if (!view) return;
  const std::vector<Run> runs = runs_of(allocation);
  for (const Run& run : runs)
    drop_run(run, view.mapped().data() + (run.address - runs.front().address), is_registered(allocation));
}

}  // namespace cugrade::device
