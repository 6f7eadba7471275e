#include "device/context.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "device/end_call.hpp"
#include "device/faults.hpp"
#include "support/thread_budget.hpp"

namespace cugrade::device {

constexpr int polls_that_make_a_wait = 8;

struct EndOfRehearsal {};

static emulator::Schedule schedule_for(protocol::Luck luck) {
  if (luck == protocol::Luck::usual) return emulator::Schedule::in_turn;
  return luck == protocol::Luck::forgiving ? emulator::Schedule::warps_in_step
                                           : emulator::Schedule::blocks_in_step;
}

Context::Context(protocol::Experiment planned, protocol::Pipe& pipe, int link_file, int record_file)
    : experiment(std::move(planned)),
      guest(pipe),
      record(record_file),
      shared_pages_(link_file, guest),
      instructions_left_(experiment.instruction_budget == 0 ? std::numeric_limits<std::uint64_t>::max()
                                                            : experiment.instruction_budget) {}

emulator::Device& Context::device() {
  if (device_) return *device_;
  device_ = std::make_unique<emulator::Device>(emulator::DeviceOptions{
      .seed = experiment.seed,
      .memory_bytes = experiment.device_memory_mb << 20,
      .cycles_per_clock_read = static_cast<std::uint64_t>(std::min(experiment.made_up_seconds * 1e9, 1e6)),
      .host_memory = &shared_pages_,
      .schedule = schedule_for(experiment.luck),
      .starts_zeroed = experiment.luck == protocol::Luck::forgiving,
      .sharing = {share_of_thread_budget, shares_every_launch()}});
  if (estimator.only_samples()) device_->memory().start_zeroed();
  checking.attach_to(*device_);
  mutator.attach_to(*device_);
  techniques.attach_to(*device_);
  return *device_;
}

void Context::start(Step& step) {
  if (step && !std::exchange(started_, true)) step.spend(Phase::context, nominal::context);
}

// The host may be watching for a flag, so later work counts as ordered.
void Context::run_unwatched() {
  streams.assume_order_after(streams.tail());
  is_running_unwatched_ = true;
  queue_.run_all();
  is_running_unwatched_ = false;
}

void Context::finish_unwatched() {
  run_unwatched();
  flush_device_prints();
}

Milestone Context::enqueue(Stream& stream, Time length, std::function<void()> work) {
  if (is_rehearsing_) throw EndOfRehearsal();
  unanswered_polls_ = 0;
  if (Timeline* timeline = estimator.timeline())
    work = timeline->placed(std::move(work), streams.tail_of(stream), queue_.next_ticket());
  return streams.extend(stream, queue_.add(std::move(work)), length);
}

Milestone Context::enqueue_eagerly(Stream& stream, Time length, std::function<void()> work) {
  const bool idle = queue_.empty();
  const Milestone end = enqueue(stream, length, std::move(work));
  if (idle) queue_.run_all();
  return end;
}

void Context::enqueue_aside(std::function<void()> work) {
  const bool idle = queue_.empty();
  queue_.add(std::move(work));
  if (idle) queue_.run_all();
}

bool Context::would_enqueue(const std::function<void()>& issue) {
  is_rehearsing_ = true;
  try {
    issue();
  } catch (const EndOfRehearsal&) {
    return std::exchange(is_rehearsing_, false);
  } catch (...) {
    is_rehearsing_ = false;
    throw;
  }
  return is_rehearsing_ = false;
}

void Context::run_ahead(const Milestone& milestone) {
  queue_.run_through(milestone.ticket);
  if (sticky_error_ == cudaSuccess) return;
  flush_device_prints();
  throw EndCall(sticky_error_);
}

void Context::catch_up(const Milestone& milestone) {
  streams.order_new_work_after(milestone);
  run_ahead(milestone);
  if (Timeline* timeline = estimator.timeline()) timeline->wait_for(milestone);
  mutator.after_wait();
}

void Context::wait_for(const Milestone& milestone) {
  trace.wait_until(milestone.time);
  catch_up(milestone);
  flush_device_prints();
}

bool Context::poll(const Milestone& milestone) {
  const bool reached = has_run(milestone) && milestone.time <= trace.host_time();
  if (!reached && ++unanswered_polls_ < polls_that_make_a_wait) return false;
  wait_for(milestone);
  return true;
}

void Context::run_kernel(const RegisteredKernel& kernel, emulator::Launch launch,
                         const protocol::HostStack& launch_stack) {
  if (!mutator.before_kernel(*kernel.code, launch, launch_stack) || experiment.skip_kernels) return;
  launch.budget = instructions_left_;
  launch.may_give_up = experiment.may_give_up;
  launch.host_may_look = is_running_unwatched_;
  if (!estimator.before_kernel(kernel, launch, device())) return;
  checking.before_kernel(kernel.name);
  const emulator::Outcome outcome = device().launch(*kernel.code, launch);
  const RanKernel ran{kernel.name, *kernel.code, launch, launch_stack, !outcome.printed.empty()};
  checking.after_kernel(ran);
  if (outcome.first_stray_write && !record.has_a_stray_write())
    record.add_stray_write(fact_of(*outcome.first_stray_write, ran, memory()));
  mutator.after_kernel(outcome);
  estimator.after_kernel(outcome);
  instructions_left_ -= std::min(instructions_left_, outcome.warp_instructions);
  record.count_instructions(outcome.warp_instructions);
  device_prints_ += outcome.printed;
  if (outcome.ending == emulator::Ending::finished) return;

  auto [fact, code, stop] = aftermath_of(outcome, launch, kernel.name, memory());
  if (stop != protocol::Stop::none)
    throw Stopped{stop, fact, outcome.warp_instructions,
                  static_cast<double>(outcome.blocks_afforded) / launch.grid.volume()};
  // The checkers have named a bad access already; this says that it was fatal.
  if (experiment.check_safety) fact.kind = FindingKind::crash;
  fact.stack = launch_stack;
  record.add_fault(fact);
  if (outcome.ending == emulator::Ending::assertion_failed) device_assertions_ = outcome.detail;
  sticky_error_ = code;
  queue_.abandon();
  // No wait can succeed any more.
  streams.order_new_work_after(streams.tail());
}

void Context::flush_device_prints() {
  if (device_prints_.empty() && device_assertions_.empty()) return;
  guest.print(std::exchange(device_prints_, {}), false);
  guest.print(std::exchange(device_assertions_, {}), true);
}

// In a traced run, any site may be one that fails.
std::uint32_t Context::room_for_quiet_launches() const {
  return experiment.trace || sticky_error_ != cudaSuccess || !device_prints_.empty() ? 0 : queue_.room();
}

void Context::reset() {
  trace.wait_until(streams.tail().time);
  streams.order_new_work_after(streams.tail());
  finish_unwatched();
  if (device_) checking.before_reset(memory());
  if (device_) device_->reset();
  streams.clear();
  registry.forget_launches();
  settings = {};
  graphs.reset();
  textures.reset();
  // After a fault, a process gets no new context.
  if (sticky_error_ != cudaSuccess) sticky_error_ = cudaErrorDevicesUnavailable;
  started_ = false;
}

// The guest is asked whether or not a checker wants its answer.
void Context::note_exit(int status, bool is_early) {
  flush_device_prints();
  exit_ = {status, is_early};
  const auto is_from_the_api = [](const emulator::Allocation* allocation) {
    return allocation->name.empty();
  };
  if (!device_ || std::ranges::none_of(memory().live(), is_from_the_api)) return;
  exit_->static_pointers =
      guest.static_pointers(emulator::Memory::first_host_address, emulator::Memory::end_of_device_addresses);
}

// A card drops what nobody waited for, but checkers are to see every kernel.
void Context::look_back(bool guest_succeeded) {
  // `_exit` says no goodbye, and is otherwise like `exit`.
  if (!exit_ && guest_succeeded) exit_ = {.is_early = true};
  if (!device_ || !checking.is_on()) return;
  checking.look_back(exit_, [this] { queue_.run_all(); });
  if (exit_ && sticky_error_ == cudaSuccess) checking.report_leaks(memory(), *exit_);
}

}  // namespace cugrade::device
