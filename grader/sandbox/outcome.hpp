#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include "support/limits.hpp"

namespace cugrade::sandbox {

enum class Ending {
  exited,
  signalled,
  time_limit,
  memory_limit,
  stack_limit,
  process_limit,
  file_limit,
  disk_limit,
  output_limit,
  /// The machine's fault: too busy, suspended, or the process was killed from outside. Points are pending.
  starved,
  /// We called `stop`.
  stopped,
  /// Its companion ended first.
  deserted,
};

/// Tighter limits on a process without its companion, so that it cannot spend what is meant for that.
struct Alone {
  double seconds = INFINITY;
  /// Pages that the two share do not count.
  std::size_t memory_mb = SIZE_MAX >> 20;
};

struct Printed {
  std::string output;
  std::string errors;
};

struct Outcome {
  Ending ending = Ending::exited;
  int exit_code = 0;
  int signal = 0;
  std::string output;
  std::string errors;
  /// The time that counts against the limit: waiting for a core or a disk does not.
  double seconds = 0;
  std::size_t peak_memory_mb = 0;
  /// The limits in force; `seconds` is the last request's, for a worker.
  Limits limits;

  bool succeeded() const { return ending == Ending::exited && exit_code == 0; }
};

}  // namespace cugrade::sandbox
