rubric_dep = declare_dependency(
  dependencies: [score_dep, yaml_dep],
  link_with: static_library(
    'rubric',
    [
      'assignment.cpp',
      'behaviour_specs.cpp',
      'case_files.cpp',
      'course.cpp',
      'efficiency_spec.cpp',
      'fields.cpp',
      'patterns.cpp',
      'programs.cpp',
      'safety_spec.cpp',
      'speed_spec.cpp',
      'supplies.cpp',
      'tests_spec.cpp',
      'uses_spec.cpp',
      'test_sources.cpp',
    ],
    dependencies: [score_dep, yaml_dep],
    link_with: decoding_library,
  ),
)
