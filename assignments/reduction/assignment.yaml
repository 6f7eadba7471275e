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
