nvcc_to_ptx = [nvcc, '-ccbin', host_compiler.full_path(), '-std=c++17', '-w', '-ptx', '@INPUT@', '-o', '@OUTPUT@']

emulator_test_ptx = []
foreach name : [
  'language',
  'language_debug',
  'cooperation',
  'cooperation_debug',
  'trouble',
  'trouble_debug',
  'maths',
  'libraries',
  'newer_80',
  'newer_80_debug',
  'newer_90',
]
  architecture = name.startswith('newer') ? name.split('_')[1] : '75'
  emulator_test_ptx += custom_target(
    input: 'kernels' / name.split('_')[0] + '.cu',
    output: name + '.ptx',
    command: nvcc_to_ptx + ['-arch=compute_' + architecture, name.endswith('_debug') ? '-G' : '-lineinfo'],
    depend_files: 'kernels/kernel.cuh',
  )
endforeach

ptx_folder_argument = '-DCUGRADE_PTX_FOLDER="@0@"'.format(meson.current_build_dir())

emulator_test = executable(
  'emulator_test',
  [
    'card.cpp',
    'cases.cpp',
    'differential_test.cpp',
    'instruction_cases.cpp',
    'instruction_forms.cpp',
    'kernel_cases.cpp',
    'launch_test.cpp',
    'malformed_test.cpp',
    'matrix_cases.cpp',
    'memory_test.cpp',
    'newer_forms.cpp',
    'newer_test.cpp',
  ],
  cpp_args: ptx_folder_argument,
  dependencies: [cuda_headers_dep, dl_dep, emulator_dep, test_dep],
  link_depends: emulator_test_ptx,
  override_options: test_options,
)
test('emulator', emulator_test, args: '--gtest_filter=-RealCard.*', timeout: 120)
test('emulator on a card', emulator_test, args: '--gtest_filter=RealCard.*', suite: 'gpu', timeout: 300)
