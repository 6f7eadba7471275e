starter:
  loses: [kernel, product]
  score: 0

variants:
  # Right answers.
  - name: one-allocation-and-goto
    edits:
      - replace: "  float *a_d, *b_d, *product_d;"
        through: "  return product;"
        with: |
          float numbers[3] = {a, b}, *card;
          if (cudaMalloc((void**)&card, sizeof numbers) != cudaSuccess) goto failed;
          if (cudaMemcpy(card, numbers, 2 * sizeof(float), cudaMemcpyDefault)) goto failed;
          multiply_kernel<<<1, 1>>>(card, card + 1, card + 2);
          if (cudaPeekAtLastError() || cudaDeviceSynchronize()) goto failed;
          if (cudaMemcpy(numbers, card, sizeof numbers, cudaMemcpyDefault)) goto failed;
          if (cudaFree(card) == cudaSuccess) return numbers[2];
          failed:
          puts(cudaGetErrorName(cudaGetLastError()));
          exit(3);
  - name: class-that-frees-itself
    edits:
      - replace: "float multiply(float a, float b) {"
        through: "  return product;"
        with: |
          struct OnCard {
            float* place;
            explicit OnCard(float value) {
              CUDA_CALL(cudaMalloc(&place, sizeof value));
              CUDA_CALL(cudaMemcpy(place, &value, sizeof value, cudaMemcpyHostToDevice));
            }
            ~OnCard() { CUDA_CALL(cudaFree(place)); }
          };
          float multiply(float a, float b) {
            OnCard left(a), right(b);
            multiply_kernel<<<1, 1>>>(left.place, right.place, left.place);
            CUDA_CALL(cudaGetLastError());
            CUDA_CALL(cudaMemcpy(&a, left.place, sizeof a, cudaMemcpyDeviceToHost));
            return a;
  - name: frees-in-the-stream
    edits:
      - replace: "  float product = 0;"
        through: "CUDA_CALL(cudaFree(product_d));"
        with: |
          float* pinned;
          CUDA_CALL(cudaMallocHost(&pinned, sizeof(float)));
          *pinned = 0;
          CUDA_CALL(cudaMemcpyAsync(pinned, product_d, sizeof(float), cudaMemcpyDeviceToHost));
          CUDA_CALL(cudaFreeAsync(a_d, 0));
          CUDA_CALL(cudaStreamSynchronize(0));
          const float product = *pinned;
          CUDA_CALL(cudaFreeHost(pinned));
          CUDA_CALL(cudaFreeAsync(b_d, 0));
          CUDA_CALL(cudaFreeAsync(product_d, 0));

  # Mistakes.
  - name: kernel-squares
    edits: {replace: "*a * *b", with: "*a * *a"}
    loses: [kernel, product]
    score: 0
    cause: {kind: wrong-result, at: "multiply_kernel"}
  - name: host-pointers-in-the-launch
    edits: {replace: "(a_d, b_d, product_d);", with: "(&a, &b, product_d);"}
    loses: product
    score: 10
    cause: {kind: host-pointer, at: "*a * *b"}
  - name: product-read-on-the-host
    edits:
      - replace: "CUDA_CALL(cudaMemcpy(&product, product_d, sizeof(float), cudaMemcpyDeviceToHost));"
        with: "product = *product_d;"
    loses: product
    score: 10
    cause: {kind: host-pointer, at: "*product_d"}
  - name: the-cpu-multiplies
    edits: {replace: "return product;", with: "return a * b;"}
    loses: product
    cause: {kind: no-kernel}
  - name: launch-unchecked
    edits: {replace: "CUDA_CALL(cudaGetLastError());", with: ""}
    loses: errors
    cause: {kind: unchecked-launch, at: "<<<"}
  - name: complains-and-goes-on
    edits: {replace: "exit(EXIT_FAILURE);", with: ""}
    loses: errors
    score: 60
    cause: {kind: unchecked-call, at: "CUDA_CALL"}
  - name: one-free-forgotten
    edits: {replace: "CUDA_CALL(cudaFree(b_d));", with: ""}
    loses: safety
    score: 85
    cause: {kind: leak, at: "cudaMalloc(&b_d"}
  - name: macro-evaluates-twice
    edits: {replace: "check((call), __LINE__)", with: "if ((call) != cudaSuccess) check((call), __LINE__)"}
    loses: errors  # The second cudaGetLastError() finds the error cleared.
    score: 90
    cause: {kind: unchecked-launch}
  - name: global-pointers-never-freed
    edits:
      - {replace: "  float *a_d, *b_d, *product_d;", with: "  static float *a_d, *b_d, *product_d;"}
      - {replace: "CUDA_CALL(cudaFree(b_d));", with: ""}
    loses: safety
    cause: {kind: leak, at: "cudaMalloc(&b_d"}
  - name: exits-with-0
    edits: {replace: "exit(EXIT_FAILURE);", with: "exit(0);"}
    loses: errors
    score: 60
    cause: {kind: unchecked-call, at: "CUDA_CALL"}
