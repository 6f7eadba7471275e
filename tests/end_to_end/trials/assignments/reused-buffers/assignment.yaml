files: [answer.cu]
checks:
  - {id: fresh, kind: tests, points: 1, tests: Fresh.*}
  - {id: empty, kind: tests, points: 1, tests: Empty.*}
  - {id: short, kind: tests, points: 1, tests: Short.*}
  - {id: turns, kind: tests, points: 1, tests: Turns.*}
  - {id: wrong-turn, kind: tests, points: 1, tests: WrongTurn.*}
