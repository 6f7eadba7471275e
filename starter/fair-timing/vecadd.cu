// Adds two vectors on the GPU and on the CPU, and times both. The sums are right. The times are not.
//
//   nvcc -O2 vecadd.cu -o vecadd && ./vecadd [LENGTH [SEED]]

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "lab.hpp"

// TODO 1: define CUDA_CALL(call). If the call does not return cudaSuccess, print what went wrong
// (cudaGetErrorString) and where (__FILE__ and __LINE__). It is best to exit then.

// TODO 2: put CUDA_CALL around every CUDA call below, and around those that you add.

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

__global__ void add_on_gpu(const int* a, const int* b, int* sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 10000000;
  const unsigned seed = argc > 2 ? atoi(argv[2]) : 1;
  const size_t bytes = n * sizeof(int);
  const int threads = 256;
  const int blocks = (n + threads - 1) / threads;

  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  printf("Card: %s\n", card.name);

  int* a = new int[n];
  int* b = new int[n];
  int* gpu_sum = new int[n];
  int* cpu_sum = new int[n];
  fill_inputs(a, b, n, seed);

  // TODO 5: "GPU time with transfers" must cover both uploads, the kernel and the download, and no more.
  auto gpu_start = Clock::now();
  int *a_d, *b_d, *sum_d;
  cudaMalloc(&a_d, bytes);
  cudaMalloc(&b_d, bytes);
  cudaMalloc(&sum_d, bytes);

  printf("Copying the inputs to the card\n");
  cudaMemcpy(a_d, a, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(b_d, b, bytes, cudaMemcpyHostToDevice);

  // TODO 4: "Kernel time" must cover one whole run of the kernel, and not its first.
  auto kernel_start = Clock::now();
  add_on_gpu<<<blocks, threads>>>(a_d, b_d, sum_d, n);
  // TODO 3: a launch returns nothing. Ask whether it failed.
  const double kernel_ms = milliseconds_since(kernel_start);

  cudaMemcpy(gpu_sum, sum_d, bytes, cudaMemcpyDeviceToHost);
  const double gpu_ms = milliseconds_since(gpu_start);

  // TODO 6: "CPU time" must cover one call of add_on_cpu, not its first, and no more.
  auto cpu_start = Clock::now();
  printf("Adding on the CPU\n");
  add_on_cpu(a, b, cpu_sum, n);
  const double cpu_ms = milliseconds_since(cpu_start);

  // The grader reads these lines: keep their labels.
  printf("GPU checksum: %u\n", checksum(gpu_sum, n));
  printf("CPU checksum: %u\n", checksum(cpu_sum, n));
  printf("Kernel time: %.4f ms\n", kernel_ms);
  printf("GPU time with transfers: %.4f ms\n", gpu_ms);
  printf("CPU time: %.4f ms\n", cpu_ms);

  cudaFree(a_d);
  cudaFree(b_d);
  cudaFree(sum_d);
  delete[] a;
  delete[] b;
  delete[] gpu_sum;
  delete[] cpu_sum;
  return 0;
}
