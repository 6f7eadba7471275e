#include "emulator/device.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/execute/grid.hpp"
#include "emulator/module.hpp"
#include "emulator/parallel/foreman.hpp"

namespace cugrade::emulator {
namespace {

std::vector<std::byte> packed_arguments(const Kernel& kernel, const Launch& launch) {
  std::vector<std::byte> bytes(aligned_up(kernel.parameter_bytes, 16));
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const auto [offset, size] = kernel.parameters[i];
    std::copy_n(static_cast<const std::byte*>(launch.arguments[i]), size, bytes.data() + offset);
  }
  return bytes;
}

}  // namespace

VectorLevel best_vector_level() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    return VectorLevel::baseline;
  }
  const bool has_avx512 = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512vl");
  return has_avx512 ? VectorLevel::avx512 : VectorLevel::avx2;
#else
  return VectorLevel::baseline;
#endif
}

Device::Device(const DeviceOptions& options)
    : options_(options),
      memory_(options.memory_bytes, options.seed, observers_, options.host_memory),
      foreman_(std::make_unique<Foreman>(options.sharing)) {
  options_.vector_level = std::min(options.vector_level, best_vector_level());
  state_ = std::make_unique<DeviceState>(options_.vector_level);
  if (options.starts_zeroed) memory_.start_zeroed();
  state_->cycles_per_clock_read = options.cycles_per_clock_read;
}

Device::~Device() = default;

Textures& Device::textures() { return state_->textures; }

Module& Device::load(std::string ptx) {
  return *modules_.emplace_back(
      std::make_unique<LoadedModule>(std::move(ptx), modules_.size(), memory_, options_.vector_level));
}

void Device::reset() {
  for (const Allocation* allocation : memory_.live()) {
    if (allocation->name.empty()) memory_.free(allocation->address);
  }
  for (const auto& module : modules_) module->initialise_variables(false);
  state_->heap_bytes = 0;
  state_->textures.clear();
  limits_ = {};
}

Run Device::start_run(const Kernel& kernel, const Launch& launch, const std::vector<Observer*>& observers) {
  const auto [x, y, z] = launch.block;
  if (std::max({x, y, z}) > 1024 || launch.block.volume() - 1 >= 1024 ||
      launch.dynamic_shared_bytes > 1 << 20) {
    throw std::invalid_argument("a block needs 1 to 1024 threads, and at most 1 MiB of shared memory");
  }
  Run run{kernel, launch, memory_, observers, limits_, *state_, state_->shapes, options_.seed};
  run.starts_zeroed = options_.starts_zeroed;
  run.parameters = packed_arguments(kernel, launch);
  // Cooperative groups keep their grid barrier here.
  if (const Allocation* workspace = launch.cooperative ? memory_.allocate(MemoryKind::global, 64) : nullptr) {
    memory_.overwrite(workspace->address, workspace->size);
    run.grid_workspace = workspace->address;
  }
  return run;
}

Outcome Device::sample(const Kernel& kernel, const Launch& launch, std::uint64_t block, Observer& observer) {
  const std::vector<Observer*> observers{&observer};
  Run run = start_run(kernel, launch, observers);
  const std::uint64_t cycles = state_->cycles;
  observer.launch_started(kernel, launch);
  try {
    Grid grid(run);
    grid.skip_to(block);
    // One that waits for other blocks would wait for ever.
    if (!grid.finishes_next_block()) run.outcome.ending = Ending::deadlock;
  } catch (const LaunchEnded&) {
    // The outcome says why.
  }
  state_->cycles = cycles;
  observer.launch_ended(run.outcome);
  if (run.grid_workspace != 0) memory_.free(run.grid_workspace);
  return std::move(run.outcome);
}

Outcome Device::launch(const Kernel& kernel, const Launch& asked) {
  Launch launch = asked;
  Run run = start_run(kernel, launch, observers_);
  run.schedule = options_.schedule;
  if (launch.may_give_up) run.next_pause = launch.budget = foreman_->budget_worth_spending(run);
  for (Observer* observer : observers_) observer->launch_started(kernel, launch);
  foreman_->run(run);

  Outcome& outcome = run.outcome;
  state_->cycles += outcome.warp_instructions;
  outcome.printed.erase(0, outcome.printed.size() - std::min(outcome.printed.size(), limits_.printf_bytes));
  for (Observer* observer : observers_) observer->launch_ended(outcome);
  if (launch.services != nullptr) launch.services->launch_ended(outcome);
  if (run.grid_workspace != 0) memory_.free(run.grid_workspace);
  return std::move(outcome);
}

std::uint64_t Device::shared_blocks() const { return foreman_->shared_blocks(); }

void Device::attach(Observer& observer) { observers_.push_back(&observer); }

void Device::detach(Observer& observer) { std::erase(observers_, &observer); }

}  // namespace cugrade::emulator
