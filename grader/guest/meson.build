guest_dep = declare_dependency(
  dependencies: [protocol_dep, dl_dep],
  link_with: static_library('host_stack', 'host_stack.cpp', dependencies: protocol_dep),
)

subdir('libraries')
subdir('cudart')
subdir('worker')
