// Races within a warp, between warps and between blocks.

#include "cases.cuh"

__global__ void reverse_block(int* data, bool wait) {
  __shared__ int staged[128];
  staged[threadIdx.x] = data[threadIdx.x];  // finds race in missing_barrier
  if (wait) __syncthreads();
  data[threadIdx.x] = staged[127 - threadIdx.x];  // finds race in missing_barrier
}
CASE(missing_barrier) { reverse_block<<<1, 128>>>(Numbers<int>(128), false); }
CASE(with_barrier) { reverse_block<<<1, 128>>>(Numbers<int>(128), true); }

__global__ void sum_tiles(const float* in, float* out, int tiles, bool wait) {
  __shared__ float tile[64];
  float sum = 0;
  for (int i = 0; i < tiles; ++i) {
    tile[threadIdx.x] = in[i * 64 + threadIdx.x];  // finds race in tile_reused, notes race in tile_of_zeros
    __syncthreads();
    for (int k = 0; k < 64; ++k) sum += tile[k];  // finds race in tile_reused, notes race in tile_of_zeros
    if (wait) __syncthreads();
  }
  out[threadIdx.x] = sum;
}
CASE(tile_reused) { sum_tiles<<<1, 64>>>(Numbers<float>(192), Zeros<float>(64), 3, false); }
CASE(tile_of_zeros) { sum_tiles<<<1, 64>>>(Zeros<float>(192), Zeros<float>(64), 3, false); }
CASE(tile_reused_after_barrier) { sum_tiles<<<1, 64>>>(Numbers<float>(192), Zeros<float>(64), 3, true); }

__global__ void sum_in_lockstep(const int* in, int* out) {
  __shared__ volatile int partial[32];
  const int t = threadIdx.x;
  partial[t] = in[t];
  __syncwarp();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) partial[t] = partial[t] + partial[t + step];  // finds race in volatile_warp_sum
  }
  if (t == 0) *out = partial[0];
}
CASE(volatile_warp_sum) { sum_in_lockstep<<<1, 32>>>(Numbers<int>(32), Zeros<int>(1)); }

__global__ void swap_neighbours(int* data, int distance) {
  __shared__ int staged[32];
  const int t = threadIdx.x;
  staged[t] = data[t];  // finds race in syncwarp_of_the_wrong_half
  __syncwarp(t < 16 ? 0x0000ffff : 0xffff0000);
  data[t] = staged[t ^ distance];  // finds race in syncwarp_of_the_wrong_half
}
CASE(syncwarp_of_the_wrong_half) { swap_neighbours<<<1, 32>>>(Numbers<int>(32), 16); }
CASE(syncwarp_of_each_half) { swap_neighbours<<<1, 32>>>(Numbers<int>(32), 1); }

__global__ void swap_across_syncwarp(int* data, int distance) {
  __shared__ int staged[64];
  staged[threadIdx.x] = data[threadIdx.x];  // finds race in syncwarp_between_warps
  __syncwarp();
  data[threadIdx.x] = staged[threadIdx.x ^ distance];  // finds race in syncwarp_between_warps
}
CASE(syncwarp_between_warps) { swap_across_syncwarp<<<1, 64>>>(Numbers<int>(64), 32); }
CASE(syncwarp_within_a_warp) { swap_across_syncwarp<<<1, 64>>>(Numbers<int>(64), 31); }

__global__ void count_plainly(const int* in, int* bins) {
  bins[in[global_index()] % 8]++;  // finds race in plain_histogram
}
__global__ void count_atomically(const int* in, int* bins) { atomicAdd(&bins[in[global_index()] % 8], 1); }
CASE(plain_histogram) { count_plainly<<<4, 64>>>(Numbers<int>(256), Zeros<int>(8)); }
CASE(atomic_histogram) { count_atomically<<<4, 64>>>(Numbers<int>(256), Zeros<int>(8)); }

__global__ void count_with_volatile(volatile int* counter) {
  *counter = *counter + 1;  // finds race in volatile_counter
}
CASE(volatile_counter) { count_with_volatile<<<4, 1>>>(Zeros<int>(1)); }

__global__ void clear_then_count(int* counter) {
  if (global_index() == 0) *counter = 0;  // finds race in cleared_by_one_block
  __syncthreads();
  atomicAdd(counter, 1);  // finds race in cleared_by_one_block
}
CASE(cleared_by_one_block) { clear_then_count<<<2, 64>>>(Zeros<int>(1)); }
CASE(cleared_by_the_only_block) { clear_then_count<<<1, 64>>>(Zeros<int>(1)); }

