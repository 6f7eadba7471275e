#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/outcome.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"

namespace cugrade::sandbox {

enum class Streams {
  separate,
  /// Standard error goes into standard output's file.
  merged,
  /// Ours, input included; nothing is captured and there is no limit on output.
  inherited,
};

/// A program of ours that serves a confined process, and is confined apart from it, with no folder. Its time
/// and memory count as the process's own. When the process ends by itself, the companion gets SIGTERM, which
/// it starts with blocked, and is waited for within the limits. When either is killed or the companion ends,
/// so does the other.
struct Companion {
  Path program;
  /// Ours, for its three standard streams.
  int log = -1;
  /// Its descriptor number (3 to 6) to ours. It can also join our budget of threads.
  std::map<int, int> descriptors;
  Alone alone;
};

struct Command {
  /// The program and its arguments. A name with no slash is looked up in the process's PATH.
  std::vector<std::string> arguments;
  /// Added to a clean environment, or to ours for a trusted process.
  std::map<std::string, std::string> environment;
  /// The working folder, and the only one that a confined process can write. Empty means a fresh one.
  Path folder;
  std::string input;
  Streams streams = Streams::separate;
  /// Its descriptor number (3 to 63) to ours. Close ours afterwards to see a socket's end.
  std::map<int, int> descriptors;
  std::optional<Companion> companion;
};

/// Whose code runs. Where the machine has no sandbox, other people's is refused.
enum class Author { someone_else, user };

struct Confinement {
  Limits limits;
  /// Files and folders that it may read and execute, besides its program and the system's libraries.
  std::vector<Path> readable;
  /// Likewise, but it reaches these only by links in its folder, so they may lie among secrets.
  std::vector<Path> linked;
  Author author = Author::someone_else;
  /// Grants the NVIDIA devices and driver, and passes CUDA_VISIBLE_DEVICES on unless the command sets it.
  bool gpu = false;
  /// Threads are always allowed.
  bool child_processes = false;
  /// For make and CMake: calls that change a file's mode or times do nothing, and report success.
  bool runs_build_tools = false;
  /// For compute-sanitizer, whose processes talk through named pipes and a socket. Only namespaces make that
  /// safe, so it needs `can_host_tools`.
  bool hosts_a_tool = false;
  /// Turns address randomisation off, so that two runs print the same pointers.
  bool fixed_addresses = false;
  /// A worker may idle: `limits.seconds` is not applied, and time counts only inside `wait_readable`.
  bool serves_requests = false;
};

/// A running process. It and all that it started end with this object, or with us if we are killed.
/// Any thread may start one; one thread at a time uses it. Failing to start or confine is a GraderError,
/// thrown by the constructor or by the first wait.
class Process {
 public:
  Process(const Command& command, const Confinement& confinement);
  /// With our rights and environment. `seconds` is counted as in a confined process.
  static Process trusted(const Command& command, std::optional<double> seconds = std::nullopt);
  Process(Process&&) noexcept;
  Process& operator=(Process&&) noexcept;
  ~Process();

  /// True once `descriptor` has data. False if the process ended first, or was ended because this wait
  /// took `seconds` of its time or because it closed the other end; `wait` then says how.
  bool wait_readable(int descriptor, double seconds);

  /// What was printed since the last call. Call it between requests: the output limit starts afresh.
  Printed take_output();

  /// Waits for the end. The outcome holds the output that was not taken.
  Outcome wait();

  /// Ends the process now, if it still runs.
  Outcome stop();

  /// Ends the process, and waits for that only if it left files. Nothing more may be asked of this object.
  void dismiss();

  const Path& folder() const;

  /// Call it after adding files or links to the folder, so that the process can use them.
  void hand_over_folder() const;

 private:
  struct State;
  explicit Process(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

/// After this many seconds from now, every confined process ends as `starved`, and starting one is a
/// GraderError.
void set_deadline(double seconds);
bool is_past_deadline();

Outcome run(const Command& command, const Confinement& confinement);
Outcome run_trusted(const Command& command, std::optional<double> seconds = std::nullopt);

}  // namespace cugrade::sandbox
