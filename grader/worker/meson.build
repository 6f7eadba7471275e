worker_dep = declare_dependency(
  dependencies: [protocol_dep, toolchain_dep],
  link_with: static_library(
    'worker',
    ['trouble.cpp', 'worker.cpp'],
    dependencies: [protocol_dep, toolchain_dep],
  ),
)
