format: 1
assignment: twice
status: provisional
score: 0
pending: 5
max_score: 15
submission:
  digest: c552119c058a0c7bb75a73c2e7a5a466
environment:
  backend: cpu
  device: emulator
  nvcc: "13.0.88"
  sandbox: landlock
  seed: 1971161242458469
checks:
  - id: values
    kind: tests
    status: failed
    score: 0
    max_score: 10
    findings:
      - kind: submission
        message: "There is no twice.cu in the submission, which holds report.pdf."
        hint: "Hand in twice.cu itself, not a link to it. In a notebook, start its cell with %%writefile twice.cu."
  - id: total
    kind: tests
    status: blocked
    score: 0
    max_score: 0
    note: "There is no program to test."
    findings: []
  - id: style
    kind: manual
    status: pending
    score: 0
    pending: 5
    max_score: 5
    note: "Staff enter these points."
    findings: []
class_inputs: "d4644dffd88ba1a17cb9e300b30db03f"
