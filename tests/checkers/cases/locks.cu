// Locks, flags and volatile data.

#include <cuda/atomic>

#include "cases.cuh"

enum Fence { none, block, device };

__device__ void fence(Fence scope) {
  if (scope == block) __threadfence_block();
  if (scope == device) __threadfence();
}

// Only the first owner is careless, so in this order of blocks nothing goes wrong.
__global__ void own(int* lock, volatile int* owner, Fence after_taking, Fence before_releasing) {
  if (threadIdx.x % 32 != 0) return;
  const int id = global_index() + 1;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  fence(id == 1 ? after_taking : device);
  *owner = id;  // finds race in taken_bare, finds race in taken_narrowly, finds race in released_bare
  fence(id == 1 ? before_releasing : device);
  atomicExch(lock, 0);
}
static void run_owners(int blocks, int warps, Fence after_taking, Fence before_releasing) {
  own<<<blocks, 32 * warps>>>(Zeros<int>(1), Zeros<int>(1), after_taking, before_releasing);
}
CASE(taken_bare) { run_owners(1, 2, none, device); }
CASE(taken_narrowly) { run_owners(2, 1, block, device); }
CASE(released_bare) { run_owners(2, 1, device, none); }
CASE(block_fences_in_one_block) { run_owners(1, 3, block, block); }
CASE(device_fences) { run_owners(3, 2, device, device); }

__global__ void largest_in_block(const int* in, int* out, Fence scope) {
  __shared__ int lock;
  __shared__ volatile int largest;
  if (threadIdx.x == 0) lock = largest = 0;
  __syncthreads();
  for (bool is_done = false; !is_done;) {
    if (atomicExch(&lock, 1) != 0) continue;
    fence(scope);
    if (in[threadIdx.x] > largest) largest = in[threadIdx.x];  // finds race in shared_lock_bare
    fence(scope);
    *static_cast<volatile int*>(&lock) = 0;
    is_done = true;
  }
  __syncthreads();
  *out = largest;
}
CASE(shared_lock_bare) { largest_in_block<<<1, 64>>>(Numbers<int>(64), Zeros<int>(1), none); }
CASE(shared_lock_fenced) { largest_in_block<<<1, 64>>>(Numbers<int>(64), Zeros<int>(1), block); }

__global__ void add_rows_in_turn(int* lock, int* row) {
  while (threadIdx.x == 0 && atomicCAS(lock, 0, 1) != 0) {
  }
  __syncthreads();
  __threadfence();
  row[threadIdx.x] += blockIdx.x + 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) atomicExch(lock, 0);
}
CASE(lock_for_a_whole_block) { add_rows_in_turn<<<3, 96>>>(Zeros<int>(1), Zeros<int>(96)); }

__global__ void add_with_ordered_atomics(int* word, int* total) {
  cuda::atomic_ref<int, cuda::thread_scope_device> lock(*word);
  while (lock.exchange(1, cuda::memory_order_acquire) != 0) {
  }
  *total += threadIdx.x + 1;
  lock.store(0, cuda::memory_order_release);
}
CASE(lock_of_ordered_atomics) { add_with_ordered_atomics<<<3, 40>>>(Zeros<int>(1), Zeros<int>(1)); }

// Claiming a slot is no lock, and needs no fence after it.
__global__ void build_once(int* state, int* table, int* out) {
  if (atomicCAS(state, 0, 1) == 0) {
    *table = 42;
    __threadfence();
    atomicExch(state, 2);
  }
  while (atomicAdd(state, 0) != 2) {
  }
  out[blockIdx.x] = *table;
}
CASE(claimed_then_published) { build_once<<<3, 1>>>(Zeros<int>(1), Zeros<int>(1), Zeros<int>(3)); }

__global__ void gather(volatile float* partial, unsigned* ticket, float* out, Fence scope) {
  __shared__ bool is_last;
  __shared__ float staged[32];
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = blockIdx.x + 1;  // finds race in volatile_data_bare
    fence(scope);
    is_last = atomicInc(ticket, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  staged[threadIdx.x] = partial[threadIdx.x];  // finds race in volatile_data_bare
  __syncthreads();
  out[threadIdx.x] = staged[gridDim.x - 1 - threadIdx.x];
}
CASE(volatile_data_bare) { gather<<<4, 4>>>(Zeros<float>(4), Zeros<unsigned>(1), Zeros<float>(4), none); }
CASE(volatile_data_fenced) { gather<<<4, 4>>>(Zeros<float>(4), Zeros<unsigned>(1), Zeros<float>(4), device); }

__global__ void start_then_count(volatile int* count, int starter) {
  if (blockIdx.x == starter) *count = 100;  // finds race in started_first, finds race in started_last
  atomicAdd(const_cast<int*>(count), 1);    // finds race in started_first, finds race in started_last
}
CASE(started_first) { start_then_count<<<3, 1>>>(Zeros<int>(1), 0); }
CASE(started_last) { start_then_count<<<3, 1>>>(Zeros<int>(1), 2); }

__global__ void search(const int* in, volatile int* is_found) {
  __shared__ int gives_up;
  if (threadIdx.x == 0) gives_up = *is_found;
  __syncthreads();
  if (!gives_up && in[global_index()] > 240) *is_found = 1;
}
CASE(flag_relayed_to_the_block) { search<<<4, 32>>>(Numbers<int>(128), Zeros<int>(1)); }

__global__ void relax(volatile int* distances) {
  atomicMin(const_cast<int*>(distances) + (global_index() + 1) % 64, distances[global_index()] + 1);
}
CASE(volatile_look_before_an_atomic) { relax<<<2, 32>>>(Numbers<int>(64)); }

__global__ void chain(volatile int* ready, int* sums, int step, int mark) {
  int sum = step;
  if (blockIdx.x > 0) {
    while (ready[blockIdx.x - 1] != mark) {
    }
    __threadfence();
    sum += sums[blockIdx.x - 1];  // finds race in flags_left_set
  }
  sums[blockIdx.x] = sum;  // finds race in flags_left_set
  __threadfence();
  ready[blockIdx.x] = mark;
}
static void run_chain_twice(bool clears, int second_mark) {
  Zeros<int> ready(4), sums(4);
  chain<<<4, 1>>>(ready, sums, 1, 1);
  if (clears) cudaMemset(ready, 0, 4 * sizeof(int));
  chain<<<4, 1>>>(ready, sums, 5, second_mark);
}
CASE(flags_left_set) { run_chain_twice(false, 1); }
CASE(flags_cleared) { run_chain_twice(true, 1); }
CASE(flags_with_a_new_mark) { run_chain_twice(false, 2); }

// A wide fence passes on what a narrow one brought to its thread.
__global__ void relay(int* turn, int* message, int* out) {
  if (threadIdx.x % 32 != 0) return;
  const int place = global_index() / 32;
  while (atomicAdd(turn, 0) != place) {
  }
  fence(place == 0 ? block : device);
  if (place == 0) *message = 7;
  if (place == 2) *out = *message;
  fence(place == 0 ? block : device);
  atomicAdd(turn, 1);
}
CASE(message_relayed) { relay<<<2, 64>>>(Zeros<int>(1), Zeros<int>(1), Zeros<int>(1)); }
