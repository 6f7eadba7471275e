test(
  'authoring',
  executable(
    'authoring_test',
    [
      'handout_test.cpp',
      'import_test.cpp',
      'hunt_test.cpp',
      'variants_test.cpp',
    ],
    dependencies: [test_dep, authoring_dep, json_dep],
    override_options: test_options,
  ),
  depends: testkit_programs,
  timeout: 120,
)
