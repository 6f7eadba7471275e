model_dep = declare_dependency(
  dependencies: checkers_dep,
  link_with: static_library(
    'model',
    [
      'sampling.cpp',
      'traffic.cpp',
      'request.cpp',
      'loop_skipper.cpp',
      'loops.cpp',
      'machine_code.cpp',
      'opcodes.cpp',
      'launch_time.cpp',
      'explanation.cpp',
    ],
    dependencies: checkers_dep,
  ),
)
