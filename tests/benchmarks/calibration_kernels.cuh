#pragma once

// The kernels of calibration.cu. Each strains one part of the card.

#include <mma.h>

__global__ void nothing() {}

__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ float total_of(float value) { return value; }
__device__ float total_of(float2 value) { return value.x + value.y; }
__device__ float total_of(float4 value) { return value.x + value.y + value.z + value.w; }
/// Keeps the compiler from dropping the work.
__device__ void keep(float value, float* out) {
  if (value == 12345) *out = value;
}

template <class Value, int Loads>
__global__ void read_all(const Value* in, float* out, int n) {
  float sum = 0;
#pragma unroll 1
  for (int i = blockIdx.x * blockDim.x * Loads + threadIdx.x; i < n; i += gridDim.x * blockDim.x * Loads) {
    for (int k = 0; k < Loads; ++k) sum += total_of(in[i + k * blockDim.x]);
  }
  keep(sum, out);
}

template <class Value, int Loads>
__global__ void copy_all(const Value* in, Value* out, int n) {
#pragma unroll 1
  for (int i = blockIdx.x * blockDim.x * Loads + threadIdx.x; i < n; i += gridDim.x * blockDim.x * Loads) {
    Value values[Loads];
    for (int k = 0; k < Loads; ++k) values[k] = in[i + k * blockDim.x];
    for (int k = 0; k < Loads; ++k) out[i + k * blockDim.x] = values[k];
  }
}

/// Neighbouring lanes are `stride` apart, and blocks that run soon after fill the gaps.
template <bool Reads>
__global__ void scattered(const float* in, float* out, unsigned stride) {
  const unsigned group = blockIdx.x / stride, i = (group * 256 + threadIdx.x) * stride + blockIdx.x % stride;
  if (Reads) return keep(in[i], out);
  out[i] = 0;
}

template <bool Copies>
__global__ void chunks(const float* in, float* out, int length) {
  float sum = 0;
  for (int i = thread_number() * length; i < (thread_number() + 1) * length; ++i) {
    sum += in[i];
    if (Copies) out[i] = sum;
  }
  keep(sum, out);
}

__global__ void reread(const float* in, float* out, int stride, int mask, int rounds) {
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < rounds; ++i) sum += in[(thread_number() * stride + i * 8 * 1013 * 32) & mask];
  keep(sum, out);
}

__global__ void chase(const int* zeros, float* out, int stride, int mask, int steps) {
  int at = 0;
  for (int i = 0; i < steps; ++i) at = zeros[at] + ((i * stride) & mask);
  keep(at, out);
}

__global__ void chase_shared(float* out, int steps) {
  __shared__ int next[32];
  int at = next[threadIdx.x] = threadIdx.x;
  __syncthreads();
  for (int i = 0; i < steps; ++i) at = next[at];
  keep(at, out);
}

template <class Value>
__global__ void load_shared(float* out, int divisor, int stride, int rounds) {
  __shared__ Value tile[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = {};
  __syncthreads();
  const Value* mine = tile + threadIdx.x % 32 / divisor * stride;
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < rounds; i += 8) {
    for (int k = 0; k < 8; ++k) sum += total_of(mine[(i & 128) + 64 * k]);
  }
  keep(sum, out);
}

__global__ void bare_loop(float* out, int steps) {
  float value = threadIdx.x;
#pragma unroll 1
  for (int i = 0; i < steps; ++i) value = value * 0.5f + 1;
  keep(value, out);
}

template <class Step>
__global__ void chain(float* out, int steps) {
  typename Step::Value value = threadIdx.x + 2, operand = steps;
#pragma unroll 16
  for (int i = 0; i < steps; ++i) value = Step::next(value, operand);
  keep(value, out);
}

#define STEP(Name, Type, expression)                                                    \
  struct Name {                                                                         \
    using Value = Type;                                                                 \
    static __device__ Type next(Type x, [[maybe_unused]] Type y) { return expression; } \
  }

STEP(Fma, float, x * 0.5f + y);
STEP(Logic, unsigned, (x >> 3) ^ y);
STEP(Multiply, unsigned, x* x + y);
STEP(Exponential, float, __sinf(x));
STEP(InverseRoot, float, rsqrtf(x + y));
STEP(Root, float, sqrtf(x + y));
STEP(Quotient, float, y / x);
STEP(Remainder, int, y + 1000003 % x);
STEP(Power, float, powf(x + y, 0.75f));
STEP(DoubleFma, double, x * 0.5 + y);
STEP(DoubleRoot, double, sqrt(x + y));
STEP(DoubleQuotient, double, y / x);
STEP(Widened, float, x * 0.3 + 0.1);
STEP(Shuffle, float, __shfl_xor_sync(0xffffffff, x, 1) + y);
STEP(Barrier, float, (__syncthreads(), x + y));

