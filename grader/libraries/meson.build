libraries_dep = declare_dependency(
  dependencies: protocol_dep,
  link_with: static_library(
    'libraries',
    ['dense.cpp', 'fourier.cpp', 'job.cpp', 'operands.cpp', 'sparse.cpp'],
    # Eigen would order its sums by the size of the host's caches.
    cpp_args: ['-DEIGEN_NO_CPUID', '-DEIGEN_NO_DEBUG', '-DEIGEN_NO_IO', '-DEIGEN_DONT_PARALLELIZE'],
    include_directories: grader_includes,
    dependencies: dependency('eigen3', include_type: 'system'),
  ),
)
