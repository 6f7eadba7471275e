checks_deps = [runs_dep]
checks_dep = declare_dependency(
  dependencies: checks_deps,
  link_with: static_library(
    'checks',
    [
      'chosen_tests.cpp',
      'error_handling.cpp',
      'fair_timing.cpp',
      'judge.cpp',
      'printed_numbers.cpp',
      'speed.cpp',
      'suspicions.cpp',
      'tests.cpp',
      'timed_launches.cpp',
      'timer_probe.cpp',
      'traced_program.cpp',
      'undefined_behaviour.cpp',
      'uses.cpp',
      'efficiency.cpp',
      'metrics.cpp',
      'named_times.cpp',
      'observed_run.cpp',
      'safety.cpp',
      'sanitizer.cpp',
    ],
    dependencies: checks_deps,
  ),
)
