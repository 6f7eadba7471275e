format: 1
title: Overlap copies and kernels
files: [steps.cu]
supplied: [lab.hpp, self_check.hpp]
limits: {seconds: 10}

checks:
  - id: results
    kind: tests
    points: 30
    tests: [Small.*, Watched.*, Large.*]

  - id: safety
    kind: safety
    points: 20
    needs: results
    tests: [Small.*, Watched.*]

  - id: pinned
    kind: uses
    points: 15
    needs: results
    tests: Watched.*
    require: [pinned-uploads, pinned-downloads]

  - id: overlap
    kind: uses
    points: 35
    needs: results
    tests: Watched.*
    require: [overlap]

steps:
  - title: five steps
    todo: 1
    checks: [results, safety]
    hints:
      - Both arrays are the host's, so each needs a twin on the card.
      - Only `starts` goes up, and only `steps` comes down. Return early when n is 0.

  - title: pin
    todo: 2
    checks: pinned
    hints:
      - >-
        cudaHostRegister pins memory that you already have. It takes the pointer, the bytes and
        cudaHostRegisterDefault.
      - >-
        `starts` is const, so cast it to void*. Call cudaHostUnregister on both arrays once the copies have ended.

  - title: overlap
    todo: 3
    checks: overlap
    hints:
      - Work in one stream runs in order. Work in different streams can run at the same time.
      - >-
        For each piece, queue cudaMemcpyAsync, the launch and cudaMemcpyAsync. The stream is the fourth number in
        <<< >>>.
      - Wait once, after every piece is queued. A wait or a plain cudaMemcpy within the loop undoes the overlap.
