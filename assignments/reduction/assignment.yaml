format: 1
title: Add up an array
files: [reduction.cu]
supplied: [lab.hpp, self_check.hpp]
build: {forbid: [thrust, cub, cublas]}
limits: {seconds: 10}

checks:
  - id: results
    kind: tests
    points: 40
    tests: [Small.*, Medium.*, Large.*]

  - id: safety
    kind: safety
    points: 20
    needs: results
    tests: [Small.*, Medium.*]
    strict_barriers: true

  - id: parallel
    kind: efficiency
    points: 0
    needs: results
    tests: Counted.*
    bounds:
      idle_lanes: 0.95  # A lone thread leaves 0.97 idle, and would meet the next check with a plain loop.

  - id: efficiency
    kind: efficiency
    points: 20
    needs: parallel
    tests: Counted.*
    bounds:
      global_atomics: 8192  # One for every 64 values.
      sectors_per_request: 5

  - id: speed
    kind: speed
    points: 20
    needs: {results: 1}
    tests: Speed.*
    full_marks_ratio: 1.5
    zero_marks_ratio: 4
    hint: Let each thread add up many values before the block combines them, and allocate nothing.

steps:
  - title: sum
    todo: [1, 2]
    checks: [results, safety]
    hints:
      - >-
        Get it right first: let each thread add up a few values, and add its sum to *total with atomicAdd.
      - >-
        *total starts as garbage, so clear it with cudaMemset, also when n is 0.
      - The sum does not fit 32 bits. Keep every partial sum in an unsigned long long.

  - title: combine
    todo: [3, 4, 5]
    checks: [parallel, efficiency]
    hints:
      - Atomics on one address take turns. Make only one for each block.
      - >-
        In warp_sum, each lane adds the value from 16 lanes on, then 8, 4, 2 and 1. Lanes with no value take part
        with 0.
      - >-
        Lane 0 of each warp stores its sum in shared memory. After a barrier, the first warp calls warp_sum on
        those.

  - title: speed
    checks: speed
    hints:
      - >-
        Adding within a thread is far cheaper than combining threads. Give each about 16 values, a block's width
        apart.
