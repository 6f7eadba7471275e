#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "protocol/transfers.hpp"
#include "support/descriptor.hpp"
#include "support/mapping.hpp"

namespace cugrade::runs {

/// Bytes that went between the host and the device, by the worker's own word.
struct Transfer {
  std::uint64_t host = 0;
  std::uint64_t device = 0;
  std::string_view content;
  /// How many in its direction were called for before it.
  std::uint64_t number = 0;
  protocol::Route route = protocol::Route::copy;
  /// These five are as in the log.
  std::uint64_t room = 0;
  bool repeats_data = false;
  bool was_cleared = false;
  std::uint64_t name = 0;
  std::uint64_t first_launch_of_last_kernel = 0;
  /// For a part of one that the grader has cut up: how far into it this starts.
  std::optional<std::uint64_t> cut_at;

  /// No longer than what is left from `at`.
  Transfer part(std::uint64_t at, std::uint64_t bytes) const;
};

/// Their contents last as long as the log.
struct Transfers {
  std::vector<Transfer> uploads;
  std::vector<Transfer> downloads;
  /// False if there were more than the log holds.
  bool is_whole = true;
  std::uint64_t launches = 0;
};

/// The grader's end of a protocol::TransferLog.
class TransferLog {
 public:
  TransferLog();

  int descriptor() const { return file_.get(); }
  /// For when the worker has ended.
  Transfers read() const;

 private:
  Descriptor file_;
  Mapping contents_;
};

}  // namespace cugrade::runs
