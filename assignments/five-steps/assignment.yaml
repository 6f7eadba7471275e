format: 1
title: The five steps
files: [multiply.cu]
limits: {seconds: 5}

checks:
  - id: kernel
    kind: tests
    points: 10
    tests: Kernel.*

  - id: product
    kind: tests
    points: 35
    tests: Product.*

  - id: errors
    kind: error-handling
    points: 40
    needs: product
    must_stop: true
    must_report: true

  - id: safety
    kind: safety
    points: 15
    needs: product
    tests: Product.*

steps:
  - title: kernel
    todo: 1
    checks: kernel
    hints:
      - The kernel is given three addresses, and returns nothing.
      - >-
        *a is the number that a points to. Assign the product to *product.

  - title: five steps
    todo: [2, 3, 4, 5]
    checks: product
    hints:
      - The card cannot reach the variables a, b and product. Each needs a twin in the card's memory.
      - >-
        cudaMalloc takes the address of your pointer. cudaMemcpy takes where to, where from, the bytes and the
        direction.
      - >-
        For a: declare float* a_d, allocate sizeof(float) for it, and copy from &a. Give the kernel the three new
        pointers.

  - title: free
    todo: 6
    checks: safety
    hints:
      - Each cudaMalloc needs one cudaFree, after the last use of that memory.

  - title: check calls
    todo: 7
    checks: errors
    hints:
      - Every CUDA call returns a cudaError_t, which is cudaSuccess if all went well.
      - >-
        Write a function that prints cudaGetErrorString(status) and exits unless the status is cudaSuccess. Let
        CUDA_CALL call it.
      - A launch returns nothing, so follow it with CUDA_CALL(cudaGetLastError()). Remember the frees.
