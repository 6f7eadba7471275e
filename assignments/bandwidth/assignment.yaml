format: 1
title: Measure bandwidth
files: [bandwidth.cu]
supplied: [lab.hpp]
limits: {seconds: 5}

checks:
  - id: round-trip
    kind: tests
    points: 10
    tests: RoundTrip.*

  - id: timing
    kind: fair-timing
    points: 45
    needs: round-trip
    arguments: [2500]  # More than two of the largest blocks, so that a timed launch of one block shows.
    timers:
      - label: Pageable upload
        covers: [h2d]
        excludes: [context, allocation, first-launch, kernel, d2h, printing, fill]
        bytes: {h2d: 10000}
        single: true
      - label: Pageable download
        covers: [d2h]
        excludes: [context, allocation, first-launch, kernel, h2d, printing, fill, first-touch]
        bytes: {d2h: 10000}
        single: true
      - label: Kernel
        covers: [kernel]
        excludes: [context, allocation, first-launch, h2d, d2h, printing, fill]
        single: true

  - id: pinned
    kind: tests
    points: 15
    needs: round-trip
    tests: Pinned.*
    require_kernel: false

  - id: arithmetic
    kind: tests
    points: 20
    tests: Arithmetic.*
    require_kernel: false

  - id: safety
    kind: safety
    points: 10
    needs: round-trip
    arguments: [1000]
