# The starter has one function for each way to earn or lose the points of safety and efficiency.
format: 1
title: A trial of safety and efficiency
files: [answer.cu]

checks:
  - {id: clean, kind: safety, points: 1, tests: [Tiled.*, Wrong.*]}
  - {id: overrun, kind: safety, points: 1, tests: Careless.*, kinds: out-of-bounds}
  - {id: leak, kind: safety, points: 1, tests: Careless.*, kinds: leak}
  - {id: no-race, kind: safety, points: 1, tests: Careless.*, kinds: race}
  - {id: crash, kind: safety, points: 1, tests: Crash.*, kinds: race}
  - {id: missing, kind: safety, points: 1, tests: Missing.*}
  - {id: hidden, kind: safety, points: 1, tests: Secret.*}
  - {id: main, kind: safety, points: 1, arguments: [33]}
  - {id: driver, kind: safety, points: 1, tests: Driver.Right}
  - {id: driver-overrun, kind: safety, points: 1, tests: Driver.Careless}
  - {id: driver-main, kind: safety, points: 1, arguments: [33, driver]}
  - {id: early, kind: safety, points: 1, tests: Host.Early, kinds: race}
  - {id: long-upload, kind: safety, points: 1, tests: Host.LongUpload}
  - {id: short-grid, kind: safety, points: 1, tests: Host.ShortGrid}
  - {id: unused-tail, kind: safety, points: 1, tests: Host.UnusedTail}
  - {id: early-result, kind: tests, points: 1, tests: Host.Early}

  - id: tiled
    kind: efficiency
    points: 4
    tests: Tiled.*
    bounds: {sectors_per_request: 4, bank_conflicts: 0.5, global_bytes: {times_reference: 1}, idle_lanes: 0}
  - id: naive
    kind: efficiency
    points: 3
    tests: Naive.*
    bounds: {sectors_per_request: 5, global_bytes: {times_reference: 1.5}, global_atomics: 0}
  - {id: wrong, kind: efficiency, points: 1, tests: Wrong.*, bounds: {bank_conflicts: 0}}
  - {id: idle, kind: efficiency, points: 1, arguments: [8], bounds: {idle_lanes: 0.5}}
