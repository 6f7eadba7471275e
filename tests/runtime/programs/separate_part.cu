// The other file of separate.cu. Its private names are the same as those there.

#include <cstdio>

#include "separate.cuh"

__device__ int counter = 4;
__constant__ int weights[2] = {10, 20};
__managed__ int managed_total;
static __device__ int own = 5;

static __device__ __noinline__ int own_function(int x) { return x * own; }

__device__ int from_the_other_file(int x) {
  printf("the other file got %d\n", x);
  return own_function(x) + doubled(x);
}

__device__ int (*chosen)(int) = from_the_other_file;

__device__ int Square::area() const { return side * side; }

__global__ void fill(int* values, int value) { values[threadIdx.x] = value; }
