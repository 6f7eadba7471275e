// The emulator's speed in warp-instructions per second of processor time, at each vector level that the host
// has. A run whose output differs from the first one's, at any level, is an error.

#include <benchmark/benchmark.h>

#include <cstring>
#include <map>

#include "emulator/device.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"

namespace {

using namespace cugrade::emulator;

struct Workload {
  const char* kernel;
  Dim3 grid;
  Dim3 block;
  /// In floats. The last is the output, and `number` follows them.
  std::vector<std::size_t> buffers;
  int number = 0;
};

Address filled_buffer(Memory& memory, std::size_t floats) {
  const Address address = memory.allocate(MemoryKind::device, floats * sizeof(float))->address;
  auto* values = reinterpret_cast<float*>(memory.overwrite(address, floats * sizeof(float)));
  for (std::size_t i = 0; i < floats; ++i) values[i] = static_cast<float>(i % 97) / 7;
  return address;
}

void emulate(benchmark::State& state, const Workload& workload) {
  const auto level = static_cast<VectorLevel>(state.range(0));
  state.SetLabel(std::array{"baseline", "AVX2", "AVX-512"}[state.range(0)]);
  Device device({.vector_level = level});
  const Kernel& kernel = *device.load(cugrade::read_file(CUGRADE_KERNELS_PTX)).kernel(workload.kernel);
  std::vector<Address> buffers;
  std::vector<const void*> arguments;
  buffers.reserve(workload.buffers.size());
  arguments.reserve(workload.buffers.size());
  for (const std::size_t floats : workload.buffers) {
    arguments.push_back(&buffers.emplace_back(filled_buffer(device.memory(), floats)));
  }
  arguments.push_back(&workload.number);

  static std::map<std::string, std::string> first_digests;
  const std::size_t output_bytes = workload.buffers.back() * sizeof(float);
  double instructions = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const Outcome outcome = device.launch(kernel, {workload.grid, workload.block, 0, arguments.data()});
    state.PauseTiming();
    instructions += outcome.warp_instructions;
    auto* output = reinterpret_cast<char*>(device.memory().overwrite(buffers.back(), output_bytes));
    const std::string digest = cugrade::Digest().add({output, output_bytes}).hex();
    std::memset(output, 0, output_bytes);
    const bool is_first = instructions == outcome.warp_instructions;
    if (outcome.ending != Ending::finished) state.SkipWithError(outcome.detail.c_str());
    if (first_digests.emplace(workload.kernel + std::to_string(is_first), digest).first->second != digest) {
      state.SkipWithError("the result changed");
    }
    state.ResumeTiming();
  }
  state.counters["warp_instructions"] = {instructions, benchmark::Counter::kIsRate};
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int side = 512, length = 10'000'000, square = side * side;
  const Workload workloads[] = {
      {"arithmetic", {64}, {256}, {64 * 256}, 2000},
      {"tiled_product", {side / 16, side / 16}, {16, 16}, {square, square, square}, side},
      {"vector_add", {length / 256 + 1}, {256}, {length, length, length}, length},
      {"reduction", {length / 256 + 1}, {256}, {length, 1}, length},
      {"mandelbrot", {side / 16, side / 16}, {16, 16}, {square}, side},
      {"maths", {4096}, {256}, {4096 * 256}},
  };
  for (const Workload& workload : workloads) {
    benchmark::RegisterBenchmark(workload.kernel, emulate, workload)
        ->DenseRange(0, static_cast<int>(best_vector_level()))
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
