// Multiplies two matrices of half-precision numbers on the card's tensor cores.
//
//   nvcc -O2 -arch=native product.cu -o product && ./product [SIDE]

#include <mma.h>

#include "lab.hpp"
#include "self_check.hpp"

using namespace nvcuda;

__global__ void product_kernel(const half* a, const half* b, float* c, int rows, int inner, int columns) {
  // TODO 1: the tiled product, with tiles of `half` in shared memory and sums in `float`.
  // TODO 3: let each warp multiply the tiles with wmma, and bring its sums out through shared memory.
  // TODO 4: let a block make 64 x 64 elements of c, and each warp 2 x 2 fragments of them.
}

// c = a b, where a is rows x inner, b is inner x columns and c is rows x columns. All are on the card.
void product(const half* a, const half* b, float* c, int rows, int inner, int columns) {
  // TODO 2: launch a grid that covers c, and check the launch.
}
