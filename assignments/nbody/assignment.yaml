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

steps:
  - title: gravity
    todo: [1, 2, 3]
    checks: [results, safety]
    hints:
      - d points from `body` to `other`, and only the mass of `other` counts.
      - Keep a thread's total in a local float3, and store it once, after the loop.
      - The softening is squared before it is added. Launch nothing when n is 0.

  - title: cheap
    todo: 4
    checks: speed
    hints:
      - Look in add_pull for pow, for a division, and for any constant with no f.
      - Take one rsqrtf of the softened squared distance, and multiply by it three times.

  - title: tile
    todo: 5
    checks: traffic
    hints:
      - Let each thread of the block load one body into shared memory, and then let all use the whole tile.
      - >-
        Each round needs two barriers: one when the tile is whole, and one before it is overwritten.
      - >-
        Fill the end of the last tile with bodies of no mass. A thread with no body of its own must still load and
        wait.
