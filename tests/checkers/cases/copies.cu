// Asynchronous copies, memory barriers and warp-wide reductions.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "cases.cuh"

namespace groups = cooperative_groups;
using BlockBarrier = cuda::barrier<cuda::thread_scope_block>;

__global__ void read_own_copy(const int* in, int* out, bool commit, bool wait) {
  __shared__ int tile[64];
  const int i = threadIdx.x;
  tile[i] = 0;
  __pipeline_memcpy_async(&tile[i], &in[i], 4);  // finds race in no_wait, finds race in no_commit
  if (commit) __pipeline_commit();
  if (wait) __pipeline_wait_prior(0);
  __syncthreads();
  out[i] = tile[i];  // finds race in no_wait, finds race in no_commit
}
CASE(no_wait) { read_own_copy<<<1, 64>>>(Numbers<int>(64), Zeros<int>(64), true, false); }
CASE(no_commit) { read_own_copy<<<1, 64>>>(Numbers<int>(64), Zeros<int>(64), false, true); }
CASE(commit_and_wait) { read_own_copy<<<1, 64>>>(Numbers<int>(64), Zeros<int>(64), true, true); }

enum class Flaw { none, early, unshared, overwritten };

__device__ void fetch(int* to, const int* from) {
  __pipeline_memcpy_async(to, from, 4);  // finds race in early, finds race in unshared, finds race in reused
  __pipeline_commit();
}

__global__ void double_buffer(const int* in, int* out, Flaw flaw) {
  __shared__ int tiles[2][64];
  const int i = threadIdx.x;
#pragma unroll 1
  for (int step = 0; step < 5; ++step) {
    fetch(&tiles[step % 2][i], &in[step * 64 + i]);
    if (step == 0) continue;
    __pipeline_wait_prior(flaw == Flaw::early ? 2 : 1);
    if (flaw != Flaw::unshared) __syncthreads();
    const int* ready = tiles[1 - step % 2];
    out[i] += ready[63 - i];  // finds race in early, finds race in unshared, finds race in reused
    if (flaw != Flaw::overwritten) __syncthreads();
  }
}
CASE(double_buffered) { double_buffer<<<1, 64>>>(Numbers<int>(320), Zeros<int>(64), Flaw::none); }
CASE(early) { double_buffer<<<1, 64>>>(Numbers<int>(320), Zeros<int>(64), Flaw::early); }
CASE(unshared) { double_buffer<<<1, 64>>>(Numbers<int>(320), Zeros<int>(64), Flaw::unshared); }
CASE(reused) { double_buffer<<<1, 64>>>(Numbers<int>(320), Zeros<int>(64), Flaw::overwritten); }

__global__ void copy_vectors(const int* in, int* out, int count) {
  __shared__ alignas(16) int tile[128];
  const int i = 4 * threadIdx.x, gap = 4 * min(max(i + 4 - count, 0), 4);
  int* to = tile + i;
  in += i;
  __pipeline_memcpy_async(to, in, 16, gap);  // finds out-of-bounds in past, finds uninitialized-read in fresh
  __pipeline_commit();
  __pipeline_wait_prior(0);
  out[threadIdx.x] = tile[i] + tile[i + 3];
}
CASE(ragged_source) { copy_vectors<<<1, 32>>>(Numbers<int>(103), Zeros<int>(32), 103); }
CASE(past) { copy_vectors<<<1, 32>>>(Numbers<int>(100), Zeros<int>(32), 104); }
CASE(fresh) { copy_vectors<<<1, 32>>>(Unwritten<int>(128), Zeros<int>(32), 128); }

__global__ void copy_to_pairs(const int* in, int* out, int size) {
  __shared__ int tile[32];
  const int i = threadIdx.x / 2 % size;
  __pipeline_memcpy_async(&tile[i], &in[i], 4);  // finds out-of-bounds in long_target
  __pipeline_commit();
  __pipeline_wait_prior(0);
  if (i < 32) out[threadIdx.x] = tile[i];
}
CASE(same_values_copied_twice) { copy_to_pairs<<<1, 128>>>(Numbers<int>(64), Zeros<int>(128), 32); }
CASE(long_target) { copy_to_pairs<<<1, 66>>>(Numbers<int>(64), Zeros<int>(128), 33); }

