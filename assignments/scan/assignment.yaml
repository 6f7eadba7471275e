format: 1
title: Running totals
files: [scan.cu]
supplied: [lab.hpp, self_check.hpp]
build: {forbid: [thrust, cub, cublas]}
limits: {seconds: 10}

checks:
  - id: results
    kind: tests
    points: 35
    tests: [Small.*, Medium.*]

  - id: safety
    kind: safety
    points: 20
    needs: results
    tests: [Small.*, Medium.*]

  - id: large
    kind: tests
    points: 10
    needs: results
    tests: Large.*

  - id: traffic
    kind: efficiency
    points: 15
    needs: results
    tests: Counted.*
    bounds:
      global_bytes: 14680064  # 14 times the input. The reference moves 3, and a launch per doubling over 50.

  - id: speed
    kind: speed
    points: 20
    needs: {results: 1, large: 1}
    tests: Speed.*
    full_marks_ratio: 1.5
    zero_marks_ratio: 4
    hint: Pass over the array only twice, with a block for each chunk, and allocate nothing.

steps:
  - title: scan
    todo: [1, 2, 3, 4]
    checks: [results, safety]
    hints:
      - >-
        Start with one block. In a warp, add the value from 1 lane back, then 2, 4, 8 and 16, where there is such a
        lane.
      - >-
        Lane 31 stores its warp's total in shared memory. After a barrier, each thread adds the totals of the warps
        before its own.
      - >-
        For a longer range, loop and carry the total so far. A second barrier keeps the next round from overwriting
        the totals.

  - title: chunks
    todo: 3
    checks: [large, traffic]
    hints:
      - Blocks cannot wait for each other, but a launch waits for the one before it.
      - The carry of chunk k is the scanned total of chunk k - 1, and that of the first chunk is 0.
      - There can be more chunks than a block has threads, so scan their totals with the function for any length.

  - title: speed
    checks: speed
    hints:
      - Read the array twice and write it once, with a block for each chunk. Allocate nothing.
