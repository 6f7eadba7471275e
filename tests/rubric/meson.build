test(
  'rubric',
  executable(
    'rubric_test',
    [
      'observed_specs_test.cpp',
      'rubric_test.cpp',
      'schema_test.cpp',
    ],
    dependencies: [test_dep, rubric_dep],
    override_options: test_options,
  ),
)

test(
  'course records',
  executable(
    'course_records_test',
    ['roster_test.cpp', 'settings_test.cpp', 'staff_sheet_test.cpp'],
    dependencies: [test_dep, course_records_dep],
    override_options: test_options,
  ),
)
