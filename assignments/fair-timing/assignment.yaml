format: 1
title: Check every call, and time fairly
files: [vecadd.cu]
supplied: [lab.hpp]
limits: {seconds: 5}

checks:
  - id: sums
    kind: tests
    points: 20
    tests: Sums.*

  - id: errors
    kind: error-handling
    points: 35
    needs: sums
    arguments: [1000]

  - id: timing
    kind: fair-timing
    points: 45
    needs: sums
    arguments: [2500]  # More than two of the largest blocks, so that a timed launch of one block shows.
    timers:
      - label: Kernel time
        covers: [kernel]
        excludes: [context, allocation, h2d, first-launch, d2h, printing, host-work, host-setup, fill]
        single: true
        resolution_ms: 0.1
      - label: GPU time with transfers
        covers: [h2d, kernel, d2h]
        excludes: [context, allocation, first-launch, printing, host-work, host-setup, fill, first-touch]
        bytes: {h2d: 20000, d2h: 10000}
        single: true
        resolution_ms: 1
      - label: CPU time
        covers: [host-work]
        excludes: [context, allocation, h2d, kernel, d2h, printing, first-host-work, host-setup, first-touch]
        single: true
        resolution_ms: 1

steps:
  - title: check calls
    todo: [1, 2, 3]
    checks: [sums, errors]
    hints:
      - Every CUDA call returns a cudaError_t, which is cudaSuccess if all went well.
      - In the macro, store the call's result in a variable, so that the call is made only once.
      - Wrap the query and the frees too, and follow each launch with CUDA_CALL(cudaGetLastError()).

  - title: time fairly
    todo: [4, 5, 6]
    checks: timing
    hints:
      - For each timer, read the lines between its start and its stop. Which of them does its label not name?
      - >-
        A launch only queues the kernel. Wait with cudaDeviceSynchronize() before you start a clock and before you
        stop it.
      - >-
        Allocate first. Then upload, launch, download and call add_on_cpu once with no clock, and only then time
        them.
