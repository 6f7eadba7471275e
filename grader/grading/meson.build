grading_deps = [checks_dep, submission_dep, score_yaml_dep]
grading_dep = declare_dependency(
  dependencies: grading_deps,
  link_with: static_library(
    'grading',
    [
      'blame.cpp',
      'build.cpp',
      'tested_functions.cpp',
      'doctor.cpp',
      'grade.cpp',
      'inspect.cpp',
      'loose_program.cpp',
      'profile.cpp',
      'staff_folders.cpp',
      'tally.cpp',
    ],
    embed.process('doctor_program.cu'),
    dependencies: grading_deps,
  ),
)
