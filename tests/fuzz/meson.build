fuzz_targets = static_library(
  'fuzz_targets',
  ['fuzzer.cpp', 'targets.cpp'],
  include_directories: '..',
  dependencies: scripted_guest_dep,
  override_options: test_options,
)

test(
  'mutants',
  executable(
    'mutants_test',
    'mutants_test.cpp',
    cpp_args: ptx_folder_argument,
    dependencies: [scripted_guest_dep, test_dep],
    link_with: fuzz_targets,
    link_depends: emulator_test_ptx,
    override_options: test_options,
  ),
  timeout: 300,
)

if cpp.get_id() == 'clang'
  executable(
    'fuzzer',
    link_args: '-fsanitize=fuzzer',
    link_whole: fuzz_targets,
    link_depends: emulator_test_ptx,
    dependencies: scripted_guest_dep,
    build_by_default: false,
  )
endif
