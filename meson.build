project(
  'cugrade',
  'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'cpp_std=c++20',
    'debug=false',
    'optimization=2',
    'warning_level=2',
    # Most of a build is parsing library headers; this parses them once per eight files.
    'unity=on',
    'unity_size=8',
  ],
)

fs = import('fs')
cpp = meson.get_compiler('cpp')
add_project_arguments('-Wshadow', '-Wnon-virtual-dtor', '-Wno-missing-field-initializers', '-Werror=switch', language: 'cpp')
# GCC 13 gives this for any function that takes a temporary and returns a reference.
if cpp.get_id() == 'gcc' and cpp.version().version_compare('>=13')
  add_project_arguments('-Wno-dangling-reference', language: 'cpp')
endif

# The last word of the command, since a compiler cache may stand before it.
host_compiler = find_program(cpp.cmd_array()[-1])

# The build records its toolkit: a later `module load` cannot change what grades.
nvcc_launcher = find_program(get_option('nvcc'), '/usr/local/cuda/bin/nvcc')
# What is on the PATH may be a script or a link. The real nvcc says where it is, then refuses the argument.
nvcc_answer = run_command(
  run_command('realpath', nvcc_launcher.full_path(), check: true).stdout().strip(),
  ['--verbose', '-ccbin', host_compiler.full_path(), 'nothing'],
  check: false,
).stderr()
nvcc_says = nvcc_answer.split('#$ _HERE_=')
assert(nvcc_says.length() > 1, nvcc_launcher.full_path() + ' does not work (-Dnvcc names another): ' + nvcc_answer)
nvcc = find_program(nvcc_says[1].split('\n')[0] / 'nvcc')
cuda_root = fs.parent(fs.parent(nvcc.full_path()))
cuda_target = cuda_root / 'targets' / host_machine.cpu_family() + '-linux'
if host_machine.cpu_family() == 'aarch64' and not fs.is_dir(cuda_target)
  cuda_target = cuda_root / 'targets' / 'sbsa-linux'
endif
if not fs.is_dir(cuda_target)
  # Debian's headers and libraries are among the system's.
  cuda_target = cuda_root == '/usr/lib/nvidia-cuda-toolkit' ? '/usr' : cuda_root
endif
cuda_library_dir = cuda_target / (fs.is_dir(cuda_target / 'lib64') ? 'lib64' : 'lib')
cuda_headers_dep = declare_dependency(compile_args: ['-isystem', cuda_target / 'include'])
cudart_dep = declare_dependency(
  dependencies: [cuda_headers_dep, cpp.find_library('cudart', dirs: cuda_library_dir, static: false)],
)

threads_dep = dependency('threads')
dl_dep = dependency('dl')
# From 12.2 on, <fmt/core.h> declares fmt::format only on request.
fmt_dep = declare_dependency(
  dependencies: dependency('fmt', include_type: 'system'),
  compile_args: '-DFMT_DEPRECATED_HEAVY_CORE',
)
yaml_dep = dependency('yaml-cpp', include_type: 'system')
json_dep = dependency('nlohmann_json', include_type: 'system')
gmock_dep = dependency('gmock', include_type: 'system')

subdir('grader')
subdir('packaging')

cugrade = executable(
  'cugrade',
  cli_sources,
  cpp_args: '-DCUGRADE_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [authoring_dep, classroom_dep, debugging_dep, dependency('CLI11', include_type: 'system')],
  # Nearly all of this is CLI11, which is slow to optimise and runs for a millisecond.
  override_options: ['optimization=0', 'unity_size=32'],
  install: true,
)

if get_option('tests')
  subdir('tests')
endif
