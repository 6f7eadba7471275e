test(
  'testkit',
  executable(
    'testkit_test',
    ['compare_text_test.cpp', 'compare_values_test.cpp', 'times_test.cpp', 'tolerances_test.cpp'],
    dependencies: [testkit_dep, rubric_dep, test_dep],
    override_options: test_options,
  ),
)
