format: 1
title: Multiply on tensor cores
files: [product.cu]
supplied: [lab.hpp, self_check.hpp]
build: {forbid: [cublas]}
limits: {seconds: 10}

checks:
  - id: results
    kind: tests
    points: 35
    tests: Small.*

  - id: safety
    kind: safety
    points: 15
    needs: results
    tests: Small.*
    strict_barriers: true

  - id: technique
    kind: uses
    points: 30
    needs: {results: 0.4}
    tests: Small.WholeTiles
    require: [tensor-cores]

  - id: speed
    kind: speed
    points: 20
    needs: {results: 1}
    tests: Speed.*
    full_marks_ratio: 1.5
    zero_marks_ratio: 4
    flops: 17179869184  # 2 x 2048 cubed
    hint: Let a block make 64 x 64 elements, so that each number that it loads serves many fragments.

steps:
  - title: multiply
    todo: [1, 2]
    checks: [results, safety]
    hints:
      - Start from your tiled matmul. Only the types change.
      - >-
        Turn each half into a float with __half2float before you multiply, and fill the tiles with 0 beyond the
        edges.

  - title: wmma
    todo: 3
    checks: technique
    hints:
      - >-
        One warp multiplies two fragments of 16 x 16. All 32 of its lanes make each wmma call, with the same
        arguments.
      - Clear the sums with fill_fragment. In each round, call load_matrix_sync for both tiles, and then mma_sync.
      - A fragment is stored whole. Store it in shared memory, wait, and copy out only the elements that c has.

  - title: larger tiles
    todo: 4
    checks: speed
    hints:
      - The tensor cores now wait for their numbers. Make each number that is loaded serve more products.
      - With 2 x 2 sums in each warp, four loads of fragments serve four calls of mma_sync.
