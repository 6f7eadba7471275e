toolchain_deps = [feedback_dep, dl_dep, dependency('libdw'), dependency('libelf')]

toolchain_dep = declare_dependency(
  dependencies: toolchain_deps,
  link_with: static_library(
    'toolchain',
    [
      'build_job.cpp',
      'c_declarations.cpp',
      'call_text.cpp',
      'compile.cpp',
      'device_code.cpp',
      'diagnostics.cpp',
      'elf_file.cpp',
      'host_variables.cpp',
      'library_facts.cpp',
      'nvcc_steps.cpp',
      'ptx_places.cpp',
      'resource_usage.cpp',
      'architecture.cpp',
      'binary_libraries.cpp',
      'flags.cpp',
      'cache.cpp',
      'cards.cpp',
      'installation.cpp',
      'line_table.cpp',
      'student_names.cpp',
      'toolkit.cpp',
    ],
    cpp_args: [
      '-DCUGRADE_VERSION="@0@"'.format(meson.project_version()),
      '-DCUGRADE_BUILD_ROOT="@0@"'.format(meson.project_build_root()),
      '-DCUGRADE_SOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      '-DCUGRADE_RECORDED_NVCC="@0@"'.format(nvcc.full_path()),
      '-DCUGRADE_RECORDED_CXX="@0@"'.format(host_compiler.full_path()),
    ],
    dependencies: [toolchain_deps, cuda_headers_dep],
  ),
)
