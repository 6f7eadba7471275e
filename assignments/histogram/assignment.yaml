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
