starter:
  loses: results
  score: 0

variants:
  # Right answers.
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

  - name: a-thread-for-each-piece
    edits:
      - {replace: '#include "lab.hpp"', with: "#include <thread>\n#include \"lab.hpp\""}
      - {replace: "first += piece) {", with: "first += piece) std::thread([&] {"}
      - {replace: "streams[first / piece];", with: "cudaStreamPerThread;"}
      - {replace: "cudaMemcpyDeviceToHost, stream));\n  }", with: "cudaMemcpyDeviceToHost, stream));\n  }).join();"}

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
  - name: input-not-pinned
    edits:
      - {replace: "CUDA_CALL(cudaHostRegister((void*)starts, bytes, cudaHostRegisterDefault));", with: ""}
      - {replace: "CUDA_CALL(cudaHostUnregister((void*)starts));", with: ""}
    loses: pinned
    cause: {kind: technique}
  - name: never-unpinned
    edits: {replace: "CUDA_CALL(cudaHostUnregister(steps));", with: ""}
    loses: results
    cause: {kind: api-error, at: "cudaHostRegister(steps"}
  - name: kernel-in-another-stream
    edits: {replace: "0, stream>>>", with: "0, streams[0]>>>"}
    loses: safety
    may_lose: results
    cause: {kind: race, at: "steps_kernel<<<"}

survivors:
  - {mutant: grid-capped, at: "steps_kernel<<<", because: "A piece of the handout's two million numbers needs only 1,954 blocks."}
