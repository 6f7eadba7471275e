#pragma once

// The trusted end of a worker: starts it in the sandbox, with an emulated device unless it has a card, sends
// it requests, and gathers what it leaves behind.

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>

#include "protocol/channel.hpp"
#include "protocol/experiment.hpp"
#include "protocol/worker_messages.hpp"
#include "sandbox/process.hpp"
#include "support/mapping.hpp"
#include "toolchain/cards.hpp"

namespace cugrade::runs {

using protocol::ProgramInput;

struct Options {
  /// With a card the back end is the GPU, and `experiment` plays no part.
  std::optional<toolchain::Card> card;
  protocol::Experiment experiment;
  Limits limits;
  sandbox::Streams streams = sandbox::Streams::separate;
  sandbox::Author author = sandbox::Author::someone_else;
  /// The working folder. Empty means a fresh one, whose new files are returned.
  Path folder;
  /// More that the program may read, and more variables for it.
  std::vector<Path> readable;
  std::map<std::string, std::string> environment;
  /// As those of a ProgramInput, for calls too.
  std::map<std::string, std::string> lent;
  /// On a card: create the context and run a known-good kernel before the submission is loaded.
  bool check_card = true;
  /// On a card: a context with one hardware queue starts and ends sooner, and serves code with no streams as
  /// well.
  bool single_queue = false;
  /// On a card: add up the time of a whole program's kernels.
  bool time_kernels = false;
  /// On a card: a command, such as compute-sanitizer, that starts the worker and logs to the report's
  /// descriptor.
  std::vector<std::string> tool;
  /// A tighter bound than `limits.seconds`, on the submission's own host code alone; 0 for none.
  double own_code_seconds = 0;
  /// On the emulator: what the program may use of `limits`, which leave room for the device.
  sandbox::Alone alone;
};

/// All that a worker left behind.
struct Execution {
  sandbox::Outcome outcome;
  /// The files that it created or changed.
  FileSet files;
  /// Empty on a card. Its facts have the lines of their stacks filled in.
  protocol::RuntimeReport report;
  /// It ran on the emulator, and the record is not whole. Such a run never passes.
  bool lacks_record = false;
  /// All that was launched: from the record, or on a card by the worker's own word.
  protocol::KernelCounts kernels;
  std::string tool_log;
  /// Where the host code crashed or was last seen running.
  SourceLine last_line;
  /// Why the submission did not get to run, through no fault of its own.
  std::string obstacle;
  bool lacks_main = false;
  double kernel_seconds = 0;
  /// For each of the input's arrays that does not replace an upload: its content.
  std::vector<std::string> arrays;
};

/// Asked once if a reply is slow to come. Returning true gives up on it, as if time had run out.
struct Impatience {
  double after_seconds = 0;
  std::function<bool()> gives_up;
};

class Worker {
 public:
  /// Returns at once; on a card, the context is created meanwhile.
  explicit Worker(Options options, ProgramInput input = {});

  /// What the known-good kernel found before any submission was loaded. Needs `check_card`.
  const protocol::CardState& card_at_start();
  /// Runs that kernel again. Only as trustworthy as what was loaded since.
  protocol::CardState card_now();

  /// False if the worker cannot go on; `finish` says why.
  bool load(const Path& library);
  bool has_single_queue() const { return options_.single_queue; }
  std::size_t loads() const { return loads_; }

  /// Empty if the worker ended, took too long, sent nonsense or had a problem; `finish` says which.
  std::optional<protocol::Reply> ask(const protocol::Request& request, std::initializer_list<int> files = {},
                                     const Impatience& impatience = {});

  /// Loads the library, runs its `main` to the end, and finishes. `files` are attached to the request.
  Execution run_main(const Path& library, const Impatience& impatience = {},
                     std::initializer_list<int> files = {});

  /// What was printed since the last call; the output limit starts afresh. Empty if it had been passed, and
  /// then `finish` says so.
  std::optional<sandbox::Printed> take_output();

  /// Bounds later requests, and the own code of libraries loaded later.
  void set_time_limits(double seconds, double own_code_seconds);

  /// Ends the worker, gently if it is idle on the emulator so that its report is whole.
  Execution finish();

  /// Ends the worker without waiting for the driver to tear its context down.
  void dismiss() { process_.dismiss(); }

  /// Returns at once. Needs `check_card` to be off.
  void open_card();

 private:
  sandbox::Process start();
  void send(const protocol::Request& request, std::initializer_list<int> files = {});
  std::optional<std::string> await(double seconds, const Impatience& impatience = {});
  protocol::CardState await_card_state();
  const protocol::Notes& notes() const;
  protocol::KernelCounts take_noted_kernels();
  void read_notes(Execution& execution) const;
  void blame_the_grader_if_due(Execution& execution);

  Options options_;
  ProgramInput input_;
  Descriptor report_;
  /// What the device printed, which is nothing unless it failed.
  Descriptor device_log_;
  Descriptor notes_;
  Mapping mapped_notes_;
  protocol::Channel channel_;
  sandbox::Process process_;
  std::optional<protocol::CardState> card_at_start_;
  Path library_;
  std::string obstacle_;
  /// Why the worker says that it could not go on. It fails the run, unless there is an obstacle.
  std::string problem_;
  std::size_t loads_ = 0;
  protocol::KernelCounts noted_kernels_;
  /// Until then, whatever ends the worker is no fault of the submission.
  bool has_greeted_ = false;
  bool idle_ = true;
  /// A limit that was met here before the sandbox saw it.
  std::optional<sandbox::Ending> ending_;
};

/// Runs a built submission's `main` once, in a fresh worker. To have a card's context ready sooner, make the
/// Worker while the compiler still runs, and call its `run_main`.
Execution run_program(const Path& library, const ProgramInput& input, const Options& options);

}  // namespace cugrade::runs
