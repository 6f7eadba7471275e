// The emulator's speed in warp instructions per second, by vector level and number of threads. A launch whose
// output differs from that of the first such run is an error. `host_product` is the tiled product's
// yardstick.

#include <map>

#include "support/digest.hpp"
#include "workloads.hpp"

namespace {

using namespace cugrade::emulator;

void emulate(benchmark::State& state, const Workload& workload) {
  state.SetLabel(std::array{"baseline", "AVX2", "AVX-512"}[state.range(0)]);
  Device device({.vector_level = static_cast<VectorLevel>(state.range(0)), .sharing = among(state.range(1))});
  LoadedWorkload loaded(device, workload);
  // The first launch also starts the threads.
  loaded.launch();
  const Allocation& output = loaded.output();
  const auto* bytes = reinterpret_cast<const char*>(device.memory().read(output.address, output.size));
  const std::string digest = cugrade::Digest().add({bytes, output.size}).hex();
  static std::map<std::string, std::string> first_digests;
  if (first_digests.emplace(workload.kernel, digest).first->second != digest)
    state.SkipWithError("the result changed");

  double instructions = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const Outcome outcome = loaded.launch();
    instructions += outcome.warp_instructions;
    if (outcome.ending != Ending::finished) state.SkipWithError(outcome.detail.c_str());
  }
  state.counters["warp_instructions"] = {instructions, benchmark::Counter::kIsRate};
}

// The plain loop that a student checks a product with. The order of its additions keeps it scalar.
void multiply_on_the_host(benchmark::State& state) {
  std::size_t n = product_side;
  benchmark::DoNotOptimize(n);
  std::vector<float> a(n * n, 0.5F), b(n * n, 0.25F), c(n * n);
  for ([[maybe_unused]] const auto iteration : state) {
    for (std::size_t row = 0; row < n; ++row) {
      for (std::size_t column = 0; column < n; ++column) {
        float sum = 0;
        for (std::size_t k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
      }
    }
    benchmark::DoNotOptimize(c.data());
    benchmark::ClobberMemory();
  }
}

}  // namespace

int main(int argc, char** argv) {
  const auto best = static_cast<std::int64_t>(best_vector_level());
  benchmark::RegisterBenchmark("host_product", multiply_on_the_host)->Unit(benchmark::kMillisecond);
  for (const Workload& workload : usual_workloads()) {
    auto* runs = benchmark::RegisterBenchmark(workload.kernel, emulate, workload);
    runs->ArgNames({"level", "threads"})->UseRealTime()->Unit(benchmark::kMillisecond);
    for (std::int64_t level = 0; level < best; ++level) runs->Args({level, 1});
    for (const std::int64_t threads : thread_counts()) runs->Args({best, threads});
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
