# Whether the starter's results come out right is luck, on a card and off it.
starter:
  loses: [overrun, race, unwritten, leak]
  may_lose: [grand-total, bulk-lines]
  score: 0

variants:
  # Right answers.
  - name: warp-barrier-and-cleared-by-a-kernel
    edits:
      - {replace: "__syncthreads();", with: "__syncwarp();"}
      - {replace: "CUDA_CALL(cudaMemset(bulk_lines_d, 0, sizeof(int)));", with: "clear<<<1, 1>>>(bulk_lines_d);"}
      - {replace: "// An order has", with: "__global__ void clear(int* count) { *count = 0; }\n// An order has"}
  - name: no-shared-memory
    edits:
      - replace: "  __shared__ int fetched"
        through: "subtotal);\n  }"
        with: |
          for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
            atomicAdd(total, costs[i]);
          }
      - replace: "CUDA_CALL(cudaMemset(bulk_lines_d, 0, sizeof(int)));"
        with: |
          *bulk_lines = 0;
          CUDA_CALL(cudaMemcpy(bulk_lines_d, bulk_lines, sizeof(int), cudaMemcpyHostToDevice));

  # One bug left, or mended badly.
  - name: overrun-left
    edits: {replace: "i >= n) return", with: "i > n) return"}
    loses: overrun
    score: 75
    cause: {kind: out-of-bounds, at: "costs[i] = prices[i]"}
  - name: last-line-dropped
    edits: {replace: "i >= n) return", with: "i >= n - 1) return"}
    loses: [costs, grand-total]
    may_lose: unwritten
    cause: {kind: uninitialized-read, at: "costs"}
  - name: race-left
    edits: {replace: "__syncthreads();", with: ""}
    loses: race
    may_lose: grand-total
    cause: {kind: race, at: "fetched["}
  - name: barrier-that-one-thread-reaches
    from: race-left
    edits: {replace: "    int subtotal = 0;", with: "    __syncthreads();\n    int subtotal = 0;"}
    loses: race
    score: 75
    cause: {kind: barrier-divergence, at: "__syncthreads"}
  - name: one-byte-cleared
    edits: {replace: "cudaMemset(bulk_lines_d, 0, sizeof(int))", with: "cudaMemset(bulk_lines_d, 0, 1)"}
    loses: unwritten
    may_lose: bulk-lines
    score: 75
    cause: {kind: uninitialized-read, at: "cudaMemset(bulk_lines_d"}
  - name: counting-kernel-deleted
    edits: {replace: "count_bulk_lines<<<blocks, threads>>>(quantities_d, bulk_lines_d, n);", with: ""}
    loses: [bulk-lines, unwritten]
    score: 75
    cause: {kind: wrong-result}
  - name: leak-left
    edits: {replace: "CUDA_CALL(cudaFree(costs_d));", with: ""}
    loses: leak
    score: 75
    cause: {kind: leak, at: "cudaMalloc(&costs_d"}
