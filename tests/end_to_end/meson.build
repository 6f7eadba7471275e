trials_test = executable(
  'trials_test',
  ['cheats_test.cpp', 'observed_checks_test.cpp', 'printed_times_test.cpp', 'real_shapes_test.cpp', 'speed_check_test.cpp', 'tampering_test.cpp', 'test_kit_test.cpp'],
  dependencies: [authoring_dep, scripted_guest_dep, test_dep],
  override_options: test_options,
)
test('trials', trials_test, depends: testkit_programs, suite: ['end_to_end', 'gpu'], timeout: 300)

test(
  'courses',
  executable(
    'courses_test',
    ['blame_test.cpp', 'building_test.cpp', 'debugging_test.cpp', 'feedback_test.cpp', 'programs_test.cpp', 'staff_safety_test.cpp', 'techniques_test.cpp', 'verdicts_test.cpp'],
    cpp_args: [
      '-DCUGRADE_PROGRAM="@0@"'.format(cugrade.full_path()),
      '-DCUGRADE_MOCK_DRIVER="@0@"'.format(mock_driver.full_path()),
    ],
    dependencies: [authoring_dep, test_dep],
    override_options: test_options,
  ),
  depends: [cugrade, testkit_programs],
  suite: ['end_to_end', 'gpu'],
  timeout: 600,
)

card_kernels_as_ptx = custom_target(
  input: '../../grader/guest/worker/card_kernels.cu',
  output: 'card_kernels_as_ptx.so',
  depend_files: '../../grader/guest/worker/card_kernels.hpp',
  command: [
    nvcc,
    ['-ccbin', host_compiler.full_path(), '-std=c++17', '-arch=compute_75', '-no-compress'],
    ['-shared', '-Xcompiler', '-fPIC', '-cudart', 'shared', '-L' + cuda_library_dir, '@INPUT@', '-o', '@OUTPUT@'],
  ],
  build_by_default: true,
)
stand_in_runtime = shared_library(
  'cudart',
  'stand_in_device.cpp',
  kwargs: emulated_runtime_parts,
  dependencies: [guest_dep, device_dep],
)
test(
  'stand-in-card',
  find_program('stand_in_card_test'),
  args: [
    meson.project_build_root(),
    mock_driver.full_path(),
    card_kernels_as_ptx.full_path(),
    trials_test.full_path(),
    stand_in_runtime.full_path(),
  ],
  depends: [cugrade, testkit_programs, card_kernels_as_ptx, trials_test, stand_in_runtime],
  suite: 'end_to_end',
  timeout: 600,
)
subdir('class_path')

test(
  'authoring-manual',
  find_program('authoring_test.sh'),
  args: cugrade,
  depends: testkit_programs,
  suite: 'end_to_end',
  timeout: 300,
)

test('interruption', find_program('interruption_test'), args: cugrade, depends: testkit_programs, timeout: 600)
test('watch', find_program('watch_test'), args: cugrade, depends: testkit_programs, timeout: 600)
test('odd-machines', find_program('odd_machines_test'), args: cugrade, depends: testkit_programs, timeout: 300)

test(
  'validate-course',
  cugrade,
  args: ['validate', '--strict', '--course', meson.project_source_root()],
  depends: testkit_programs,
  suite: ['end_to_end', 'gpu'],
  is_parallel: false,
  timeout: 1500,
)
subdir('student_path')
