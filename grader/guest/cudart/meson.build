cudart_major = cpp.get_define('CUDART_VERSION', prefix: '#include <cuda_runtime_api.h>', dependencies: cuda_headers_dep).to_int() / 1000

# The stubs define every function a second time, so they must not share a unity file with the rest.
toolkit_stubs = static_library('toolkit_stubs', toolkit_description[1], override_options: ['optimization=0', 'unity=off'])

thin_runtime = static_library(
  'thin_runtime',
  [
    'call.cpp',
    'connection.cpp',
    'copy_api.cpp',
    'device_api.cpp',
    'errands.cpp',
    'kernel_api.cpp',
    'memory_api.cpp',
    'stream_api.cpp',
    'array_api.cpp',
    'texture_api.cpp',
    'capture_api.cpp',
    'graph_api.cpp',
    'node_api.cpp',
    'node_work.cpp',
    'clocks.cpp',
    'own_time.cpp',
    'entropy.cpp',
    'fatbin.cpp',
    'lifetime.cpp',
    'printing.cpp',
    'host_objects.cpp',
    'page_watch.cpp',
    'stand_ins.cpp',
    'system_calls.cpp',
    'thread_streams.cpp',
  ],
  # A program may pass any number for an enum, and gets an error.
  cpp_args: ['-fno-semantic-interposition', '-fno-sanitize=enum'],
  dependencies: [cuda_headers_dep, guest_dep],
  # Meson cannot extract the objects if the number of sources is a multiple of this.
  override_options: ['unity_size=11'],
)

# What any build of our libcudart is made of.
emulated_runtime_parts = {
  'objects': [
    toolkit_stubs.extract_all_objects(recursive: false),
    thin_runtime.extract_all_objects(recursive: false),
    emulated_libraries.extract_all_objects(recursive: false),
  ],
  'link_with': toolkit_errors,
  'soversion': cudart_major,
  'link_args': [
    '-Wl,--exclude-libs,ALL,-z,nodelete',
    '-Wl,--wrap=__cxa_atexit,--wrap=__cxa_thread_atexit',
    '-Wl,--version-script,' + toolkit_description[3].full_path(),
    toolkit_description[2].full_path(),
  ],
}

emulated_runtime = shared_library(
  'cudart',
  kwargs: emulated_runtime_parts,
  dependencies: guest_dep,
  install: true,
  install_dir: 'lib/cugrade/runtime',
)
