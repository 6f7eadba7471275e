#pragma once

// How many threads one cugrade command keeps busy, with all the processes that it starts.
//
// A class runs that many grades at once, and a grade shares its part among its tests. The emulator's blocks
// get what is left: the count lives in a page that each device process can read, beside the number of
// processes that are at work, and a device takes an equal share.

#include <cstddef>

namespace cugrade {

struct Machine {
  /// Those that this process may use.
  std::size_t cores = 1;
  /// The cores are ours alone, as in a Slurm job.
  bool is_allocated = false;
  double load_average = 0;

  static Machine here();
  /// All allocated cores, or on a shared node some of the idle ones.
  std::size_t polite_threads() const;
};

/// The polite number for this machine, unless it has been set.
std::size_t thread_budget();
/// With `shares_every_launch`, the emulator uses all the threads whether or not it gains by that.
void set_thread_budget(std::size_t threads, bool shares_every_launch = false);

/// While it lasts, one more process is at work.
class ProcessAtWork {
 public:
  ProcessAtWork();
  ProcessAtWork(const ProcessAtWork&) = delete;
  ProcessAtWork& operator=(const ProcessAtWork&) = delete;
  ~ProcessAtWork();
};

/// Opened for reading only. A process that is to join gets it as the descriptor below.
int thread_budget_file();
constexpr int thread_budget_descriptor = 7;
/// Call it before anything else here. This process can then only ask.
void join_thread_budget();

/// What one process may use just now; at least 1.
std::size_t share_of_thread_budget();
bool shares_every_launch();

}  // namespace cugrade
