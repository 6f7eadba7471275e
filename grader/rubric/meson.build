rubric_dep = declare_dependency(
  dependencies: [score_dep, yaml_dep],
  link_with: static_library(
    'rubric',
    [
      'assignment.cpp',
      'behaviour_specs.cpp',
      'course.cpp',
      'efficiency_spec.cpp',
      'fields.cpp',
      'safety_spec.cpp',
      'speed_spec.cpp',
      'tests_spec.cpp',
      'test_sources.cpp',
    ],
    dependencies: [score_dep, yaml_dep],
    link_with: decoding_library,
  ),
)

# Rosters, deadlines and staff's decisions, which only a whole class needs.
cpp.has_header('date/date.h', required: true)
course_records_deps = [
  rubric_dep,
  dependency('libutf8proc'),
  # Without this, date.h leaves "PM" to the C++ library, which takes it for "AM".
  declare_dependency(compile_args: '-DONLY_C_LOCALE=1'),
]
course_records_dep = declare_dependency(
  dependencies: course_records_deps,
  link_with: static_library(
    'course_records',
    ['calendar.cpp', 'roster.cpp', 'settings.cpp', 'sheet.cpp', 'spelling.cpp', 'staff_sheet.cpp', 'time_zone.cpp'],
    dependencies: course_records_deps,
    override_options: ['optimization=1'],
  ),
)
