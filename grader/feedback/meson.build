feedback_deps = [rubric_dep, sandbox_dep, protocol_dep]

feedback_dep = declare_dependency(
  dependencies: feedback_deps,
  link_with: static_library(
    'feedback',
    [
      'compile_hints.cpp',
      'endings.cpp',
      'hidden_tests.cpp',
      'repeats.cpp',
    ],
    dependencies: feedback_deps,
  ),
)
