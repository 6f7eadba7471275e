starter:
  loses: results
  score: 0

variants:
  # A right answer.
  - name: through-pinned-copies
    edits:
      - replace: "  CUDA_CALL(cudaHostRegister((void*)starts"
        through: "steps, bytes, cudaHostRegisterDefault));"
        with: |
          int *pinned, *const results = steps;
          CUDA_CALL(cudaMallocHost(&pinned, 2 * bytes));
          memcpy(pinned, starts, bytes);
          starts = pinned;
          steps = pinned + n;
      - replace: "  CUDA_CALL(cudaHostUnregister((void*)starts"
        through: "cudaHostUnregister(steps));"
        with: "memcpy(results, steps, bytes);\nCUDA_CALL(cudaFreeHost(pinned));"

  # Mistakes.
  - name: pieces-rounded-down
    edits:
      - {replace: "(n + pieces - 1) / pieces;", with: "max(1, n / pieces);"}
      - {replace: "first < n; first += piece", with: "first < min(n, pieces * piece); first += piece"}
    loses: results
    may_lose: safety
    cause: {kind: wrong-result}
  - name: waits-for-each-piece
    edits: {replace: "cudaMemcpyDeviceToHost, stream));", with: "cudaMemcpyDeviceToHost, stream));\nCUDA_CALL(cudaStreamSynchronize(stream));"}
    loses: overlap
    cause: {kind: technique}
  - name: not-pinned
    edits:
      - {replace: "  CUDA_CALL(cudaHostRegister((void*)starts", through: "steps, bytes, cudaHostRegisterDefault));", with: ""}
      - {replace: "  CUDA_CALL(cudaHostUnregister((void*)starts", through: "cudaHostUnregister(steps));", with: ""}
    loses: [pinned, overlap]
    cause: {kind: technique}
  - name: kernel-in-another-stream
    edits: {replace: "0, stream>>>", with: "0, streams[0]>>>"}
    loses: safety
    may_lose: results
    cause: {kind: race, at: "steps_kernel<<<"}

survivors:
  - {mutant: grid-capped, at: "steps_kernel<<<", because: "A piece of the handout's two million numbers needs only 1,954 blocks."}
