test(
  'support',
  executable(
    'support_test',
    [
      'allowance_test.cpp',
      'decoding_test.cpp',
      'support_test.cpp',
    ],
    dependencies: [test_dep, support_dep],
    link_with: decoding_library,
    override_options: test_options,
  ),
)
