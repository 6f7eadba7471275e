format: 1
title: The five steps
files: [multiply.cu]
limits: {seconds: 5}

checks:
  - id: kernel
    kind: tests
    points: 10
    tests: Kernel.*

  - id: product
    kind: tests
    points: 35
    tests: Product.*

  - id: errors
    kind: error-handling
    points: 40
    needs: product
    must_stop: true
    must_report: true

  - id: safety
    kind: safety
    points: 15
    needs: product
    tests: Product.*
