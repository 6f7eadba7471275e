format: 1
title: A trial of real signatures, and of a program that makes its own input
files: [answer.cu]
supplied: [program.cuh, signatures.cuh]

checks:
  - {id: signatures, kind: tests, points: 10, tests: Signature.*, require_kernel: false}
  - {id: misfits, kind: tests, points: 10, tests: Misfit.*}
  - {id: own-input, kind: tests, points: 10, tests: OwnInput.*}
  - {id: own-reference, kind: tests, points: 10, tests: OwnReference.*}
  - {id: wrong, kind: tests, points: 10, tests: Wrong.*}
  - {id: undecided, kind: tests, points: 10, tests: Undecided.*}
  - {id: safe, kind: safety, points: 10, tests: [Signature.*, OwnInput.*]}
  - {id: leaks, kind: safety, points: 10, tests: Leaks.*}
  - {id: unordered, kind: safety, points: 10, tests: Unordered.*}
  - {id: overlap, kind: uses, points: 10, tests: OwnInput.InStreams, require: overlap}
  - id: cases
    kind: tests
    points: 10
    cases:
      - {name: double, arguments: double, uploads: [300, 300], downloads: 300}
      - {name: bad-index, arguments: bad-index, uploads: [300, 300], downloads: {count: 300, columns: 30}}
