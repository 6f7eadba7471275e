checkers_deps = [emulator_dep, protocol_dep]
checkers_dep = declare_dependency(
  dependencies: checkers_deps,
  link_with: static_library(
    'checkers',
    [
      # The first eight share a unity file, so that the path of an access is inlined.
      'bounds.cpp',
      'checkers.cpp',
      'counter.cpp',
      'footprint.cpp',
      'history.cpp',
      'races.cpp',
      'thread_order.cpp',
      'unwritten.cpp',
      'barriers.cpp',
      'casebook.cpp',
      'code_flow.cpp',
      'copies_in_flight.cpp',
      'garbage_flow.cpp',
      'race_judge.cpp',
      'stream_races.cpp',
      'written_bytes.cpp',
    ],
    cpp_args: [emulator_arguments, '-fno-semantic-interposition'],
    dependencies: checkers_deps,
  ),
)
