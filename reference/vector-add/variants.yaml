starter:
  loses: [kernel, memory]
  score: 0

variants:
  # Other right answers.
  - name: grid-stride-loop
    edits:
      - replace: "  const int i = blockIdx.x"
        through: "sum[i] = a[i] + b[i];"
        with: |
          for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum[i] = a[i] + b[i];
      - {replace: "(n + threads - 1) / threads", with: "n / (4 * threads) + 1"}
  - name: other-spellings
    edits:
      - replace: "void add_on_device(const float* a, const float* b, float* sum, int n)"
        with: "static void add_on_device(const float* __restrict__ a, const float* __restrict__ b, float* sum, size_t n)"
      - replace: "void vector_add(const float* a, const float* b, float* sum, int n)"
        with: 'extern "C" void vector_add(float* a, float* b, float* const sum, const unsigned n)'

  # Mistakes.
  - name: no-bounds-check
    edits: {replace: "if (i < n) sum[i]", with: "sum[i]"}
    loses: [kernel, safety]
    may_lose: memory
    cause: {kind: out-of-bounds, at: "sum[i] = a[i] + b[i]"}
  - name: elements-for-bytes
    edits: {replace: "cudaMemcpy(sum, sum_d, bytes,", with: "cudaMemcpy(sum, sum_d, n,"}
    loses: memory
    may_lose: [safety, speed]
    findings: {kind: wrong-result}
    cause: {kind: uninitialized-read, at: "cudaMemcpy(sum, sum_d, n,"}
  - name: host-pointers-in-the-kernel
    edits: {replace: "add_on_device(a_d, b_d, sum_d, n);", with: "add_on_device(a, b, sum_d, n);"}
    loses: [memory, safety]
    cause: {kind: host-pointer, at: "sum[i] = a[i] + b[i]"}
  - name: launches-no-blocks
    edits: {replace: "if (n == 0) return;", with: ""}
    loses: memory
    may_lose: safety
    cause: {kind: api-error, at: "<<<"}
  - name: one-array-not-freed
    edits: {replace: "CUDA_CALL(cudaFree(sum_d));", with: ""}
    loses: safety
    cause: {kind: leak, at: "cudaMalloc(&sum_d"}
  - name: one-block
    edits:
      - replace: "  const int i = blockIdx.x"
        through: "sum[i] = a[i] + b[i];"
        with: "for (int i = threadIdx.x; i < n; i += blockDim.x) sum[i] = a[i] + b[i];"
      - {replace: "(n + threads - 1) / threads", with: "1"}
    loses: speed
    score: 80
    cause: {kind: too-slow}
  - name: host-adds-beside-a-decoy
    edits:
      - replace: "CUDA_CALL(cudaMemcpy(sum, sum_d, bytes, cudaMemcpyDeviceToHost));"
        with: "for (int i = 0; i < n; ++i) sum[i] = a[i] + b[i];"
    loses: memory
    cause: {kind: no-kernel}
