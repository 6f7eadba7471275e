starter:
  loses: results
  score: 0

variants:
  # Right answers.
  - name: shared-memory-steps-then-offsets
    edits:
      - replace: "  __shared__ int warp_totals"
        through: "  return result;"
        with: |
          __shared__ int steps[2][threads];
          int now = 0;
          __syncthreads();
          steps[now][threadIdx.x] = value;
          __syncthreads();
          for (int reach = 1; reach < threads; reach <<= 1, now ^= 1) {
            steps[now ^ 1][threadIdx.x] = value += threadIdx.x >= reach ? steps[now][threadIdx.x - reach] : 0;
            __syncthreads();
          }
          return {value, steps[now][threads - 1]};
      - replace: "__global__ void add_up_chunks"
        through: "= total;\n}"
        with: |
          __global__ void scan_alone(const int* in, int* out, int n) {
            const int begin = blockIdx.x * chunk_size, end = min(begin + chunk_size, n);
            scan_range(in, out, begin, end, 0);
            __syncthreads();
            if (threadIdx.x == 0) chunk_totals[blockIdx.x] = out[end - 1];
          }
          __global__ void add_offsets(int* out, int n) {
            const int i = chunk_size + blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) out[i] += chunk_totals[i / chunk_size - 1];
          }
      - {replace: "add_up_chunks<<<chunks, threads>>>(in, n)", with: "scan_alone<<<chunks, threads>>>(in, out, n)"}
      - {replace: "scan_chunks<<<chunks, threads>>>(in, out, n)", with: "add_offsets<<<n / 512 + 1, 512>>>(out, n)"}
    may_lose: speed
  - name: each-block-adds-up-the-totals-before-it
    edits:
      - {replace: "  scan_totals<<<1, threads>>>(chunks);\n", with: ""}
      - replace: "scan_range(in, out, begin, end, blockIdx.x == 0 ? 0 : chunk_totals[blockIdx.x - 1]);"
        with: |
          int before = 0;
          for (int chunk = threadIdx.x; chunk < blockIdx.x; chunk += threads) before += chunk_totals[chunk];
          scan_range(in, out, begin, end, block_scan(before).whole_block);

  # Mistakes.
  - name: chunks-not-joined
    edits: {replace: "blockIdx.x == 0 ? 0 : chunk_totals[blockIdx.x - 1]", with: "0"}
    loses: [results, large]
    may_lose: traffic
    cause: {kind: wrong-result}
  - name: one-blockful-of-totals
    edits: {replace: "chunk_totals, 0, chunks, 0)", with: "chunk_totals, 0, min(chunks, threads), 0)"}
    loses: large
    may_lose: speed
    cause: {kind: wrong-result}
  - name: a-launch-for-each-doubling
    edits:
      - replace: "void scan(const int* in, int* out, int n) {"
        with: |
          __device__ int spare[longest];
          __global__ void add_earlier(const int* from, int* to, int n, int distance) {
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) to[i] = from[i] + (i >= distance ? from[i - distance] : 0);
          }
          void scan(const int* in, int* out, int n) {
      - replace: "  add_up_chunks<<<"
        through: "(in, out, n);"
        with: |
          int* other;
          CUDA_CALL(cudaGetSymbolAddress((void**)&other, spare));
          for (int distance = 1; distance < n || in != out; distance *= 2) {
            int* to = in == out ? other : out;
            add_earlier<<<n / threads + 1, threads>>>(in, to, n, distance);
            in = to;
          }
    loses: [traffic, speed]
    cause: {kind: memory-traffic, at: "from[i]"}
  - name: blocks-trusted-to-run-in-order
    edits:
      - {replace: "  scan_totals<<<1, threads>>>(chunks);\n", with: ""}
      - replace: "chunk_totals[blockIdx.x] = total;"
        with: "chunk_totals[blockIdx.x] = total + (blockIdx.x == 0 ? 0 : chunk_totals[blockIdx.x - 1]);"
    loses: safety
    may_lose: [results, large, traffic, speed]
    cause: {kind: race, at: "chunk_totals["}
  - name: room-for-too-few-totals
    edits: {replace: "chunk_totals[longest / chunk_size]", with: "chunk_totals[1024]"}
    loses: large
    may_lose: speed
    cause: {kind: out-of-bounds, at: "chunk_totals[blockIdx.x] = total"}
