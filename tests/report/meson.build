test(
  'report',
  executable(
    'report_test',
    [
      'github_test.cpp',
      'gradescope_test.cpp',
      'html_report_test.cpp',
      'html_test.cpp',
      'progress_test.cpp',
      'status_line_test.cpp',
      'terminal_test.cpp',
    ],
    dependencies: [test_dep, report_dep, json_dep, cpp.find_library('util')],
    override_options: test_options,
  ),
)
