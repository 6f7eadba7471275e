# yaml-language-server: $schema=../assignment.schema.json
format: 1
title: Scale a vector
files: [answer.cu]

checks:
  - id: results
    kind: tests
    points: 70
    tests: -Example.*  # All but the example, which earns nothing.

  - id: safety
    kind: safety
    points: 30
    needs: results
    tests: -Example.*
