libraries_test = executable(
  'libraries_test',
  ['jobs_test.cpp', 'mistakes_test.cpp', 'recorded_test.cpp'],
  dependencies: [test_dep, grading_dep, scripted_guest_dep],
  override_options: test_options,
)
test('libraries', libraries_test, args: '--gtest_filter=-*CardPrints*', depends: worker_programs, timeout: 300)
test(
  'libraries_on_card',
  libraries_test,
  args: '--gtest_filter=*CardPrints*',
  depends: worker_programs,
  suite: 'gpu',
  timeout: 600,
)
