checkers_test = executable(
  'checkers_test',
  ['findings_test.cpp', 'host_test.cpp', 'peers_test.cpp'],
  dependencies: [test_dep, grading_dep],
  override_options: test_options,
)
test('checkers', checkers_test, args: '--gtest_filter=-Live*', depends: testkit_programs, timeout: 300)
test(
  'checkers_on_card',
  checkers_test,
  args: '--gtest_filter=Live*',
  depends: testkit_programs,
  suite: 'gpu',
  timeout: 600,
)
