benchmark_dep = dependency('benchmark', include_type: 'system')

emulator_kernels = custom_target(input: 'emulator_kernels.cu', output: 'emulator_kernels.ptx', command: nvcc_to_ptx + ['-arch=compute_75', '-lineinfo'])
foreach name : ['emulator', 'checkers']
  benchmark(
    name,
    executable(
      name + '_benchmark',
      [name + '_benchmark.cpp', emulator_kernels],
      cpp_args: '-DCUGRADE_KERNELS_PTX="@0@"'.format(emulator_kernels.full_path()),
      dependencies: [benchmark_dep, checkers_dep],
      build_by_default: false,
    ),
    timeout: 300,
  )
endforeach

benchmark(
  'toolchain',
  executable(
    'toolchain_benchmark',
    'toolchain_benchmark.cpp',
    dependencies: [submission_dep, toolchain_dep, test_dep.partial_dependency(compile_args: true)],
    build_by_default: false,
    override_options: test_options,
  ),
  timeout: 300,
)

benchmark(
  'runtime',
  executable(
    'runtime_benchmark',
    'runtime_benchmark.cpp',
    dependencies: [grading_dep, test_dep.partial_dependency(compile_args: true)],
    build_by_default: false,
    override_options: test_options,
  ),
  depends: [worker_programs, emulated_runtime],
)

write_variants = executable(
  'write_variants',
  'write_variants.cpp',
  dependencies: authoring_dep,
  build_by_default: false,
  override_options: test_options,
)
benchmark('class', find_program('class_benchmark'), args: [cugrade, write_variants], depends: testkit_programs, timeout: 7200)
benchmark('grade', find_program('grade_benchmark'), args: [cugrade, write_variants], depends: testkit_programs, timeout: 3600)
benchmark('estimate', find_program('estimate_benchmark'), args: cugrade, depends: testkit_programs, timeout: 900)
benchmark('launch', find_program('launch_benchmark'), args: cugrade, depends: testkit_programs, timeout: 300)
benchmark('steadiness', find_program('steadiness_benchmark'), args: cugrade, depends: testkit_programs, timeout: 900)

references_benchmark = custom_target(
  input: 'references.cu',
  output: 'references_benchmark',
  depend_files: 'references_timing.cuh',
  command: [
    nvcc,
    ['-ccbin', host_compiler.full_path(), '-std=c++17', '-O2', '-arch=native'],
    ['-I', meson.project_source_root(), '-I', meson.project_source_root() / 'starter/scan'],
    ['@INPUT@', '-o', '@OUTPUT@'],
  ],
)
benchmark('references', find_program('env'), args: references_benchmark, timeout: 300)
