format: 1
title: Count bytes
files: [histogram.cu]
supplied: [lab.hpp, self_check.hpp]
build: {forbid: [thrust, cub, cublas]}
limits: {seconds: 10}

checks:
  - id: results
    kind: tests
    points: 40
    tests: [Small.*, Large.*]

  - id: safety
    kind: safety
    points: 20
    needs: results
    tests: Small.*

  - id: parallel
    kind: efficiency
    points: 0
    needs: results
    tests: Counted.*
    bounds:
      idle_lanes: 0.95  # A lone thread leaves 0.97 idle, and would meet the next check with a plain loop.

  - id: atomics
    kind: efficiency
    points: 20
    needs: parallel
    tests: Counted.*
    bounds:
      global_atomics: 524288  # One for every four bytes: 256 bins from each of 2,048 blocks.

  - id: speed
    kind: speed
    points: 20
    needs: {results: 1}
    tests: Speed.*
    full_marks_ratio: 1.5
    zero_marks_ratio: 4
    hint: Count in shared memory, with about a thousand blocks, and read four bytes at a time.

steps:
  - title: count
    todo: [1, 2]
    checks: [results, safety]
    hints:
      - Two threads can meet the same byte value at once, so ++ would lose counts.
      - Each thread starts at its own index in the grid, and steps on by gridDim.x * blockDim.x.

  - title: private bins
    todo: 3
    checks: [parallel, atomics]
    hints:
      - Let each block count into 256 bins of its own in shared memory, still with atomicAdd.
      - >-
        Shared memory starts as garbage. Clear the bins, count, and add them to `counts`, with a barrier between the
        stages.
      - Every block pays for 256 atomics at the end, so give each block many bytes.

  - title: four at a time
    todo: 4
    checks: speed
    hints:
      - Read the bytes as n / 4 values of type uchar4.
      - Up to three bytes are left over at the end. See that each is counted once.
