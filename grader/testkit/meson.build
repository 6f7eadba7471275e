googletest_include = gmock_dep.get_variable(pkgconfig: 'includedir')
# What the grader and the test host both use.
comparison_library = static_library(
  'comparison',
  ['compare_text.cpp', 'compare_values.cpp', 'numbers.cpp', 'pattern.cpp', 'times.cpp', 'tolerances.cpp'],
  dependencies: support_dep,
  # Random inputs are made in vectors, and are the same on every processor.
  cpp_args: cpp.get_supported_arguments('-ftree-vectorize', '-fvect-cost-model=dynamic', '-ffp-contract=off'),
  link_with: wrong_results_library,
)

testkit_dep = declare_dependency(dependencies: protocol_dep, link_with: comparison_library)

# All that a test needs at run time.
testkit_programs = worker_programs + executable(
  'cugrade-test-host',
  ['host/arguments.cpp', 'host/calls.cpp', 'host/inputs.cpp', 'host/main.cpp', 'host/matchers.cpp'],
  include_directories: 'include',
  dependencies: [protocol_dep, gmock_dep, dl_dep],
  link_with: comparison_library,
  export_dynamic: true,
  install: true,
  install_dir: 'lib/cugrade',
)

install_subdir('include/cugrade', install_dir: 'include')
# Tests must be compiled against the GoogleTest that the host holds, which the installing machine may lack.
foreach part : ['gtest', 'gmock']
  install_subdir(googletest_include / part, install_dir: 'include/cugrade/googletest')
endforeach
