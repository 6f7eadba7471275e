format: 1
title: Multiply matrices
files: [matmul.cu]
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
    strict_barriers: true

  - id: traffic
    kind: efficiency
    points: 20
    needs: results
    tests: Counted.*
    bounds:
      global_bytes: 3200000  # Tiles of 8 move 2.2 MB, and no tiles 8 MB or more.

  - id: speed
    kind: speed
    points: 20
    needs: {results: 1}
    tests: Speed.*
    full_marks_ratio: 1.25
    zero_marks_ratio: 2.5
    flops: 7247757312  # 2 x 1536 cubed
    hint: Use tiles of 32 x 32, and let each thread make four or eight elements of a column.
