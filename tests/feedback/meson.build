test(
  'feedback',
  executable(
    'feedback_test',
    ['causes_test.cpp', 'facts_test.cpp', 'hidden_tests_test.cpp', 'repeats_test.cpp', 'source_clues_test.cpp', 'swapped_launches_test.cpp'],
    dependencies: [test_dep, feedback_dep],
    override_options: test_options,
  ),
)
