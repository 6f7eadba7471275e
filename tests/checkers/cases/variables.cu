// A thread's own variables and stack, and extern shared arrays that overlap.

#include "cases.cuh"

__global__ void sum_column(const float* in, float* out, int rows) {
  float sum;
  for (int r = 0; r < rows; ++r) sum += in[r * 32 + threadIdx.x];  // finds uninitialized-read in unset_sum
  out[threadIdx.x] = sum;
}
CASE(unset_sum) { sum_column<<<1, 32>>>(Numbers<float>(160), Zeros<float>(32), 5); }

// nvcc unrolls the loop, and puts NaN in place of the first sum.
__global__ void sum_three(const float* in, float* out) {
  float sum;
  for (int r = 0; r < 3; ++r) sum += in[r];  // finds uninitialized-read in unset_sum_unrolled
  *out = sum;
}
CASE(unset_sum_unrolled) { sum_three<<<1, 1>>>(Numbers<float>(3), Zeros<float>(1)); }

__global__ void mark_gaps(const float* in, float* out) {
  const float value = in[threadIdx.x];
  out[threadIdx.x] = (value > 100 ? nanf("") : value) * in[0];
}
CASE(nan_on_purpose) { mark_gaps<<<1, 32>>>(Numbers<float>(32), Zeros<float>(32)); }

__global__ void add_ragged(const float* in, float* total, int n, bool guards) {
  float value;
  if (global_index() < n) value = in[global_index()];
  if (!guards || in[global_index() % n] + global_index() < n)
    atomicAdd(total, value);  // finds uninitialized-read in unset_in_the_last_block
}
CASE(unset_in_the_last_block) {
  add_ragged<<<100, 512>>>(Numbers<float>(51190), Zeros<float>(1), 51190, false);
}
CASE(unset_and_unused) { add_ragged<<<2, 256>>>(Numbers<float>(500), Zeros<float>(1), 500, true); }

__global__ void largest_from_the_first(const float* in, float* out, int n) {
  float best;
  for (int i = 0; i < n; ++i) {
    if (i == 0 || in[i] > best) best = in[i];
  }
  *out = best;
}
CASE(set_in_the_first_round) { largest_from_the_first<<<1, 1>>>(Numbers<float>(9), Zeros<float>(1), 9); }

__global__ void broadcast_ticket(int* next, int* out) {
  int first;
  if (threadIdx.x == 0) first = atomicAdd(next, 32);
  out[__shfl_sync(~0u, first, 0) + threadIdx.x] = 1;
}
CASE(set_in_one_lane_and_shuffled) { broadcast_ticket<<<2, 32>>>(Zeros<int>(1), Zeros<int>(64)); }

// nvcc drops the additions and the store, and leaves the shuffles.
__global__ void total_of_warps(const int* in, int* out) {
  __shared__ int of_warp[2];
  int sum;
  for (int k = 0; k < 2; ++k) sum += in[k * 64 + threadIdx.x];
  for (int d = 16; d > 0; d /= 2)
    sum += __shfl_down_sync(~0u, sum, d);  // finds uninitialized-read in unset_sum_shuffled
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 2) atomicAdd(out, of_warp[threadIdx.x]);
}
CASE(unset_sum_shuffled) { total_of_warps<<<1, 64>>>(Numbers<int>(128), Zeros<int>(1)); }

struct Hit {
  int is_found;
  float distance;
};
__global__ void trace(const float* in, Hit* hits) {
  Hit hit;
  hit.is_found = in[threadIdx.x] > 100;
  if (hit.is_found) hit.distance = in[threadIdx.x + 32];
  hits[threadIdx.x] = hit;
}
CASE(unused_field_stored) { trace<<<1, 32>>>(Numbers<float>(64), Zeros<Hit>(32)); }

__global__ void tally(const int* in, int* out, int cleared) {
  unsigned char bins[8];
  for (int i = 0; i < cleared; ++i) bins[i] = 0;
  for (int i = 0; i < 16; ++i) ++bins[(*in + i) % 8];  // finds uninitialized-read in local_array_half_cleared
  out[threadIdx.x] = bins[threadIdx.x % 8];
}
CASE(local_array_half_cleared) { tally<<<1, 64>>>(Numbers<int>(1), Zeros<int>(64), 4); }
CASE(local_array_cleared) { tally<<<1, 64>>>(Numbers<int>(1), Zeros<int>(64), 8); }

