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

steps:
  - title: round trip
    todo: [1, 2]
    checks: [round-trip, safety]
    hints:
      - Get the numbers there and back before you time anything.
      - >-
        time_copy must call cudaMemcpy for n * sizeof(int) bytes, and time_kernel must launch flip_signs with at
        least n threads.

  - title: events
    todo: [1, 2]
    checks: timing
    hints:
      - Record one event just before the work and another just after it. The README lists the calls.
      - Wait for the second event with cudaEventSynchronize before you ask for the time between them.
      - Do the same copy or launch once before the first event, since a first run pays for setting things up.

  - title: pin
    todo: 3
    checks: pinned
    hints:
      - cudaMallocHost gives pinned memory. It takes a size in bytes, and only cudaFreeHost releases it.

  - title: GB/s
    todo: [4, 5]
    checks: arithmetic
    hints:
      - Count the bytes that move. A copy moves each once, and the kernel reads and writes each.
      - A GB is 1e9 bytes, and a second is 1000 ms. Turn n into a double before you multiply it.
