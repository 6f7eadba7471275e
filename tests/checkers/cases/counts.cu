// Transposes and matrix products, whose counts are compared with Nsight Compute's.

#include "cases.cuh"

constexpr int side = 256;

__global__ void transpose_naive(const float* in, float* out, int n) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  if (x < n && y < n) out[x * n + y] = in[y * n + x];
}

template <int Padding>
__global__ void transpose_tiled(const float* in, float* out, int n) {
  __shared__ float tile[32][32 + Padding];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  if (x < n && y < n) tile[threadIdx.y][threadIdx.x] = in[y * n + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  if (x < n && y < n) out[y * n + x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void multiply_naive(const float* a, const float* b, float* c, int n) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

__global__ void multiply_tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float tile_a[16][16];
  __shared__ float tile_b[16][16];
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int base = 0; base < n; base += 16) {
    tile_a[threadIdx.y][threadIdx.x] = a[y * n + base + threadIdx.x];
    tile_b[threadIdx.y][threadIdx.x] = b[(base + threadIdx.y) * n + x];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += tile_a[threadIdx.y][k] * tile_b[k][threadIdx.x];
    __syncthreads();
  }
  c[y * n + x] = sum;
}

template <class Element>
__global__ void through_shared(const Element* in, Element* out, int stride) {
  __shared__ Element staged[1024];
  staged[threadIdx.x * stride] = in[global_index()];
  __syncthreads();
  out[global_index()] = staged[(threadIdx.x ^ 32) * stride];
}

static void transpose(void (*kernel)(const float*, float*, int), int n) {
  kernel<<<dim3((n + 31) / 32, (n + 31) / 32), dim3(32, 32)>>>(Numbers<float>(n * n), Unwritten<float>(n * n),
                                                               n);
}
static void multiply(void (*kernel)(const float*, const float*, float*, int), int n) {
  kernel<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(Numbers<float>(n * n), Numbers<float>(n * n),
                                                 Unwritten<float>(n * n), n);
}
template <class Element>
static void stage(int stride) {
  through_shared<Element><<<16, 64>>>(Zeros<Element>(1024), Unwritten<Element>(1024), stride);
}

CASE(naive_transpose) { transpose(transpose_naive, side); }
CASE(tiled_transpose) { transpose(transpose_tiled<0>, side); }
CASE(padded_transpose) { transpose(transpose_tiled<1>, side); }
CASE(ragged_transpose) { transpose(transpose_tiled<0>, side - 5); }
CASE(naive_product) { multiply(multiply_naive, side / 2); }
CASE(tiled_product) { multiply(multiply_tiled, side / 2); }
CASE(consecutive_bytes) { stage<char>(1); }
CASE(consecutive_doubles) { stage<double>(1); }
CASE(strided_doubles) { stage<double>(4); }
CASE(consecutive_vectors) { stage<float4>(1); }
CASE(strided_vectors) { stage<float4>(2); }
