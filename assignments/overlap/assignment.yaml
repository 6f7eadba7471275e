format: 1
title: Overlap copies and kernels
files: [steps.cu]
supplied: [lab.hpp, self_check.hpp]
limits: {seconds: 10}

checks:
  - id: results
    kind: tests
    points: 30
    tests: [Small.*, Large.*]

  - id: safety
    kind: safety
    points: 20
    needs: results
    tests: Small.*

  - id: pinned
    kind: uses
    points: 15
    needs: results
    tests: Watched.*
    require: [pinned-memory]

  - id: overlap
    kind: uses
    points: 35
    needs: results
    tests: Watched.*
    require: [overlap]