__global__ void copy_as_a_group(const int* in, int* out, bool wait) {
  __shared__ int tile[100];
  const auto block = groups::this_thread_block();
  groups::memcpy_async(block, tile, in, sizeof tile);  // finds race in group_does_not_wait
  if (wait) groups::wait(block);
  out[threadIdx.x] = tile[99 - threadIdx.x];  // finds race in group_does_not_wait
}
CASE(group_waits) { copy_as_a_group<<<1, 64>>>(Numbers<int>(100), Zeros<int>(64), true); }
CASE(group_does_not_wait) { copy_as_a_group<<<1, 64>>>(Numbers<int>(100), Zeros<int>(64), false); }

__global__ void copy_at_a_barrier(const int* in, int* out, bool wait_for_readers) {
  __shared__ alignas(16) int tile[256];
  __shared__ BlockBarrier barrier;
  const auto block = groups::this_thread_block();
  const cuda::aligned_size_t<16> size(sizeof tile);
  if (threadIdx.x == 0) init(&barrier, block.size());
  block.sync();
#pragma unroll 1
  for (int step = 0; step < 3; ++step) {
    cuda::memcpy_async(block, tile, in + 256 * step, size, barrier);  // finds race in copy_over_readers
    barrier.arrive_and_wait();
    out[threadIdx.x] += tile[255 - 4 * threadIdx.x];  // finds race in copy_over_readers
    if (wait_for_readers) barrier.arrive_and_wait();
  }
}
CASE(copy_after_readers) { copy_at_a_barrier<<<1, 64>>>(Numbers<int>(768), Zeros<int>(64), true); }
CASE(copy_over_readers) { copy_at_a_barrier<<<1, 64>>>(Numbers<int>(768), Zeros<int>(64), false); }

__global__ void split_barrier(const int* in, int* out, bool write_late) {
  __shared__ int tile[64];
  __shared__ BlockBarrier barrier;
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  if (!write_late) tile[threadIdx.x] = in[threadIdx.x];
  auto token = barrier.arrive();
  if (write_late) tile[threadIdx.x] = in[threadIdx.x] + 1;  // finds race in write_after_arriving
  barrier.wait(std::move(token));
  out[threadIdx.x] = tile[63 - threadIdx.x];  // finds race in write_after_arriving
}
CASE(write_before_arriving) { split_barrier<<<1, 64>>>(Numbers<int>(64), Zeros<int>(64), false); }
CASE(write_after_arriving) { split_barrier<<<1, 64>>>(Numbers<int>(64), Zeros<int>(64), true); }

__global__ void use_a_barrier_at_once() {
  __shared__ BlockBarrier barrier;
  if (threadIdx.x == 0) init(&barrier, 64);  // finds race in barrier_not_published
  barrier.arrive_and_wait();                 // finds race in barrier_not_published
}
CASE(barrier_not_published) { use_a_barrier_at_once<<<1, 64>>>(); }

__global__ void produce_and_consume(const int* in, int* out) {
  __shared__ int tiles[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const int i = threadIdx.x % 64;
  const bool produces = threadIdx.x >= 64;
  auto pipeline =
      cuda::make_pipeline(groups::this_thread_block(), &state,
                          produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  for (int step = 0; step < 6; ++step) {
    if (produces) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&tiles[step % 2][i], in + 64 * step + i, sizeof(int), pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      out[blockIdx.x * 64 + i] += tiles[step % 2][63 - i];
      pipeline.consumer_release();
    }
  }
}
CASE(pipeline_with_roles) { produce_and_consume<<<2, 128>>>(Numbers<int>(384), Zeros<int>(128)); }

__global__ void reduce_tiles(const int* in, int* out) {
  __shared__ groups::block_tile_memory<256> scratch;
  const auto tile = groups::tiled_partition<128>(groups::this_thread_block(scratch));
  const int value = in[threadIdx.x];  // finds uninitialized-read in one_lane_reduces_garbage
  const int sum = groups::reduce(tile, value, groups::plus<int>());
  if (tile.thread_rank() == 0) atomicAdd(out, sum);
}
CASE(tiles_of_several_warps) { reduce_tiles<<<2, 256>>>(Numbers<int>(256), Zeros<int>(1)); }
CASE(one_lane_reduces_garbage) {
  Unwritten<int> in(256);
  cudaMemset(in, 0, 255 * sizeof(int));
  reduce_tiles<<<1, 256>>>(in, Zeros<int>(1));
}
