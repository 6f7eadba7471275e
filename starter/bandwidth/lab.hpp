// Supplied with the lab. The grader uses its own copy, so changes here do not count.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CUDA_CALL(call) stop_on_error((call), __FILE__, __LINE__)

inline void stop_on_error(cudaError_t status, const char* file, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s:%d: %s\n", file, line, cudaGetErrorString(status));
  exit(EXIT_FAILURE);
}

// You write these six.
float time_copy(int* to, const int* from, int n, cudaMemcpyKind direction);
float time_kernel(const int* in, int* out, int n);
int* allocate_pinned(int n);
void free_pinned(int* values);
double copy_bandwidth(int n, float milliseconds);
double kernel_bandwidth(int n, float milliseconds);

__global__ void flip_signs(const int* in, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = -in[i];
}

// Sends numbers to the card, negates them there and fetches them back. Returns the kernel's time.
inline float round_trip(const char* kind, int* host, int* back, int n) {
  int *in, *out;
  CUDA_CALL(cudaMalloc(&in, n * sizeof(int)));
  CUDA_CALL(cudaMalloc(&out, n * sizeof(int)));
  const int first = 1 + rand() % 1000;
  for (int i = 0; i < n; ++i) host[i] = first + i;

  const float upload = time_copy(in, host, n, cudaMemcpyHostToDevice);
  const float kernel = time_kernel(in, out, n);
  const float download = time_copy(back, out, n, cudaMemcpyDeviceToHost);

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += back[i] != -(first + i);
  printf("%s upload: %.4f ms, %.2f GB/s\n", kind, upload, copy_bandwidth(n, upload));
  printf("%s download: %.4f ms, %.2f GB/s\n", kind, download, copy_bandwidth(n, download));
  printf("%s numbers that came back wrong: %d\n", kind, wrong);
  CUDA_CALL(cudaFree(in));
  CUDA_CALL(cudaFree(out));
  return kernel;
}

inline bool is_pinned(const int* value) {
  cudaPointerAttributes attributes;
  CUDA_CALL(cudaPointerGetAttributes(&attributes, value));
  return attributes.type == cudaMemoryTypeHost;
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 1 << 24;
  int* pageable = new int[n];
  int* untouched = new int[n];  // The first copy into it pays for its page faults.
  const float kernel = round_trip("Pageable", pageable, untouched, n);
  delete[] untouched;
  delete[] pageable;

  int* pinned = allocate_pinned(n);
  printf("Really pinned: %s\n", is_pinned(pinned) && is_pinned(pinned + n - 1) ? "yes" : "no");
  round_trip("Pinned", pinned, pinned, n);
  free_pinned(pinned);
  printf("Kernel: %.4f ms, %.2f GB/s\n", kernel, kernel_bandwidth(n, kernel));
}
