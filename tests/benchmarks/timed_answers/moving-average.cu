// Ways to smooth a series. estimate_benchmark defines ANSWER as one of them, and adds the reference's main.

#include <stdio.h>
#include <stdlib.h>

#include "series.hpp"

template <class Sum>
__global__ void direct_kernel(const float* in, float* out, int n, int radius) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const int first = max(i - radius, 0), last = min(i + radius, n - 1);
    Sum sum = 0;
    for (int k = first; k <= last; ++k) sum += in[k];
    out[i] = sum / (last - first + 1);
  }
}

template <class Sum, int Blocks, int Threads>
void direct(const float* in, float* out, int n, int radius) {
  direct_kernel<Sum><<<Blocks, Threads>>>(in, out, n, radius);
}

template <int Length>
__global__ void stretch_kernel(const float* in, float* out, int n, int radius) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * Length;
  for (int i = first; i < min(n, first + Length); ++i) {
    float sum = 0;
    int count = 0;
    for (int k = i - radius; k <= i + radius; ++k) {
      if (k >= 0 && k < n) sum += in[k], ++count;
    }
    out[i] = sum / count;
  }
}

template <int Length, int Threads>
void stretches(const float* in, float* out, int n, int radius) {
  stretch_kernel<Length><<<(n - 1) / (Length * Threads) + 1, Threads>>>(in, out, n, radius);
}

constexpr int largest_radius = 64;

void average(const float* in, float* out, int n, int radius) {
  float *in_d, *out_d;
  cudaMalloc(&in_d, n * sizeof(float));
  cudaMalloc(&out_d, n * sizeof(float));
  cudaMemcpy(in_d, in, n * sizeof(float), cudaMemcpyHostToDevice);
  ANSWER(in_d, out_d, n, radius);
  cudaMemcpy(out, out_d, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(in_d);
  cudaFree(out_d);
}
