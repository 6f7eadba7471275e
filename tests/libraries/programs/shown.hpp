#pragma once

// Each call prints one line: its text, its status, and a weighted sum of all of the array that it wrote, the
// gaps too. Inputs are small whole numbers, so most sums are exact. The others say how far off they may be.

#include <cuComplex.h>
#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <string>
#include <type_traits>
#include <vector>

template <class T>
constexpr bool is_complex = std::is_same_v<T, cuComplex> || std::is_same_v<T, cuDoubleComplex>;

template <class T>
using Real = std::conditional_t<std::is_same_v<T, float> || std::is_same_v<T, cuComplex>, float, double>;

template <class T>
constexpr double rounding = std::is_same_v<Real<T>, float> ? 2e-6 : 1e-14;

template <class T>
T number(int real, int imaginary = 0) {
  if constexpr (is_complex<T>) {
    return {static_cast<Real<T>>(real), static_cast<Real<T>>(imaginary)};
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(real);
  } else {
    return T(static_cast<float>(real));
  }
}

inline int small_number() {
  static unsigned state = 1;
  state = state * 1664525 + 1013904223;
  return static_cast<int>(state >> 20) % 7 - 3;
}

template <class T>
std::vector<T> small_numbers(size_t count) {
  std::vector<T> values;
  while (values.size() < count) {
    const int real = small_number();
    values.push_back(number<T>(real, small_number()));
  }
  return values;
}

template <class T>
class OnDevice {
 public:
  explicit OnDevice(size_t count = 256) : OnDevice(small_numbers<T>(count)) {}
  explicit OnDevice(const std::vector<T>& values) : count_(values.size()) {
    cudaMalloc(&data_, count_ * sizeof(T));
    cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice);
  }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { cudaFree(data_); }

  operator T*() const { return data_; }
  std::vector<T> values() const {
    std::vector<T> copy(count_);
    cudaDeviceSynchronize();
    cudaMemcpy(copy.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost);
    return copy;
  }

 private:
  size_t count_;
  T* data_ = nullptr;
};

/// Comes before each line.
inline std::string heading;

inline void show(const char* call, int status) { std::printf("%s%s: %d\n", heading.c_str(), call, status); }

template <class T>
void show(const char* call, int status, const std::vector<T>& values, double error = 0) {
  double sum = 0, scale = 0;
  size_t place = 0;
  const auto add = [&](double value) {
    const auto weight = static_cast<double>(++place * 37 % 101 + 1);
    sum += weight * value;
    scale += weight * std::fabs(value);
  };
  for (const T& value : values) {
    if constexpr (is_complex<T>) {
      add(value.x);
      add(value.y);
    } else if constexpr (std::is_arithmetic_v<T>) {
      add(static_cast<double>(value));
    } else {
      add(static_cast<float>(value));
    }
  }
  std::printf("%s%s: %d, sum %.17g", heading.c_str(), call, status, sum);
  if (error > 0) std::printf(" within %.2g", error * scale);
  std::printf("\n");
}

template <class T>
void show(const char* call, int status, const OnDevice<T>& array, double error = 0) {
  show(call, status, array.values(), error);
}

#define STATUS(call) show(#call, call)
/// `result` is worked out after the call.
#define SHOW(call, ...)               \
  do {                                \
    const int status = call;          \
    show(#call, status, __VA_ARGS__); \
  } while (false)
