format: 1
assignment: twice
status: provisional
score: 5
pending: 5
max_score: 15
submission:
  digest: bb1ab735fe92313d8ce54841557f3d9f
environment:
  backend: cpu
  device: emulator
  nvcc: "13.0.88"
  sandbox: landlock
  seed: 3897951341661054
checks:
  - id: values
    kind: tests
    status: partial
    score: 5
    max_score: 10
    note: "1 of 2 tests passed."
    figures: {tests: 2, tests_passed: 1}
    findings:
      - kind: wrong-result
        message: "line 1 of the output is wrong"
        hint: "Run the program on this input yourself, and compare it with the handout's format."
        staff_detail: "five: line 1 of the output is wrong\nexpected: 10\nfound:    7\n"
        tests:
          - five
  - id: total
    kind: tests
    status: failed
    score: 0
    max_score: 0
    note: "0 of 1 tests passed. See also 'values', which met the same cause."
    figures: {tests: 1, tests_passed: 0}
    findings: []
  - id: style
    kind: manual
    status: pending
    score: 0
    pending: 5
    max_score: 5
    note: "Staff enter these points."
    findings: []
class_inputs: "70f77831dd40847fca38d1e10a9f840d"
