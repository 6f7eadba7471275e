test(
  'roster',
  executable(
    'roster_test',
    ['roster/roster_test.cpp', 'roster/settings_test.cpp', 'roster/staff_sheet_test.cpp'],
    dependencies: [test_dep, roster_dep],
    override_options: test_options,
  ),
)

test(
  'classroom',
  executable(
    'classroom_test',
    [
      'example_class.cpp',
      'gradebook/grades_test.cpp',
      'gradebook/staff_points_test.cpp',
      'intake/collect_test.cpp',
      'intake/matching_test.cpp',
      'intake/platforms_test.cpp',
      'intake/questions_test.cpp',
      'interruption_test.cpp',
      'pages/derived_files_test.cpp',
      'pages/desk_test.cpp',
      'pages/renderings_test.cpp',
      'resources_test.cpp',
      'run_test.cpp',
    ],
    dependencies: [test_dep, classroom_dep],
    override_options: test_options + ['unity_size=16'],
  ),
  depends: warden,
  timeout: 300,
)
