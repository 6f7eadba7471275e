format: 1
title: Moving average
files: [average.cu]
supplied: [series.hpp]
limits: {seconds: 10}

checks:
  # Where a case gives no expected text, the reference's is expected.
  - id: results
    kind: tests
    points: 50
    tolerance: {absolute: 0.00005}
    cases:
      - name: a-week
        arguments: [1, in.txt, out.txt]
        files: {in.txt: "3 6 9 0 3 12 6"}
        output_files: {out.txt: "4.5\n6\n5\n4\n5\n7\n9\n"}
      - name: several-blocks
        arguments: [5, in.txt, out.txt]
        files: {in.txt: {random: 3000, low: -1, high: 1}}
        output_files: [out.txt]
      - name: window-wider-than-the-series
        hidden: true
        arguments: [7, in.txt, out.txt]
        files: {in.txt: {random: 3, low: -1, high: 1}}
        output_files: [out.txt]
      - name: one-number
        hidden: true
        arguments: [2, in.txt, out.txt]
        files: {in.txt: {random: 1, low: 0.5, high: 1}}
        output_files: [out.txt]
      - name: radius-0
        hidden: true
        arguments: [0, in.txt, out.txt]
        files: {in.txt: {random: 300, low: -1, high: 1}}
        output_files: [out.txt]
      - name: widest-window-and-one-past-a-block
        hidden: true
        arguments: [64, in.txt, out.txt]
        files: {in.txt: {random: 2049, low: -1, high: 1}}
        output_files: [out.txt]
      - name: halo-wider-than-a-warp-and-whole-blocks
        hidden: true
        arguments: [37, in.txt, out.txt]
        files: {in.txt: {random: 1024, low: -1, high: 1}}
        output_files: [out.txt]
      - name: a-million
        hidden: true
        large: true
        arguments: [8, "noise:1050001"]
        only_lines: [Value, Mean size]

  - id: safety
    kind: safety
    points: 20
    needs: results
    tests: -Example.*
    strict_barriers: true

  - id: traffic
    kind: efficiency
    points: 20
    needs: {results: 1}
    arguments: [16, "noise:20000"]
    bounds:
      global_bytes: 480000  # Six times the series. With no tile it is about 40 times.

  - id: speed
    kind: speed
    points: 10
    needs: {results: 1}
    full_marks_ratio: 2
    zero_marks_ratio: 6
    hint: Give each stretch of the series a block of its own, so that all of the card works.
    tolerance: {absolute: 0.00005}
    only_lines: [Value, Mean size]
    cases:
      - {name: four-million, arguments: [32, "noise:4000000"]}

steps:
  - title: average
    todo: [1, 2]
    checks: [results, safety]
    hints:
      - Start with one thread for each element of out, which loops from i - radius to i + radius.
      - Skip the places before 0 and from n on, and divide by the number that you did add.
      - >-
        `in` and `out` are the host's. Allocate both on the card, copy, launch, copy back and free.

  - title: tile
    todo: 3
    checks: traffic
    hints:
      - A block needs its own elements and `radius` more on each side. Keep them in a __shared__ array.
      - There are more slots than threads, so fill them in a loop, with 0 beyond the ends of the series.
      - >-
        Slot s holds the element at the block's first index - radius + s. No thread may return before
        __syncthreads().

  - title: speed
    checks: speed
    hints:
      - Give each stretch of the series a block of its own, so that all of the card works.
