// Running totals in three launches: add up each chunk, scan those totals, then scan each chunk from the
// total of all before it.

#include "lab.hpp"
#include "self_check.hpp"

constexpr int longest = 1 << 24;
constexpr int threads = 256;
constexpr int warps = threads / 32;
constexpr int chunk_size = threads * 32;

__device__ int chunk_totals[longest / chunk_size];

struct Scanned {
  int up_to_me;
  int whole_block;
};

// Every thread of the block must call this.
__device__ Scanned block_scan(int value) {
  __shared__ int warp_totals[warps];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int distance = 1; distance < 32; distance *= 2) {
    const int earlier = __shfl_up_sync(0xffffffff, value, distance);
    if (lane >= distance) value += earlier;
  }
  if (lane == 31) warp_totals[warp] = value;
  __syncthreads();

  Scanned result = {value, 0};
  for (int other = 0; other < warps; ++other) {
    if (other < warp) result.up_to_me += warp_totals[other];
    result.whole_block += warp_totals[other];
  }
  __syncthreads();  // The next call overwrites warp_totals.
  return result;
}

// One block walks from begin to end, and carries the total so far from each stretch to the next.
__device__ void scan_range(const int* in, int* out, int begin, int end, int carry) {
  for (int start = begin; start < end; start += threads) {
    const int i = start + threadIdx.x;
    const Scanned scanned = block_scan(i < end ? in[i] : 0);
    if (i < end) out[i] = carry + scanned.up_to_me;
    carry += scanned.whole_block;
  }
}

__global__ void add_up_chunks(const int* in, int n) {
  const int begin = blockIdx.x * chunk_size, end = min(begin + chunk_size, n);
  int mine = 0;
  for (int i = begin + threadIdx.x; i < end; i += threads) mine += in[i];
  const int total = block_scan(mine).whole_block;
  if (threadIdx.x == 0) chunk_totals[blockIdx.x] = total;
}

__global__ void scan_totals(int chunks) { scan_range(chunk_totals, chunk_totals, 0, chunks, 0); }

__global__ void scan_chunks(const int* in, int* out, int n) {
  const int begin = blockIdx.x * chunk_size, end = min(begin + chunk_size, n);
  scan_range(in, out, begin, end, blockIdx.x == 0 ? 0 : chunk_totals[blockIdx.x - 1]);
}

void scan(const int* in, int* out, int n) {
  if (n == 0) return;
  const int chunks = (n + chunk_size - 1) / chunk_size;
  add_up_chunks<<<chunks, threads>>>(in, n);
  scan_totals<<<1, threads>>>(chunks);
  scan_chunks<<<chunks, threads>>>(in, out, n);
  CUDA_CALL(cudaGetLastError());
}
