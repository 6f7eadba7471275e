# With RUNPATH in place of RPATH, the library path can choose between the toolkit's libcudart and ours.
# Lazy binding lets ours lack what only a card needs.
worker_link_args = ['-Wl,--enable-new-dtags', '-Wl,-z,lazy']
# All that running a submission needs.
worker_programs = [
  warden,
  device_program,
  emulated_runtime,
  executable(
    'cugrade-worker',
    [
      'call.cpp',
      'card_tools.cpp',
      'copy_hooks.cpp',
      'foreign_call.cpp',
      'launch_counter.cpp',
      'library.cpp',
      'main.cpp',
      'managed_memory.cpp',
      'memory.cpp',
      'thread_names.cpp',
      'timed_call.cpp',
      'transfers.cpp',
      'watch.cpp',
    ],
    dependencies: [cudart_dep, guest_dep, dependency('libffi'), cpp.find_library('rt')],
    link_args: worker_link_args,
    install: true,
    install_dir: 'lib/cugrade',
  ),
  shared_module(
    'cugrade-launch-timer',
    'launch_timer.cpp',
    include_directories: grader_includes,
    dependencies: [cudart_dep, dl_dep, threads_dep],
    link_args: worker_link_args,
    install: true,
    install_dir: 'lib/cugrade',
  ),
  custom_target(
    'cugrade-card',
    input: 'card_kernels.cu',
    output: 'libcugrade-card.so',
    depend_files: 'card_kernels.hpp',
    command: [
      nvcc,
      ['-ccbin', host_compiler.full_path(), '-std=c++17', '-arch=all-major', '-Wno-deprecated-gpu-targets'],
      ['-shared', '-Xcompiler', '-fPIC', '-cudart', 'shared', '-L' + cuda_library_dir],
      ['@INPUT@', '-o', '@OUTPUT@'],
    ],
    build_by_default: true,
    install: true,
    install_dir: 'lib/cugrade',
  ),
]
