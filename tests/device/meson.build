scripted_guest_dep = declare_dependency(
  dependencies: device_dep,
  link_with: static_library(
    'scripted_guest',
    'scripted_guest.cpp',
    include_directories: '..',
    dependencies: device_dep,
    override_options: test_options,
  ),
)

test(
  'device',
  executable('device_test', 'overwritten_test.cpp', 'server_test.cpp', dependencies: [test_dep, scripted_guest_dep], override_options: test_options),
)
