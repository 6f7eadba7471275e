#pragma once

// What cuBLAS's functions share.

#include "guest/libraries/catalogue.hpp"

namespace cugrade::guest::libraries {

inline constexpr Library cublas{{1, "CUBLAS_STATUS_NOT_INITIALIZED"},
                                {7, "CUBLAS_STATUS_INVALID_VALUE"},
                                {15, "CUBLAS_STATUS_NOT_SUPPORTED"},
                                1,
                                13};

constexpr int mapping_error = 11;

// The values of cublasOperation_t, cublasFillMode_t and cublasSideMode_t.
constexpr int as_it_is = 0, transposed = 1, conjugated = 2;
constexpr int lower_part = 0, upper_part = 1;
constexpr int on_the_left = 0, on_the_right = 1;

/// A call with a live handle. It checks each argument as it describes it.
struct Blas {
  Blas(const Call& made, Handle handle)
      : call(made), settings(Objects<Settings>::all().find(made, "handle", handle)) {}

  void require_sizes(std::initializer_list<std::pair<const char*, int>> sizes) const;
  Array scalar(const char* argument, const void* place) const {
    return settings.scalar(call, argument, place, call.type);
  }
  /// Its step is the argument named `inc` and then `argument`, which may not be 0.
  Array vector(const char* argument, const void* address, int length, int step) const;
  /// `rows` and `columns` are those after the operation. Its leading dimension is `ld` and then `argument`.
  Array matrix(const char* argument, const void* address, int rows, int columns, int leading_dimension,
               int operation = as_it_is) const;
  Array triangle(const char* argument, const void* address, int size, int leading_dimension, int fill,
                 Array::Form form, int operation = as_it_is) const;
  /// For a cublasDiagType_t.
  Array::Form triangular(int diagonal) const;

  /// Nothing runs for an empty result.
  void run(const Array& result, Routine routine, int batch_count = 1) const;
  void multiply(const Terms& terms, int batch_count = 1) const { run(terms.c, Product{terms}, batch_count); }

  const Call& call;
  Settings& settings;
};

inline Array listed(Array array) {
  array.is_list = true;
  return array;
}

inline Array strided(Array array, std::int64_t batch_step) {
  array.batch_step = batch_step;
  return array;
}

template <Symbol symbol, auto function>
void offer_real(Search& search) {
  search.offer<cublas, symbol, function, Type::f32, Type::f64>();
}

template <Symbol symbol, auto function>
void offer_complex(Search& search) {
  search.offer<cublas, symbol, function, Type::c32, Type::c64>();
}

template <Symbol symbol, auto function>
void offer_all(Search& search) {
  offer_real<symbol, function>(search);
  offer_complex<symbol, function>(search);
}

// Those that the oldest interface has too.

void axpy(const Call& call, Handle handle, int n, const void* alpha, const void* x, int incx, void* y,
          int incy);
void scal(const Call& call, Handle handle, int n, const void* alpha, void* x, int incx);
void copy(const Call& call, Handle handle, int n, const void* x, int incx, void* y, int incy);
void dot(const Call& call, Handle handle, int n, const void* x, int incx, const void* y, int incy,
         void* result);
void measure(const Call& call, Reduction::Kind kind, Handle handle, int n, const void* x, int incx,
             void* result);
void gemv(const Call& call, Handle handle, int trans, int m, int n, const void* alpha, const void* a, int lda,
          const void* x, int incx, const void* beta, void* y, int incy);
void gemm(const Call& call, Handle handle, int transa, int transb, int m, int n, int k, const void* alpha,
          const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc);

}  // namespace cugrade::guest::libraries
