#pragma once

// The record of a run, which only this process and the grader can reach.

#include <string>

#include "feedback/repeats.hpp"
#include "protocol/experiment.hpp"

namespace cugrade::device {

/// Thrown to end the program, for a cause that no card would report to it.
struct Stopped {
  protocol::Stop reason = protocol::Stop::none;
  protocol::Fact fact;
  std::uint64_t launch_instructions = 0;
  double share_of_blocks = 0;
};

class Record {
 public:
  explicit Record(int file) : file_(file) {}

  void add(const protocol::RuntimeReport& part);
  /// Adds a fact, unless the same place has had one of its kind or there are very many.
  void add_once(const protocol::Fact& fact);

  /// Adds the fault that ended a kernel, whatever came before.
  void add_fault(const protocol::Fact& fact);
  /// A record has room for one.
  void add_stray_write(const protocol::Fact& fact);
  bool has_a_stray_write() const { return has_a_stray_write_; }

  void count_launch(const std::string& listed_name);
  /// The kernel is in a graph. A card can tell only that, and not whether it ran.
  void list_kernel(const std::string& listed_name) { totals_.kernels.try_emplace(listed_name); }
  void count_instructions(std::uint64_t count) { totals_.warp_instructions += count; }

  /// The last part, which says that the record is whole.
  void close(const Stopped& stopped);

 private:
  void add_totals();
  void write(const std::string& part);

  int file_;
  std::size_t bytes_ = 0;
  bool has_overflowed_ = false;
  bool has_a_stray_write_ = false;
  protocol::RuntimeReport totals_;
  std::uint64_t launches_ = 0;
  feedback::Causes<FindingKind, std::string, int, protocol::HostStack, bool> causes_;
};

}  // namespace cugrade::device
