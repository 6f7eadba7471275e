runtime_test_programs = []
foreach program, flags : {
  'errors': [],
  'features': ['--default-stream', 'per-thread'],
  'graphs': [],
  'libraries': [],
  'separate': ['-rdc=true', '-gencode=arch=compute_75,code=sm_75', '-gencode=arch=compute_90,code=sm_90', files('programs/separate_part.cu')],
  'textures': ['-Wno-deprecated-declarations'],
  'unsound': [],
  'traced': ['-Xcompiler', '-fopenmp'],
}
  runtime_test_programs += custom_target(
    'runtime_' + program,
    input: 'programs' / program + '.cu',
    output: program,
    depend_files: ['programs/scenario.cuh', 'programs/shown.cuh', 'programs/texture_kernels.cuh'],
    command: [
      nvcc,
      ['-ccbin', host_compiler.full_path(), '-std=c++17', '-gencode=arch=compute_75,code=compute_75', '-no-compress'],
      ['-lineinfo', '-Xcompiler', '-g1,-fPIC', '-cudart', 'shared', '-L' + cuda_library_dir],
      # A RUNPATH leaves the library path to choose the runtime.
      ['-Xlinker', '--enable-new-dtags', flags, '@INPUT@', '-lpthread', '-o', '@OUTPUT@'],
    ],
    build_by_default: true,
  )
endforeach

runtime_test = executable(
  'runtime_test',
  ['graphs_and_textures_test.cpp', 'recorded_test.cpp', 'report_test.cpp', 'virtual_time_test.cpp'],
  cpp_args: '-DPROGRAM_FOLDER="@0@"'.format(meson.current_build_dir()),
  dependencies: [test_dep, protocol_dep, toolchain_dep],
  override_options: test_options,
)
test('runtime', runtime_test, args: '--gtest_filter=-*CardPrints*', depends: [runtime_test_programs, worker_programs], timeout: 120)
test(
  'runtime_on_card',
  runtime_test,
  args: '--gtest_filter=*CardPrints*',
  depends: [runtime_test_programs, worker_programs],
  suite: 'gpu',
  timeout: 300,
)
