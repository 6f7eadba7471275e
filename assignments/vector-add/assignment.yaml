format: 1
title: Add two vectors
files: [vector_add.cu]
limits: {seconds: 2}

checks:
  - id: kernel
    kind: tests
    points: 35
    tests: OnDevice.*

  - id: memory
    kind: tests
    points: 30
    tests: FromHost.*

  - id: safety
    kind: safety
    points: 15
    needs: memory
    tests: [OnDevice.*, FromHost.*]

  - id: speed
    kind: speed
    points: 20
    needs: {kernel: 1}
    tests: Speed.*
    hint: Give each thread one element, so that a warp reads 32 neighbours, and launch enough blocks to cover them all.

steps:
  - title: kernel
    todo: [1, 2]
    checks: kernel
    hints:
      - >-
        There is no loop: each thread adds one pair, and the launch makes at least n threads.
      - >-
        A thread's index is blockIdx.x * blockDim.x + threadIdx.x. The last block has spare threads, which must do
        nothing.
      - >-
        Round the number of blocks up: (n + threads - 1) / threads, with 256 threads.

  - title: memory
    todo: [3, 4, 6]
    checks: memory
    hints:
      - A kernel cannot use the host's pointers. Give it three arrays from cudaMalloc.
      - Sizes are in bytes, so n floats take n * sizeof(float).
      - A launch of no blocks is refused. Return early when n is 0.

  - title: free
    todo: 5
    checks: safety
    hints:
      - Each cudaMalloc needs one cudaFree, on every way out of the function.

  - title: speed
    checks: speed
    hints:
      - With one element for each thread and a few hundred threads in a block, there is nothing more to do.
