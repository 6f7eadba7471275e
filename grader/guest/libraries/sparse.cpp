// cuSPARSE's generic API, as far as the products of a sparse matrix need it.

#include "guest/cudart/call.hpp"
#include "guest/libraries/catalogue.hpp"

namespace cugrade::guest::libraries {
namespace {

constexpr Library cusparse{{1, "CUSPARSE_STATUS_NOT_INITIALIZED"},
                           {3, "CUSPARSE_STATUS_INVALID_VALUE"},
                           {10, "CUSPARSE_STATUS_NOT_SUPPORTED"},
                           1,
                           6};

struct SparseHandle : Settings {};

/// CSC is kept as the CSR of its transpose.
struct SparseMatrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  SparseProduct layout;
};

struct DenseVector : Array {};
struct DenseMatrix : Array {};

template <class Object>
Object& described(const Call& call, const char* argument, Handle handle) {
  return Objects<Object>::all().find(call, argument, handle, &cusparse.invalid_value);
}

Settings& settings_of(const Call& call, Handle handle) {
  return described<SparseHandle>(call, "handle", handle);
}

template <class Object>
void give_descriptor(const Call& call, Handle* place, Object object) {
  call.require_pointer("the place for the descriptor", place);
  *place = Objects<Object>::all().add(std::move(object));
}

template <class Object>
void destroy_descriptor(const Call& call, Handle handle) {
  if (handle != 0) described<Object>(call, "descriptor", handle);
  Objects<Object>::all().remove(handle);
}

void create_sparse(const Call& call, Handle* handle) {
  call.open();
  give_descriptor(call, handle, SparseHandle());
}

void destroy_sparse(const Call& call, Handle handle) {
  if (handle == 0) return;
  settings_of(call, handle);
  call.close();
  Objects<SparseHandle>::all().remove(handle);
}

void set_sparse_stream(const Call& call, Handle handle, Handle stream) {
  settings_of(call, handle).stream = stream;
}

void set_sparse_pointer_mode(const Call& call, Handle handle, int mode) {
  Settings& settings = settings_of(call, handle);
  call.require_among("mode", mode, 0, 1);
  settings.pointer_mode = mode;
}

template <class Value, Value Settings::*setting>
void give_sparse_setting(const Call& call, Handle handle, Value* place) {
  call.give("the place for the result", place, settings_of(call, handle).*setting);
}

Array indices_at(const Call& call, const char* argument, const void* address, std::int64_t count,
                 int index_type) {
  constexpr int in_32_bits = 2, in_64_bits = 3;
  call.require_among("the type of the indices", index_type, in_32_bits, in_64_bits);
  return vector_at(argument, address, index_type == in_32_bits ? Type::i32 : Type::i64, count);
}

SparseMatrix sparse_matrix(const Call& call, std::int64_t rows, std::int64_t columns, std::int64_t nnz,
                           const void* values, int base, int value_type) {
  call.require_at_least("rows", rows, 0);
  call.require_at_least("cols", columns, 0);
  call.require_at_least("nnz", nnz, 0);
  if (nnz > static_cast<__int128>(rows) * columns)
    call.refuse(cusparse.invalid_value, Reason::too_large, "nnz", nnz, rows * columns);
  call.require_among("idxBase", base, 0, 1);
  SparseMatrix matrix{rows, columns};
  matrix.layout.terms.a = vector_at("the values of matA", values, type_named(call, value_type), nnz);
  matrix.layout.counts_from_one = base == 1;
  return matrix;
}

template <bool by_columns>
void create_compressed(const Call& call, Handle* place, std::int64_t rows, std::int64_t columns,
                       std::int64_t nnz, const void* offsets, const void* indices, const void* values,
                       int offset_type, int index_type, int base, int value_type) {
  SparseMatrix matrix = sparse_matrix(call, rows, columns, nnz, values, base, value_type);
  matrix.layout.rows =
      indices_at(call, "the offsets of matA", offsets, (by_columns ? columns : rows) + 1, offset_type);
  matrix.layout.columns = indices_at(call, "the indices of matA", indices, nnz, index_type);
  matrix.layout.is_transposed = by_columns;
  give_descriptor(call, place, matrix);
}

void create_coordinates(const Call& call, Handle* place, std::int64_t rows, std::int64_t columns,
                        std::int64_t nnz, const void* row_indices, const void* column_indices,
                        const void* values, int index_type, int base, int value_type) {
  SparseMatrix matrix = sparse_matrix(call, rows, columns, nnz, values, base, value_type);
  matrix.layout.rows = indices_at(call, "the rows of matA", row_indices, nnz, index_type);
  matrix.layout.columns = indices_at(call, "the columns of matA", column_indices, nnz, index_type);
  matrix.layout.is_compressed = false;
  give_descriptor(call, place, matrix);
}

void set_csr_pointers(const Call& call, Handle handle, const void* offsets, const void* indices,
                      const void* values) {
  SparseProduct& layout = described<SparseMatrix>(call, "descriptor", handle).layout;
  layout.rows.address = address_of(offsets);
  layout.columns.address = address_of(indices);
  layout.terms.a.address = address_of(values);
}

void give_sparse_size(const Call& call, Handle handle, std::int64_t* rows, std::int64_t* columns,
                      std::int64_t* nnz) {
  const SparseMatrix& matrix = described<SparseMatrix>(call, "descriptor", handle);
  call.give("rows", rows, matrix.rows);
  call.give("cols", columns, matrix.columns);
  call.give("nnz", nnz, matrix.layout.terms.a.rows());
}

void create_dense_vector(const Call& call, Handle* place, std::int64_t size, const void* values,
                         int value_type) {
  call.require_at_least("size", size, 0);
  give_descriptor(call, place, DenseVector{vector_at("", values, type_named(call, value_type), size)});
}

void create_dense_matrix(const Call& call, Handle* place, std::int64_t rows, std::int64_t columns,
                         std::int64_t ld, const void* values, int value_type, int order) {
  constexpr int by_columns = 1, by_rows = 2;
  call.require_at_least("rows", rows, 0);
  call.require_at_least("cols", columns, 0);
  call.require_among("order", order, by_columns, by_rows);
  if (order == by_rows) std::swap(rows, columns);
  call.require_at_least("ld", ld, rows);
  const Array stored = matrix_at("", values, type_named(call, value_type), rows, columns, ld);
  give_descriptor(call, place, DenseMatrix{order == by_rows ? stored.transposed() : stored});
}

template <class Dense>
void set_dense_values(const Call& call, Handle handle, const void* values) {
  described<Dense>(call, "descriptor", handle).address = address_of(values);
}

template <class Dense>
void give_dense_values(const Call& call, Handle handle, protocol::Address* values) {
  call.give("values", values, described<Dense>(call, "descriptor", handle).address);
}

template <class Dense>
Array dense_operand(const Call& call, const char* argument, Handle handle, int operation = 0) {
  call.require_among("the operation", operation, 0, 2);
  Array array = described<Dense>(call, argument, handle);
  array.name = argument;
  return operation == 0 ? array : array.transposed(operation == 2);
}

void require_equal(const Call& call, const std::string& what, std::uint64_t value, std::uint64_t needed) {
  if (value == needed) return;
  call.refuse(cusparse.invalid_value, Reason::unmatched_shapes, what, static_cast<std::int64_t>(value),
              static_cast<std::int64_t>(needed));
}

/// The three functions of a product differ in their last argument, and in what they do once all is checked.
enum class Stage { sizing, preparing, running };

template <Stage stage>
void multiply_sparse(const Call& call, const Settings& settings, int operation, const void* alpha,
                     Handle sparse, const Array& b, const void* beta, const Array& c, int compute_type,
                     void* buffer) {
  call.require_among("opA", operation, 0, 2);
  const SparseMatrix& matrix = described<SparseMatrix>(call, "matA", sparse);
  SparseProduct product = matrix.layout;
  Terms& terms = product.terms;
  const Type computed = type_named(call, compute_type);
  const bool widens = size_of(terms.a.type) < 4 ? size_of(computed) == 4 : computed == c.type;
  if (!widens || (b.type != terms.a.type && b.type != c.type))
    call.refuse(cusparse.not_supported, Reason::unmatched_types);
  require_equal(call, "the length of " + b.name, b.rows(), operation == 0 ? matrix.columns : matrix.rows);
  require_equal(call, "the length of " + c.name, c.rows(), operation == 0 ? matrix.rows : matrix.columns);
  require_equal(call, "the width of " + c.name, c.columns(), b.columns());
  call.require_pointer("alpha", alpha);
  call.require_pointer("beta", beta);
  // A program may take no size for no success.
  if (stage == Stage::sizing) call.give("bufferSize", static_cast<std::size_t*>(buffer), 16);
  if (stage != Stage::running || c.rows() == 0 || c.columns() == 0) return;
  terms = {settings.scalar(call, "alpha", alpha, computed), terms.a,
           settings.scalar(call, "beta", beta, computed), b, c};
  terms.a.is_conjugated = operation == 2;
  product.is_transposed ^= operation != 0;
  call.run(settings.stream, {product});
}

template <Stage stage>
void spmv(const Call& call, Handle handle, int op_a, const void* alpha, Handle a, Handle x, const void* beta,
          Handle y, int compute_type, int /*algorithm*/, void* buffer) {
  const Settings& settings = settings_of(call, handle);
  const Array in = dense_operand<DenseVector>(call, "vecX", x),
              out = dense_operand<DenseVector>(call, "vecY", y);
  if (stage == Stage::running) call.require_pointer("externalBuffer", buffer);
  multiply_sparse<stage>(call, settings, op_a, alpha, a, in, beta, out, compute_type, buffer);
}

template <Stage stage>
void spmm(const Call& call, Handle handle, int op_a, int op_b, const void* alpha, Handle a, Handle b,
          const void* beta, Handle c, int compute_type, int /*algorithm*/, void* buffer) {
  const Settings& settings = settings_of(call, handle);
  const Array in = dense_operand<DenseMatrix>(call, "matB", b, op_b),
              out = dense_operand<DenseMatrix>(call, "matC", c);
  if (stage == Stage::running && buffer == nullptr)
    call.refuse({7, "CUSPARSE_STATUS_INTERNAL_ERROR"}, Reason::null_argument, "externalBuffer");
  multiply_sparse<stage>(call, settings, op_a, alpha, a, in, beta, out, compute_type, buffer);
}

}  // namespace

