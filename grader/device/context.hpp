#pragma once

// All the state of the one device. Its work runs when the guest waits for it.

#include <driver_types.h>

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "device/arguments.hpp"
#include "device/checking.hpp"
#include "device/device_facts.hpp"
#include "device/estimator.hpp"
#include "device/mutator.hpp"
#include "device/registry.hpp"
#include "device/shared_pages.hpp"
#include "device/streams.hpp"
#include "device/techniques.hpp"
#include "device/work_queue.hpp"

namespace cugrade::device {

struct GraphState;
struct TextureState;

/// What the program can set and read back, and a reset restores.
struct DeviceSettings {
  unsigned flags = cudaDeviceMapHost;
  unsigned cache = cudaFuncCachePreferNone;
  std::map<unsigned, std::size_t> limits;
};

class Context {
 public:
  Context(protocol::Experiment planned, protocol::Pipe& pipe, int link_file, int record_file);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() { guest.forget(); }

  const protocol::Experiment experiment;
  DeviceFacts facts{experiment};
  Guest guest;
  Record record;
  Trace trace{experiment, record};
  Checking checking{experiment, record};
  Mutator mutator{experiment, guest};
  Techniques techniques{experiment};
  Estimator estimator{experiment};
  Registry registry{guest,
                    [this](std::string ptx) { return techniques.edited(mutator.edited(std::move(ptx))); }};
  Streams streams{trace};
  Arguments arguments;
  DeviceSettings settings;
  // These are null until the program uses them.
  std::shared_ptr<GraphState> graphs;
  std::shared_ptr<TextureState> textures;
  /// The libraries' functions whose kernels have been loaded.
  std::set<std::string> warm_library_functions;

  /// The first step to get here pays for creating the context.
  void start(Step& step);

  /// Made at its first use.
  emulator::Device& device();
  emulator::Memory& memory() { return device().memory(); }
  std::size_t shared_allocations() const { return shared_pages_.live_allocations(); }

  /// Puts `work` at the end of `stream`, where it takes `length` of virtual time.
  Milestone enqueue(Stream& stream, Time length, std::function<void()> work);
  /// The same, but the work runs now if nothing is ahead of it.
  Milestone enqueue_eagerly(Stream& stream, Time length, std::function<void()> work);

  /// For bookkeeping that follows all work so far, and that no stream waits for.
  void enqueue_aside(std::function<void()> work);
  /// Runs `issue` until it is about to enqueue something, and says whether it got that far.
  bool would_enqueue(const std::function<void()>& issue);

  /// Runs the work up to `milestone` for the emulator's own needs. Throws the sticky error, if any.
  void run_ahead(const Milestone& milestone);
  /// The same, and the program can count on it. The host's clock is left alone.
  void catch_up(const Milestone& milestone);
  /// The host waits: it catches up, its clock moves on, and kernels' prints appear.
  void wait_for(const Milestone& milestone);
  /// Whether `milestone` is reached. A program that keeps asking is waiting, and then it is.
  bool poll(const Milestone& milestone);
  bool has_run(const Milestone& milestone) const { return queue_.has_run(milestone.ticket); }
  Time device_clock() const { return estimator.device_clock().value_or(queue_.device_clock()); }

  /// For queued work. A fault becomes the sticky error, or is thrown as Stopped.
  void run_kernel(const RegisteredKernel& kernel, emulator::Launch launch,
                  const protocol::HostStack& launch_stack);
  /// For queued work of another kind. False if the budget has not that many left.
  bool take_instructions(std::uint64_t count) {
    if (count > instructions_left_) return false;
    instructions_left_ -= count;
    record.count_instructions(count);
    return true;
  }
  /// The running work has faulted, and nothing more runs.
  void fault_with(cudaError_t error) {
    sticky_error_ = error;
    queue_.abandon();
  }
  void flush_device_prints();

  /// How many launches could be queued with nothing to tell the guest.
  std::uint32_t room_for_quiet_launches() const;

  /// From now on the host could see the device's progress with no call, by spinning on a flag, say.
  /// So the guest says when work has been left alone for a while.
  void keep_device_moving() { host_sees_work_ = true; }
  bool host_sees_device_work() const { return host_sees_work_; }
  /// Runs all that is queued, and leaves any fault for the next call to report.
  void run_unwatched();
  /// The same, and kernels' prints appear.
  void finish_unwatched();

  /// As cudaDeviceReset.
  void reset();

  /// The program is at its own end.
  void note_exit(int status, bool is_early);
  /// For the checkers, once the guest has gone and cannot tell.
  void look_back(bool guest_succeeded);

 private:
  SharedPages shared_pages_;
  std::unique_ptr<emulator::Device> device_;
  WorkQueue queue_;
  /// From the kernel that faulted. Every later call that needs the context returns it.
  cudaError_t sticky_error_ = cudaSuccess;
  std::string device_prints_;
  std::string device_assertions_;
  std::uint64_t instructions_left_;
  std::optional<Exit> exit_;
  int unanswered_polls_ = 0;
  bool started_ = false;
  bool is_rehearsing_ = false;
  bool is_running_unwatched_ = false;
  bool host_sees_work_ = false;
};

}  // namespace cugrade::device
