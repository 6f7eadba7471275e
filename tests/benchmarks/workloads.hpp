#pragma once

// The launches that the benchmarks of the emulator and the checkers time.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <vector>

#include "emulator/device.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"

namespace cugrade::emulator {

struct Workload {
  const char* kernel;
  Dim3 grid;
  Dim3 block;
  /// In floats. The last is the output, and `number` follows them among the arguments.
  std::vector<std::size_t> buffers;
  int number = 0;
};

constexpr std::uint32_t product_side = 512;

inline Workload on_squares(const char* kernel, std::uint32_t side, std::size_t buffers) {
  return {kernel,
          {side / 16, side / 16},
          {16, 16},
          std::vector(buffers, std::size_t{side} * side),
          static_cast<int>(side)};
}

inline Workload along(const char* kernel, std::uint32_t length, std::vector<std::size_t> buffers) {
  return {kernel, {length / 256 + 1}, {256}, std::move(buffers), static_cast<int>(length)};
}

inline std::vector<Workload> usual_workloads() {
  constexpr std::size_t length = 10'000'000, million = 1 << 20, square = 512 * 512;
  return {
      {"arithmetic", {256}, {256}, {256 * 256}, 500},
      on_squares("tiled_product", product_side, 3),
      on_squares("naive_product", 384, 3),
      {"tensor_product", {32, 8}, {32, 4}, {square / 2, square / 2, square}, 512},
      along("vector_add", length, {length, length, length}),
      along("reduction", length, {length, 1}),
      on_squares("stencil", 2048, 2),
      {"transpose", {64, 64}, {32, 8}, {4 * million, 4 * million}, 2048},
      {"scan", {4096}, {256}, {2 * million, 2 * million}},
      {"bitonic_sort", {1024}, {256}, {million / 4, million / 4}},
      {"radix_sort", {256}, {256}, {million / 4, million / 4}},
      {"histogram", {256}, {256}, {length / 4, 256}, length},
      along("global_histogram", length, {length / 4, 256}),
      on_squares("mandelbrot", 512, 1),
      {"maths", {4096}, {256}, {million}},
  };
}

/// One, two and all of the cores.
inline std::vector<std::int64_t> thread_counts() {
  std::vector<std::int64_t> counts{1};
  const auto cores = static_cast<std::int64_t>(usable_cores());
  if (cores > 2) counts.push_back(2);
  if (cores > 1) counts.push_back(cores);
  return counts;
}

inline Sharing among(std::int64_t threads) {
  return {[threads] { return static_cast<std::size_t>(threads); }};
}

/// Positive, and moderate as a float or as two halves.
inline std::uint32_t sample_word(std::size_t index) {
  return 0x3800'3800U | (static_cast<std::uint32_t>(index) * 0x9e37'79b1U >> 3 & 0x07ff'07ffU);
}

/// A workload with its buffers on a device.
class LoadedWorkload {
 public:
  LoadedWorkload(Device& device, const Workload& workload)
      : device_(device),
        workload_(workload),
        kernel_(*device.load(read_file(CUGRADE_KERNELS_PTX)).kernel(workload.kernel)) {
    for (const std::size_t words : workload.buffers) {
      output_ = device.memory().allocate(MemoryKind::device, words * sizeof(float));
      auto* values =
          reinterpret_cast<std::uint32_t*>(device.memory().overwrite(output_->address, output_->size));
      for (std::size_t i = 0; i < words; ++i) values[i] = sample_word(i);
      arguments_.push_back(&output_->address);
    }
    arguments_.push_back(&workload.number);
  }

  Outcome launch() {
    return device_.launch(kernel_, {workload_.grid, workload_.block, 0, arguments_.data()});
  }
  const Allocation& output() const { return *output_; }

 private:
  Device& device_;
  const Workload& workload_;
  const Kernel& kernel_;
  const Allocation* output_ = nullptr;
  std::vector<const void*> arguments_;
};

}  // namespace cugrade::emulator
