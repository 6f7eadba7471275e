#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "feedback/calls.hpp"
#include "runs/record.hpp"
#include "runs/signatures.hpp"
#include "runs/transcript.hpp"
#include "runs/watched_runs.hpp"
#include "runs/worker.hpp"
#include "testkit/host_messages.hpp"
#include "toolchain/library_facts.hpp"

namespace cugrade::runs {

using testkit::Answer;
using testkit::Compared;
using testkit::RunProgram;

/// A built submission or reference. Any thread may use it.
class Subject {
 public:
  explicit Subject(Path library) : library_(std::move(library)) {}

  const Path& library() const { return library_; }
  const Signatures& signatures() const;
  const toolchain::LineTable& lines() const;
  const toolchain::LibraryFacts& facts() const;

 private:
  Path library_;
  mutable std::mutex reading_;
  mutable std::optional<Signatures> signatures_;
  mutable std::optional<toolchain::LineTable> lines_;
  mutable std::optional<toolchain::LibraryFacts> facts_;
};

/// The last call of a session that keeps them, as the test made it.
struct KeptCall {
  protocol::Invocation invocation;
  Descriptor inputs;
  Descriptor outputs;
  /// How many there were.
  std::size_t calls = 0;
};

/// One test's dealings with one build on one back end. Whatever goes wrong is thrown as an EndTest.
class Session {
 public:
  /// Calls go to `worker`, which is started if it is null and becomes null if it is ruined.
  Session(const Subject& subject, Options options, std::unique_ptr<Worker>& worker)
      : subject_(subject), options_(std::move(options)), worker_(worker) {
    if (options_.experiment.focus) transcript = std::make_shared<Transcript>();
  }

  /// A worker that was started early, with the input of the first `run`.
  std::unique_ptr<Worker> early_program;
  runs::Impatience impatience;
  /// Keeps each call in the worker, for `ask` to time.
  bool keeps_calls = false;
  bool forgives_overruns = false;

  Answer invoke(const protocol::Invocation& invocation, int inputs, int outputs);
  Answer run(const RunProgram& request);
  /// Calls `play`, and again after a failure while a program's arrays can be arranged in another way. If all
  /// fail, the first stands.
  void in_any_arrangement(const std::function<void()>& play);
  /// More about the last call.
  protocol::Reply ask(const protocol::Request& request, std::initializer_list<int> files = {});

  /// Adds what the session knows to a failure that the test found: the line, and any error that CUDA
  /// reported.
  TestFinding placed(TestFinding failure) const;

  /// Of each program that ran and each worker that was ruined.
  std::vector<Execution> executions;
  /// Of the last call.
  std::vector<Compared> comparisons;
  /// Null unless the experiment has a focus.
  std::shared_ptr<Transcript> transcript;
  const KeptCall& kept() const { return kept_; }
  /// What the last call returned, as the type that the test asked for.
  std::string result_in(protocol::Reply reply) const;
  /// All that calls printed.
  const sandbox::Printed& printed() const { return printed_; }
  /// The most that one call's or program's inputs and outputs took.
  std::uint64_t data_bytes() const { return data_bytes_; }
  const protocol::KernelCounts& kernels() const { return kernels_; }
  bool is_on_card() const { return options_.card.has_value(); }
  bool ran_main() const { return ran_main_; }

 private:
  feedback::Callee callee() const { return {last_call_.request.invocation.name, last_call_.where}; }
  [[noreturn]] void end_for_lost_worker();
  /// Starts `worker`, unless it is there and suits the subject.
  void provide(std::unique_ptr<Worker>& worker, const ProgramInput& input = {});
  Execution run_main(const ProgramInput& input, std::initializer_list<int> files, bool replaces);
  void require_clean(const protocol::Reply& reply);

  const Subject& subject_;
  Options options_;
  std::unique_ptr<Worker>& worker_;
  bool loaded_ = false;
  bool ran_main_ = false;
  Binding last_call_;
  protocol::Type wanted_result_;
  KeptCall kept_;
  WatchedRuns watched_runs_;
  std::string last_error_;
  sandbox::Printed printed_;
  std::uint64_t data_bytes_ = 0;
  protocol::KernelCounts kernels_;
};

}  // namespace cugrade::runs
