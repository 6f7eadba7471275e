#pragma once

// Estimates the time of a run on the modelled card, if the experiment asks for that. Each new launch is
// sampled before it runs, and what the samples wrote is put back.

#include <memory>

#include "device/registry.hpp"
#include "device/timeline.hpp"

namespace cugrade::device {

class LaunchEstimates;

class Estimator {
 public:
  explicit Estimator(const protocol::Experiment& experiment);
  Estimator(const Estimator&) = delete;
  Estimator& operator=(const Estimator&) = delete;
  ~Estimator();

  bool drives_timers() const { return plan_ && plan_->purpose == protocol::EstimatePlan::Purpose::timers; }
  /// Null until there is something to time: a program that reads no timer pays nothing for the estimate.
  Timeline* timeline() { return timeline_.get(); }
  /// Results are going to be wrong anyway, so fresh memory need not hold garbage.
  bool only_samples() const { return plan_ && !drives_timers(); }

  /// Only if there is a plan.
  void before_call(const protocol::Command& command, const protocol::Origin& origin,
                   const emulator::Memory& memory);
  /// What the program's clocks are ahead of its own time.
  Time read_clock(const protocol::Origin& origin);
  /// An event's time, as the queue reaches it. Empty if nothing is being estimated.
  std::optional<Time> device_clock() const;
  /// A test is about to call again, and only its last call is timed.
  void start_afresh();

  /// False if the launch has only been sampled, and is not to run. It may lower the launch's budget.
  bool before_kernel(const RegisteredKernel& kernel, emulator::Launch& launch, emulator::Device& device);
  void after_kernel(const emulator::Outcome& outcome);
  /// Of a library's function, as the emulator's budget counts it.
  void count_library_work(std::uint64_t instructions);

  void send_estimate(Record& record);

 private:
  void start(const protocol::Origin& origin);
  void charge(double seconds);

  std::optional<protocol::EstimatePlan> plan_;
  protocol::Estimate estimate_;
  std::unique_ptr<Timeline> timeline_;
  std::unique_ptr<LaunchEstimates> launches_;
  std::uint64_t instructions_run_ = 0;
  /// A test launches the kernel itself.
  bool times_a_bare_launch_ = false;
};

}  // namespace cugrade::device
