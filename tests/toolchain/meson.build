# Stands in for the NVIDIA driver, so that finding cards is tested on any machine.
mock_driver = shared_library('cuda', 'mock_driver.cpp', soversion: '1', override_options: test_options)
shared_library('nvidia-ml', 'mock_driver.cpp', soversion: '1', override_options: test_options)
list_cards = executable('list_cards', 'list_cards.cpp', dependencies: toolchain_dep, override_options: test_options)

test(
  'toolchain',
  executable(
    'toolchain_test',
    [
      'cache_test.cpp',
      'cards_test.cpp',
      'compile_test.cpp',
      'errors_test.cpp',
      'flags_test.cpp',
      'targets_test.cpp',
      'warnings_test.cpp',
    ],
    cpp_args: '-DCUGRADE_LIST_CARDS="@0@"'.format(list_cards.full_path()),
    dependencies: [test_dep, toolchain_dep],
    override_options: test_options,
  ),
  # Not the mocks, which Meson would put on the library path, where the real runtime would load them.
  depends: list_cards,
  timeout: 900,
)
