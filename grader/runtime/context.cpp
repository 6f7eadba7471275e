#include "runtime/context.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <limits>
#include <system_error>
#include <thread>

#include "runtime/faults.hpp"
#include "runtime/refusal.hpp"
#include "runtime/report.hpp"

namespace cugrade::runtime {
namespace {

constexpr int polls_that_make_a_wait = 8;
constexpr std::uint64_t totals_sent_at_once = 1024;
constexpr std::chrono::milliseconds idle_host_period(250);

void write_out(std::string& text, FILE* stream) {
  if (text.empty()) return;
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
  text.clear();
}

}  // namespace

Context::Context() { set_instruction_budget(experiment().instruction_budget); }

Context& Context::get() {
  static Context only;
  return only;
}

emulator::Device& Context::device() {
  if (device_) return *device_;
  device_ = std::make_unique<emulator::Device>(emulator::DeviceOptions{
      .seed = experiment().seed,
      .memory_bytes = experiment().device_memory_mb << 20,
      .cycles_per_clock_read =
          static_cast<std::uint64_t>(std::min(experiment().made_up_seconds * 1e9, 1e6))});
  checking.attach_to(*device_);
  return *device_;
}

void Context::start(Step& step) {
  if (step && !std::exchange(started_, true)) spend_host_time(step.cost(Phase::context, nominal::context));
}

// The host may be watching for a flag, so this counts as a wait.
void Context::run_unwatched() {
  queue_.run_all();
  streams.order_new_work_after(streams.tail());
}

void Context::finish_unwatched() {
  run_unwatched();
  flush_device_prints();
}

Milestone Context::enqueue(Stream& stream, Time length, std::function<void()> work) {
  unanswered_polls_ = 0;
  return streams.extend(stream, queue_.add(std::move(work)), length);
}

Milestone Context::enqueue_eagerly(Stream& stream, Time length, std::function<void()> work) {
  const bool idle = queue_.empty();
  const Milestone end = enqueue(stream, length, std::move(work));
  if (idle) queue_.run_all();
  return end;
}

void Context::run_ahead(const Milestone& milestone) {
  queue_.run_through(milestone.ticket);
  if (sticky_error_ == cudaSuccess) return;
  flush_device_prints();
  throw Refusal{sticky_error_};
}

void Context::catch_up(const Milestone& milestone) {
  streams.order_new_work_after(milestone);
  run_ahead(milestone);
}

void Context::wait_for(const Milestone& milestone) {
  wait_on_host_until(milestone.time);
  catch_up(milestone);
  flush_device_prints();
}

bool Context::poll(const Milestone& milestone) {
  const bool reached = has_run(milestone) && milestone.time <= host_time();
  if (!reached && ++unanswered_polls_ < polls_that_make_a_wait) return false;
  wait_for(milestone);
  return true;
}

void Context::run_kernel(const RegisteredKernel& kernel, emulator::Launch launch,
                         const protocol::HostStack& launch_stack) {
  launch.budget = instructions_left_;
  checking.before_kernel(kernel.name);
  const emulator::Outcome outcome = device().launch(*kernel.code, launch);
  checking.after_kernel(launch_stack);
  instructions_left_ -= std::min(instructions_left_, outcome.warp_instructions);
  unsent_.warp_instructions += outcome.warp_instructions;
  device_prints_ += outcome.printed;
  if (outcome.ending == emulator::Ending::finished) return;

  send_totals();
  Fault fault = fault_of(outcome, launch, kernel.name, memory());
  if (fault.stop != protocol::Stop::none) {
    send({.stopped_launch_instructions = outcome.warp_instructions});
    stop_process(fault.stop, {fault.finding});
  }
  // The checkers have named a bad access already; this says that it was fatal.
  if (experiment().check_safety) fault.finding.kind = FindingKind::crash;
  send({.observations = {{fault.finding, launch_stack}}});
  if (outcome.ending == emulator::Ending::assertion_failed) device_assertions_ = outcome.detail;
  sticky_error_ = fault.code;
  queue_.abandon();
}

void Context::flush_device_prints() {
  write_out(device_prints_, stdout);
  write_out(device_assertions_, stderr);
}

void Context::keep_device_moving() {
  if (std::exchange(watching_, true)) return;
  try {
    std::thread(&Context::watch_for_idle_host, this).detach();
  } catch (const std::system_error&) {
    // The program has used up its threads. All that it waits for with a call still runs.
    watching_ = false;
  }
}

void Context::watch_for_idle_host() {
  const InsideRuntime inside;
  for (std::uint64_t calls_before = 0;;) {
    std::this_thread::sleep_for(idle_host_period);
    const std::lock_guard lock(mutex);
    if (std::exchange(calls_before, calls_) == calls_) run_unwatched();
  }
}

void Context::set_instruction_budget(std::uint64_t budget) {
  instructions_left_ = budget == 0 ? std::numeric_limits<std::uint64_t>::max() : budget;
  changes_to_totals_ = 0;
  send_totals();
}

void Context::send_totals() {
  checking.send_counts();
  if (unsent_.launches != 0 || unsent_.warp_instructions != 0) send(std::exchange(unsent_, {}));
}

void Context::send_totals_if_due() {
  if (unsent_.launches == 0 && unsent_.warp_instructions == 0) return;
  if (++changes_to_totals_ <= totals_sent_at_once || std::has_single_bit(changes_to_totals_))
    send(std::exchange(unsent_, {}));
}

void Context::reset() {
  wait_on_host_until(streams.tail().time);
  finish_unwatched();
  if (device_) device_->reset();
  streams.clear();
  registry.forget_launches();
  settings = {};
  // After a fault, a process gets no new context.
  if (sticky_error_ != cudaSuccess) sticky_error_ = cudaErrorDevicesUnavailable;
  started_ = false;
}

void Context::finish() {
  note_call();
  flush_device_prints();
  // A card drops what nobody waited for, but checkers are to see every kernel.
  if (experiment().check_safety || experiment().count_efficiency) queue_.run_all();
  queue_.abandon();
  device_prints_.clear();
  device_assertions_.clear();
  send_totals();
}

}  // namespace cugrade::runtime
