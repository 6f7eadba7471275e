// Barriers that some threads skip, and masks that leave out their caller.

#include "cases.cuh"

__global__ void barrier_in_a_branch(const int* in, int* out, int waiting) {
  __shared__ int staged[64];
  staged[threadIdx.x] = in[threadIdx.x];
  if (threadIdx.x < waiting) {
    __syncthreads();  // finds barrier-divergence in warp_skips, finds barrier-divergence in lanes_skip
    out[threadIdx.x] = staged[63 - threadIdx.x];
  }
  atomicAdd(out + 64, 1);  // finds barrier-divergence in warp_skips, finds barrier-divergence in lanes_skip
}
CASE(warp_skips) { barrier_in_a_branch<<<1, 64>>>(Numbers<int>(64), Zeros<int>(65), 32); }
CASE(lanes_skip) { barrier_in_a_branch<<<1, 64>>>(Numbers<int>(64), Zeros<int>(65), 50); }
CASE(all_take_the_branch) { barrier_in_a_branch<<<1, 64>>>(Numbers<int>(64), Zeros<int>(65), 64); }
CASE(none_take_the_branch) { barrier_in_a_branch<<<1, 64>>>(Numbers<int>(64), Zeros<int>(65), 0); }

// This compiles to the same code as an early exit that stores `value`.
__global__ void barrier_before_one_store(const int* in, int* out, int waiting) {
  __shared__ int staged[64];
  int value = in[threadIdx.x];
  if (threadIdx.x < waiting) {
    staged[threadIdx.x] = value;
    __syncthreads();  // notes barrier-divergence in skips_to_the_last_store
    value += staged[0];
  }
  out[threadIdx.x] = value;  // notes barrier-divergence in skips_to_the_last_store
}
CASE(skips_to_the_last_store) { barrier_before_one_store<<<1, 64>>>(Numbers<int>(64), Zeros<int>(64), 32); }

__global__ void barrier_in_each_branch(const int* in, int* out, int split) {
  __shared__ int staged[64];
  if (threadIdx.x < split) {
    staged[threadIdx.x] = in[threadIdx.x];
    __syncthreads();  // finds barrier-divergence in two_barriers
    atomicAdd(out, staged[63 - threadIdx.x]);
  } else {
    staged[threadIdx.x] = 0;
    __syncthreads();  // finds barrier-divergence in two_barriers
    out[threadIdx.x] = staged[1];
  }
}
CASE(two_barriers) { barrier_in_each_branch<<<1, 64>>>(Numbers<int>(64), Zeros<int>(64), 32); }
CASE(one_of_two_barriers) { barrier_in_each_branch<<<1, 64>>>(Numbers<int>(64), Zeros<int>(64), 64); }

__global__ void leave_early(const int* in, int* out, int n) {
  __shared__ int staged[64];
  if (global_index() >= n) return;
  staged[threadIdx.x] = in[global_index()];
  __syncthreads();
  out[global_index()] = staged[0];
}
CASE(exit_before_barrier) { leave_early<<<2, 64>>>(Numbers<int>(75), Zeros<int>(75), 75); }

__global__ void pad_and_leave(const int* in, int* out, int n) {
  __shared__ int staged[64];
  if (threadIdx.x >= n) {
    out[threadIdx.x] = 0;
    return;
  }
  staged[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = staged[n - 1 - threadIdx.x];
}
CASE(work_then_exit) { pad_and_leave<<<1, 64>>>(Numbers<int>(64), Zeros<int>(64), 41); }

__global__ void retire_halves(const int* in, int* out) {
  __shared__ int partial[128];
  partial[threadIdx.x] = in[threadIdx.x];
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x >= step) return;
    partial[threadIdx.x] += partial[threadIdx.x + step];
  }
  *out = partial[0];
}
CASE(threads_retire) { retire_halves<<<1, 128>>>(Numbers<int>(128), Zeros<int>(1)); }

__global__ void stride_with_barriers(int* data, int n) {
  __shared__ int staged[64];
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    staged[threadIdx.x] = data[i];
    __syncthreads();  // notes barrier-divergence in fewer_rounds_then_exit
    const int first = staged[0];
    __syncthreads();
    data[i] = first;
  }
}  // notes barrier-divergence in fewer_rounds_then_exit
CASE(fewer_rounds_then_exit) { stride_with_barriers<<<1, 64>>>(Numbers<int>(330), 330); }

__global__ void first_thread_waits(const int* in, int* out) {
  __shared__ int staged[32];
  staged[threadIdx.x] = in[threadIdx.x];
  if (threadIdx.x == 0) {
    __syncthreads();  // notes barrier-divergence in barrier_for_one_thread
    *out = staged[1];
  }
}  // notes barrier-divergence in barrier_for_one_thread
CASE(barrier_for_one_thread) { first_thread_waits<<<2, 32>>>(Numbers<int>(32), Zeros<int>(1)); }

__global__ void count_votes(const int* in, int* out) {
  out[threadIdx.x] = __syncthreads_count(in[threadIdx.x] > 100) + __syncthreads_or(threadIdx.x == 3);
}
CASE(barriers_that_vote) { count_votes<<<1, 70>>>(Numbers<int>(70), Zeros<int>(70)); }

__global__ void hand_over_by_name(int* out) {
  __shared__ int staged[32];
  if (threadIdx.x < 32) {
    staged[threadIdx.x] = threadIdx.x;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[threadIdx.x] = staged[threadIdx.x - 32];
  }
}
CASE(named_barrier) { hand_over_by_name<<<1, 64>>>(Zeros<int>(64)); }

__global__ void sync_some_lanes(int* out, int callers) {
  if (threadIdx.x >= callers) return;
  out[threadIdx.x] = 1;
  __syncwarp(0x0000ffff);  // finds barrier-divergence in caller_not_in_mask
  out[32 + threadIdx.x] = 2;
}
CASE(caller_not_in_mask) { sync_some_lanes<<<1, 32>>>(Zeros<int>(64), 17); }
CASE(callers_in_mask) { sync_some_lanes<<<1, 32>>>(Zeros<int>(64), 16); }

__global__ void broadcast_in_short_warp(int* data) {
  data[threadIdx.x] = __shfl_sync(~0u, data[threadIdx.x], 0);
}
CASE(full_mask_in_a_short_warp) { broadcast_in_short_warp<<<1, 40>>>(Numbers<int>(40)); }
