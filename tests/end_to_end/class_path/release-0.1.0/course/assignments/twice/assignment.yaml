files: [twice.cu]
checks:
  - id: values
    kind: tests
    points: 10
    cases:
      - {name: two, input: "2", output: "4"}
      - {name: five, input: "5", output: "10", hidden: true}
  - {id: total, kind: tests, points: 0, cases: [{name: one, input: "1", output: "2"}]}
  - {id: style, kind: manual, points: 5}
