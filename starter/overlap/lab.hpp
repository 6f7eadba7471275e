// Supplied with the lab. The grader uses its own copy, so changes here do not count.
#ifndef LAB_HPP
#define LAB_HPP

#include <stdio.h>
#include <stdlib.h>

#define CUDA_CALL(call) stop_on_error((call), __FILE__, __LINE__)

inline void stop_on_error(cudaError_t status, const char* file, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s:%d: %s\n", file, line, cudaGetErrorString(status));
  exit(EXIT_FAILURE);
}

// An array on the host and its twin on the card, which starts as garbage.
template <class T>
struct Mirrored {
  explicit Mirrored(size_t count) : host(new T[count]()), bytes(count * sizeof(T)) {
    CUDA_CALL(cudaMalloc(&device, bytes));
  }
  Mirrored(const Mirrored&) = delete;
  ~Mirrored() {
    CUDA_CALL(cudaFree(device));
    delete[] host;
  }
  void upload() { CUDA_CALL(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice)); }
  void download() { CUDA_CALL(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost)); }

  T* host;
  T* device;
  size_t bytes;
};

// Does the work twice, and times the second run.
template <class Work>
float milliseconds_of(Work work) {
  cudaEvent_t marks[2];
  for (cudaEvent_t& mark : marks) {
    CUDA_CALL(cudaEventCreate(&mark));
    work();
    CUDA_CALL(cudaEventRecord(mark));
  }
  float elapsed;
  CUDA_CALL(cudaEventSynchronize(marks[1]));
  CUDA_CALL(cudaEventElapsedTime(&elapsed, marks[0], marks[1]));
  for (cudaEvent_t mark : marks) CUDA_CALL(cudaEventDestroy(mark));
  return elapsed;
}

#endif