__global__ void blur(const float* in, float* out, int n) {
  const int i = global_index();
  if (i > 0 && i < n - 1) out[i] = (in[i - 1] + in[i + 1]) / 2;  // finds race in stencil_in_place
}
CASE(stencil_in_place) {
  Numbers<float> data(256);
  blur<<<4, 64>>>(data, data, 256);
}
CASE(stencil_back_and_forth) {
  Numbers<float> first(256), second(256);
  blur<<<4, 64>>>(first, second, 256);
  blur<<<4, 64>>>(second, first, 256);
}

__global__ void reverse_grid(int* data) {
  const int n = gridDim.x * blockDim.x;
  const int value = data[n - 1 - global_index()];  // finds race in barrier_across_blocks
  __syncthreads();
  data[global_index()] = value;  // finds race in barrier_across_blocks
}
CASE(barrier_across_blocks) { reverse_grid<<<2, 64>>>(Numbers<int>(128)); }
CASE(barrier_in_one_block) { reverse_grid<<<1, 128>>>(Numbers<int>(128)); }

__global__ void store_index(int* out, int factor) {
  *out = 7 + factor * global_index();  // finds race in different_values
}
CASE(different_values) { store_index<<<1, 2>>>(Zeros<int>(1), 1); }
CASE(same_value) { store_index<<<4, 64>>>(Zeros<int>(1), 0); }

__global__ void all_set_then_read(int* out) {
  __shared__ volatile int base;
  base = blockIdx.x * 100;
  out[global_index()] = base + threadIdx.x;
}
CASE(same_value_then_read) { all_set_then_read<<<2, 96>>>(Zeros<int>(192)); }

__global__ void copy_bytes(const char* in, char* out) { out[global_index()] = in[global_index()] + 1; }
__global__ void shift_bytes(char* data) {
  data[threadIdx.x + 1] = data[threadIdx.x];  // finds race in bytes_shifted_in_place
}
CASE(bytes_of_one_word) { copy_bytes<<<3, 33>>>(Numbers<char>(99), Zeros<char>(99)); }
CASE(bytes_shifted_in_place) { shift_bytes<<<1, 3>>>(Numbers<char>(4)); }

// Breadth-first search: whichever thread marks a vertex first, the mark is the same.
__global__ void visit_level(int* levels, int level, int n, int* changed) {
  const int vertex = global_index();
  if (levels[vertex] != level) return;
  for (int edge = 1; edge <= 3; ++edge) {
    const int next = (vertex * 2 + edge) % n;
    if (levels[next] != 0) continue;
    levels[next] = level + 1;
    *changed = 1;
  }
}
CASE(vertices_marked) {
  Zeros<int> levels(128), changed(1);
  const int first = 1;
  cudaMemcpy(levels, &first, sizeof first, cudaMemcpyHostToDevice);
  for (int level = 1; level < 8; ++level) visit_level<<<2, 64>>>(levels, level, 128, changed);
}

__global__ void sum_with_ticket(const int* in, int* partial, unsigned* ticket, int* out, bool fence) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = in[blockIdx.x];  // finds race in ticket_without_fence
    if (fence) __threadfence();
    is_last = atomicInc(ticket, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last || threadIdx.x >= gridDim.x) return;
  atomicAdd(out, partial[threadIdx.x]);  // finds race in ticket_without_fence
  if (threadIdx.x == 0) *ticket = 0;
}
static void run_ticket(bool fence) {
  sum_with_ticket<<<40, 64>>>(Numbers<int>(40), Zeros<int>(40), Zeros<unsigned>(1), Zeros<int>(1), fence);
}
CASE(ticket_without_fence) { run_ticket(false); }
CASE(ticket_with_fence) { run_ticket(true); }

// One thread's fence covers what its block wrote before the barrier.
__global__ void gather_with_ticket(int* rows, unsigned* ticket, int* out) {
  __shared__ bool is_last;
  rows[global_index()] = global_index();
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicAdd(ticket, 1) == gridDim.x - 1;
  }
  __syncthreads();
  for (int row = 0; is_last && row < gridDim.x; ++row)
    out[threadIdx.x] += rows[row * blockDim.x + threadIdx.x];
}
CASE(ticket_for_a_whole_block) {
  gather_with_ticket<<<5, 96>>>(Zeros<int>(480), Zeros<unsigned>(1), Zeros<int>(96));
}

__global__ void add_under_lock(int* lock, int* total, bool fence) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  if (fence) __threadfence();
  *total += threadIdx.x + 1;  // finds race in lock_without_fence
  if (fence) __threadfence();
  atomicExch(lock, 0);
}
CASE(lock_without_fence) { add_under_lock<<<3, 1>>>(Zeros<int>(1), Zeros<int>(1), false); }
CASE(lock_with_fence) { add_under_lock<<<3, 40>>>(Zeros<int>(1), Zeros<int>(1), true); }

