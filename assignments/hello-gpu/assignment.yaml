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