void offer_sparse(Search& search) {
  search.offer<cusparse, "cusparseCreate", create_sparse>();
  search.offer<cusparse, "cusparseDestroy", destroy_sparse>();
  search.offer<cusparse, "cusparseSetStream", set_sparse_stream>();
  search.offer<cusparse, "cusparseGetStream", give_sparse_setting<Handle, &Settings::stream>>();
  search.offer<cusparse, "cusparseSetPointerMode", set_sparse_pointer_mode>();
  search.offer<cusparse, "cusparseGetPointerMode", give_sparse_setting<int, &Settings::pointer_mode>>();
  search.offer<cusparse, "cusparseCreateCsr", create_compressed<false>>();
  search.offer<cusparse, "cusparseCreateConstCsr", create_compressed<false>>();
  search.offer<cusparse, "cusparseCreateCsc", create_compressed<true>>();
  search.offer<cusparse, "cusparseCreateConstCsc", create_compressed<true>>();
  search.offer<cusparse, "cusparseCreateCoo", create_coordinates>();
  search.offer<cusparse, "cusparseCreateConstCoo", create_coordinates>();
  search.offer<cusparse, "cusparseCsrSetPointers", set_csr_pointers>();
  search.offer<cusparse, "cusparseSpMatGetSize", give_sparse_size>();
  search.offer<cusparse, "cusparseDestroySpMat", destroy_descriptor<SparseMatrix>>();
  search.offer<cusparse, "cusparseCreateDnVec", create_dense_vector>();
  search.offer<cusparse, "cusparseCreateConstDnVec", create_dense_vector>();
  search.offer<cusparse, "cusparseDnVecSetValues", set_dense_values<DenseVector>>();
  search.offer<cusparse, "cusparseDnVecGetValues", give_dense_values<DenseVector>>();
  search.offer<cusparse, "cusparseDestroyDnVec", destroy_descriptor<DenseVector>>();
  search.offer<cusparse, "cusparseCreateDnMat", create_dense_matrix>();
  search.offer<cusparse, "cusparseCreateConstDnMat", create_dense_matrix>();
  search.offer<cusparse, "cusparseDnMatSetValues", set_dense_values<DenseMatrix>>();
  search.offer<cusparse, "cusparseDnMatGetValues", give_dense_values<DenseMatrix>>();
  search.offer<cusparse, "cusparseDestroyDnMat", destroy_descriptor<DenseMatrix>>();
  search.offer<cusparse, "cusparseSpMV_bufferSize", spmv<Stage::sizing>>();
  search.offer<cusparse, "cusparseSpMV_preprocess", spmv<Stage::preparing>>();
  search.offer<cusparse, "cusparseSpMV", spmv<Stage::running>>();
  search.offer<cusparse, "cusparseSpMM_bufferSize", spmm<Stage::sizing>>();
  search.offer<cusparse, "cusparseSpMM_preprocess", spmm<Stage::preparing>>();
  search.offer<cusparse, "cusparseSpMM", spmm<Stage::running>>();
}

}  // namespace cugrade::guest::libraries
