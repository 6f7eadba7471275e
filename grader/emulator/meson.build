emulator_arguments = cpp.get_supported_arguments(
  # Handlers are loops over 32 lanes, written for the compiler to vectorise.
  '-ftree-vectorize',
  '-fvect-cost-model=dynamic',
  '-fno-math-errno',
  '-fno-trapping-math',
  # `rep stos` is slow to start, and the structs that it would clear are small.
  '-mstringop-strategy=libcall',
  # Only the PTX may say what is fused.
  '-ffp-contract=off',
  # A register is read as whichever type an instruction names.
  '-fno-strict-aliasing',
)

emulator_dep = declare_dependency(
  dependencies: support_dep,
  link_with: static_library(
    'emulator',
    [
      'device.cpp',
      'memory.cpp',
      'module.cpp',
      'ptx/lexer.cpp',
      'ptx/outline.cpp',
      'decode/block_order.cpp',
      'decode/linker.cpp',
      'decode/registers.cpp',
      'decode/bits.cpp',
      'decode/compare.cpp',
      'decode/convert.cpp',
      'decode/floating.cpp',
      'decode/fusion.cpp',
      'decode/half.cpp',
      'decode/integer.cpp',
      'decode/names.cpp',
      'decode/body.cpp',
      'decode/control.cpp',
      'decode/special_registers.cpp',
      'decode/statement.cpp',
      'decode/transfer.cpp',
      'decode/video.cpp',
      'execute/access.cpp',
      'execute/atomics.cpp',
      'execute/builtins.cpp',
      'execute/calls.cpp',
      'execute/scheduler.cpp',
      'execute/synchronise.cpp',
      'decode/polling.cpp',
    ],
    cpp_args: emulator_arguments,
    dependencies: support_dep,
  ),
)
