// The emulator's speed and memory with every checker on. `memory_share` is the process's peak over its
// allowance: 8 times the device memory, plus 100 MB. The kernels are correct, so a finding is an error.

#include <malloc.h>

#include <fstream>

#include "checkers/checkers.hpp"
#include "workloads.hpp"

namespace {

using namespace cugrade::emulator;

void forget_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

double peak_memory_bytes() {
  const std::string status = cugrade::read_file("/proc/self/status");
  return std::stod(status.substr(status.find("VmHWM:") + 6)) * 1024;
}

void check(benchmark::State& state, const Workload& workload) {
  forget_peak_memory();
  Device device({.sharing = among(state.range(0))});
  const std::unique_ptr<Checkers> checkers = Checkers::make(device.memory(), true, true);
  device.attach(*checkers);
  LoadedWorkload loaded(device, workload);

  double instructions = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const Outcome outcome = loaded.launch();
    instructions += outcome.warp_instructions;
    if (outcome.ending != Ending::finished || !checkers->take_facts().empty())
      state.SkipWithError("a fault was found");
  }
  const double device_bytes = device.memory().used(), peak_bytes = peak_memory_bytes();
  state.counters["warp_instructions"] = {instructions, benchmark::Counter::kIsRate};
  state.counters["device_mb"] = device_bytes / 1e6;
  state.counters["peak_mb"] = peak_bytes / 1e6;
  state.counters["memory_share"] = peak_bytes / (8 * device_bytes + 100e6);
  device.detach(*checkers);
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<Workload> workloads = usual_workloads();
  // Some again with ten times the memory.
  constexpr std::uint32_t length = 100'000'000;
  workloads.insert(workloads.end(), {on_squares("tiled_product", 1632, 3),
                                     along("vector_add", length, {length, length, length}),
                                     along("swap_bytes", length, {length / 4})});
  for (const Workload& workload : workloads) {
    const std::string name = workload.kernel + ("/" + std::to_string(workload.number));
    auto* runs = benchmark::RegisterBenchmark(name.c_str(), check, workload);
    runs->ArgName("threads")->UseRealTime()->Unit(benchmark::kMillisecond);
    for (const std::int64_t threads : thread_counts()) runs->Arg(threads);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
