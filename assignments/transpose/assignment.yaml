format: 1
title: Transpose a matrix
files: [transpose.cu]
supplied: [lab.hpp, self_check.hpp]
build: {forbid: [thrust, cub, cublas]}
limits: {seconds: 10}

checks:
  - id: results
    kind: tests
    points: 35
    tests: [Small.*, Large.*]

  - id: safety
    kind: safety
    points: 15
    needs: results
    tests: Small.*

  - id: coalescing
    kind: efficiency
    points: 20
    needs: results
    tests: Counted.*
    bounds:
      sectors_per_request: 5
      global_bytes: 245760  # 1.25 times the two matrices. Warps that are part empty meet the bound above.

  - id: banks
    kind: efficiency
    points: 15
    needs: {coalescing: 1}
    tests: Counted.*
    bounds:
      bank_conflicts: 1.5  # A padded tile has 0 at a width of 32, and 1 at 16.

  - id: speed
    kind: speed
    points: 15
    needs: {results: 1}
    tests: Speed.*
    full_marks_ratio: 1.25
    zero_marks_ratio: 2
    hint: Use a padded tile of 32 x 32, and let each thread move four or eight of its elements.
