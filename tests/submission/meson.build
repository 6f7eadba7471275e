test(
  'submission',
  executable(
    'submission_test',
    ['containers_test.cpp', 'documents_test.cpp', 'folder_test.cpp', 'git_test.cpp'],
    dependencies: [test_dep, submission_dep],
    override_options: test_options,
  ),
  timeout: 300,
)
