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
