test(
  'checks',
  executable(
    'checks_test',
    [
      'metrics_test.cpp',
      'named_times_test.cpp',
      'printed_numbers_test.cpp',
      'sanitizer_test.cpp',
      'undefined_behaviour_test.cpp',
      'verdicts_test.cpp',
    ],
    dependencies: [test_dep, grading_dep],
    override_options: test_options,
  ),
)
