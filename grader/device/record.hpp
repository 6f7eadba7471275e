#pragma once

// The record of a run, which only this process and the grader can reach.

#include <set>
#include <string>
#include <tuple>

#include "protocol/experiment.hpp"

namespace cugrade::device {

/// Thrown to end the program, for a cause that no card would report to it.
struct Stopped {
  protocol::Stop reason = protocol::Stop::none;
  protocol::Observation observation;
  std::uint64_t launch_instructions = 0;
};

class Record {
 public:
  explicit Record(int file) : file_(file) {}

  void add(const protocol::RuntimeReport& part);
  /// Adds a finding, unless the same place has had one of its kind or there are very many.
  void observe(const protocol::Observation& observation);

  /// Adds the fault that ended a kernel, whatever came before.
  void add_fault(const protocol::Observation& observation);

  void count_launch(const std::string& listed_name);
  void count_instructions(std::uint64_t count) { totals_.warp_instructions += count; }

  /// The last part, which says that the record is whole.
  void close(const Stopped& stopped);

 private:
  void add_totals();
  void write(const std::string& part);

  int file_;
  std::size_t bytes_ = 0;
  bool has_overflowed_ = false;
  protocol::RuntimeReport totals_;
  std::uint64_t launches_ = 0;
  std::set<std::tuple<FindingKind, std::string, int, protocol::HostStack, bool>> observed_;
};

}  // namespace cugrade::device
