#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cugrade::sandbox {

/// What a process group is doing, as /proc tells it.
struct Usage {
  /// Totals since the start, of ended threads too.
  double running_seconds = 0;
  double waiting_for_core_seconds = 0;
  /// The companion's part of `running_seconds`.
  double companion_seconds = 0;
  std::size_t tasks = 0;
  std::size_t resident_bytes = 0;
  /// Beside a companion, the part of `resident_bytes` that is the process's alone.
  std::size_t unshared_bytes = 0;
  /// Some thread runs, or waits for a core.
  bool runnable = false;
  /// Some thread is suspended, or waits for a disk or the driver.
  bool held_up = false;
};

/// Which processes one may start.
enum class Offspring : std::uint8_t { none, compiler_steps, any };

class UsageSampler {
 public:
  /// `companion` is 0, or a process whose time and memory count too.
  UsageSampler(pid_t leader, pid_t companion, Offspring offspring)
      : leader_(leader), companion_(companion), offspring_(offspring), members_{leader} {}

  Usage sample();

 private:
  struct Times {
    double running = 0;
    double waiting = 0;
  };

  void find_members();
  void add_process(pid_t process, Usage& usage, std::map<pid_t, Times>& seen);

  pid_t leader_;
  pid_t companion_;
  Offspring offspring_;
  std::vector<pid_t> members_;
  std::size_t samples_ = 0;
  bool was_runnable_ = false;
  std::map<pid_t, Times> times_;
  Times total_;
  double companion_seconds_ = 0;
};

struct OpenFiles {
  std::size_t count = 0;
  /// Files that no walk of the folder finds.
  std::size_t unlinked_bytes = 0;
  std::size_t memory_bytes = 0;
};

OpenFiles open_files_of(pid_t process);

inline constexpr std::size_t least_entry_bytes = 4096;

/// Empty if the folder has too many entries, or parts too deep or private to measure. If the process has a
/// `user` of its own, only that user's files have a size.
std::optional<std::size_t> folder_bytes(const std::string& folder, std::size_t most_entries, uid_t user);

/// The entries of a /proc folder whose names are numbers.
std::vector<int> numbers_in(const std::string& folder);

/// The text of a file in /proc; empty if its process has gone.
std::string proc_text(const std::string& path);

}  // namespace cugrade::sandbox
