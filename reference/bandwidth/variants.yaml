starter:
  loses: [round-trip, arithmetic]
  score: 0

variants:
  # Right answers.
  - name: averaged-asynchronous-copies
    edits:
      - replace: "  CUDA_CALL(cudaMemcpy(to, from, bytes, direction));\n  return stop_stopwatch(watch);"
        with: |
          for (int i = 0; i < 10; ++i) CUDA_CALL(cudaMemcpyAsync(to, from, bytes, direction));
          return stop_stopwatch(watch) / 10;
      - replace: "cudaMallocHost(&values, n * sizeof(int))"
        with: "cudaHostAlloc(&values, n * sizeof(int), cudaHostAllocDefault)"
  - name: host-clock-and-registered-memory
    edits:
      - replace: "struct Stopwatch {"
        through: "  return milliseconds;\n}"
        with: |
          #include <time.h>
          typedef double Stopwatch;
          double start_stopwatch() {
            CUDA_CALL(cudaDeviceSynchronize());
            timespec now;
            clock_gettime(CLOCK_MONOTONIC, &now);
            return now.tv_sec * 1e3 + now.tv_nsec * 1e-6;
          }
          float stop_stopwatch(double start) { return start_stopwatch() - start; }
      - replace: "CUDA_CALL(cudaMallocHost(&values, n * sizeof(int)));"
        with: "values = new int[n]; CUDA_CALL(cudaHostRegister(values, n * sizeof(int), 0));"
      - replace: "CUDA_CALL(cudaFreeHost(values));"
        with: "CUDA_CALL(cudaHostUnregister(values)); delete[] values;"

  # Mistakes.
  - name: copies-n-bytes
    edits: {replace: "bytes = n * sizeof(int);", with: "bytes = n;"}
    loses: round-trip
    may_lose: [timing, safety]
    cause: {kind: uninitialized-read, at: "cudaMemcpy(to, from, bytes"}
  - name: still-pageable
    edits:
      - {replace: "CUDA_CALL(cudaMallocHost(&values, n * sizeof(int)));", with: "values = new int[n];"}
      - {replace: "CUDA_CALL(cudaFreeHost(values));", with: "delete[] values;"}
    loses: pinned
    score: 85
    cause: {kind: wrong-result}
  - name: kernel-not-warmed-up
    edits: {replace: "launch_flip_signs(in, out, n);  // The warm-up.", with: ""}
    loses: timing
    cause: {kind: unfair-timer, at: "<<<"}
  - name: copy-not-warmed-up
    edits: {replace: "CUDA_CALL(cudaMemcpy(to, from, bytes, direction));  // The warm-up.", with: ""}
    loses: timing
    score: 85
    cause: {kind: unfair-timer, at: "cudaMemcpy"}
  - name: one-block-timed
    edits:
      replace: "  launch_flip_signs(in, out, n);\n  return"
      with: "  flip_signs<<<1, 1024>>>(in, out, n);\n  return"
    loses: timing
    score: 85
    cause: {kind: unfair-timer, at: "<<<1, 1024>>>"}
  - name: total-not-divided
    from: averaged-asynchronous-copies
    edits: {replace: " / 10;", with: ";"}
    loses: timing
    cause: {kind: unfair-timer, at: "cudaMemcpyAsync"}
  - name: gibibytes
    edits: {replace: "/ 1e9;", with: "/ double(1 << 30);"}
    loses: arithmetic
    score: 80
    cause: {kind: wrong-result, at: "copy_bandwidth"}
  - name: writes-not-counted
    edits: {replace: "2 * copy_bandwidth", with: "copy_bandwidth"}
    loses: arithmetic
    score: 90
    cause: {kind: wrong-result, at: "kernel_bandwidth"}
  - name: pinned-memory-not-freed
    edits: {replace: "CUDA_CALL(cudaFreeHost(values));", with: ""}
    loses: safety
    cause: {kind: leak, at: "cudaMallocHost"}
