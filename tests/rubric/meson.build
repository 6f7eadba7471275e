test(
  'rubric',
  executable(
    'rubric_test',
    [
      'observed_specs_test.cpp',
      'programs_test.cpp',
      'rubric_test.cpp',
      'schema_test.cpp',
      'steps_test.cpp',
    ],
    dependencies: [test_dep, rubric_dep],
    override_options: test_options,
  ),
)
