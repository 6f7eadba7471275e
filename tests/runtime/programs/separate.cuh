#pragma once

extern __device__ int counter;
extern __constant__ int weights[2];
extern __managed__ int managed_total;
extern __device__ int (*chosen)(int);

__device__ int from_the_other_file(int x);
__global__ void fill(int* values, int value);

template <class Value>
__device__ __noinline__ Value doubled(Value x) {
  return 2 * x;
}

struct Shape {
  __device__ virtual int area() const = 0;
};

struct Square : Shape {
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override;
  int side;
};
