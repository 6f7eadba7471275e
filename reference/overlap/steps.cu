// Counts each number's steps to 1. One piece is computed while the next goes up and the last comes down.

#include "lab.hpp"
#include "self_check.hpp"

constexpr int pieces = 4;
constexpr int threads = 256;

__global__ void steps_kernel(const int* starts, int* steps, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) steps[i] = steps_from(starts[i]);
}

void count_steps(const int* starts, int* steps, int n) {
  if (n == 0) return;
  const size_t bytes = n * sizeof(int);
  int *starts_d, *steps_d;
  CUDA_CALL(cudaMalloc(&starts_d, bytes));
  CUDA_CALL(cudaMalloc(&steps_d, bytes));
  CUDA_CALL(cudaHostRegister((void*)starts, bytes, cudaHostRegisterDefault));
  CUDA_CALL(cudaHostRegister(steps, bytes, cudaHostRegisterDefault));
  cudaStream_t streams[pieces];
  for (cudaStream_t& stream : streams) CUDA_CALL(cudaStreamCreate(&stream));

  const int piece = (n + pieces - 1) / pieces;
  for (int first = 0; first < n; first += piece) {
    const int count = min(piece, n - first), blocks = (count + threads - 1) / threads;
    const size_t size = count * sizeof(int);
    const cudaStream_t stream = streams[first / piece];
    CUDA_CALL(cudaMemcpyAsync(starts_d + first, starts + first, size, cudaMemcpyHostToDevice, stream));
    steps_kernel<<<blocks, threads, 0, stream>>>(starts_d + first, steps_d + first, count);
    CUDA_CALL(cudaGetLastError());
    CUDA_CALL(cudaMemcpyAsync(steps + first, steps_d + first, size, cudaMemcpyDeviceToHost, stream));
  }
  CUDA_CALL(cudaDeviceSynchronize());

  for (cudaStream_t stream : streams) CUDA_CALL(cudaStreamDestroy(stream));
  CUDA_CALL(cudaHostUnregister((void*)starts));
  CUDA_CALL(cudaHostUnregister(steps));
  CUDA_CALL(cudaFree(starts_d));
  CUDA_CALL(cudaFree(steps_d));
}
