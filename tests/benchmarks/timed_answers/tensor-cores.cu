// Ways to multiply matrices of halves, with sides that are multiples of 64. estimate_benchmark defines ANSWER
// as one of them.

#include <mma.h>

using namespace nvcuda::wmma;

template <int Side, bool HasTiles>
__global__ void scalar_kernel(const half* a, const half* b, float* c, int inner, int columns) {
  __shared__ float a_tile[Side][Side], b_tile[Side][Side];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * Side + y, column = blockIdx.x * Side + x;
  float sum = 0;
  for (int k = 0; !HasTiles && k < inner; ++k)
    sum += float(a[row * inner + k]) * float(b[k * columns + column]);
  for (int start = 0; HasTiles && start < inner; start += Side) {
    a_tile[y][x] = a[row * inner + start + x];
    b_tile[y][x] = b[(start + y) * columns + column];
    __syncthreads();
    for (int k = 0; k < Side; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * columns + column] = sum;
}

template <int Side, bool HasTiles>
void scalar(const half* a, const half* b, float* c, int rows, int inner, int columns) {
  scalar_kernel<Side, HasTiles>
      <<<dim3(columns / Side, rows / Side), dim3(Side, Side)>>>(a, b, c, inner, columns);
}

/// A block has `Warps` x `Warps` warps, and each makes one fragment.
template <int Warps, bool HasTiles>
__global__ void fragment_kernel(const half* a, const half* b, float* c, int inner, int columns) {
  constexpr int side = 16 * Warps;
  __shared__ __align__(32) half a_tile[side][16], b_tile[16][side];
  const int top = blockIdx.y * side, left = blockIdx.x * side;
  const int y = threadIdx.x / 32 / Warps * 16, x = threadIdx.x / 32 % Warps * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> from_a;
  fragment<matrix_b, 16, 16, 16, half, row_major> from_b;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0.0f);
  for (int k = 0; k < inner; k += 16) {
    for (int i = threadIdx.x; HasTiles && i < 16 * side; i += blockDim.x) {
      a_tile[i / 16][i % 16] = a[(top + i / 16) * inner + k + i % 16];
      b_tile[i / side][i % side] = b[(k + i / side) * columns + left + i % side];
    }
    if (HasTiles) __syncthreads();
    load_matrix_sync(from_a, HasTiles ? a_tile[y] : &a[(top + y) * inner + k], HasTiles ? 16 : inner);
    load_matrix_sync(from_b, HasTiles ? &b_tile[0][x] : &b[k * columns + left + x],
                     HasTiles ? side : columns);
    mma_sync(sums, from_a, from_b, sums);
    if (HasTiles) __syncthreads();
  }
  store_matrix_sync(&c[(top + y) * columns + left + x], sums, columns, mem_row_major);
}

template <int Warps, bool HasTiles>
void fragments(const half* a, const half* b, float* c, int rows, int inner, int columns) {
  const dim3 blocks(columns / (16 * Warps), rows / (16 * Warps));
  fragment_kernel<Warps, HasTiles><<<blocks, 32 * Warps * Warps>>>(a, b, c, inner, columns);
}

void product(const half* a, const half* b, float* c, int rows, int inner, int columns) {
  ANSWER(a, b, c, rows, inner, columns);
}
