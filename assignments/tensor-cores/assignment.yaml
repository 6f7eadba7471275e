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
