starter:
  loses: [greetings, card]
  score: 0

variants:
  # Right answers.
  - name: one-printing-thread-at-a-time
    edits:
      - replace: "__global__ void hello"
        through: "number, all);\n}"
        with: |
          __device__ void say(unsigned block, unsigned thread, unsigned width, unsigned all) {
            printf("Hello from block %u, thread %u, which is number %u of %u\n", block, thread,
                   thread + width * block, all);
          }
          __global__ void take_turns(unsigned all) {
            for (unsigned turn = blockDim.x; turn-- > 0;) {
              if (turn == threadIdx.x) say(blockIdx.x, turn, blockDim.x, all);
              __syncthreads();
            }
          }
      - {replace: "hello<<<blocks, threads>>>()", with: "take_turns<<<dim3(blocks), dim3(threads)>>>(blocks * threads)"}
      - {replace: "cudaDeviceSynchronize()", with: "cudaStreamSynchronize(0)"}
  - name: attributes-one-by-one
    edits:
      - replace: "void describe_card() {"
        with: |
          int fact(cudaDeviceAttr which) {
            int value = 0;
            cudaDeviceGetAttribute(&value, which, 0);
            return value;
          }
          void describe_card() {
      - replace: "card.major, card.minor"
        with: "fact(cudaDevAttrComputeCapabilityMajor), fact(cudaDevAttrComputeCapabilityMinor)"
      - {replace: "card.multiProcessorCount", with: "fact(cudaDevAttrMultiProcessorCount)"}
      - {replace: "card.warpSize", with: "fact(cudaDevAttrWarpSize)"}
      - {replace: "card.maxThreadsPerBlock", with: "fact(cudaDevAttrMaxThreadsPerBlock)"}
      - {replace: "/ (1024 * 1024)", with: ">> 20"}
  - name: prints-more
    edits:
      - {replace: "cudaDeviceSynchronize();", with: 'printf("Status %d\n", cudaDeviceSynchronize());'}
      - {replace: "describe_card();", with: 'describe_card(); printf("Shared memory: plenty\n");'}

  # Mistakes.
  - name: never-waits
    edits: {replace: "cudaDeviceSynchronize();", with: ""}
    loses: waiting
    may_lose: [greetings, grid]
    cause: {kind: missing-wait, at: "hello<<<"}
  - name: waits-after-the-goodbye
    from: never-waits
    edits: {replace: 'CPU\n");', with: 'CPU\n"); cudaDeviceSynchronize();'}
    loses: waiting
    score: 80
    cause: {kind: wrong-result}
  - name: the-cpu-says-hello
    edits:
      - replace: "hello<<<blocks, threads>>>();"
        with: |
          for (int i = 0; i < blocks * threads; ++i) {
            printf("Hello from block %d, thread %d, which is number %d of %d\n", i / threads, i % threads, i,
                   blocks * threads);
          }
    loses: greetings
    may_lose: card
    cause: {kind: no-kernel}
  - name: megabytes-for-mebibytes
    edits: {replace: "(1024 * 1024)", with: "1000000"}
    loses: card
    score: 85
    cause: {kind: wrong-result}
  - name: wrong-property
    edits: {replace: "maxThreadsPerBlock", with: "maxThreadsPerMultiProcessor"}
    loses: card
    score: 70
    cause: {kind: wrong-result}
  - name: a-launch-for-each-block
    edits:
      - {replace: "hello() {", with: "hello(int block, int blocks) {"}
      - {replace: "blockIdx.x", with: "block", every: true}
      - {replace: "gridDim.x", with: "blocks"}
      - {replace: "hello<<<blocks, threads>>>()", with: "for (int b = 0; b < blocks; ++b) hello<<<1, threads>>>(b, blocks)"}
    loses: grid
    cause: {kind: wrong-result}
  - name: one-thread-greets-for-its-block
    edits:
      - replace: "hello() {"
        through: "number, all);"
        with: |
          hello(int threads) {
            for (int t = 0; t < threads; ++t) {
              printf("Hello from block %d, thread %d, which is number %d of %d\n", blockIdx.x, t,
                     blockIdx.x * threads + t, gridDim.x * threads);
            }
      - {replace: "<<<blocks, threads>>>()", with: "<<<blocks, 1>>>(threads)"}
    loses: grid
    cause: {kind: wrong-result}
