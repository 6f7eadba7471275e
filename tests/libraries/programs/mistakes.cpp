// Each case is named by the argument. A comment marks the line of its finding.

#include <cublas_v2.h>

#include <cstring>

#include "shown.hpp"

namespace {

cublasHandle_t h;
constexpr cublasOperation_t N = CUBLAS_OP_N;
constexpr float one = 1, zero = 0;

float* fresh(size_t count) {
  float* memory = nullptr;
  cudaMalloc(&memory, count * sizeof *memory);
  return memory;
}

void sound() {
  const OnDevice<float> a(40);
  float* const c = fresh(40);
  float sum = 0;
  // Neither the old result, nor the gaps between columns, nor the other triangle is read.
  STATUS(cublasSgemm(h, N, N, 4, 4, 4, &one, a, 10, a, 10, &zero, c, 10));
  cublasSgemv(h, N, 4, 4, &one, c, 10, a, 1, &zero, c + 4, 1);
  cublasSsyrk(h, CUBLAS_FILL_MODE_LOWER, N, 2, 4, &one, a, 2, &zero, c + 8, 10);
  cublasSsymv(h, CUBLAS_FILL_MODE_LOWER, 2, &one, c + 8, 10, a, 1, &zero, c + 38, 1);
  cublasSasum(h, 2, c + 38, 1, &sum);
  std::printf("%s\n", sum > 0 ? "computed" : "nothing");
  cudaFree(c);
}

void short_step() {
  const OnDevice<float> a, c;
  cublasSgemm(h, N, N, 8, 4, 2, &one, a, 2, a, 2, &zero, c, 8);  // short_step
}

void long_step() {
  const OnDevice<float> a(16), c(16);
  cublasSgemm(h, N, N, 8, 2, 2, &one, a, 8, a, 2, &zero, c, 9);  // long_step
}

void far_outside() {
  const OnDevice<float> x;
  cublasSscal(h, 1 << 30, &one, x, 1);  // far_outside
}

void host_array() {
  const OnDevice<float> y;
  const float x[4] = {};
  cublasSaxpy(h, 4, &one, x, 1, y, 1);  // host_array
}

void host_list() {
  const OnDevice<float> a, c;
  float *inputs[] = {a}, *outputs[] = {c};
  cublasSgemmBatched(h, N, N, 2, 2, 2, &one, inputs, 2, inputs, 2, &zero, outputs, 2, 1);  // host_list
}

void freed() {
  float* const x = fresh(4);
  cudaFree(x);
  cublasSscal(h, 4, &one, x, 1);  // freed
}

void old_result() {
  const OnDevice<float> a;
  float* const c = fresh(16);
  cublasSgemm(h, N, N, 4, 4, 4, &one, a, 4, a, 4, &one, c, 4);  // old_result
  cudaFree(c);
}

void part_copied() {
  float* const x = fresh(16);
  float sum = 0;
  cudaMemset(x, 0, 16);
  cublasSnrm2(h, 16, x, 1, &sum);  // part_copied
  cudaFree(x);
}

void two_streams() {
  const OnDevice<float> x;
  const float two = 2;
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaMemsetAsync(x, 1, 64, first);
  cublasSetStream(h, second);
  cublasSscal(h, 16, &two, x, 1);  // two_streams
}

void stale_handle() {
  cublasHandle_t other;
  cublasCreate(&other);
  cublasDestroy(other);
  cublasSetStream(other, nullptr);  // stale_handle
}

void no_wait() {
  float* x = nullptr;
  const float two = 2;
  cudaMallocManaged(&x, sizeof *x);
  *x = 3;
  cublasSscal(h, 1, &two, x, 1);
  const float early = *x;
  cudaDeviceSynchronize();
  std::printf("%g then %g\n", early, *x);
}

void banded() {
  const OnDevice<float> a, x;
  cublasStbsv(h, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_UNIT, 4, 1, a, 2, x, 1);  // banded
}

}  // namespace

int main(int /*count*/, char** arguments) {
  cublasCreate(&h);
#define CASE(name) \
  if (std::strcmp(arguments[1], #name) == 0) name()
  CASE(sound);
  CASE(short_step);
  CASE(long_step);
  CASE(far_outside);
  CASE(host_array);
  CASE(host_list);
  CASE(freed);
  CASE(old_result);
  CASE(part_copied);
  CASE(two_streams);
  CASE(stale_handle);
  CASE(no_wait);
  CASE(banded);
  cublasDestroy(h);
}
