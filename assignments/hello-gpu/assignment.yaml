format: 1
title: Hello from the GPU
files: [hello.cu]
limits: {seconds: 5}

checks:
  - id: greetings
    kind: tests
    points: 35
    tests: Greetings.*

  - id: grid
    kind: tests
    points: 15
    needs: greetings
    tests: Grid.*

  - id: waiting
    kind: tests
    points: 20
    needs: greetings
    tests: Waiting.*

  - id: card
    kind: tests
    points: 30
    require_kernel: false
    cases:
      - name: facts-of-every-card
        arguments: [1, 1]
        only_lines: [Threads in a warp, Most threads in a block]
        output: "Threads in a warp: 32\nMost threads in a block: 1024"
      # These depend on the card, so the reference says what they are.
      - name: facts-of-this-card
        arguments: [1, 1]
        only_lines: ["Card:", "Compute capability:", "Multiprocessors:", Threads in a warp, Most threads in a block, "Memory:"]

steps:
  - title: greet
    todo: [1, 2]
    checks: [greetings, grid]
    hints:
      - A kernel is a function marked __global__ that returns void. It can call printf.
      - Each thread finds its own place in blockIdx.x and threadIdx.x, and the sizes in blockDim.x and gridDim.x.
      - >-
        Its number is the threads in all the blocks before its own, plus threadIdx.x. Launch once, with <<<blocks,
        threads>>>.

  - title: wait
    todo: 3
    checks: waiting
    hints:
      - A launch returns at once, so the CPU can say goodbye before the kernel has begun.
      - Call cudaDeviceSynchronize() between the launch and the goodbye.

  - title: card
    todo: 4
    checks: card
    hints:
      - cudaGetDeviceProperties fills in a cudaDeviceProp. The README lists its fields.
      - totalGlobalMem is a size_t of bytes. Divide it by 1024 * 1024, and print it with %zu.
