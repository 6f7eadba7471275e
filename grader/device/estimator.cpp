#include "device/estimator.hpp"

#include "device/launch_estimates.hpp"
#include "model/hopper.hpp"

namespace cugrade::device {
namespace {

using Purpose = protocol::EstimatePlan::Purpose;

Time time_of(double seconds) { return std::chrono::round<Time>(std::chrono::duration<double>(seconds)); }

}  // namespace

Estimator::Estimator(const protocol::Experiment& experiment) : plan_(experiment.estimating) {}

Estimator::~Estimator() = default;

void Estimator::start(const protocol::Origin& origin) {
  if (!timeline_) {
    timeline_ = std::make_unique<Timeline>(plan_->purpose, estimate_);
    launches_ = std::make_unique<LaunchEstimates>(*plan_);
  }
  if (drives_timers()) timeline_->set_own_time(1e-9 * static_cast<double>(origin.own_nanoseconds));
}

void Estimator::before_call(const protocol::Command& command, const protocol::Origin& origin,
                            const emulator::Memory& memory) {
  if (origin.stack.empty()) {
    if (!std::holds_alternative<protocol::Launch>(command)) return;
    times_a_bare_launch_ = plan_->purpose == Purpose::call;
  }
  const bool starts_a_timer = std::holds_alternative<protocol::RecordEvent>(command);
  if (!timeline_ && drives_timers() && !plan_->explains && !starts_a_timer) return;
  start(origin);
  estimate_.was_read_by_a_timer |= std::holds_alternative<protocol::TimeEvents>(command);
  timeline_->make_call(command, memory);
}

Time Estimator::read_clock(const protocol::Origin& origin) {
  start(origin);
  estimate_.was_read_by_a_timer |= timeline_->added_time() > 0;
  return time_of(timeline_->added_time());
}

std::optional<Time> Estimator::device_clock() const {
  return timeline_ ? std::optional(time_of(timeline_->device_time())) : std::nullopt;
}

void Estimator::start_afresh() {
  if (!timeline_) return;
  timeline_->start_afresh();
  launches_ = std::make_unique<LaunchEstimates>(*plan_);
}

void Estimator::charge(double seconds) {
  ++estimate_.launches;
  estimate_.kernel_seconds += model::hopper::calls::gap + seconds;
  timeline_->occupy(Timeline::Engine::kernels, seconds);
}

bool Estimator::before_kernel(const RegisteredKernel& kernel, emulator::Launch& launch,
                              emulator::Device& device) {
  if (!timeline_) return true;
  const std::uint64_t room =
      plan_->instructions_run_whole - std::min(plan_->instructions_run_whole, instructions_run_);
  const std::optional<double> instructions = launches_->foresee(kernel, launch, device);
  if (!instructions || *instructions <= static_cast<double>(room)) {
    launches_->undo_samples();
    // Only running it shows how long it is, or where it faults.
    constexpr std::uint64_t patience = 20'000'000;
    if (plan_->instructions_run_whole != UINT64_MAX) launch.budget = std::min(launch.budget, room + patience);
    return true;
  }
  ++estimate_.launches_cut_short;
  charge(launches_->seconds_of(std::nullopt, estimate_.is_rough));
  return false;
}

void Estimator::after_kernel(const emulator::Outcome& outcome) {
  if (!timeline_) return;
  instructions_run_ += outcome.warp_instructions;
  charge(launches_->seconds_of(outcome.warp_instructions, estimate_.is_rough));
}

void Estimator::count_library_work(std::uint64_t instructions) {
  if (!timeline_) return;
  estimate_.is_rough = true;
  charge(guessed_seconds(static_cast<double>(instructions), model::hopper::multiprocessors));
}

void Estimator::send_estimate(Record& record) {
  if (!plan_) return;
  if (timeline_) {
    const double events = static_cast<double>(estimate_.launches) * model::hopper::calls::event;
    const bool counts_only_kernels = plan_->purpose == Purpose::kernels || times_a_bare_launch_;
    estimate_.seconds = counts_only_kernels ? estimate_.kernel_seconds + events : timeline_->end();
    if (plan_->explains) estimate_.kernels = launches_->profiles();
  }
  record.add({.estimate = std::move(estimate_)});
}

}  // namespace cugrade::device
