starter:
  loses: results
  score: 0

variants:
  # Right answers.
  - name: a-histogram-for-each-warp
    edits:
      - replace: "  __shared__ unsigned block_counts"
        through: "block_counts[bin]);"
        with: |
          __shared__ unsigned copies[8][bins];
          for (auto& copy : copies) copy[threadIdx.x] = 0;
          __syncthreads();
          const int share = (n / gridDim.x / 256 + 1) * 256, end = min(n, (blockIdx.x + 1) * share);
          for (int i = blockIdx.x * share + threadIdx.x; i < end; i += 256) {
            atomicInc(copies[threadIdx.x / 32] + bytes[i], 0xffffffff);
          }
          __syncthreads();
          unsigned count = 0;
          for (auto& copy : copies) count += copy[threadIdx.x];
          if (count != 0) atomicAdd(counts + threadIdx.x, count);
      - {replace: "<<<blocks, threads>>>", with: "<<<blocks, 256>>>"}
    may_lose: speed
  - name: words-taken-apart-in-a-fixed-grid
    edits:
      - replace: "  const uchar4* fours"
        through: "first]], 1);"
        with: |
          for (int i = 4 * first; i < n; i += 4 * stride) {
            if (i + 4 <= n) {
              const unsigned word = *(const unsigned*)(bytes + i);
              for (int shift = 0; shift < 32; shift += 8) atomicAdd(block_counts + (word >> shift & 255), 1u);
            } else {
              for (int j = i; j < n; ++j) atomicAdd(block_counts + bytes[j], 1u);
            }
          }
      - {replace: "<<<blocks, threads>>>", with: "<<<264, 1024>>>"}

  # Mistakes.
  - name: private-counts-not-cleared
    edits: {replace: "for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) block_counts[bin] = 0;", with: ""}
    loses: safety
    may_lose: [results, parallel, atomics, speed]
    cause: {kind: uninitialized-read, at: "block_counts"}
  - name: last-bytes-forgotten
    edits: {replace: "first < n % 4", with: "false"}
    loses: results
    cause: {kind: wrong-result}
  - name: one-thread-for-each-block
    edits:
      - {replace: "<<<blocks, threads>>>", with: "<<<blocks + 2, 1>>>"}
    loses: [parallel, speed]
    score: 60
    cause: {kind: idle-lanes}
  - name: global-atomics
    edits: {replace: "atomicAdd(&block_counts[", with: "atomicAdd(&counts[", every: true}
    loses: [atomics, speed]
    score: 60
    cause: {kind: too-many-atomics, at: "atomicAdd(&counts["}
  - name: private-counts-of-16-bits
    edits:
      - {replace: "counts[bin], block_counts[bin]", with: "counts[bin], block_counts[bin] & 0xffff"}
    loses: results
    cause: {kind: wrong-result}
