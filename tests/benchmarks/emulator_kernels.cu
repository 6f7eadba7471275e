// The kernels whose speed on the emulator is measured.

#include <mma.h>

#include <cub/block/block_radix_sort.cuh>

extern "C" __global__ void arithmetic(float* out, int rounds) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  float x = thread * 1e-3f, y = 1;
  unsigned hash = thread;
  for (int i = 0; i < rounds; ++i) {
    hash = hash * 1664525u + 1013904223u;
    hash ^= hash >> 13;
    x = x * 0.999f + y;
    y = y * 0.5f + (hash & 255) * 1e-3f;
  }
  out[thread] = x;
}

extern "C" __global__ void tiled_product(const float* a, const float* b, float* c, int n) {
  constexpr int tile = 16;
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

extern "C" __global__ void vector_add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

extern "C" __global__ void reduction(const float* in, float* total, int n) {
  __shared__ float partial[256];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  partial[threadIdx.x] = i < n ? in[i] : 0;
  for (int stride = 128; stride >= 32; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
  }
  if (threadIdx.x >= 32) return;
  float sum = partial[threadIdx.x];
  for (int stride = 16; stride > 0; stride /= 2) sum += __shfl_down_sync(~0u, sum, stride);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

extern "C" __global__ void mandelbrot(int* counts, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const double c_real = 3.0 * x / n - 2, c_imaginary = 3.0 * y / n - 1.5;
  double real = 0, imaginary = 0;
  int count = 0;
  for (; count < 200 && real * real + imaginary * imaginary < 4; ++count) {
    const double next_real = real * real - imaginary * imaginary + c_real;
    imaginary = 2 * real * imaginary + c_imaginary;
    real = next_real;
  }
  counts[y * n + x] = count;
}

extern "C" __global__ void maths(float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = i * 1e-5f;
  out[i] = expf(-x) * sinf(x) + logf(1 + x) / sqrtf(1 + x);
}

// Single bytes are the worst case for the checkers' memory.
extern "C" __global__ void swap_bytes(unsigned char* bytes, int n) {
  const int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i + 1 >= n) return;
  const unsigned char first = bytes[i];
  bytes[i] = bytes[i + 1];
  bytes[i + 1] = first;
}

extern "C" __global__ void naive_product(const float* a, const float* b, float* c, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

extern "C" __global__ void stencil(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

extern "C" __global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][33];
  const int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += blockDim.y) tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y) out[(left + y) * n + top + x] = tile[x][y];
}

// Blelloch's, of 512 elements in each block.
extern "C" __global__ void scan(const float* in, float* out) {
  __shared__ float sums[512];
  const int t = threadIdx.x, i = blockIdx.x * 512 + t;
  sums[t] = in[i];
  sums[t + 256] = in[i + 256];
  for (int stride = 1; stride <= 256; stride *= 2) {
    __syncthreads();
    const int at = (t + 1) * 2 * stride - 1;
    if (at < 512) sums[at] += sums[at - stride];
  }
  for (int stride = 128; stride > 0; stride /= 2) {
    __syncthreads();
    const int at = (t + 1) * 2 * stride - 1;
    if (at + stride < 512) sums[at + stride] += sums[at];
  }
  __syncthreads();
  out[i] = sums[t];
  out[i + 256] = sums[t + 256];
}

extern "C" __global__ void bitonic_sort(const float* in, float* out) {
  __shared__ float keys[256];
  const int t = threadIdx.x;
  keys[t] = in[blockIdx.x * 256 + t];
  for (int size = 2; size <= 256; size *= 2) {
    for (int stride = size / 2; stride > 0; stride /= 2) {
      __syncthreads();
      const int other = t ^ stride;
      if (other < t || (keys[t] > keys[other]) != ((t & size) == 0)) continue;
      const float key = keys[t];
      keys[t] = keys[other];
      keys[other] = key;
    }
  }
  __syncthreads();
  out[blockIdx.x * 256 + t] = keys[t];
}

// What Thrust's sort is made of.
extern "C" __global__ void radix_sort(const float* in, float* out) {
  using Sort = cub::BlockRadixSort<float, 256, 4>;
  __shared__ Sort::TempStorage storage;
  const int first = (blockIdx.x * 256 + threadIdx.x) * 4;
  float keys[4];
  for (int i = 0; i < 4; ++i) keys[i] = in[first + i];
  Sort(storage).Sort(keys);
  for (int i = 0; i < 4; ++i) out[first + i] = keys[i];
}

extern "C" __global__ void histogram(const unsigned char* in, unsigned* bins, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) atomicAdd(&own[in[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

extern "C" __global__ void global_histogram(const unsigned char* in, unsigned* bins, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1);
}

// A warp for each tile of 16 by 16.
extern "C" __global__ void tensor_product(const half* a, const half* b, float* c, int n) {
  using namespace nvcuda::wmma;
  const int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16, column = blockIdx.x * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(left, a + row * n + k, n);
    load_matrix_sync(right, b + column * n + k, n);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(c + row * n + column, sum, n, mem_row_major);
}
