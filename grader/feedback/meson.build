feedback_deps = [rubric_dep, sandbox_dep, protocol_dep]

# Apart from the rest, as the test host links it.
wrong_results_library = static_library('wrong_results', 'wrong_results.cpp', dependencies: support_dep)

feedback_dep = declare_dependency(
  dependencies: feedback_deps,
  link_with: static_library(
    'feedback',
    [
      'builds.cpp',
      'calls.cpp',
      'causes.cpp',
      'checker_facts.cpp',
      'compile_hints.cpp',
      'efficiency.cpp',
      'endings.cpp',
      'error_handling.cpp',
      'facts.cpp',
      'hidden_tests.cpp',
      'host_facts.cpp',
      'library_calls.cpp',
      'names.cpp',
      'notes.cpp',
      'program_arrays.cpp',
      'refused_calls.cpp',
      'remarks.cpp',
      'repeats.cpp',
      'right_results.cpp',
      'run_notes.cpp',
      'sanitizer_log.cpp',
      'source_clues.cpp',
      'submissions.cpp',
      'techniques.cpp',
      'timers.cpp',
      'tuning.cpp',
      'swapped_launches.cpp',
    ],
    dependencies: feedback_deps,
  ),
)
