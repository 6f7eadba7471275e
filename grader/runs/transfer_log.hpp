#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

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
  bool is_managed = false;
};

/// Their contents last as long as the log.
struct Transfers {
  std::vector<Transfer> uploads;
  std::vector<Transfer> downloads;
  /// False if there were more than the log holds.
  bool is_whole = true;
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
