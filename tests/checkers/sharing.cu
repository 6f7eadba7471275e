// Kernels whose results could easily depend on which blocks run at once. Each runs as 96 blocks of 64
// threads. `in` holds random words, `out` zeros and `fresh` nothing yet; each has 8192 words.

#define KERNEL(name) extern "C" __global__ void name(const unsigned* in, unsigned* out, unsigned* fresh)

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// These have no need of the order.

KERNEL(tiles) {
  __shared__ unsigned tile[64];
  tile[threadIdx.x] = in[thread_index()];
  __syncthreads();
  fresh[thread_index()] = tile[63 - threadIdx.x] + in[blockIdx.x];
}

KERNEL(in_place) { out[thread_index()] = 3 * out[thread_index()] + in[thread_index()]; }

KERNEL(interleaved_bytes) {
  reinterpret_cast<unsigned char*>(fresh)[threadIdx.x * gridDim.x + blockIdx.x] = in[thread_index()];
}

KERNEL(own_scratch) {
  fresh[thread_index()] = in[thread_index()];
  __syncthreads();
  out[thread_index()] = fresh[thread_index() ^ 63];
}

KERNEL(float_sums) {
  const float term = __uint_as_float(in[thread_index()] & 0x87ffffff | 0x40000000);
  atomicAdd(reinterpret_cast<float*>(out) + in[thread_index()] % 3, term);
}

KERNEL(mixed_atomics) {
  const unsigned word = in[thread_index()];
  atomicAdd(out + word % 5, word);
  atomicXor(out + word % 7, word >> 3);
  if (word % 9 == 0) atomicExch(out + word % 4, word);
}

KERNEL(combined_atomics) {
  const unsigned word = in[thread_index()];
  atomicMin(reinterpret_cast<int*>(out) + word % 3, static_cast<int>(word * 2654435761U));
  atomicMax(out + 3 + word % 3, word * 2654435761U);
  atomicAdd(reinterpret_cast<unsigned long long*>(out + 6), static_cast<unsigned long long>(word) << 20);
  atomicAdd(out + 6, word);
  atomicAnd(out + 8, ~(1U << word % 29));
  atomicOr(out + 8, 1U << word % 31);
}

KERNEL(prints) {
  if (in[thread_index()] % 50 == 0) printf("%s %u of block %u\n", "thread", threadIdx.x, blockIdx.x);
}

KERNEL(lines_of_later_blocks) {
  unsigned value = in[thread_index()];
  if (blockIdx.x % 40 == 39) value = out[thread_index()] / (value | 1);
  if (blockIdx.x == 17) value = in[value % 8192];
  out[thread_index()] = value;
}

__device__ __noinline__ unsigned collatz_steps(unsigned n) {
  return n <= 1 ? 0 : n % 2 + collatz_steps(n / 2) * 3;
}

KERNEL(calls_and_locals) {
  unsigned table[8];
  for (int i = 0; i < 8; ++i) table[i] = in[thread_index() + i];
  out[thread_index()] = collatz_steps(table[in[blockIdx.x] % 8] % 16);
}

// These need it only for the checkers' sake.

KERNEL(unset_locals) {
  unsigned table[8];
  table[in[thread_index()] % 8] = blockIdx.x;
  out[thread_index()] = table[in[thread_index() + 1] % 8];
}

KERNEL(unset_register) {
  unsigned value;
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %1, 0; @p mov.u32 %0, %2; }"
               : "=r"(value)
               : "r"(blockIdx.x % 7), "r"(in[thread_index()]));
  out[thread_index()] = value;
}

KERNEL(late_shared_race) {
  __shared__ unsigned tile[64];
  tile[threadIdx.x] = in[thread_index()];
  if (blockIdx.x < 70) __syncthreads();
  out[thread_index()] = tile[63 - threadIdx.x];
}

KERNEL(late_unwritten_read) { out[thread_index()] = blockIdx.x == 80 ? fresh[threadIdx.x] : 1; }

// These depend on it.

KERNEL(racy_chain) { out[thread_index() + 64] = 5 * out[thread_index()] + in[thread_index()]; }

KERNEL(reads_ahead) { out[thread_index()] = out[thread_index() + 64] + in[thread_index()]; }

KERNEL(lost_updates) { out[in[thread_index()] % 4096] += 1; }

KERNEL(two_distant_writers) {
  fresh[thread_index()] = in[thread_index()];
  if (blockIdx.x % 80 == 5) out[threadIdx.x] = blockIdx.x;
}

KERNEL(read_among_atomics) {
  atomicAdd(out, 1);
  if (blockIdx.x == 60) fresh[threadIdx.x] = *static_cast<volatile unsigned*>(out);
}

KERNEL(atomics_of_one_block_only) { atomicAdd_block(out + threadIdx.x, in[thread_index()]); }

KERNEL(tickets) {
  if (in[thread_index()] % 3 == 0) fresh[atomicAdd(out, 1) % 8192] = thread_index();
}

KERNEL(waits_for_the_next_block) {
  volatile unsigned* flags = out;
  if (threadIdx.x != 0) return;
  while (blockIdx.x % 8 != 7 && flags[blockIdx.x + 1] == 0) {
  }
  fresh[blockIdx.x] = blockIdx.x % 8 == 7 ? 0 : flags[blockIdx.x + 1];
  __threadfence();
  flags[blockIdx.x] = blockIdx.x + 1;
}

// Out of order, a block would find 0 and loop for as long as the budget lasts.
KERNEL(loops_on_the_last_block) {
  if (threadIdx.x != 0) return;
  const unsigned step = blockIdx.x == 0 ? 1 : out[blockIdx.x - 1];
  unsigned sum = 0;
  for (unsigned i = 0; i < 9; i += step) sum = sum * 3 + in[i];
  out[blockIdx.x] = sum % 3 + 1;
}

KERNEL(clocks) { out[thread_index()] = clock(); }

KERNEL(heap) {
  if (threadIdx.x != 0) return;
  void* memory = malloc(16 + blockIdx.x);
  out[blockIdx.x] = reinterpret_cast<unsigned long long>(memory) >> 16;
  if (blockIdx.x % 2 == 0) free(memory);
}

KERNEL(overruns) { out[thread_index() + 2060] = in[thread_index()]; }

KERNEL(two_faults) {
  fresh[thread_index()] = in[thread_index()];
  atomicAdd(out, 1);
  if (threadIdx.x == 0) printf("block %u\n", blockIdx.x);
  if (blockIdx.x == 50) out[1ULL << 36] = 1;
  if (blockIdx.x == 51) __trap();
}

KERNEL(one_endless_block) {
  for (unsigned i = 0; i == 0 || blockIdx.x == 40; ++i) out[thread_index()] += in[i % 8192];
}

KERNEL(just_over_the_budget) {
  unsigned sum = 0;
#pragma unroll 1
  for (unsigned i = 0; i < 400; ++i) sum = sum * 3 + in[i];
  out[thread_index()] = sum;
}
