// Tensor cores.

#include <mma.h>

#include "cases.cuh"

namespace wmma = nvcuda::wmma;
using Left = wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major>;
using Right = wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major>;
using Sum = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void multiply(const __half* a, const __half* b, float* c, int stride) {
  Left left;
  Right right;
  Sum sum;
  wmma::load_matrix_sync(left, a, stride);  // finds out-of-bounds in long_stride
  wmma::load_matrix_sync(right, b, 16);     // finds uninitialized-read in fresh_factor
  wmma::fill_fragment(sum, 0.f);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
}
CASE(one_tile) { multiply<<<1, 32>>>(Numbers<__half>(256), Numbers<__half>(256), Unwritten<float>(256), 16); }
CASE(long_stride) {
  multiply<<<1, 32>>>(Numbers<__half>(256), Numbers<__half>(256), Unwritten<float>(256), 24);
}
CASE(fresh_factor) {
  multiply<<<1, 32>>>(Numbers<__half>(256), Unwritten<__half>(256), Unwritten<float>(256), 16);
}

/// Multiplies `size` rows by `size` columns, to the given depth, in tiles that it fills no further.
__global__ void multiply_a_corner(const __half* in, float* out, int size, int depth, bool wait) {
  __shared__ alignas(32) __half a[256], b[256];
  __shared__ alignas(32) float c[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) {
    if (i / 16 < size && i % 16 < depth) a[i] = in[i];  // finds race in unready
  }
  for (int i = threadIdx.x; i < 256 && threadIdx.x < 32; i += 32) {
    if (i % 16 < size) b[i] = in[i];
  }
  if (wait) __syncthreads();
  if (threadIdx.x >= 32) return;
  Left left;
  Right right;
  Sum sum;
  wmma::load_matrix_sync(left, a, 16);  // finds race in unready, finds uninitialized-read in ragged_depth
  wmma::load_matrix_sync(right, b, 16);
  wmma::fill_fragment(sum, 0.f);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
  for (int i = threadIdx.x; i < 256; i += 32) {
    if (i / 16 < size && i % 16 < size) out[i] = c[i];
  }
}
CASE(ragged_edges) { multiply_a_corner<<<1, 64>>>(Numbers<__half>(256), Zeros<float>(256), 11, 16, true); }
CASE(ragged_depth) { multiply_a_corner<<<1, 64>>>(Numbers<__half>(256), Zeros<float>(256), 16, 12, true); }
CASE(unready) { multiply_a_corner<<<1, 64>>>(Numbers<__half>(256), Zeros<float>(256), 16, 16, false); }

__global__ void store_own_number(float* c, int step) {
  Sum sum;
  wmma::fill_fragment(sum, blockIdx.x + 1.f);
  c += blockIdx.x * step;
  wmma::store_matrix_sync(c, sum, 32, wmma::mem_row_major);  // finds race in tiles_overlap
}
CASE(tiles_side_by_side) { store_own_number<<<2, 32>>>(Zeros<float>(512), 16); }
CASE(tiles_overlap) { store_own_number<<<2, 32>>>(Zeros<float>(512), 8); }

__global__ void store_by_some_lanes(float* c) {
  Sum sum;
  wmma::fill_fragment(sum, 1.f);
  wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);  // finds barrier-divergence in half_a_warp
}
CASE(half_a_warp) { store_by_some_lanes<<<1, 16>>>(Zeros<float>(256)); }

/// Loads four tiles whose lines lie `stride` words apart.
__global__ void load_tiles(unsigned* out, int stride) {
  __shared__ alignas(16) unsigned words[32 * 36];
  for (int i = threadIdx.x; i < 32 * 36; i += 32) words[i] = i;
  const unsigned line = __cvta_generic_to_shared(words + threadIdx.x * stride);
  unsigned a, b, c, d;
  __syncwarp();
#define LOAD_FOUR_TILES "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
  asm(LOAD_FOUR_TILES : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"(line));  // finds out-of-bounds in far_lines
  out[threadIdx.x] = a + b + c + d;
}
CASE(lines_in_one_bank) { load_tiles<<<1, 32>>>(Zeros<unsigned>(32), 32); }
CASE(padded_lines) { load_tiles<<<1, 32>>>(Zeros<unsigned>(32), 36); }
CASE(far_lines) { load_tiles<<<1, 32>>>(Zeros<unsigned>(32), 40); }
