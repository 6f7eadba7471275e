#pragma once

// A run is a value: a Spec goes in and a Record comes out. A Runner makes one run and has no policy. The
// Service in front of it makes each run once for all of a grade's checks, and shares the cores among them.
// Budgets and retries (emulated/, gpu/) and the checks use only the Service, so a fake Runner tests them with
// no process.

#include <functional>
#include <future>
#include <map>
#include <mutex>

#include "runs/record.hpp"
#include "runs/spec.hpp"

namespace cugrade::runs {

class Service;

/// Thrown through a check when its verdict can no longer matter, as when there will be no build. Let it pass.
struct Abandoned {};

struct CallSite {
  /// The student's own frames, innermost first.
  std::vector<SourceLine> lines;
  /// Thrust or CUB made the call, out of the student's reach.
  bool is_in_a_library = false;
  /// The student called Thrust, whatever that called in turn.
  bool is_through_thrust = false;
};

/// Any thread may call it. It waits for a build when it first needs one.
class Runner {
 public:
  virtual ~Runner() = default;

  /// `service` is for the runs that this one rests on, such as the reference's output.
  virtual Record perform(const Spec& spec, Service& service) = 0;
  /// Starts what needs no build, such as a test's inputs and a CUDA context, so that it overlaps the compile.
  /// With `runs_if_large`, it takes a large test that was prepared before as far as its inputs.
  virtual void prepare(const Spec& /*spec*/, Service& /*service*/) {}

  /// The assignment's GoogleTest cases.
  virtual std::vector<Test> compiled_tests() = 0;
  virtual bool has_reference() = 0;
  virtual CallSite site_of(Whose whose, const protocol::HostStack& stack) = 0;
};

class Service {
 public:
  /// At most `threads - 1` are added to those that call it.
  Service(Runner& runner, const Assignment& assignment, std::size_t threads, bool prepares = true)
      : runner_(runner), assignment_(assignment), prepares_(prepares), spare_threads_(threads - 1) {}

  /// Callers with equal specs share one run. The record lasts as long as the service.
  const Record& run(const Spec& spec);
  /// For what must not be shared, such as a time or the state of the card.
  Record run_afresh(const Spec& spec) { return runner_.perform(spec, *this); }
  void prepare(const Spec& spec) {
    if (prepares_) runner_.prepare(spec, *this);
  }

  /// Calls `work(0)` to `work(count - 1)`, in that order of starting, on this thread and any that are spare.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work);

  Runner& runner() const { return runner_; }
  const Assignment& assignment() const { return assignment_; }

 private:
  Runner& runner_;
  const Assignment& assignment_;
  bool prepares_;
  std::mutex mutex_;
  std::size_t spare_threads_;
  std::map<std::string, std::shared_future<Record>> records_;
};

}  // namespace cugrade::runs
