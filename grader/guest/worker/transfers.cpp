#include "guest/worker/transfers.hpp"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include "guest/worker/launch_hooks.hpp"
#include "guest/worker/thread_names.hpp"
#include "protocol/wire.hpp"
#include "support/mapping.hpp"

namespace cugrade::guest {
namespace {

using protocol::TransferLog;

struct Replacement {
  TransferLog::Entry* entry = nullptr;
  char* host = nullptr;
  std::string_view content;
};

/// The entries of one call.
struct LoggedCall {
  std::vector<TransferLog::Entry*> entries;
  std::vector<Replacement> replacements;
  /// A larger download, within which this is the first to land.
  TransferLog::Entry* lands_within = nullptr;
  /// By their place on the device. A graph may copy them at any time.
  std::map<void*, std::string> marks;
};

struct TransferWatch {
  Mapping file;
  protocol::Replacements replacements;
  /// Never held across a CUDA call, since host functions take it too.
  std::mutex mutex;
  /// A graph may come back to one at any time.
  std::deque<LoggedCall> calls;
  const void* last_kernel = nullptr;
  std::uint64_t first_launch_of_last_kernel = 0;
  std::uint64_t content_bytes = 0;
  /// By host address and size, so that a loop's equal copies take room once.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> latest_contents;
  /// What was last written over the program's data, by host address. None overlap.
  std::map<const char*, std::string_view> written;
  /// By host address: downloads that no other has landed on.
  std::map<std::uint64_t, TransferLog::Entry*> standing_downloads;

