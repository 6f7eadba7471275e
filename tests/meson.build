test_dep = declare_dependency(
  include_directories: include_directories('.'),
  compile_args: '-DCUGRADE_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
  dependencies: [gmock_dep, dependency('gtest_main', include_type: 'system')],
)
# Tests take longer to optimise than to run.
test_options = ['optimization=0']

subdir('support')
subdir('score')
subdir('rubric')
subdir('sandbox')
subdir('submission')
subdir('toolchain')
subdir('protocol')
subdir('feedback')
subdir('emulator')
subdir('checkers')
subdir('device')
subdir('runtime')
subdir('testkit')
subdir('runs')
subdir('checks')
subdir('grading')
subdir('report')
subdir('classroom')
subdir('libraries')
subdir('authoring')
subdir('cli')
subdir('fuzz')
subdir('end_to_end')
subdir('benchmarks')
