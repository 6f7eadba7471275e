emulated_libraries = static_library(
  'emulated_libraries',
  [
    'blas_basics.cpp',
    'blas_legacy.cpp',
    'blas_matrices.cpp',
    'blas_products.cpp',
    'blas_vectors.cpp',
    'call.cpp',
    'catalogue.cpp',
    'fft.cpp',
    'random.cpp',
    'sparse.cpp',
  ],
  # They only describe work, so they should be small and quick to compile.
  override_options: ['optimization=1', 'unity_size=16'],
  gnu_symbol_visibility: 'hidden',
  dependencies: [cuda_headers_dep, guest_dep],
)
