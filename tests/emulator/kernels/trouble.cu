// Kernels that end badly, or do what a card leaves undefined. The tests find a line by the comment on it.

#include <cooperative_groups.h>

#include <cassert>
#include <cstdio>

#define KERNEL(name) extern "C" __global__ void name(int* data, long long n)

KERNEL(write_at) {
  if (blockIdx.x == 1 && threadIdx.x == 40) data[n] = 7;  // write_at
}

KERNEL(write_and_read_back) {
  volatile int* words = data;
  words[n] = 7;
  words[0] = words[n];
}

KERNEL(misaligned) { data[0] = *reinterpret_cast<int*>(reinterpret_cast<char*>(data) + n); }

KERNEL(shared_at) {
  __shared__ int words[64];
  words[threadIdx.x] = threadIdx.x;
  __syncthreads();
  data[threadIdx.x] = words[n];  // shared_at
}

KERNEL(unwritten_shared) {
  extern __shared__ int dynamic[];
  data[blockIdx.x] = dynamic[n];
  dynamic[n] = 0;
}

KERNEL(local_at) {
  int words[16];
  for (int i = 0; i < 16; ++i) words[(i + data[1]) & 15] = i;
  data[0] = words[n];
}

KERNEL(inlined_atomic) {
  atomicAdd(data + n, 1);  // inlined_atomic
}

__device__ __noinline__ int read_in_callee(const int* pointer, long long index) {
  return pointer[index];  // read_in_callee
}

KERNEL(calling) { data[0] = read_in_callee(data, n); }

KERNEL(asserting) {
  assert(threadIdx.x != n);  // asserting
}

KERNEL(trapping) { __trap(); }

KERNEL(summing_with_a_stride) {
  float sum = 0;
  for (long long i = threadIdx.x; i < 1000; i += threadIdx.x == 37 ? n : 1000) sum += data[i] + 1;
  data[threadIdx.x] = sum;
}

// To unroll a loop, nvcc counts its rounds first, and then even a stride of 0 comes to an end.
KERNEL(stuck_in_one_block) {
  const int stride = blockIdx.x == n ? 0 : 1000;
#pragma unroll 1
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 1000; i += stride) data[i] += 1;
}

KERNEL(counting_with_a_stride) {
#pragma unroll 1
  for (long long i = 1; i < 1000; i += n) data[0] += data[i] + 1;
}

KERNEL(counting_in_a_circle) {
  for (unsigned i = 0; i < n; i = (i + 4) % 256) data[i] = i;
}

KERNEL(following_links) {
  for (int at = 0; at != n; at = data[at]) data[999] += 1;
}

// Between rounds, only memory says how far it has come.
KERNEL(counting_in_memory) {
  do {
    data[data[1]] += 1;
  } while (data[data[2]] < n);
}

// A carry takes many rounds to reach the value that the branch reads.
KERNEL(counting_with_a_carry) {
  unsigned low = 0, high = 0;
  while (high < n) {
    low += 1;
    high += low >> 20;
    low &= 0xfffff;
  }
  data[0] = low;
}

KERNEL(endless) {
  for (volatile int* flag = data; *flag != 12345;) continue;
}

KERNEL(busy_blocks) {
  if (blockIdx.x >= data[0]) return;
  unsigned value = threadIdx.x;
  for (int i = 0; i < n; ++i) value = value * value + i;
  data[1 + blockIdx.x] += value | 1;
}

KERNEL(endless_printing) {
  for (int i = 0; i != n; ++i) printf("%d\n", i);
}

__device__ int descend(volatile int* data) { return *data == 12345 ? 0 : descend(data) * descend(data); }

KERNEL(endless_recursion) { data[1] = descend(data); }

KERNEL(bad_function_pointer) { reinterpret_cast<void (*)()>(n)(); }

KERNEL(bad_free) { free(data); }

KERNEL(exhausting_the_heap) {
  while (malloc(n) != nullptr) ++data[0];
}

KERNEL(stuck_shuffle) {
  int value = threadIdx.x;
  if (threadIdx.x < n) value = __shfl_down_sync(~0u, value, 1);  // stuck_shuffle
  __syncthreads();
  data[threadIdx.x] = value;
}

KERNEL(query_if) {
  if (n != 0) asm("txq.num_samples.b32 %0, [%1];" : "=r"(data[0]) : "l"(1L * n));  // query_if
}

KERNEL(odd_formats) { printf("%zu %hhd %*d %.*f %n %", sizeof(int), 300, 4, 42, 1, 0.26, data); }

KERNEL(reconverging) {
  unsigned x = threadIdx.x + n;
  for (; x > 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1) {
    if (__builtin_expect(x % 7 == 0, 0)) atomicAdd(data + 32, 1);
  }
  data[threadIdx.x] = __activemask();
}

KERNEL(grid_sync) {
  const auto grid = cooperative_groups::this_grid();
  data[grid.thread_rank()] = grid.thread_rank();
  grid.sync();
  data[grid.size() + grid.thread_rank()] = data[grid.size() - 1 - grid.thread_rank()];
}

__device__ int counter = 5;
__managed__ int managed = 6;
__constant__ int step = 2;

extern "C" __global__ void __launch_bounds__(128) counting(char, double, int3) {
  __shared__ int copies[100];
  copies[threadIdx.x] = counter;
  __syncthreads();
  counter = copies[0] + step;
  ++managed;
}

KERNEL(observed) {
  __shared__ int words[64];
  words[threadIdx.x] = threadIdx.x + 100;  // observed store
  __syncthreads();
  if (threadIdx.x >= 3) return;
  __threadfence();
  data[threadIdx.x] = __shfl_down_sync(7, atomicCAS(data + 8, n, words[5]), 1);
}
