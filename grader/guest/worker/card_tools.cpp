#include "guest/worker/card_tools.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "guest/worker/memory.hpp"
#include "guest/worker/stopwatch.hpp"
#include "support/errors.hpp"

namespace cugrade::guest {
namespace {

/// From the table of arithmetic throughput in the CUDA Programming Guide.
int float_lanes_per_multiprocessor() {
  const int capability = 10 * card_attribute(cudaDevAttrComputeCapabilityMajor) +
                         card_attribute(cudaDevAttrComputeCapabilityMinor);
  return capability == 60 || (capability >= 70 && capability <= 80) ? 64 : 128;
}

void read_peaks(protocol::CardState& state) {
  const double memory_hertz = 1e3 * card_attribute(cudaDevAttrMemoryClockRate);
  const double core_hertz = 1e3 * card_attribute(cudaDevAttrClockRate);
  // Memory moves data on both clock edges, and a fused multiply-add is two operations.
  state.peak_bytes_per_second = 2 * memory_hertz * card_attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
  state.peak_flops =
      2 * core_hertz * card_attribute(cudaDevAttrMultiProcessorCount) * float_lanes_per_multiprocessor();
}

double time_known_kernel(const Memory& word, std::uint32_t value) {
  const Stopwatch stopwatch;
  stopwatch.start();
  card_kernels().invert(reinterpret_cast<std::uint32_t*>(word.data()), value);
  require_success(cudaGetLastError());
  require_success(cudaDeviceSynchronize());
  stopwatch.stop();
  std::uint32_t inverted = value;
  word.read(0, reinterpret_cast<char*>(&inverted), sizeof inverted);
  if (inverted != ~value) throw GraderError("a known-good kernel gave a wrong result");
  return stopwatch.seconds();
}

}  // namespace

const CardKernels& card_kernels() {
  static const CardKernels* const kernels = [] {
    void* library = dlopen("libcugrade-card.so", RTLD_NOW | RTLD_LOCAL);
    void* entry = library == nullptr ? nullptr : dlsym(library, "cugrade_card_kernels");
    if (entry == nullptr) throw GraderError(dlerror());
    return reinterpret_cast<const CardKernels* (*)()>(entry)();
  }();
  return *kernels;
}

protocol::CardState check_card() {
  static protocol::CardState state;
  const Memory word(sizeof(std::uint32_t), true);
  std::array<double, 5> seconds{};
  for (std::size_t i = 0; i < seconds.size(); ++i) seconds[i] = time_known_kernel(word, i);
  std::sort(seconds.begin(), seconds.end());
  state.latency_seconds = seconds[seconds.size() / 2];
  std::size_t free_bytes = 0, total_bytes = 0;
  require_success(cudaMemGetInfo(&free_bytes, &total_bytes));
  state.free_bytes = free_bytes;
  // Clock rates are slow to ask for.
  if (state.peak_flops == 0) read_peaks(state);
  return state;
}

}  // namespace cugrade::guest
