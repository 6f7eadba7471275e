cpp.has_header('date/date.h', required: true)
roster_deps = [
  rubric_dep,
  dependency('libutf8proc'),
  dependency('absl_time', include_type: 'system'),
  # Without this, date.h leaves "PM" to the C++ library, which takes it for "AM".
  declare_dependency(compile_args: '-DONLY_C_LOCALE=1'),
]
# A class's time goes to the disk and to other processes, and JSON and <regex> are slow to optimise.
classroom_options = ['optimization=1', 'unity_size=16']

roster_dep = declare_dependency(
  dependencies: roster_deps,
  link_with: static_library(
    'roster',
    [
      'roster/calendar.cpp',
      'roster/moodle_worksheet.cpp',
      'roster/roster.cpp',
      'roster/settings.cpp',
      'roster/sheet.cpp',
      'roster/spelling.cpp',
      'roster/staff_sheet.cpp',
      'roster/time_zone.cpp',
    ],
    dependencies: roster_deps,
    link_with: decoding_library,
    override_options: classroom_options,
  ),
)

intake_deps = [roster_dep, grading_dep]
intake_dep = declare_dependency(
  dependencies: intake_deps,
  link_with: static_library(
    'intake',
    [
      'intake/class_folder.cpp',
      'intake/classroom.cpp',
      'intake/collect.cpp',
      'intake/download.cpp',
      'intake/enrol.cpp',
      'intake/entry_name.cpp',
      'intake/gradescope_export.cpp',
      'intake/handed_documents.cpp',
      'intake/handin.cpp',
      'intake/lateness.cpp',
      'intake/likeness.cpp',
      'intake/matching.cpp',
      'intake/moodle.cpp',
      'intake/questions.cpp',
      'intake/record.cpp',
      'intake/zip.cpp',
    ],
    dependencies: [intake_deps, json_dep, yaml_dep],
    override_options: classroom_options,
  ),
)

# On its own, because any change to the grader changes it.
grader_version = static_library(
  'grader_version',
  vcs_tag(
    command: [find_program('describe-sources'), meson.project_version(), meson.current_source_dir() / '..'],
    input: 'grader_version.cpp.in',
    output: 'grader_version.cpp',
  ),
  include_directories: grader_includes,
  override_options: ['unity=off'],
)

classroom_deps = [intake_dep, grading_dep, report_dep]
classroom_dep = declare_dependency(
  dependencies: classroom_deps,
  link_with: [
    static_library(
      'classroom',
      [
        'gradebook/gradebook.cpp',
        'gradebook/score_store.cpp',
        'gradebook/staff_points.cpp',
        'gradebook/standing.cpp',
        'gradebook/worksheets.cpp',
        'pages/class_files.cpp',
        'pages/class_report.cpp',
        'pages/class_summary.cpp',
        'pages/derived_files.cpp',
        'pages/document_files.cpp',
        'pages/dossier.cpp',
        'pages/staff_page.cpp',
        'pages/starter_diff.cpp',
        'pages/student_page.cpp',
        'pages/student_table.cpp',
        'resources.cpp',
        'run.cpp',
        'slurm.cpp',
      ],
      embed.process('pages/class.css', 'pages/comment_form.js', 'pages/neighbours.js', 'pages/student_table.js'),
      dependencies: [classroom_deps, json_dep],
      override_options: classroom_options,
    ),
    grader_version,
  ],
)