  TransferLog& log() const { return *reinterpret_cast<TransferLog*>(file.data()); }
};

// Never destroyed, since a submission's own destructors may copy.
TransferWatch* transfer_watch = nullptr;

/// Calls `change` with the whole pages that hold these bytes.
void on_pages_of(char* start, std::size_t bytes, const auto& change) {
  const std::size_t before = reinterpret_cast<std::uintptr_t>(start) % getpagesize();
  change(start - before, before + bytes);
}

// A system call fails where a store would crash. It spoils one byte, which is about to be replaced.
bool is_writable(char* byte) { return syscall(SYS_getrandom, byte, 1, 0) == 1; }

/// A program that refills a staging buffer may upload it for any part. One that forgot an offset, or named
/// the wrong array, would be mended by new data.
bool would_mend_a_repeat(const Replacement& next) {
  // Fewer could be equal by chance.
  constexpr std::ptrdiff_t least_bytes = 32;
  auto& written = transfer_watch->written;
  const char* const end = next.host + next.content.size();
  auto first = written.upper_bound(next.host);
  if (first != written.begin() && std::prev(first)->first + std::prev(first)->second.size() > next.host)
    --first;
  const auto last = written.lower_bound(end);
  const bool repeats = std::any_of(first, last, [&](const auto& earlier) {
    const auto& [start, content] = earlier;
    const char* const from = std::max<const char*>(start, next.host);
    const std::ptrdiff_t bytes = std::min(start + content.size(), end) - from;
    const std::string_view found(from, bytes);
    return bytes >= least_bytes && found == content.substr(from - start, bytes) &&
           found != next.content.substr(from - next.host, bytes);
  });
  if (!repeats) written.erase(first, last);
  return repeats;
}

void replace_uploads(void* logged_call) {
  const std::lock_guard lock(transfer_watch->mutex);
  for (const Replacement& next : std::exchange(static_cast<LoggedCall*>(logged_call)->replacements, {})) {
    const auto [entry, host, content] = next;
    // An earlier upload of the same array may still be reading it.
    if (std::memcmp(host, content.data(), content.size()) == 0) continue;
    if (would_mend_a_repeat(next)) {
      entry->repeats_data = 1;
      continue;
    }
    transfer_watch->written[host] = content;
    if (!is_writable(host)) {
      on_pages_of(host, content.size(),
                  [](char* pages, std::size_t bytes) { mprotect(pages, bytes, PROT_READ | PROT_WRITE); });
    }
    // If not, the grader finds the program's own data in the log.
    if (is_writable(host)) content.copy(host, content.size());
  }
}

void keep_content(TransferLog::Entry& entry) {
  TransferWatch& watch = *transfer_watch;
  TransferLog& log = watch.log();
  const auto* const host = reinterpret_cast<const char*>(entry.host);
  const auto [latest, is_first] = watch.latest_contents.try_emplace({entry.host, entry.bytes});
  if (is_first || std::memcmp(log.contents + latest->second, host, entry.bytes) != 0) {
    if (entry.bytes > TransferLog::most_bytes - watch.content_bytes) {
      log.is_full = 1;
      return;
    }
    latest->second = std::exchange(watch.content_bytes, watch.content_bytes + entry.bytes);
    std::memcpy(log.contents + latest->second, host, entry.bytes);
  }
  // The file keeps them, and they no longer count as the program's memory.
  on_pages_of(log.contents + latest->second, entry.bytes,
              [](char* pages, std::size_t bytes) { madvise(pages, bytes, MADV_DONTNEED); });
  entry.content_at = latest->second;
  entry.has_content = 1;
}

// Of a graph that runs again, the first upload counts and the last download.
void keep_contents(void* logged_call) {
  const std::lock_guard lock(transfer_watch->mutex);
  for (TransferLog::Entry* entry : static_cast<LoggedCall*>(logged_call)->entries) {
    if (transfer_watch->log().is_full == 0 && (entry->is_upload == 0 || entry->has_content == 0))
      keep_content(*entry);
  }
}

TransferLog::Entry* larger_download_under(TransferLog::Entry& download) {
  auto& standing = transfer_watch->standing_downloads;
  TransferLog::Entry* larger = nullptr;
  if (auto under = standing.upper_bound(download.host); under != standing.begin()) {
    TransferLog::Entry* const earlier = (--under)->second;
    if (earlier->bytes > download.bytes && download.host + download.bytes <= earlier->host + earlier->bytes) {
      larger = earlier;
      standing.erase(under);
    }
  }
  standing[download.host] = &download;
  return larger;
}

// As when a baseline's result is cleared, and chunks are to fill the array again.
void note_a_cleared_download(void* logged_call) {
  const std::lock_guard lock(transfer_watch->mutex);
  const LoggedCall& call = *static_cast<LoggedCall*>(logged_call);
  const TransferLog::Entry& chunk = *call.entries.front();
  TransferLog::Entry& earlier = *call.lands_within;
  const char* const before =
      transfer_watch->log().contents + earlier.content_at + (chunk.host - earlier.host);
  if (earlier.has_content != 0 &&
      std::memcmp(before, reinterpret_cast<const char*>(chunk.host), chunk.bytes) != 0)
    earlier.was_cleared = 1;
}

std::uint64_t name_of_next(const Transfer& transfer) {
  thread_local std::uint64_t uploads = 0, downloads = 0;
  // Any thread's launch may be the one that uploads an allocation, but its made-up address stays.
  if (transfer.is_upload && transfer.route != protocol::Route::copy)
    return reinterpret_cast<std::uint64_t>(transfer.device);
  return thread_name() + (transfer.is_upload ? uploads++ : downloads++);
}

/// Null if the log is full.
LoggedCall* add_to_log(Transfer transfer) {
  TransferWatch& watch = *transfer_watch;
  const std::lock_guard lock(watch.mutex);
  TransferLog& log = watch.log();
  if (transfer.host_pitch == transfer.width) transfer.width *= std::exchange(transfer.rows, 1);
  if (transfer.rows > TransferLog::most_entries - log.count) log.is_full = 1;
  if (log.is_full != 0) return nullptr;
  LoggedCall& call = watch.calls.emplace_back();
  for (std::size_t row = 0; row < transfer.rows; ++row) {
    TransferLog::Entry& entry = *call.entries.emplace_back(&log.entries[log.count++]);
    entry = {.host = reinterpret_cast<std::uint64_t>(transfer.host) + row * transfer.host_pitch,
             .device = reinterpret_cast<std::uint64_t>(transfer.device) + row * transfer.device_pitch,
             .bytes = transfer.width,
             .room = transfer.room,
             .name = name_of_next(transfer),
             .first_launch_of_last_kernel = watch.first_launch_of_last_kernel,
             .is_upload = transfer.is_upload,
             .route = transfer.route};
    if (!transfer.is_upload) {
      if (row == 0 && transfer.route == protocol::Route::copy)
        call.lands_within = larger_download_under(entry);
      if (transfer.device_memory != nullptr &&
          std::ranges::binary_search(watch.replacements.marked_downloads, entry.name)) {
        call.marks[static_cast<char*>(transfer.device_memory) + row * transfer.device_pitch] =
            protocol::marks_at(entry.device, entry.bytes, watch.replacements.mark_level);
      }
      continue;
    }
    const auto planned = watch.replacements.uploads.find(entry.name);
    if (planned == watch.replacements.uploads.end()) continue;
    for (const protocol::Replacements::Piece& piece : planned->second) {
      if (piece.at + piece.bytes > entry.bytes) continue;
      const std::string_view array = watch.replacements.arrays.at(piece.array);
      call.replacements.push_back(
          {&entry, reinterpret_cast<char*>(entry.host) + piece.at, array.substr(piece.offset, piece.bytes)});
    }
  }
  return &call;
}

void launch_own_function(cudaStream_t stream, cudaHostFn_t function, void* data) {
  static const auto on_the_emulator =
      reinterpret_cast<decltype(&cudaLaunchHostFunc)>(dlsym(RTLD_DEFAULT, "cugrade_launch_own_function"));
  (on_the_emulator != nullptr ? on_the_emulator : cudaLaunchHostFunc)(stream, function, data);
}

void leave_marks(const LoggedCall& call, std::optional<cudaStream_t> stream) {
  for (const auto& [place, marks] : call.marks) {
    CUGRADE_HIDDEN(cudaMemcpyAsync)
    (place, marks.data(), marks.size(), cudaMemcpyHostToDevice, stream.value_or(cudaStreamLegacy));
  }
  // The next launch may be in any stream.
  if (!stream && !call.marks.empty()) cudaStreamSynchronize(cudaStreamLegacy);
}

}  // namespace

void watch_transfers(const Descriptor& log, const Descriptor& replacements) {
  transfer_watch = new TransferWatch{
      Mapping(sizeof(TransferLog), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, log.get()),
      protocol::from_wire<protocol::Replacements>(read_from_start(replacements.get(), SIZE_MAX)).value()};
}

bool watches_transfers() { return transfer_watch != nullptr; }

bool marks_downloads() { return !transfer_watch->replacements.marked_downloads.empty(); }

bool skips_launch_of(const void* kernel) {
  if (!watches_transfers()) return false;
  TransferWatch& watch = *transfer_watch;
  const std::lock_guard lock(watch.mutex);
  const std::uint64_t launch = watch.log().launches++;
  if (std::exchange(watch.last_kernel, kernel) != kernel) watch.first_launch_of_last_kernel = launch;
  return launch >= watch.replacements.skips_from_launch.value_or(UINT64_MAX);
}

WatchedTransfer make_watched(const Transfer& transfer, const std::function<bool()>& perform) {
  LoggedCall* const call = transfer.width == 0 || transfer.rows == 0 ? nullptr : add_to_log(transfer);
  const auto in_its_turn = [&](cudaHostFn_t work) {
    if (!transfer.stream) return work(call);
    launch_own_function(*transfer.stream, work, call);
  };
  const bool is_replaced = call != nullptr && !call->replacements.empty();
  if (is_replaced) in_its_turn(replace_uploads);
  if (call != nullptr && call->lands_within != nullptr) in_its_turn(note_a_cleared_download);
  if (perform() && call != nullptr) {
    in_its_turn(keep_contents);
    leave_marks(*call, transfer.stream);
  }
  return {is_replaced, call == nullptr ? nullptr : call->entries.front()};
}

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &status) == cudaSuccess && status != cudaStreamCaptureStatusNone;
}

}  // namespace cugrade::guest
