sharing_ptx = custom_target(input: 'sharing.cu', output: 'sharing.ptx', command: nvcc_to_ptx + ['-arch=compute_75', '-lineinfo'])
checkers_test = executable(
  'checkers_test',
  ['findings_test.cpp', 'host_test.cpp', 'names_test.cpp', 'peers_test.cpp', 'sharing_test.cpp'],
  cpp_args: '-DCUGRADE_SHARING_PTX="@0@"'.format(sharing_ptx.full_path()),
  link_depends: sharing_ptx,
  dependencies: [test_dep, checkers_dep, grading_dep],
  override_options: test_options,
)
test('checkers', checkers_test, args: '--gtest_filter=-Live*', depends: testkit_programs, timeout: 300)
test(
  'checkers_on_card',
  checkers_test,
  args: '--gtest_filter=Live*',
  depends: testkit_programs,
  suite: 'gpu',
  timeout: 600,
)
