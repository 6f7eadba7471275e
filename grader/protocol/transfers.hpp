#pragma once

// What passes between the grader and a worker whose `main` is watched. Both files are attached to RunMain.

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace cugrade::protocol {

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
    std::uint8_t is_upload;
    /// It is no copy, but managed memory as the first kernel found it or as the program left it.
    std::uint8_t is_managed;
    /// Without this, the call failed or its stream never got there.
    std::uint8_t has_content;
  };

  std::uint64_t count;
  std::uint64_t is_full;
  Entry entries[most_entries];
  char contents[most_bytes];
};

/// Inputs that are written over the program's own, just before it uploads them.
struct Replacements {
  struct Piece {
    std::uint64_t array = 0;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;

    static auto members(auto& self) { return std::tie(self.array, self.offset, self.bytes); }
  };

  std::vector<std::string> arrays;
  /// By how many uploads come before it in the log.
  std::map<std::uint64_t, Piece> uploads;

  static auto members(auto& self) { return std::tie(self.arrays, self.uploads); }
};

}  // namespace cugrade::protocol
