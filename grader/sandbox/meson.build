warden = executable(
  'cugrade-warden',
  [
    'ledger.cpp',
    'warden/file_rules.cpp',
    'warden/main.cpp',
    'warden/privileges.cpp',
    'warden/stack_overflow.cpp',
    'warden/system_calls.cpp',
    'warden/usage.cpp',
    'warden/watch.cpp',
  ],
  dependencies: [score_dep, dependency('libseccomp', version: '>=2.5')],
  install: true,
  install_dir: 'lib/cugrade',
)

sandbox_dep = declare_dependency(
  dependencies: score_dep,
  link_with: static_library(
    'sandbox',
    ['bubblewrap.cpp', 'ledger.cpp', 'locations.cpp', 'mechanism.cpp', 'process.cpp', 'user_id.cpp'],
    # Whatever links the sandbox needs the warden built.
    custom_target(output: 'warden_built.hpp', command: ['touch', '@OUTPUT@'], depends: warden),
    cpp_args: '-DCUGRADE_BUILT_WARDEN="@0@"'.format(warden.full_path()),
    dependencies: score_dep,
  ),
)
