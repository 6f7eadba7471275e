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

steps:
  - title: multiply
    todo: [1, 2]
    checks: [results, safety]
    hints:
      - Each thread adds up one row of a times one column of b, in a loop along `inner`.
      - A row of a has `inner` elements. A row of b or c has `columns`.
      - >-
        Round the grid up in both directions, let the threads beyond the edges do nothing, and launch nothing for an
        empty c.

  - title: tile
    todo: 3
    checks: traffic
    hints:
      - All the threads of a block read the same few rows of a and columns of b. Let them share the fetching.
      - >-
        In each round, every thread loads one element of each tile, or 0 beyond the edge. Then it adds up from the
        tiles.
      - >-
        Each round needs two barriers: one when the tiles are whole, and one before they are overwritten. No thread
        may return early.

  - title: several each
    todo: 4
    checks: speed
    hints:
      - The inner loop now reads shared memory twice for each multiplication.
      - With four sums of one column in each thread, a number of b that it reads once serves all four.
