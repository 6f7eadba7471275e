format: 1
title: A trial of a program whose arrays are managed variables
files: [answer.cu]

checks:
  - {id: results, kind: tests, points: 10}