__global__ void pass_along(volatile int* ready, int* sums, bool whole_device) {
  int sum = 1;
  if (blockIdx.x > 0) {
    while (ready[blockIdx.x - 1] == 0) {
    }
    __threadfence();
    sum += sums[blockIdx.x - 1];  // finds race in flag_with_block_fence
  }
  sums[blockIdx.x] = sum;  // finds race in flag_with_block_fence
  if (whole_device) {
    __threadfence();
  } else {
    __threadfence_block();
  }
  ready[blockIdx.x] = 1;
}
CASE(flag_with_block_fence) { pass_along<<<8, 1>>>(Zeros<int>(8), Zeros<int>(8), false); }
CASE(flag_with_fence) { pass_along<<<8, 1>>>(Zeros<int>(8), Zeros<int>(8), true); }

__global__ void hand_over_in_block(int* out) {
  __shared__ volatile int ready;
  __shared__ int message;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 63) {
    message = *out + 42;
    __threadfence_block();
    ready = 1;
  } else if (threadIdx.x == 0) {
    while (ready == 0) {
    }
    __threadfence_block();
    *out = message;
  }
}
CASE(shared_flag) { hand_over_in_block<<<1, 64>>>(Zeros<int>(1)); }

__global__ void flag_without_barrier(int* out) {
  __shared__ int go;
  if (threadIdx.x == 0) go = 0;
  __syncthreads();
  if (threadIdx.x == 63) go = 1;  // finds race in plain_shared_flag
  if (go) out[threadIdx.x] = 1;   // finds race in plain_shared_flag
}
CASE(plain_shared_flag) { flag_without_barrier<<<1, 64>>>(Zeros<int>(64)); }

// The plain read only seeds the loop: a stale value costs one more round.
__global__ void largest_by_exchange(const int* in, int* largest) {
  const int value = in[global_index()];
  int seen = *largest;
  while (seen < value) {
    const int assumed = seen;
    seen = atomicCAS(largest, assumed, value);
    if (seen == assumed) break;
  }
}
CASE(compare_and_swap_loop) { largest_by_exchange<<<3, 64>>>(Numbers<int>(192), Zeros<int>(1)); }

__global__ void test_then_lower(const int* in, int* least) {
  const int value = in[global_index()] - 300;
  if (value < *least) atomicMin(least, value);
}
CASE(test_before_atomic) { test_then_lower<<<3, 64>>>(Numbers<int>(192), Zeros<int>(1)); }

__global__ void largest_plainly(const int* in, int* largest) {
  const int value = in[global_index()];
  if (value > *largest) *largest = value;  // finds race in plain_maximum
}
CASE(plain_maximum) { largest_plainly<<<3, 64>>>(Numbers<int>(192), Zeros<int>(1)); }

__global__ void count_then_read(int* counter, int* out) {
  atomicAdd(counter, 1);           // finds race in total_read_too_soon
  out[global_index()] = *counter;  // finds race in total_read_too_soon
}
CASE(total_read_too_soon) { count_then_read<<<2, 32>>>(Zeros<int>(1), Zeros<int>(64)); }

__global__ void claim_slots(int* next, int* out) { out[atomicAdd(next, 1)] = global_index(); }
CASE(slots_from_a_counter) { claim_slots<<<3, 64>>>(Zeros<int>(1), Zeros<int>(192)); }

__global__ void add_across(int* data) {
  data[threadIdx.x] += data[threadIdx.x ^ 32];  // finds race in race_after_a_harmless_warm_up
}
CASE(race_after_a_harmless_warm_up) {
  add_across<<<1, 64>>>(Zeros<int>(64));
  add_across<<<1, 64>>>(Numbers<int>(64));
}

__global__ void count_by_block(int* counts, int counters) {
  atomicAdd_block(counts + blockIdx.x % counters, 1);  // finds race in block_atomic_across_blocks
}
CASE(block_atomic_across_blocks) { count_by_block<<<3, 64>>>(Zeros<int>(1), 1); }
CASE(block_atomic_within_its_block) { count_by_block<<<3, 64>>>(Zeros<int>(3), 3); }

// nvcc loads all four fields at once.
template <int written>
__global__ void mix_neighbours(int4* points) {
  int* fields = &points[threadIdx.x].x;
  const int4 other = points[threadIdx.x ^ 1];     // finds race in field_that_others_read
  fields[written] = other.x + other.y + other.z;  // finds race in field_that_others_read
}
template <int written>
static void run_mix() {
  mix_neighbours<written><<<1, 64>>>(reinterpret_cast<int4*>(Numbers<int>(256).data));
}
CASE(field_that_others_read) { run_mix<2>(); }
CASE(field_that_nobody_reads) { run_mix<3>(); }