__device__ __noinline__ void fill_with(int* items, int count, int value) {
  for (int i = 0; i < count; ++i) items[i] = value;
}
__global__ void fill_by_call(int* out, int count) {
  int items[8];
  fill_with(items, count, 3);
  out[threadIdx.x] = items[threadIdx.x % 8];  // finds uninitialized-read in callee_fills_too_few
}
CASE(callee_fills_too_few) { fill_by_call<<<1, 32>>>(Zeros<int>(32), 7); }
CASE(callee_fills_all) { fill_by_call<<<1, 32>>>(Zeros<int>(32), 8); }

__global__ void fill_two(int* out, int count, bool swaps) {
  int first[8], second[8];
  for (int i = 0; i < count; ++i) first[i] = i;  // finds out-of-bounds in first_local_array_overrun
  for (int i = 0; i < 8; ++i) second[i] = out[i];
  int* chosen = swaps && threadIdx.x % 2 == 0 ? first : second;
  out[8 + threadIdx.x] = chosen[threadIdx.x % 8];
}
CASE(first_local_array_overrun) { fill_two<<<1, 32>>>(Zeros<int>(40), 9, true); }
CASE(either_local_array) { fill_two<<<1, 32>>>(Zeros<int>(40), 8, true); }

__global__ void read_back(int* out, int back) {
  int first[8], second[8];
  for (int i = 0; i < 8; ++i) first[i] = second[7 - i] = out[i];
  const int i = threadIdx.x % 8;
  out[8 + threadIdx.x] = first[i] + second[i - back];  // finds out-of-bounds in second_local_array_underrun
}
CASE(second_local_array_underrun) { read_back<<<1, 32>>>(Zeros<int>(40), 1); }

__device__ __noinline__ int descend(int depth) {
  volatile int scratch[16];
  scratch[depth % 16] = depth;
  if (depth == 0) return 0;
  return descend(depth - 1) + scratch[depth % 16];  // finds out-of-bounds in deep_recursion
}
__global__ void walk(int* out, int depth) { *out = descend(depth); }
CASE(deep_recursion) { walk<<<1, 1>>>(Zeros<int>(1), 20); }
CASE(shallow_recursion) { walk<<<1, 1>>>(Zeros<int>(1), 6); }
CASE(deep_recursion_with_a_larger_stack) {
  cudaDeviceSetLimit(cudaLimitStackSize, 8192);
  walk<<<1, 1>>>(Zeros<int>(1), 50);
}

__device__ __noinline__ int from_large_table(int i) {
  volatile int table[1024];
  table[i] = i;
  return table[i];
}
__global__ void look_up(int* out) { out[threadIdx.x] = from_large_table(threadIdx.x); }
CASE(large_frame_without_recursion) { look_up<<<1, 32>>>(Zeros<int>(32)); }

__global__ void weigh(const int* in, int* out, int offset) {
  extern __shared__ int values[];
  extern __shared__ int weights[];
  values[threadIdx.x] = in[threadIdx.x];
  weights[offset + 63 - threadIdx.x] = threadIdx.x;  // finds race in extern_arrays_overlap
  __syncthreads();
  out[threadIdx.x] = values[1] * weights[offset + 2];  // finds race in extern_arrays_overlap
}
CASE(extern_arrays_overlap) { weigh<<<1, 64, 512>>>(Numbers<int>(64), Zeros<int>(64), 0); }
CASE(extern_arrays_apart) { weigh<<<1, 64, 512>>>(Numbers<int>(64), Zeros<int>(64), 64); }

__device__ void add_upper_half() {
  extern __shared__ int scratch[];
  if (threadIdx.x < 32) scratch[threadIdx.x] += scratch[threadIdx.x + 32];
  __syncthreads();
}
__global__ void fold(const int2* in, int* out) {
  extern __shared__ int singles[];
  extern __shared__ int2 pairs[];
  singles[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x < 20) pairs[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[64 + threadIdx.x] = singles[threadIdx.x];
  __syncthreads();
  add_upper_half();
  out[threadIdx.x] = singles[threadIdx.x % 32];
}
CASE(one_memory_by_three_names) {
  fold<<<1, 64, 256>>>(reinterpret_cast<int2*>(Numbers<int>(40).data), Zeros<int>(128));
}
