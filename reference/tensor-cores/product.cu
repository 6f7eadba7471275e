// Multiplies matrices on tensor cores. A block of four warps makes one tile of c, and each warp a quarter of
// it.

#include <mma.h>

#include "lab.hpp"
#include "self_check.hpp"

using namespace nvcuda;

constexpr int side = 16;  // Of a fragment.
constexpr int tile = 64, depth = 32, threads = 128;
constexpr int padding = 8;  // Spreads a fragment's rows over the banks.

// Zeros beyond the edges add nothing to a sum, so a ragged tile needs no other care.
template <int Height, int Pitch>
__device__ void fill(half (&to)[Height][Pitch], const half* matrix, int top, int left, int height,
                     int width) {
  constexpr int across = Pitch - padding;
#pragma unroll
  for (int done = 0; done < Height * across; done += threads) {
    const int y = (done + threadIdx.x) / across, x = (done + threadIdx.x) % across;
    to[y][x] = top + y < height && left + x < width ? matrix[(top + y) * width + left + x] : half(0.0f);
  }
}

__global__ void product_kernel(const half* a, const half* b, float* c, int rows, int inner, int columns) {
  __shared__ __align__(32) half a_tile[tile][depth + padding];
  __shared__ __align__(32) half b_tile[depth][tile + padding];
  __shared__ __align__(32) float c_tile[tile][tile];
  const int top = blockIdx.y * tile, left = blockIdx.x * tile;
  const int warp = threadIdx.x / 32, y = warp / 2 * 2 * side, x = warp % 2 * 2 * side;

  wmma::fragment<wmma::accumulator, side, side, side, float> sums[4];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0.0f);
  for (int start = 0; start < inner; start += depth) {
    fill(a_tile, a, top, start, rows, inner);
    fill(b_tile, b, start, left, inner, columns);
    __syncthreads();  // The tiles are whole.

    for (int k = 0; k < depth; k += side) {
      wmma::fragment<wmma::matrix_a, side, side, side, half, wmma::row_major> from_a[2];
      wmma::fragment<wmma::matrix_b, side, side, side, half, wmma::row_major> from_b[2];
      for (int i = 0; i < 2; ++i) {
        wmma::load_matrix_sync(from_a[i], &a_tile[y + i * side][k], depth + padding);
        wmma::load_matrix_sync(from_b[i], &b_tile[k][x + i * side], tile + padding);
      }
      for (int i = 0; i < 4; ++i) wmma::mma_sync(sums[i], from_a[i / 2], from_b[i % 2], sums[i]);
    }
    __syncthreads();  // Nobody needs them any more.
  }

  // A fragment is stored whole, so it cannot go straight to a ragged edge of c.
  for (int i = 0; i < 4; ++i)
    wmma::store_matrix_sync(&c_tile[y + i / 2 * side][x + i % 2 * side], sums[i], tile, wmma::mem_row_major);
  __syncthreads();  // The sums are all there.
  for (int i = threadIdx.x; i < tile * tile; i += threads) {
    const int row = top + i / tile, column = left + i % tile;
    if (row < rows && column < columns) c[row * columns + column] = c_tile[i / tile][i % tile];
  }
}

void product(const half* a, const half* b, float* c, int rows, int inner, int columns) {
  const dim3 blocks((columns + tile - 1) / tile, (rows + tile - 1) / tile);
  product_kernel<<<blocks, threads>>>(a, b, c, rows, inner, columns);
  CUDA_CALL(cudaGetLastError());
}
