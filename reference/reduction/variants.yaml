starter:
  loses: results
  score: 0

variants:
  # Right answers.
  - name: tree-in-shared-memory-and-no-atomics
    edits:
      - replace: "__global__ void sum_kernel"
        through: "block_total);\n  }\n}"
        with: |
          __device__ unsigned long long partial[1024];
          __global__ void sum_kernel(const unsigned* values, unsigned long long* total, int n) {
            __shared__ unsigned long long tree[threads];
            const int t = threadIdx.x, stride = gridDim.x * threads;
            unsigned long long mine = 0;
            for (int i = blockIdx.x * threads + t; i < n; i += stride) mine += values ? values[i] : partial[i];
            tree[t] = mine;
            for (int half = threads / 2; half > 0; half /= 2) {
              __syncthreads();
              if (t < half) tree[t] += tree[t + half];
            }
            if (t == 0) *(values ? partial + blockIdx.x : total) = tree[0];
          }
      - replace: "sum_kernel<<<blocks, threads>>>(values, total, n);"
        with: |
          sum_kernel<<<min(blocks, 1024), threads>>>(values, total, n);
          sum_kernel<<<1, threads>>>(nullptr, total, min(blocks, 1024));
    may_lose: speed
  - name: butterfly-over-wide-loads
    edits:
      - {replace: "__shfl_down_sync", with: "__shfl_xor_sync"}
      - replace: "  for (int step = 0;"
        through: "? values[i] : 0;\n  }"
        with: |
          const int first = blockIdx.x * blockDim.x + threadIdx.x;
          for (int i = first; i < n / 4; i += gridDim.x * blockDim.x) {
            const uint4 four = ((const uint4*)values)[i];
            mine += 0ULL + four.x + four.y + four.z + four.w;
          }
          if (first < n % 4) mine += values[n / 4 * 4 + first];
  - name: one-thread-adds-up-each-block
    edits:
      - replace: "  __shared__ unsigned long long warp_totals"
        through: "block_total);\n  }"
        with: |
          __shared__ unsigned staged[threads];
          const int i = blockIdx.x * blockDim.x + threadIdx.x;
          staged[threadIdx.x] = i < n ? values[i] : 0;
          __syncthreads();
          if (threadIdx.x != 0) return;
          unsigned long long block_total = 0;
          for (int j = 0; j < blockDim.x && i + j < n; ++j) block_total += staged[j];
          atomicAdd(total, block_total);
      - {replace: "values_per_thread = 16", with: "values_per_thread = 1"}
    may_lose: speed

  # Mistakes.
  - name: one-thread-does-it-all
    edits:
      - replace: "  __shared__ unsigned long long warp_totals"
        through: "block_total);\n  }"
        with: |
          unsigned long long all = 0;
          for (int i = 0; i < n; ++i) all += values[i];
          *total = all;
      - {replace: "<<<blocks, threads>>>", with: "<<<1, 1>>>"}
    loses: [parallel, speed]
    score: 60
    cause: {kind: idle-lanes}
  - name: total-not-cleared
    edits: {replace: "CUDA_CALL(cudaMemset(total, 0, sizeof(*total)));", with: ""}
    loses: results
    score: 0
    cause: {kind: uninitialized-read, at: "atomicAdd(total"}
  - name: no-barrier
    edits: {replace: "__syncthreads();", with: ""}
    loses: safety
    may_lose: [results, parallel, efficiency, speed]
    cause: {kind: race, at: "warp_totals["}
  - name: a-run-of-values-for-each-thread
    edits: {replace: "step * threads + threadIdx.x", with: "threadIdx.x * values_per_thread + step"}
    loses: efficiency
    may_lose: speed
    cause: {kind: uncoalesced, at: "values[i]"}
  - name: an-atomic-for-each-thread
    edits:
      - replace: "  mine = warp_sum(mine);"
        through: "block_total);\n  }"
        with: "  atomicAdd(total, mine);"
    loses: [efficiency, speed]
    cause: {kind: too-many-atomics, at: "atomicAdd"}
  - name: cub-does-the-work
    edits:
      - {replace: '#include "lab.hpp"', with: "#include <cub/warp/warp_reduce.cuh>\n#include \"lab.hpp\""}
      - replace: "  for (int distance"
        through: "return value;"
        with: |
          __shared__ cub::WarpReduce<unsigned long long>::TempStorage scratch[warps];
          return cub::WarpReduce<unsigned long long>(scratch[threadIdx.x / 32]).Sum(value);
    loses: results
    score: 0
    cause: {kind: forbidden-library}
  - name: total-kept-in-a-double
    edits:
      - {replace: "atomicAdd(total, block_total)", with: "atomicAdd((double*)total, (double)block_total)"}
      - replace: "void sum("
        with: "__global__ void make_whole(unsigned long long* total) { *total = *(double*)total; }\nvoid sum("
      - {replace: "(values, total, n);", with: "(values, total, n);\nmake_whole<<<1, 1>>>(total);"}
    loses: results
    cause: {kind: wrong-result}
  - name: barrier-inside-the-trees-branch
    from: tree-in-shared-memory-and-no-atomics
    edits:
      - {replace: "tree[t] = mine;", with: "tree[t] = mine;\n__syncthreads();"}
      - replace: "    __syncthreads();\n    if (t < half) tree[t] += tree[t + half];"
        with: "if (t < half) {\n tree[t] += tree[t + half];\n __syncthreads();\n}"
    loses: safety
    may_lose: speed
    cause: {kind: barrier-divergence, at: "__syncthreads"}
