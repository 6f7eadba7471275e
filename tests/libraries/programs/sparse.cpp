#include <cuda_fp16.h>
#include <cusparse.h>

#include "shown.hpp"

namespace {

cusparseHandle_t h;
constexpr cusparseOperation_t N = CUSPARSE_OPERATION_NON_TRANSPOSE, T = CUSPARSE_OPERATION_TRANSPOSE;
constexpr cusparseOperation_t C = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
constexpr cusparseIndexType_t i32 = CUSPARSE_INDEX_32I, i64 = CUSPARSE_INDEX_64I;
constexpr cusparseIndexBase_t from_0 = CUSPARSE_INDEX_BASE_ZERO, from_1 = CUSPARSE_INDEX_BASE_ONE;
constexpr cusparseOrder_t by_rows = CUSPARSE_ORDER_ROW, by_columns = CUSPARSE_ORDER_COL;
constexpr cusparseSpMVAlg_t any_mv = CUSPARSE_SPMV_ALG_DEFAULT;
constexpr cusparseSpMMAlg_t any_mm = CUSPARSE_SPMM_ALG_DEFAULT;
constexpr cudaDataType f32 = CUDA_R_32F;

/// Of 4 rows, one of them empty, and 6 columns.
struct Pattern {
  const OnDevice<int> offsets{std::vector{0, 3, 3, 5, 9}};
  const OnDevice<int> rows{std::vector{0, 0, 0, 2, 2, 3, 3, 3, 3}};
  const OnDevice<int> columns{std::vector{0, 2, 5, 1, 2, 0, 3, 4, 5}};
};

/// With a matrix of `m` by `k` after the operation.
template <class V, class Out = V>
void products(const char* name, cusparseConstSpMatDescr_t a, cusparseOperation_t op, int m, int k,
              cudaDataType type, cudaDataType out) {
  heading = std::string(name) + " of type " + std::to_string(type) + ": ";
  const Out alpha = number<Out>(2, 1), beta = number<Out>(-1, 2);
  const OnDevice<V> in;
  const OnDevice<Out> result;
  const OnDevice<int> buffer(1 << 12);
  size_t size = 0;
  cusparseConstDnVecDescr_t x;
  cusparseDnVecDescr_t y;
  STATUS(cusparseCreateConstDnVec(&x, k, in, type) + cusparseCreateDnVec(&y, m, result, out));
  STATUS(cusparseSpMV_bufferSize(h, op, &alpha, a, x, &beta, y, out, any_mv, &size));
  SHOW(cusparseSpMV(h, op, &alpha, a, x, &beta, y, out, any_mv, buffer), result);
  cusparseConstDnMatDescr_t b;
  cusparseDnMatDescr_t wide, c;
  STATUS(cusparseCreateConstDnMat(&b, k, 3, 8, in, type, by_columns) +
         cusparseCreateDnMat(&wide, 3, k, 8, in, type, by_rows) +
         cusparseCreateDnMat(&c, m, 3, 4, result, out, by_rows));
  STATUS(cusparseSpMM_bufferSize(h, op, N, &alpha, a, b, &beta, c, out, any_mm, &size));
  STATUS(cusparseSpMM_preprocess(h, op, N, &alpha, a, b, &beta, c, out, any_mm, buffer));
  SHOW(cusparseSpMM(h, op, N, &alpha, a, b, &beta, c, out, any_mm, buffer), result);
  SHOW(cusparseSpMM(h, op, T, &alpha, a, wide, &beta, c, out, any_mm, buffer), result);
  STATUS(cusparseDestroyDnVec(x) + cusparseDestroyDnVec(y) + cusparseDestroyDnMat(b) +
         cusparseDestroyDnMat(wide) + cusparseDestroyDnMat(c) + cusparseDestroySpMat(a));
  heading = "";
}

template <class V>
void formats(cudaDataType type) {
  const Pattern p;
  const OnDevice<V> values(9);
  const OnDevice<long> offsets(std::vector<long>{1, 4, 4, 6, 10});
  const OnDevice<long> columns(std::vector<long>{1, 3, 6, 2, 3, 1, 4, 5, 6});
  cusparseSpMatDescr_t a;
  cusparseConstSpMatDescr_t fixed;
  cusparseCreateCsr(&a, 4, 6, 9, p.offsets, p.columns, values, i32, i32, from_0, type);
  products<V>("CSR", a, N, 4, 6, type, type);
  cusparseCreateConstCsr(&fixed, 4, 6, 9, offsets, columns, values, i64, i64, from_1, type);
  products<V>("transposed CSR", fixed, is_complex<V> ? C : T, 6, 4, type, type);
  if (type != f32) return;
  cusparseCreateCsc(&a, 6, 4, 9, p.offsets, p.columns, values, i32, i32, from_0, type);
  products<V>("CSC", a, N, 6, 4, type, type);
  cusparseCreateConstCsc(&fixed, 6, 4, 9, p.offsets, p.columns, values, i32, i32, from_0, type);
  products<V>("transposed CSC", fixed, T, 4, 6, type, type);
  cusparseCreateCoo(&a, 4, 6, 9, p.rows, p.columns, values, i32, from_0, type);
  products<V>("COO", a, N, 4, 6, type, type);
  cusparseCreateConstCoo(&fixed, 4, 6, 9, p.rows, p.columns, values, i32, from_0, type);
  products<V>("transposed COO", fixed, T, 6, 4, type, type);
  const OnDevice<half> halves(9);
  cusparseCreateCsr(&a, 4, 6, 9, p.offsets, p.columns, halves, i32, i32, from_0, CUDA_R_16F);
  products<half, float>("CSR", a, N, 4, 6, CUDA_R_16F, f32);
}

void settings_and_refusals() {
  const Pattern p;
  const OnDevice<float> values(9), other(9), in, result, scalars(std::vector<float>{3, 0}), buffer(1 << 12);
  const float one = 1;
  cusparseSpMatDescr_t a, bad;
  cusparseDnVecDescr_t x, y;
  cusparseDnMatDescr_t b;
  cusparseMatDescr_t old;
  cudaStream_t stream, given;
  cusparsePointerMode_t mode;
  std::vector<int64_t> sizes(3);
  void* pointer;
  size_t size;
  cudaStreamCreate(&stream);
  STATUS(cusparseCreateMatDescr(&old) + cusparseSetMatIndexBase(old, from_1) + cusparseDestroyMatDescr(old));
  STATUS(cusparseCreateCsr(&a, 4, 6, 9, p.offsets, p.columns, values, i32, i32, from_0, f32));
  STATUS(cusparseCreateDnVec(&x, 6, other, f32) + cusparseCreateDnVec(&y, 4, result, f32));
  STATUS(cusparseCreateDnMat(&b, 6, 2, 6, other, f32, by_columns));
  SHOW(cusparseSpMatGetSize(a, &sizes[0], &sizes[1], &sizes[2]), sizes);
  STATUS(cusparseCsrSetPointers(a, p.offsets, p.columns, other));
  STATUS(cusparseDnVecSetValues(x, in) + cusparseDnMatSetValues(b, in));
  SHOW(cusparseDnVecGetValues(x, &pointer), std::vector<int>{pointer == in});
  SHOW(cusparseDnMatGetValues(b, &pointer), std::vector<int>{pointer == in});
  STATUS(cusparseSetStream(h, stream) + cusparseSetPointerMode(h, CUSPARSE_POINTER_MODE_DEVICE));
  SHOW(cusparseGetStream(h, &given), std::vector<int>{given == stream});
  SHOW(cusparseGetPointerMode(h, &mode), std::vector<int>{mode});
  STATUS(cusparseSpMV_bufferSize(h, N, scalars, a, x, scalars + 1, y, f32, any_mv, &size));
#if CUDART_VERSION >= 12040
  if (cusparseSpMV_preprocess(h, N, scalars, a, x, scalars + 1, y, f32, any_mv, buffer) != 0)
    std::puts("failed");
#endif
  SHOW(cusparseSpMV(h, N, scalars, a, x, scalars + 1, y, f32, any_mv, buffer), result);
  STATUS(cusparseSetPointerMode(h, CUSPARSE_POINTER_MODE_HOST));

  STATUS(cusparseSpMV(nullptr, N, &one, a, x, &one, y, f32, any_mv, buffer));
  STATUS(cusparseSpMV(h, N, &one, nullptr, x, &one, y, f32, any_mv, buffer));
  STATUS(cusparseSpMV(h, N, nullptr, a, x, &one, y, f32, any_mv, buffer));
  STATUS(cusparseSpMV(h, N, &one, a, x, &one, y, f32, any_mv, nullptr));
  STATUS(cusparseSpMV(h, T, &one, a, x, &one, y, f32, any_mv, buffer));
  STATUS(cusparseSpMV_bufferSize(h, N, &one, a, y, &one, x, f32, any_mv, &size));
  STATUS(cusparseSpMV_bufferSize(h, N, &one, a, x, &one, y, CUDA_R_64F, any_mv, &size));
  STATUS(cusparseSpMV_bufferSize(h, N, &one, a, x, &one, y, f32, any_mv, nullptr));
  STATUS(cusparseSpMM_bufferSize(h, N, N, &one, a, b, &one, b, f32, any_mm, &size));
  STATUS(cusparseCreateCsr(&bad, -4, 6, 9, p.offsets, p.columns, values, i32, i32, from_0, f32));
  STATUS(cusparseCreateCsr(&bad, 2, 2, 9, p.offsets, p.columns, values, i32, i32, from_0, f32));
  STATUS(cusparseCreateCsr(&bad, 4, 6, 9, p.offsets, nullptr, values, i32, i32, from_0, f32));
  STATUS(cusparseCreateCsr(&bad, 4, 6, 9, nullptr, p.columns, values, i32, i32, from_0, f32));
  STATUS(cusparseCreateCsr(&bad, 4, 6, 0, nullptr, nullptr, nullptr, i32, i32, from_0, f32));
  STATUS(cusparseCreateDnVec(&x, -1, in, f32));
  STATUS(cusparseCreateDnVec(&x, 4, nullptr, f32));
  STATUS(cusparseCreateDnMat(&b, 6, 2, 5, in, f32, by_columns));
  STATUS(cusparseCreateDnMat(&b, 6, 2, 1, in, f32, by_rows));
  STATUS(cusparseDestroySpMat(nullptr));
  STATUS(cusparseDestroyDnVec(nullptr));
  STATUS(cusparseDestroy(nullptr));
  STATUS(cudaDeviceSynchronize());
}

}  // namespace

int main() {
  STATUS(cusparseCreate(&h));
  formats<float>(f32);
  formats<double>(CUDA_R_64F);
  formats<cuComplex>(CUDA_C_32F);
  formats<cuDoubleComplex>(CUDA_C_64F);
  settings_and_refusals();
  STATUS(cusparseDestroy(h));
}
