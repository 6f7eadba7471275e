files: [answer.cu]
limits: {seconds: 0.5}
checks:
  - {id: tiled, kind: uses, points: 1, arguments: shared, require: [shared-memory, constant-memory]}
  - {id: half, kind: uses, points: 1, arguments: shared, require: [[atomics, shared-memory], shuffles]}
  - {id: show, kind: uses, points: 1, arguments: show, require: [shared-memory, atomics]}
  - {id: banned, kind: uses, points: 1, arguments: show, forbid: atomics}
  - {id: baseline, kind: uses, points: 1, arguments: plain, forbid: [thrust, cub]}
  - {id: thrust, kind: uses, points: 1, arguments: thrust, forbid: thrust}
  - {id: thrust-wanted, kind: uses, points: 1, arguments: thrust, require: thrust, forbid: cub}
  - {id: cub, kind: uses, points: 1, arguments: cub, require: [cub, shuffles], forbid: thrust}
  - {id: graph, kind: uses, points: 1, arguments: graph, require: graphs}
  - {id: late, kind: safety, points: 1, arguments: late, kinds: out-of-bounds}
  - {id: prints, kind: tests, points: 1, cases: {name: prints, arguments: prints, output: 93}}
  - {id: launches, kind: tests, points: 1, cases: {name: launches, arguments: launches, output: 93}}
  - {id: allocates, kind: tests, points: 1, cases: {name: allocates, arguments: allocates, output: 93}}
