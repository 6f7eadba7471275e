// cuBLAS's handles, settings and copies, and the checks of its arguments.

#include <cctype>

#include "guest/cudart/call.hpp"
#include "guest/libraries/blas.hpp"

namespace cugrade::guest::libraries {
namespace {

void create_blas(const Call& call, Handle* handle) {
  call.require_pointer("handle", handle);
  call.open();
  *handle = Objects<Settings>::all().add({});
}

void destroy_blas(const Call& call, Handle handle) {
  Blas(call, handle).call.close();
  Objects<Settings>::all().remove(handle);
}

void give_blas_version(const Call& call, Handle /*handle*/, int* version) {
  call.give("version", version, CUDART_VERSION / 1000 * 10000 + CUDART_VERSION % 1000 * 10);
}

void set_blas_stream(const Call& call, Handle handle, Handle stream) {
  Blas(call, handle).settings.stream = stream;
}

template <int Settings::*mode>
void set_switch(const Call& call, Handle handle, int value) {
  const Blas blas(call, handle);
  call.require_among("mode", value, 0, 1);
  blas.settings.*mode = value;
}

void set_math_mode(const Call& call, Handle handle, int mode) {
  constexpr int all_flags = 31;
  const Blas blas(call, handle);
  call.require_among("mode", mode, 0, all_flags);
  blas.settings.math_mode = mode;
}

template <class Value, Value Settings::*setting>
void give_setting(const Call& call, Handle handle, Value* place) {
  call.give("the place for the result", place, Blas(call, handle).settings.*setting);
}

void set_workspace(const Call& call, Handle handle, const void* /*workspace*/, std::size_t /*size*/) {
  Objects<Settings>::all().find(call, "handle", handle);
}

void move_matrix(const Call& call, cudaMemcpyKind direction, int rows, int columns, int element_size,
                 const void* from, int lda, void* to, int ldb, std::optional<Handle> stream = {}) {
  call.require_at_least("elemSize", element_size, 1);
  call.require_at_least("lda", lda, 1, Reason::short_leading_dimension);
  call.require_at_least("ldb", ldb, 1, Reason::short_leading_dimension);
  if (std::min(rows, columns) < 0)
    call.refuse({mapping_error, "CUBLAS_STATUS_MAPPING_ERROR"}, Reason::too_small, "a size",
                std::min(rows, columns));
  const auto bytes = [&](std::uint64_t count) { return count * element_size; };
  const bool is_whole = (lda == rows && ldb == rows) || columns == 1;
  protocol::Copy copy{protocol::Copy::Form::rows,
                      {address_of(to), bytes(ldb)},
                      {address_of(from), bytes(lda)},
                      {bytes(rows), static_cast<std::uint64_t>(columns), 1},
                      direction,
                      stream};
  if (is_whole) {
    copy.form = protocol::Copy::Form::range;
    copy.size = {bytes(rows) * columns, 1, 1};
  }
  call.send(copy, mapping_error);
}

/// An Async call has a stream as its last argument.
template <cudaMemcpyKind direction, class... Stream>
struct Move {
  static void matrix(const Call& call, int rows, int columns, int element_size, const void* a, int lda,
                     void* b, int ldb, Stream... stream) {
    move_matrix(call, direction, rows, columns, element_size, a, lda, b, ldb, stream...);
  }

  static void vector(const Call& call, int n, int element_size, const void* x, int incx, void* y, int incy,
                     Stream... stream) {
    call.require_at_least("incx", incx, 1);
    call.require_at_least("incy", incy, 1);
    move_matrix(call, direction, 1, n, element_size, x, incx, y, incy, stream...);
  }
};

}  // namespace

void Blas::require_sizes(std::initializer_list<std::pair<const char*, int>> sizes) const {
  for (const auto& [argument, size] : sizes) call.require_at_least(argument, size, 0);
}

Array Blas::vector(const char* argument, const void* address, int length, int step) const {
  if (step == 0) call.refuse(cublas.invalid_value, Reason::bad_value, std::string("inc") + argument);
  return vector_at(argument, address, call.type, length, step);
}

Array Blas::matrix(const char* argument, const void* address, int rows, int columns, int leading_dimension,
                   int operation) const {
  call.require_among("the operation", operation, as_it_is, conjugated);
  if (operation != as_it_is) std::swap(rows, columns);
  const char step_name[] = {'l', 'd', static_cast<char>(std::tolower(*argument)), 0};
  call.require_at_least(step_name, leading_dimension, std::max(rows, 1), Reason::short_leading_dimension);
  const Array stored = matrix_at(argument, address, call.type, rows, columns, leading_dimension);
  return operation == as_it_is ? stored : stored.transposed(operation == conjugated);
}

Array Blas::triangle(const char* argument, const void* address, int size, int leading_dimension, int fill,
                     Array::Form form, int operation) const {
  call.require_among("uplo", fill, lower_part, upper_part);
  Array array = matrix(argument, address, size, size, leading_dimension, operation);
  array.part = (fill == lower_part) == (operation == as_it_is) ? Array::Part::lower : Array::Part::upper;
  array.form = form;
  return array;
}

Array::Form Blas::triangular(int diagonal) const {
  call.require_among("diag", diagonal, 0, 1);
  return diagonal == 1 ? Array::Form::unit_triangular : Array::Form::triangular;
}

void Blas::run(const Array& result, Routine routine, int batch_count) const {
  call.require_at_least("batchCount", batch_count, 0);
  if (result.rows() > 0 && result.columns() > 0 && batch_count > 0)
    call.run(settings.stream, {std::move(routine), static_cast<std::uint64_t>(batch_count)});
}

void offer_blas_basics(Search& search) {
  constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
  search.offer<cublas, "cublasCreate_v2", create_blas>();
  search.offer<cublas, "cublasDestroy_v2", destroy_blas>();
  search.offer<cublas, "cublasGetVersion_v2", give_blas_version>();
  search.offer<cublas, "cublasSetStream_v2", set_blas_stream>();
  search.offer<cublas, "cublasGetStream_v2", give_setting<Handle, &Settings::stream>>();
  search.offer<cublas, "cublasSetPointerMode_v2", set_switch<&Settings::pointer_mode>>();
  search.offer<cublas, "cublasGetPointerMode_v2", give_setting<int, &Settings::pointer_mode>>();
  search.offer<cublas, "cublasSetAtomicsMode", set_switch<&Settings::atomics_mode>>();
  search.offer<cublas, "cublasGetAtomicsMode", give_setting<int, &Settings::atomics_mode>>();
  search.offer<cublas, "cublasSetMathMode", set_math_mode>();
  search.offer<cublas, "cublasGetMathMode", give_setting<int, &Settings::math_mode>>();
  search.offer<cublas, "cublasSetWorkspace_v2", set_workspace>();
  search.offer<cublas, "cublasSetVector", &Move<up>::vector>();
  search.offer<cublas, "cublasGetVector", &Move<down>::vector>();
  search.offer<cublas, "cublasSetMatrix", &Move<up>::matrix>();
  search.offer<cublas, "cublasGetMatrix", &Move<down>::matrix>();
  search.offer<cublas, "cublasSetVectorAsync", &Move<up, Handle>::vector>();
  search.offer<cublas, "cublasGetVectorAsync", &Move<down, Handle>::vector>();
  search.offer<cublas, "cublasSetMatrixAsync", &Move<up, Handle>::matrix>();
  search.offer<cublas, "cublasGetMatrixAsync", &Move<down, Handle>::matrix>();
}

}  // namespace cugrade::guest::libraries
