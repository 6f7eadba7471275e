toolkit_description = custom_target(
  'toolkit_description',
  output: ['errors.cpp', 'stubs.cpp', 'aliases.ld', 'versions.map'],
  command: [
    executable(
      'describe_toolkit',
      'describe_toolkit.cpp',
      dependencies: [toolchain_dep, cudart_dep],
      # An RPATH, unlike a RUNPATH, wins over a library path that holds the emulated runtime.
      link_args: ['-Wl,--disable-new-dtags,-rpath,' + cuda_library_dir],
      override_options: ['optimization=0'],
    ),
    '@OUTPUT@',
  ],
)

toolkit_errors = static_library(
  'toolkit_errors',
  toolkit_description[0],
  include_directories: grader_includes,
  override_options: ['optimization=0', 'unity=off'],
)

device_runtime = embed.process(
  custom_target(
    'device_runtime',
    input: 'device_runtime.cu',
    output: 'device_runtime.ptx',
    command: [nvcc, '-ccbin', host_compiler.full_path(), '-ptx', '-rdc=true', '-arch=compute_75', '@INPUT@', '-o', '@OUTPUT@'],
  ),
)

device_deps = [model_dep, libraries_dep, cuda_headers_dep]
device_dep = declare_dependency(
  dependencies: device_deps,
  link_with: static_library(
    'device',
    [
      'copy_api.cpp',
      'device_api.cpp',
      'kernel_api.cpp',
      'launch_limits.cpp',
      'nested_launches.cpp',
      'library_api.cpp',
      'library_machine.cpp',
      'memory_api.cpp',
      'stream_api.cpp',
      'graphs/capture.cpp',
      'graphs/capture_rules.cpp',
      'graphs/executables.cpp',
      'graphs/graph.cpp',
      'graphs/launch.cpp',
      'graphs/lifetimes.cpp',
      'graphs/memory.cpp',
      'graphs/nodes.cpp',
      'textures/arrays.cpp',
      'textures/objects.cpp',
      'transfer.cpp',
      'server.cpp',
      'device_facts.cpp',
      'arguments.cpp',
      'checking.cpp',
      'clocks.cpp',
      'context.cpp',
      'estimator.cpp',
      'launch_estimates.cpp',
      'timeline.cpp',
      'faults.cpp',
      'guest.cpp',
      'host_checks.cpp',
      'host_writes.cpp',
      'missing_waits.cpp',
      'transfer_checks.cpp',
      'unwritten_results.cpp',
      'mutator.cpp',
      'ptx_mutations.cpp',
      'record.cpp',
      'registry.cpp',
      'shared_pages.cpp',
      'streams.cpp',
      'trace.cpp',
      'work_queue.cpp',
      'omission.cpp',
      'overlap.cpp',
      'techniques.cpp',
    ],
    device_runtime,
    dependencies: device_deps,
    link_with: toolkit_errors,
  ),
)

device_program = executable(
  'cugrade-device',
  'main.cpp',
  dependencies: device_dep,
  install: true,
  install_dir: 'lib/cugrade',
)
