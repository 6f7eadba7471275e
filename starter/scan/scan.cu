// Running totals of an array on the card.
//
//   nvcc -O2 scan.cu -o scan && ./scan [LENGTH]

#include "lab.hpp"
#include "self_check.hpp"

constexpr int longest = 1 << 24;
constexpr int threads = 256;
constexpr int chunk_size = threads * 32;

// Room on the card for one number for each chunk. Kernels use it by name.
__device__ int chunk_totals[longest / chunk_size];

// TODO 1: a __device__ function that scans one value from each thread of the block.

// TODO 2: a __device__ function with which one block scans a range of any length, starting from a carry.

// TODO 3: three kernels: add up each chunk, scan chunk_totals, and scan each chunk.

// Sets out[i] to in[0] + ... + in[i], for n up to `longest`. Both pointers are to the card's memory.
void scan(const int* in, int* out, int n) {
  // TODO 4: launch them, unless n is 0, and check the launches.
}
