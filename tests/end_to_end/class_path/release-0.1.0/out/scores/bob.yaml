format: 1
assignment: twice
status: provisional
score: 10
pending: 5
max_score: 15
submission:
  digest: "4f14defb021742f86fb250aaaa0a520d"
environment:
  backend: cpu
  device: emulator
  nvcc: "13.0.88"
  sandbox: landlock
  seed: 4086820668414831
checks:
  - id: values
    kind: tests
    status: passed
    score: 10
    max_score: 10
    note: "2 of 2 tests passed."
    figures: {tests: 2, tests_passed: 2}
    findings: []
  - id: total
    kind: tests
    status: passed
    score: 0
    max_score: 0
    note: "1 of 1 tests passed."
    figures: {tests: 1, tests_passed: 1}
    findings: []
  - id: style
    kind: manual
    status: pending
    score: 0
    pending: 5
    max_score: 5
    note: "Staff enter these points."
    findings: []
class_inputs: "732f644c27808d1fb32ea003309080ee"