__global__ void multiply_tiles(float* out, int steps) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(a, half(float(steps)));
  fill_fragment(b, half(0.0f));
  fill_fragment(sums, 0.0f);
  for (int i = 0; i < steps; ++i) mma_sync(sums, a, b, sums);
  for (const float sum : sums.x) keep(sum, out);
}

/// Fragments come from shared memory, with rows `pitch` apart, or else from global memory.
template <bool IsShared>
__global__ void load_tiles(const half* in, float* out, int pitch, int steps) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half tile[64 * 80];
  for (int i = threadIdx.x; i < 64 * 80; i += blockDim.x) tile[i] = 0;
  __syncthreads();
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0.0f);
  for (int i = 0; i < steps; ++i) {
    load_matrix_sync(a, (IsShared ? tile : in) + (i & 1) * 16 * pitch, pitch);
    load_matrix_sync(b, (IsShared ? tile : in) + (2 + (i & 1)) * 16 * pitch, pitch);
    mma_sync(sums, a, b, sums);
  }
  for (const float sum : sums.x) keep(sum, out);
}

/// Each round loads from L2, meets at a barrier, and makes `Uses` products of each of `Loads` shared values.
template <int Loads, int Uses>
__global__ void rounds_of(const float* in, float* out, int rounds) {
  __shared__ float tile[1024 + 32 * Loads];
  float sums[Uses];
  for (int k = 0; k < Uses; ++k) sums[k] = k;
  for (int i = 0; i < rounds; ++i) {
    tile[threadIdx.x] = in[(thread_number() + i * 8 * 1013 * 32) & ((1 << 21) - 1)];
    __syncthreads();
    for (int k = 0; k < Loads; ++k) {
      for (float& sum : sums) sum = sum * tile[threadIdx.x + 32 * k] + 1;
    }
    __syncthreads();
  }
  for (const float sum : sums) keep(sum, out);
}

/// Each round stores, and then loads what it cannot know to be another word.
__global__ void update_in_place(const float* in, float* out, int rounds) {
  for (int i = 0; i < rounds; ++i) out[thread_number()] += in[i & 1023];
}

/// A warp reaches runs of `width` floats, which lie 4096 floats apart.
template <bool Reads>
__global__ void columns(const float* in, float* out, unsigned width) {
  const unsigned across = 4096 / width, height = 256 / width;
  const unsigned i = (blockIdx.x / across * height + threadIdx.x / width) * 4096 +
                     blockIdx.x % across * width + threadIdx.x % width;
  if (Reads) return keep(in[i], out);
  out[i] = 0;
}

__device__ unsigned scrambled(unsigned number) {
  number *= 2654435761u;
  return (number ^ number >> 15) * 2246822519u >> 8;
}

template <class Value>
__global__ void add_at_random(Value* sums, int bins, int rounds) {
  for (int i = 0; i < rounds; ++i)
    atomicAdd(&sums[scrambled(thread_number() * rounds + i) & (bins - 1)], Value(i));
}

template <class Value>
__global__ void add_in_a_row(Value* sums, int bins, int rounds) {
  for (int i = 0; i < rounds; ++i) atomicAdd(&sums[(thread_number() + i * 4096) & (bins - 1)], Value(i));
}

template <class Value>
__global__ void add_to_one(Value* sum, int lanes, int rounds) {
  for (int i = 0; i < rounds; ++i) {
    if (threadIdx.x % 32 < lanes) atomicAdd(sum, Value(threadIdx.x + i));
  }
}

template <class Value, bool AddsOne>
__global__ void add_in_shared(Value* out, int bins, int rounds) {
  __shared__ Value sums[4096];
  for (int i = threadIdx.x; i < bins; i += blockDim.x) sums[i] = 0;
  __syncthreads();
  for (int i = 0; i < rounds; ++i)
    atomicAdd(&sums[scrambled(thread_number() * rounds + i) & (bins - 1)], Value(AddsOne ? 1 : i + 1));
  __syncthreads();
  if (sums[threadIdx.x & (bins - 1)] == Value(-7)) *out = 1;
}
