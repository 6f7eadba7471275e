runs_deps = [rubric_dep, testkit_dep, toolchain_dep, dependency('libdw', include_type: 'system')]

runs_dep = declare_dependency(
  dependencies: runs_deps,
  link_with: static_library(
    'runs',
    [
      'emulated/budget.cpp',
      'emulated/diagnosis.cpp',
      'gpu/second_opinion.cpp',
      'kept_records.cpp',
      'process_runner.cpp',
      'reference.cpp',
      'service.cpp',
      'spec.cpp',
      'case_times.cpp',
      'dwarf_functions.cpp',
      'hosted_test.cpp',
      'program_case.cpp',
      'session.cpp',
      'signatures.cpp',
      'stage.cpp',
      'suite.cpp',
      'test_files.cpp',
      'gpu/card_lock.cpp',
      'gpu/keeper.cpp',
      'gpu/sanitizer.cpp',
      'gpu/timing.cpp',
      'gpu/timing_summary.cpp',
      'early_end.cpp',
      'worker.cpp',
    ],
    cpp_args: [
      '-DCUGRADE_GOOGLETEST_INCLUDE="@0@"'.format(googletest_include),
      '-DCUGRADE_GOOGLETEST_VERSION="@0@"'.format(gmock_dep.version()),
    ],
    dependencies: runs_deps,
  ),
)
