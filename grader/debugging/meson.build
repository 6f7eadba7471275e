debugging_dep = declare_dependency(
  dependencies: grading_dep,
  link_with: static_library(
    'debugging',
    [
      'atlas.cpp',
      'bench.cpp',
      'choice.cpp',
      'following.cpp',
      'frames.cpp',
      'gdb.cpp',
      'histories.cpp',
      'launches.cpp',
      'origin.cpp',
      'race_picture.cpp',
      'replays.cpp',
      'values.cpp',
      'walk.cpp',
    ],
    dependencies: grading_dep,
  ),
)
