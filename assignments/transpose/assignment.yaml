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

steps:
  - title: transpose
    todo: [1, 2]
    checks: [results, safety]
    hints:
      - Use blocks and a grid of two dimensions, with x along a row of `in`.
      - Row r, column c of `in` is in[r * columns + c]. A row of `out` has `rows` elements.
      - >-
        Round the grid up in both directions, let the threads beyond the edges do nothing, and launch nothing for an
        empty matrix.

  - title: tile
    todo: 3
    checks: coalescing
    hints:
      - Neighbouring threads should use neighbouring addresses, when they read and when they write.
      - Let a block read a square of `in` into shared memory, wait at __syncthreads(), and write it to `out`.
      - For the write, swap the block's coordinates but not the thread's, and read the tile down a column.

  - title: pad
    todo: 4
    checks: banks
    hints:
      - Shared memory has 32 banks, and consecutive floats go to consecutive banks. Where do those of one column go?
      - Make each row of the tile one float longer than it needs to be.

  - title: several each
    todo: 5
    checks: speed
    hints:
      - A thread that moves one element spends most of its time waiting for it.
      - Keep the tile at 32 x 32, but launch blocks of 32 x 8, and loop over the tile's rows in steps of 8.
