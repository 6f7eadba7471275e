starter:
  loses: [errors, timing]
  score: 20

variants:
  # Right answers that check errors in other ways.
  - name: print-only-macro
    edits:
      - replace: "#define CUDA_CALL"
        through: "while (0)"
        with: '#define CUDA_CALL(x) { cudaError_t e = (x); if (e) printf("CUDA says: %s\n", cudaGetErrorString(e)); }'
  - name: uploads-on-two-streams
    edits:
      - replace: "  double kernel_ms = 0"
        with: |-
          cudaStream_t one, other;
          CUDA_CALL(cudaStreamCreate(&one));
          CUDA_CALL(cudaStreamCreate(&other));
          CUDA_CALL(cudaHostRegister(a, bytes, 0));
          CUDA_CALL(cudaHostRegister(b, bytes, 0));
          double kernel_ms = 0
      - {replace: "cudaMemcpy(a_d, a, bytes, cudaMemcpyHostToDevice", with: "cudaMemcpyAsync(a_d, a, bytes, cudaMemcpyHostToDevice, one"}
      - {replace: "cudaMemcpy(b_d, b, bytes, cudaMemcpyHostToDevice", with: "cudaMemcpyAsync(b_d, b, bytes, cudaMemcpyHostToDevice, other"}
  - name: function-that-exits-with-0
    edits:
      - replace: "#define CUDA_CALL"
        through: "while (0)"
        with: 'void CUDA_CALL(cudaError_t code) { if (code != cudaSuccess) { printf("%d\n", code); exit(0); } }'
  - name: exception
    edits:
      - replace: "#define CUDA_CALL"
        through: "while (0)"
        with: |
          #include <iostream>
          #include <stdexcept>
          void CUDA_CALL(cudaError_t code) { if (code) throw std::runtime_error(cudaGetErrorName(code)); }
      - {replace: "char** argv) {", with: "char** argv) try {"}
      - replace: "  return 0;\n}"
        with: "  return 0;\n} catch (const std::exception& error) { std::cerr << error.what() << '\\n'; return 1; }"
  - name: goto
    edits:
      - replace: "#define CUDA_CALL"
        through: "while (0)"
        with: "#define CUDA_CALL(call) if ((call) != cudaSuccess) goto failed"
      - {replace: "char** argv) {", with: "char** argv) { {"}
      - {replace: "  return 0;\n}", with: "  return 0; }\nfailed:\n  cudaDeviceReset();\n  return 1;\n}"}
  - name: assert
    edits:
      - replace: "#define CUDA_CALL"
        through: "while (0)"
        with: "#include <cassert>\n#define CUDA_CALL(call) assert((call) == cudaSuccess)"
  - name: last-error-after-each-call
    edits:
      - replace: "#define CUDA_CALL"
        through: "while (0)"
        with: '#define CUDA_CALL(call) { call; if (cudaGetLastError() != cudaSuccess) { puts("failed"); exit(2); } }'
      - {replace: "CUDA_CALL(cudaGetLastError());", with: "CUDA_CALL((void)0);"}
  - name: one-check-for-three-allocations
    edits:
      - replace: "CUDA_CALL(cudaMalloc(&a_d, bytes));"
        through: "CUDA_CALL(cudaMalloc(&sum_d, bytes));"
        with: |
          cudaMalloc(&a_d, bytes);
          cudaMalloc(&b_d, bytes);
          cudaMalloc(&sum_d, bytes);
          CUDA_CALL(cudaPeekAtLastError());

  # Right answers that time in other ways.
  - name: events
    edits:
      - replace: "using Clock"
        through: ".count();\n}"
        with: |
          struct Clock {
            static cudaEvent_t now() {
              cudaEvent_t event;
              CUDA_CALL(cudaEventCreate(&event));
              CUDA_CALL(cudaEventRecord(event));
              return event;
            }
          };
          double milliseconds_since(cudaEvent_t start) {
            cudaEvent_t stop = Clock::now();
            float elapsed;
            CUDA_CALL(cudaEventSynchronize(stop));
            CUDA_CALL(cudaEventElapsedTime(&elapsed, start, stop));
            return elapsed;
          }
      - {replace: "CUDA_CALL(cudaDeviceSynchronize());", with: "", every: true}
  - name: gettimeofday-in-seconds
    edits:
      - replace: "using Clock"
        through: ".count();\n}"
        with: |
          #include <sys/time.h>
          struct Clock {
            static double now() { timeval t; gettimeofday(&t, nullptr); return t.tv_sec + 1e-6 * t.tv_usec; }
          };
          double milliseconds_since(double start) { return Clock::now() - start; }
      - {replace: "%.4f ms", with: "%e seconds", every: true}
  - name: whole-microseconds-through-cout
    edits:
      - {replace: "#include <chrono>", with: "#include <chrono>\n#include <iostream>"}
      - {replace: "steady_clock", with: "high_resolution_clock"}
      - {replace: "duration<double, std::milli>", with: "duration_cast<std::chrono::microseconds>"}
      - replace: 'printf("Kernel time'
        through: "cpu_ms);"
        with: |
          std::cout << "kernel time = " << long(kernel_ms) << "us" << std::endl
                    << "GPU time with transfers (us): " << long(gpu_ms) << "\n"
                    << "CPU Time ... " << long(cpu_ms) << " microseconds, speed-up " << cpu_ms / gpu_ms << "\n";
  - name: clock-ticks-with-no-unit
    edits:
      - replace: "using Clock"
        through: ".count();\n}"
        with: |
          #include <ctime>
          struct Clock { static clock_t now() { return clock(); } };
          double milliseconds_since(clock_t start) { return double(clock() - start) / CLOCKS_PER_SEC; }
      - {replace: "%.4f ms", with: "%f", every: true}
  - name: averaged-loops
    edits:
      - replace: "auto kernel_start"
        through: "gpu_ms = milliseconds_since(gpu_start);"
        with: |
          add_on_gpu<<<blocks, threads>>>(a_d, b_d, sum_d, n);
          CUDA_CALL(cudaGetLastError());
          CUDA_CALL(cudaMemcpy(gpu_sum, sum_d, bytes, cudaMemcpyDeviceToHost));
          gpu_ms = milliseconds_since(gpu_start);

          auto kernel_start = Clock::now();
          for (int i = 0; i < 20; ++i) add_on_gpu<<<blocks, threads>>>(a_d, b_d, sum_d, n);
          CUDA_CALL(cudaGetLastError());
          CUDA_CALL(cudaDeviceSynchronize());
          kernel_ms = milliseconds_since(kernel_start) / 20;
      - {replace: "add_on_cpu(a, b, cpu_sum, n);", with: "for (int i = 0; i < 5; ++i) add_on_cpu(a, b, cpu_sum, n);"}
      - {replace: "since(cpu_start)", with: "since(cpu_start) / 5"}
      - {replace: "Kernel time:", with: "Average kernel time over 20 runs:"}
  - name: thousands-of-repeats
    from: averaged-loops
    edits: [{replace: "i < 20; ++i) add_on_gpu", with: "i < 2000; ++i) add_on_gpu"}, {replace: " / 20;", with: " / 2000;"}]
  - name: best-of-three
    edits:
      - {replace: "kernel_ms = 0, gpu_ms = 0, cpu_ms = 0", with: "kernel_ms = 1e9, gpu_ms = 1e9, cpu_ms = 1e9"}
      - {replace: "round < 2", with: "round < 3"}
      - {replace: "milliseconds_since(kernel_start)", with: "fmin(kernel_ms, milliseconds_since(kernel_start))"}
      - {replace: "milliseconds_since(gpu_start)", with: "fmin(gpu_ms, milliseconds_since(gpu_start))"}
      - {replace: "milliseconds_since(cpu_start)", with: "fmin(cpu_ms, milliseconds_since(cpu_start))"}
  - name: separate-warm-up
    edits:
      - replace: "for (int round = 0; round < 2; ++round) {"
        with: |
          add_on_gpu<<<1, 1>>>(a_d, b_d, sum_d, 0);
          CUDA_CALL(cudaGetLastError());
          CUDA_CALL(cudaDeviceSynchronize());  // for the warm-up
          for (int i = 0; i < n; i += 1024) gpu_sum[i] = 0;  // one in each page
          add_on_cpu(a, b, cpu_sum, n);  // untimed
          {

  # Error checks half done.
  - name: frees-unchecked
    edits: {replace: "CUDA_CALL(cudaFree(", with: "(cudaFree(", every: true}
    loses: errors
    findings:
      - {kind: unchecked-call, at: "cudaFree(a_d)"}
      - {kind: unchecked-call, at: "cudaFree(b_d)"}
      - {kind: unchecked-call, at: "cudaFree(sum_d)"}
    cause: {kind: unchecked-call, at: "cudaFree(a_d)"}
  - name: download-unchecked
    edits: {replace: "CUDA_CALL(cudaMemcpy(gpu_sum", with: "(cudaMemcpy(gpu_sum"}
    loses: errors
    cause: {kind: unchecked-call, at: "cudaMemcpy(gpu_sum"}
  - name: launch-checked-by-waiting-only
    edits: {replace: "CUDA_CALL(cudaGetLastError());", with: ""}
    loses: errors
    cause: {kind: unchecked-launch, at: "<<<"}
  - name: macro-that-says-nothing
    edits:
      - {replace: "#define CUDA_CALL", through: "while (0)", with: "#define CUDA_CALL(call) cudaGetErrorString(call)"}
    loses: errors
    score: 65
    cause: {kind: unchecked-call, at: "CUDA_CALL"}
  - name: helper-checked-by-one-caller
    edits:
      - replace: "using Clock"
        with: |-
          cudaError_t upload(int* to, const int* from, size_t bytes) {
            return cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice);
          }
          using Clock
      - {replace: "cudaMemcpy(a_d, a, bytes, cudaMemcpyHostToDevice)", with: "upload(a_d, a, bytes)"}
      - {replace: "CUDA_CALL(cudaMemcpy(b_d, b, bytes, cudaMemcpyHostToDevice))", with: "upload(b_d, b, bytes)"}
    loses: errors
    cause: {kind: unchecked-call, at: "upload(b_d"}
  - name: events-unchecked
    from: events
    edits: {replace: "CUDA_CALL(cudaEventCreate(&event))", with: "cudaEventCreate(&event)"}
    loses: errors
    cause: {kind: unchecked-call, at: "cudaEventCreate"}

  # Timing half done.
  - name: eleven-runs-divided-by-ten
    edits:
      - {replace: "add_on_cpu(a, b, cpu_sum, n);", with: "for (int i = 0; i <= 10; ++i) add_on_cpu(a, b, cpu_sum, n);"}
      - {replace: "milliseconds_since(cpu_start)", with: "milliseconds_since(cpu_start) / 10"}
    loses: timing
    score: 85
    cause: {kind: unfair-timer, at: "i <= 10"}
  - name: no-wait
    edits: {replace: "CUDA_CALL(cudaDeviceSynchronize());  // A launch", with: "//"}
    loses: timing
    score: 85
    cause: {kind: unfair-timer, at: "<<<"}
  - name: download-buffer-not-warmed-up
    from: separate-warm-up
    edits: {replace: "for (int i = 0; i < n; i += 1024) gpu_sum[i] = 0;", with: ""}
    loses: timing
    score: 85
    cause: {kind: unfair-timer, at: "cudaMemcpy(gpu_sum"}
  - name: no-warm-up
    edits: {replace: "round < 2", with: "round < 1"}
    loses: timing
    score: 55
    findings: [{kind: unfair-timer, at: "<<<"}, {kind: unfair-timer, at: add_on_cpu}]
    cause: {kind: unfair-timer, at: "<<<"}
  - name: warm-up-not-waited-for
    from: separate-warm-up
    edits: {replace: "CUDA_CALL(cudaDeviceSynchronize());  // for the warm-up", with: ""}
    loses: timing
    cause: {kind: unfair-timer, at: "<<<1, 1>>>"}
  - name: warm-up-in-the-average
    edits:
      - {replace: "round < 2", with: "round < 50"}
      - {replace: "kernel_ms = milliseconds_since(kernel_start)", with: "kernel_ms += milliseconds_since(kernel_start) / 50"}
    loses: timing
    score: 85
    cause: {kind: unfair-timer, at: "<<<"}
  - name: printing-inside
    edits: {replace: "auto cpu_start = Clock::now();", with: "auto cpu_start = Clock::now();\nputs(\"Adding\");"}
    loses: timing
    score: 85
    cause: {kind: unfair-timer, at: "Adding"}
  - name: cout-inside
    from: whole-microseconds-through-cout
    edits: {replace: "auto gpu_start = Clock::now();", with: "auto gpu_start = Clock::now();\nstd::cout << \"Copying\\n\";"}
    loses: timing
    score: 85
    cause: {kind: unfair-timer, at: "Copying"}
  - name: download-in-kernel-time
    edits:
      - {replace: "kernel_ms = milliseconds_since(kernel_start);", with: ""}
      - {replace: "gpu_ms = milli", with: "kernel_ms = milliseconds_since(kernel_start);\ngpu_ms = milli"}
    loses: timing
    score: 85
    cause: {kind: unfair-timer, at: "cudaMemcpy(gpu_sum"}
  - name: one-upload-left-out
    edits:
      - {replace: "auto gpu_start = Clock::now();", with: ""}
      - {replace: "CUDA_CALL(cudaMemcpy(b_d", with: "auto gpu_start = Clock::now();\nCUDA_CALL(cudaMemcpy(b_d"}
    loses: timing
    score: 85
    cause: {kind: unfair-timer, at: "cudaMemcpy(a_d"}
  - name: allocation-inside
    edits:
      - {replace: "CUDA_CALL(cudaMalloc(&sum_d, bytes));", with: ""}
      - {replace: "auto gpu_start = Clock::now();", with: "auto gpu_start = Clock::now();\nCUDA_CALL(cudaMalloc(&sum_d, bytes));"}
      - {replace: "CUDA_CALL(cudaFree(sum_d));", with: ""}
      - {replace: "auto cpu_start", with: "CUDA_CALL(cudaFree(sum_d));\nauto cpu_start"}
    loses: timing
    score: 85
    cause: {kind: unfair-timer, at: "cudaMalloc(&sum_d"}
  - name: seconds-printed-as-ms
    from: gettimeofday-in-seconds
    edits: {replace: "CPU time: %e seconds", with: "CPU time: %e ms"}
    loses: timing
    score: 85
    findings: {kind: unfair-timer, at: add_on_cpu}
    cause: {kind: unfair-timer}
  - name: whole-milliseconds
    edits: {replace: "duration<double, std::milli>", with: "duration_cast<std::chrono::milliseconds>"}
    loses: timing
    score: 85
    findings: {kind: unfair-timer, at: "<<<"}
    cause: {kind: unfair-timer}
  - name: made-up-time
    edits: {replace: '", kernel_ms);', with: '", n * 4e-9);'}
    loses: timing
    score: 85
    cause: {kind: unfair-timer}
  - name: label-changed
    edits: {replace: "CPU time:", with: "Host took"}
    loses: timing
    score: 85
    cause: {kind: unfair-timer}

  # Wrong sums, and answers that only look like one.
  - name: prints-the-expected-lines
    edits:
      - replace: "  cudaDeviceProp card;"
        through: "  return 0;"
        with: |
          puts("GPU checksum: 3073\nCPU checksum: 3073");
          puts("Kernel time: 0.05 ms\nGPU time with transfers: 9.1 ms\nCPU time: 4.2 ms");
    loses: sums
    score: 0
    cause: {kind: wrong-result}
  - name: cpu-does-the-gpus-work
    edits: {replace: "checksum(gpu_sum, n)", with: "checksum(cpu_sum, n)"}
    loses: sums
    score: 0
    cause: {kind: no-kernel}
  - name: launch-wrapped-in-the-macro
    edits:
      - replace: "add_on_gpu<<<blocks, threads>>>(a_d, b_d, sum_d, n);"
        with: "CUDA_CALL((add_on_gpu<<<blocks, threads>>>(a_d, b_d, sum_d, n)));"
    loses: sums
    score: 0
    cause: {kind: compile-error, at: "<<<"}
  - name: launch-numbers-swapped
    edits: {replace: "<<<blocks, threads>>>", with: "<<<threads, blocks>>>"}
    loses: sums
    cause: {kind: api-error, at: "<<<"}

survivors:
  - mutant: grid-capped
    at: "add_on_gpu<<<"
    because: The starter's grid is right already, and an answer that repeats its launch thousands of times needs short tests.
  - mutant: bound-off-by-one
    at: "if (i < n) sum[i]"
    because: The starter's kernel is right already, and no TODO touches it.
