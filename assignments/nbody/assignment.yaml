format: 1
title: Gravity between n bodies
files: [nbody.cu]
supplied: [lab.hpp, self_check.hpp]
build: {forbid: [thrust, cub, cublas]}
limits: {seconds: 10}

checks:
  - id: results
    kind: tests
    points: 45
    tests: [Small.*, Large.*]

  - id: safety
    kind: safety
    points: 15
    needs: results
    tests: Small.*
    strict_barriers: true

  - id: traffic
    kind: efficiency
    points: 15
    needs: results
    tests: Counted.*
    bounds:
      global_bytes: 700000  # Tiles of 32 move 0.58 MB, and no tiles 1.1 MB.

  - id: speed
    kind: speed
    points: 25
    needs: {results: 1}
    tests: Speed.*
    full_marks_ratio: 1.5
    zero_marks_ratio: 4
    flops: 21474836480  # 20 for each pair
    hint: Keep the inner loop in float, with one rsqrtf and no division, pow or double constant.
