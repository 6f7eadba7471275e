// What the toolkit's headers make of 8.0 and 9.0. It is compiled for both, and for 8.0 with -G too.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "kernel.cuh"

namespace groups = cooperative_groups;
namespace wmma = nvcuda::wmma;
using BlockBarrier = cuda::barrier<cuda::thread_scope_block>;

KERNEL(reductions) {
  __shared__ groups::block_tile_memory<256> scratch;
  const auto block = groups::this_thread_block(scratch);
  const unsigned i = threadIdx.x;
  out[i] = groups::reduce(groups::tiled_partition<16>(block), in[i], groups::bit_xor<unsigned>());
  out[256 + i] = groups::reduce(groups::tiled_partition<128>(block), int(in[i]), groups::less<int>());
  const unsigned chosen = __ballot_sync(~0u, in[i] % 3 == 0);
  if (in[i] % 3 == 0) out[512 + i] = __reduce_add_sync(chosen, in[i]);
}

KERNEL(many_double_buffers) {
  __shared__ unsigned tiles[2][256];
  const unsigned i = threadIdx.x;
  unsigned sum = 0;
  for (unsigned step = 0; step <= 6; ++step) {
    if (step < 6) __pipeline_memcpy_async(&tiles[step % 2][i], in + step * 256 + thread_index(), 4);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    if (step > 0) sum = sum * 31 + tiles[(step - 1) % 2][255 - i];
    __syncthreads();
  }
  out[thread_index()] = sum;
}

KERNEL(group_copy_of_a_ragged_range) {
  __shared__ unsigned char bytes[1024];
  const auto block = groups::this_thread_block();
  groups::memcpy_async(block, bytes, reinterpret_cast<const unsigned char*>(in), 777);
  groups::wait(block);
  out[threadIdx.x] = bytes[776 - 3 * threadIdx.x];
}

KERNEL(many_copies_at_a_barrier) {
  __shared__ alignas(16) unsigned tile[512];
  __shared__ BlockBarrier barrier;
  const auto block = groups::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, block.size());
  block.sync();
  for (unsigned step = 0; step < 3; ++step) {
    cuda::memcpy_async(block, tile, in + 512 * (blockIdx.x + step), cuda::aligned_size_t<16>(sizeof tile),
                       barrier);
    barrier.arrive_and_wait();
    out[thread_index()] += tile[511 - threadIdx.x] << step;
    barrier.arrive_and_wait();
  }
}

KERNEL(threads_drop_out_of_a_barrier) {
  __shared__ unsigned values[2][256];
  __shared__ BlockBarrier barrier;
  const unsigned i = threadIdx.x;
  if (i == 0) init(&barrier, 256);
  __syncthreads();
  for (unsigned size = 256, side = 0, value = in[i]; size > 1; size /= 2, side ^= 1) {
    values[side][i] = value;
    if (i >= size / 2) return barrier.arrive_and_drop();
    barrier.arrive_and_wait();
    out[i] = value += 3 * values[side][i + size / 2];
  }
}

// With -G this one hangs on an H100.
#ifndef __CUDACC_DEBUG__
KERNEL(producers_and_consumers) {
  __shared__ unsigned tiles[2][128];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const unsigned i = threadIdx.x / 2;
  const bool produces = threadIdx.x % 2 == 0;
  auto pipeline =
      cuda::make_pipeline(groups::this_thread_block(), &state,
                          produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  for (unsigned step = 0; step < 7; ++step) {
    if (produces) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&tiles[step % 2][i], in + 128 * step + i, sizeof(unsigned), pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      out[i] = out[i] * 31 + tiles[step % 2][127 - i];
      pipeline.consumer_release();
    }
  }
}
#endif

KERNEL(brain_floats) {
  const unsigned i = threadIdx.x;
  const __nv_bfloat162 a = __floats2bfloat162_rn(int(in[i]) * 1e-8f, in[i] % 99), b = __lowhigh2highlow(a);
  reinterpret_cast<__nv_bfloat162*>(out)[i] = __hmax2_nan(__hfma2_relu(a, b, a), __hsub2(a, b));
  out[256 + i] = __bfloat162int_rn(a.x) + (a.x < a.y);
  atomicAdd(reinterpret_cast<__nv_bfloat16*>(out + 512) + i % 16, __int2bfloat16_rn(in[i] % 8));
}

/// Each of 8 warps makes one tile of a 32 by 64 product of small whole numbers.
template <class Stored, class Factor, class Sum, int depth>
__device__ void multiply(const unsigned* in, unsigned* out) {
  __shared__ alignas(32) Stored a[32][32], b[32][64];
  for (unsigned i = threadIdx.x; i < 32 * 64; i += blockDim.x) {
    if (i < 32 * 32) a[i / 32][i % 32] = Stored(float(int(in[i] % 9) - 4));
    b[i / 64][i % 64] = Stored(float(int(in[2048 + i] % 9) - 4));
  }
  __syncthreads();
  const unsigned row = threadIdx.x / 128 * 16, column = threadIdx.x / 32 % 4 * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, depth, Factor, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, depth, Factor, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, depth, Sum> sum;
  wmma::fill_fragment(sum, Sum(1.f));
  for (unsigned k = 0; k < 32; k += depth) {
    wmma::load_matrix_sync(left, &a[row][k], 32);
    wmma::load_matrix_sync(right, &b[k][column], 64);
    wmma::mma_sync(sum, left, right, sum);
  }
  wmma::store_matrix_sync(reinterpret_cast<Sum*>(out) + row * 64 + column, sum, 64, wmma::mem_row_major);
}

KERNEL(product_of_halves) { multiply<__half, __half, __half, 16>(in, out); }
KERNEL(product_of_brain_floats) { multiply<__nv_bfloat16, __nv_bfloat16, float, 16>(in, out); }
KERNEL(product_of_tf32) { multiply<float, wmma::precision::tf32, float, 8>(in, out); }
KERNEL(product_of_bytes) { multiply<signed char, signed char, int, 16>(in, out); }
