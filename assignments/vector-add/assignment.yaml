format: 1
title: Add two vectors
files: [vector_add.cu]
limits: {seconds: 2}

checks:
  - id: kernel
    kind: tests
    points: 35
    tests: OnDevice.*

  - id: memory
    kind: tests
    points: 30
    tests: FromHost.*

  - id: safety
    kind: safety
    points: 15
    needs: memory
    tests: [OnDevice.*, FromHost.*]

  - id: speed
    kind: speed
    points: 20
    needs: {kernel: 1}
    tests: Speed.*
    hint: Give each thread one element, so that a warp reads 32 neighbours, and launch enough blocks to cover them all.
