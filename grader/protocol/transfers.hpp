#pragma once

// What passes between the grader and a worker whose `main` is watched. Both files are attached to RunMain.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace cugrade::protocol {

/// How bytes reach the device, or the host.
enum class Route : std::uint8_t {
  copy,
  /// Managed memory, as the first kernel found it or as the program left it.
  managed,
  /// Likewise pinned memory that no copy has touched. Kernels may use it in place.
  pinned,
};

/// A sparse memory file, in which the worker lists the program's uploads and downloads in the order of their
/// calls. It outlasts any ending, and is untrusted input.
struct TransferLog {
  static constexpr std::size_t most_entries = 1 << 18;
  static constexpr std::size_t most_bytes = 512 << 20;

  /// Bytes that lie side by side on the host.
  struct Entry {
    std::uint64_t host;
    std::uint64_t device;
    std::uint64_t bytes;
    /// Within `contents`.
    std::uint64_t content_at;
    /// Of the host's allocation that starts here, or a little more. 0 if that is not known.
    std::uint64_t room;
    /// The same in every run, however the host's threads take their turns. Unique within a direction.
    std::uint64_t name;
    /// Counted from 0: since this launch, the program has launched only one kernel, perhaps many times.
    std::uint64_t first_launch_of_last_kernel;
    std::uint8_t is_upload;
    Route route;
    /// Pinned memory that a copy went on to touch.
    std::uint8_t is_withdrawn;
    /// The host's bytes still held another part of the test's data, so they were not replaced.
    std::uint8_t repeats_data;
    /// The host had written over this download when a smaller one landed within it.
    std::uint8_t was_cleared;
    /// Without this, the call failed or its stream never got there.
    std::uint8_t has_content;
  };

  std::uint64_t count;
  std::uint64_t is_full;
  std::uint64_t launches;
  Entry entries[most_entries];
  char contents[most_bytes];
};

/// Inputs that are written over the program's own, just before it uploads them.
struct Replacements {
  struct Piece {
    std::uint64_t array = 0;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    /// Within the upload.
    std::uint64_t at = 0;

    static auto members(auto& self) { return std::tie(self.array, self.offset, self.bytes, self.at); }
  };

  std::vector<std::string> arrays;
  /// By name.
  std::map<std::uint64_t, std::vector<Piece>> uploads;
  /// This launch and all later ones do nothing, which shows what was their work.
  std::optional<std::uint64_t> skips_from_launch;
  /// Their names, sorted. After each, the device's memory that it read is filled with marks of this level.
  std::vector<std::uint64_t> marked_downloads;
  std::uint8_t mark_level = 0;

  static auto members(auto& self) {
    return std::tie(self.arrays, self.uploads, self.skips_from_launch, self.marked_downloads,
                    self.mark_level);
  }
};

/// The marks for a stretch of the device's memory. Except at level 0 they are in no order, so a sort moves
/// them.
inline std::string marks_at(std::uint64_t device, std::uint64_t bytes, std::uint8_t level) {
  std::string marks(bytes, '\0');
  for (std::uint64_t i = 0; i < bytes && level != 0; ++i)
    marks[i] = static_cast<char>(level ^ ((device + i) * 0x9e3779b97f4a7c15 >> 62));
  return marks;
}

}  // namespace cugrade::protocol
