// The emulator's speed and memory with every checker on. `memory_share` is the process's peak over its
// allowance: 8 times the device memory, plus 100 MB. The kernels are correct, so a finding is an error.

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <fstream>
#include <numeric>

#include "checkers/checkers.hpp"
#include "support/files.hpp"

namespace {

using namespace cugrade::emulator;

struct CheckedWorkload {
  const char* kernel;
  Dim3 grid;
  Dim3 block;
  /// In words. `number` follows them among the arguments.
  std::vector<std::size_t> buffers;
  int number = 0;
};

void forget_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

double peak_memory_bytes() {
  const std::string status = cugrade::read_file("/proc/self/status");
  return std::stod(status.substr(status.find("VmHWM:") + 6)) * 1024;
}

void check(benchmark::State& state, const CheckedWorkload& workload) {
  forget_peak_memory();
  Device device;
  const std::unique_ptr<Checkers> checkers = Checkers::make(device.memory(), true, true);
  device.attach(*checkers);
  const Kernel& kernel = *device.load(cugrade::read_file(CUGRADE_KERNELS_PTX)).kernel(workload.kernel);
  std::vector<const void*> arguments;
  for (const std::size_t words : workload.buffers) {
    const Allocation& buffer = *device.memory().allocate(MemoryKind::device, words * sizeof(float));
    auto* values = reinterpret_cast<float*>(device.memory().overwrite(buffer.address, buffer.size));
    std::iota(values, values + words, 0.5F);
    arguments.push_back(&buffer.address);
  }
  arguments.push_back(&workload.number);

  double instructions = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const Outcome outcome = device.launch(kernel, {workload.grid, workload.block, 0, arguments.data()});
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

CheckedWorkload product_of(std::uint32_t side) {
  const std::size_t square = std::size_t{side} * side;
  return {
      "tiled_product", {side / 16, side / 16}, {16, 16}, {square, square, square}, static_cast<int>(side)};
}

CheckedWorkload along(const char* kernel, std::uint32_t length, std::vector<std::size_t> buffers) {
  return {kernel, {length / 256 + 1}, {256}, std::move(buffers), static_cast<int>(length)};
}

}  // namespace

int main(int argc, char** argv) {
  // Each at its usual size, and with ten times the memory.
  std::vector<CheckedWorkload> workloads = {product_of(512), product_of(1632)};
  for (const std::uint32_t length : {10'000'000, 100'000'000}) {
    workloads.push_back(along("vector_add", length, {length, length, length}));
    workloads.push_back(along("reduction", length, {length, 1}));
    workloads.push_back(along("swap_bytes", length, {length / 4}));
  }
  for (const CheckedWorkload& workload : workloads) {
    const std::string name = workload.kernel + ("/" + std::to_string(workload.number));
    benchmark::RegisterBenchmark(name.c_str(), check, workload)->Unit(benchmark::kMillisecond);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
