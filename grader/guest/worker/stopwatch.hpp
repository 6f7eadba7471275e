#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace cugrade::guest {

inline int card_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  cudaDeviceGetAttribute(&value, attribute, 0);
  return value;
}

/// Touching this much other memory leaves nothing of a kernel's data in the card's cache.
inline std::size_t flush_bytes() {
  return (1 << 20) + std::size_t{3} * card_attribute(cudaDevAttrL2CacheSize);
}

/// Time on the card between two points of a stream.
class Stopwatch {
 public:
  explicit Stopwatch(cudaStream_t stream = nullptr) : stream_(stream) {
    cudaEventCreate(&start_);
    cudaEventCreate(&stop_);
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
  }

  void start() const { cudaEventRecord(start_, stream_); }
  void stop() const { cudaEventRecord(stop_, stream_); }
  /// Waits for the stop. 0 after a fault.
  double seconds() const {
    float milliseconds = 0;
    if (cudaEventSynchronize(stop_) == cudaSuccess) cudaEventElapsedTime(&milliseconds, start_, stop_);
    return milliseconds * 1e-3;
  }

 private:
  cudaStream_t stream_;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

}  // namespace cugrade::guest
