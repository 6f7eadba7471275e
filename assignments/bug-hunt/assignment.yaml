format: 1
title: Bug hunt
files: [bill.cu]
supplied: [lab.hpp]
limits: {seconds: 5}

checks:
  # These three earn nothing. They keep anyone from curing a bug by deleting the code that has it.
  - {id: costs, kind: tests, points: 0, tests: Costs.*}
  - {id: grand-total, kind: tests, points: 0, tests: Total.*}
  - {id: bulk-lines, kind: tests, points: 0, tests: BulkLines.*}

  - id: overrun
    kind: safety
    points: 25
    needs: {costs: 1}
    tests: Costs.*
    kinds: [out-of-bounds, misaligned, host-pointer]

  - id: race
    kind: safety
    points: 25
    needs: {grand-total: 1}
    tests: Costs.*
    kinds: [race, barrier-divergence]
    strict_barriers: true

  - id: unwritten
    kind: safety
    points: 25
    needs: {bulk-lines: 1}
    tests: Costs.*
    kinds: [uninitialized-read]

  - id: leak
    kind: safety
    points: 25
    needs: {costs: 1}
    tests: Costs.*
    kinds: [leak, use-after-free]
