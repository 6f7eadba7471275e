// Thrust, CUB and cooperative groups, at sizes that leave the last tile partly filled.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <cub/cub.cuh>

#include "cases.cuh"

constexpr int count = 20'011;

struct IsOdd {
  __device__ bool operator()(int value) const { return value % 2 != 0; }
};
struct ByLastDigit {
  __device__ bool operator()(int left, int right) const { return left % 10 < right % 10; }
};

CASE(thrust_reduce_and_scan) {
  Numbers<int> data(count);
  thrust::device_vector<int> sums(count);
  thrust::inclusive_scan(thrust::device, data.data, data + count, sums.begin());
  thrust::reduce(sums.begin(), sums.end());
}
CASE(thrust_select) {
  Numbers<int> data(count);
  Unwritten<int> odd(count);
  thrust::copy_if(thrust::device, data.data, data + count, odd.data, IsOdd());
}
CASE(thrust_radix_sort) {
  Numbers<int> data(count);
  thrust::sort(thrust::device, data.data, data + count);
}
CASE(thrust_merge_sort) {
  Numbers<int> data(count);
  thrust::sort(thrust::device, data.data, data + count, ByLastDigit());
}
CASE(thrust_on_fresh_memory) {
  Unwritten<int> data(100);
  int *first = data, *last = data + 100;
  thrust::reduce(thrust::device, first, last);  // finds uninitialized-read in thrust_on_fresh_memory
}
CASE(cub_histogram) {
  Numbers<int> data(count);
  Unwritten<int> bins(256);
  size_t bytes = 0;
  cub::DeviceHistogram::HistogramEven(nullptr, bytes, data.data, bins.data, 257, 0, 256, count);
  Unwritten<char> scratch(bytes);
  cub::DeviceHistogram::HistogramEven(scratch.data, bytes, data.data, bins.data, 257, 0, 256, count);
}

__global__ void block_primitives(int* data, int valid, bool wait) {
  using Scan = cub::BlockScan<int, 96>;
  using Reduce = cub::BlockReduce<int, 96>;
  __shared__ union {
    Scan::TempStorage scan;
    Reduce::TempStorage reduce;
  } storage;
  int value = data[global_index()];
  Scan(storage.scan).InclusiveSum(value, value);
  __syncthreads();
  const int some = Reduce(storage.reduce).Sum(value, valid);  // finds race in cub_storage_reused
  if (wait) __syncthreads();
  const int all = Reduce(storage.reduce).Sum(value + 1);  // finds race in cub_storage_reused
  if (threadIdx.x == 0) data[global_index()] = some + all;
}
CASE(cub_storage_reused) { block_primitives<<<2, 96>>>(Numbers<int>(192), 70, false); }
CASE(cub_block_primitives) { block_primitives<<<2, 96>>>(Numbers<int>(192), 70, true); }

__global__ void sum_by_groups(const int* in, int* out) {
  namespace groups = cooperative_groups;
  __shared__ int staged[64];
  const auto block = groups::this_thread_block();
  const auto tile = groups::tiled_partition<8>(block);
  staged[threadIdx.x] = in[threadIdx.x];
  tile.sync();
  const int sum = groups::reduce(tile, staged[threadIdx.x ^ 7], groups::plus<int>());
  block.sync();
  if (tile.thread_rank() == 0) atomicAdd(out, sum + staged[63 - threadIdx.x]);
}
CASE(cooperative_tiles) { sum_by_groups<<<1, 64>>>(Numbers<int>(64), Zeros<int>(1)); }

__global__ void add_halves(__half* totals, int stride) {
  totals[threadIdx.x * stride] += __int2half_rn(threadIdx.x + 1);  // finds race in one_half_total
}
CASE(one_half_total) { add_halves<<<1, 64>>>(Zeros<__half>(1), 0); }
CASE(own_half_totals) { add_halves<<<1, 64>>>(Zeros<__half>(64), 1); }

__global__ void add_halves_in_a_block(__half* out, bool with_cub) {
  using Sum = cub::BlockReduce<__half, 64>;
  __shared__ Sum::TempStorage scratch;
  __shared__ __half total;
  const __half own = __int2half_rn(threadIdx.x + 1);
  if (threadIdx.x == 0) total = own;
  __syncthreads();
  if (!with_cub) total += own;  // finds race in one_shared_half_total
  __syncthreads();
  const __half sum = Sum(scratch).Sum(total, 40);
  if (threadIdx.x == 0) *out = sum;
}
CASE(one_shared_half_total) { add_halves_in_a_block<<<1, 64>>>(Zeros<__half>(1), false); }
CASE(halves_summed_by_cub) { add_halves_in_a_block<<<1, 64>>>(Zeros<__half>(1), true); }
