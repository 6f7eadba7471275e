test(
  'runs',
  executable(
    'runs_test',
    [
      'array_places_test.cpp',
      'budget_test.cpp',
      'large_test.cpp',
      'runaways_test.cpp',
      'second_opinion_test.cpp',
      'selection_test.cpp',
      'service_test.cpp',
      'timing_test.cpp',
    ],
    dependencies: [checks_dep, test_dep],
    override_options: test_options,
  ),
)

worker_test = executable(
  'worker_test',
  'worker_test.cpp',
  cpp_args: '-DWARDEN_PROGRAM="@0@"'.format(warden.full_path()),
  dependencies: [runs_dep, test_dep],
  override_options: test_options,
)
test('worker', worker_test, depends: worker_programs, timeout: 120)
# Without Landlock, the device has to hide itself.
test(
  'worker with no mechanism',
  worker_test,
  args: '--gtest_filter=Guest.*',
  env: {'CUGRADE_SANDBOX': 'none'},
  depends: worker_programs,
  timeout: 120,
)
