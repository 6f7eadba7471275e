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

steps:
  - title: overrun
    checks: [costs, overrun]
    hints:
      - Which is the last index that an array of n elements has?
      - Follow the thread whose index is exactly n through price_lines.

  - title: race
    checks: [grand-total, race]
    hints:
      - In add_up, one thread reads what all the others write. What makes it wait for them?
      - A barrier belongs between the writes and the reads, where every thread of the block reaches it.

  - title: unwritten
    checks: [bulk-lines, unwritten]
    hints:
      - atomicAdd adds to what is there, and cudaMalloc does not clear memory.
      - Compare what make_bill does to total_d with what it does to bulk_lines_d.

  - title: leak
    checks: leak
    hints:
      - Count the calls of cudaMalloc, and then those of cudaFree.
