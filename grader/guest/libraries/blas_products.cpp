// cuBLAS's general products: gemv and gemm, with their batches and mixed types.

#include <library_types.h>

#include "guest/libraries/blas.hpp"

namespace cugrade::guest::libraries {
namespace {

/// Only these products look for null pointers.
Terms with_real_arrays(const Blas& blas, Terms terms) {
  if (terms.c.rows() == 0 || terms.c.columns() == 0) return terms;
  const bool multiplies =
      terms.a.columns() > 0 && terms.alpha.bytes.find_first_not_of('\0') != std::string::npos;
  for (const Array* array : {&terms.a, &terms.b, &terms.c}) {
    if (array->address == 0 && multiplies)
      blas.call.refuse(cublas.invalid_value, Reason::null_argument, array->name);
  }
  return terms;
}

Terms gemv_terms(const Blas& blas, int trans, int m, int n, const void* alpha, const void* a, int lda,
                 const void* x, int incx, const void* beta, void* y, int incy) {
  blas.require_sizes({{"m", m}, {"n", n}});
  if (trans != as_it_is) std::swap(m, n);
  // With no columns, BLAS does not even scale y.
  return with_real_arrays(blas, {blas.scalar("alpha", alpha), blas.matrix("A", a, m, n, lda, trans),
                                 blas.scalar("beta", beta), vector_at("x", x, blas.call.type, n, incx),
                                 vector_at("y", y, blas.call.type, n == 0 ? 0 : m, incy)});
}

void multiply_lists(const Blas& blas, Terms terms, int batch_count) {
  terms.a.is_list = terms.b.is_list = terms.c.is_list = true;
  blas.multiply(terms, batch_count);
}

void multiply_strides(const Blas& blas, const Terms& terms, std::array<long long, 3> strides,
                      int batch_count) {
  blas.multiply({terms.alpha, strided(terms.a, strides[0]), terms.beta, strided(terms.b, strides[1]),
                 strided(terms.c, strides[2])},
                batch_count);
}

void gemv_batched(const Call& call, Handle handle, int trans, int m, int n, const void* alpha, const void* a,
                  int lda, const void* x, int incx, const void* beta, void* y, int incy, int batch_count) {
  const Blas blas(call, handle);
  multiply_lists(blas, gemv_terms(blas, trans, m, n, alpha, a, lda, x, incx, beta, y, incy), batch_count);
}

void gemv_strided(const Call& call, Handle handle, int trans, int m, int n, const void* alpha, const void* a,
                  int lda, long long stride_a, const void* x, int incx, long long stride_x, const void* beta,
                  void* y, int incy, long long stride_y, int batch_count) {
  const Blas blas(call, handle);
  multiply_strides(blas, gemv_terms(blas, trans, m, n, alpha, a, lda, x, incx, beta, y, incy),
                   {stride_a, stride_x, stride_y}, batch_count);
}

struct GemmTypes {
  Type scalars;
  Type inputs;
  Type output;
};

struct Gemm {
  int transa, transb, m, n, k;
  const void* alpha;
  const void* a;
  int lda;
  const void* b;
  int ldb;
  const void* beta;
  void* c;
  int ldc;

  Terms terms(const Blas& blas) const {
    return terms(blas, {blas.call.type, blas.call.type, blas.call.type});
  }

  Terms terms(const Blas& blas, GemmTypes types) const {
    const Call& call = blas.call;
    blas.require_sizes({{"m", m}, {"n", n}, {"k", k}});
    Terms made{blas.settings.scalar(call, "alpha", alpha, types.scalars),
               blas.matrix("A", a, m, k, lda, transa),
               blas.settings.scalar(call, "beta", beta, types.scalars),
               blas.matrix("B", b, k, n, ldb, transb), blas.matrix("C", c, m, n, ldc)};
    made.a.type = made.b.type = types.inputs;
    made.c.type = types.output;
    return with_real_arrays(blas, made);
  }
};

/// The real type of a cublasComputeType_t, or of the cudaDataType that once stood in its place.
Type computed_type(const Call& call, int compute_type) {
  constexpr int half = 64, single = 68, twice = 70, integer = 72, first_fast = 74, last_fast = 78;
  if (compute_type < half) return real_type_of(type_named(call, compute_type));
  // Each has a pedantic twin after it.
  const int plain = compute_type & ~1;
  if (plain == half) return Type::f16;
  if (plain == twice) return Type::f64;
  if (plain == integer) return Type::i32;
  if (plain == single || (compute_type >= first_fast && compute_type <= last_fast)) return Type::f32;
  call.lack_support("with the compute type " + std::to_string(compute_type));
}

GemmTypes extended_types(const Call& call, int a_type, int b_type, int c_type, int compute_type) {
  using enum Type;
  constexpr GemmTypes allowed[] = {{f16, f16, f16}, {i32, i8, i32},   {f32, bf16, bf16}, {f32, f16, f16},
                                   {f32, i8, f32},  {f32, bf16, f32}, {f32, f16, f32},   {f32, f32, f32},
                                   {c32, c32, c32}, {f64, f64, f64},  {c64, c64, c64}};
  const Type computed = computed_type(call, compute_type);
  const Type inputs = type_named(call, a_type), output = type_named(call, c_type);
  for (const GemmTypes& types : allowed) {
    if (a_type == b_type && real_type_of(types.scalars) == computed && types.inputs == inputs &&
        types.output == output) {
      return types;
    }
  }
  call.refuse(cublas.not_supported, Reason::unmatched_types);
}

void gemm_batched(const Call& call, Handle handle, int transa, int transb, int m, int n, int k,
                  const void* alpha, const void* a, int lda, const void* b, int ldb, const void* beta,
                  void* c, int ldc, int batch_count) {
  const Blas blas(call, handle);
  multiply_lists(blas, Gemm{transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc}.terms(blas),
                 batch_count);
}

void gemm_strided(const Call& call, Handle handle, int transa, int transb, int m, int n, int k,
                  const void* alpha, const void* a, int lda, long long stride_a, const void* b, int ldb,
                  long long stride_b, const void* beta, void* c, int ldc, long long stride_c,
                  int batch_count) {
  const Blas blas(call, handle);
  multiply_strides(blas, Gemm{transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc}.terms(blas),
                   {stride_a, stride_b, stride_c}, batch_count);
}

// The last argument of these chooses an algorithm, which changes no result here.

void gemm_ex(const Call& call, Handle handle, int transa, int transb, int m, int n, int k, const void* alpha,
             const void* a, int a_type, int lda, const void* b, int b_type, int ldb, const void* beta,
             void* c, int c_type, int ldc, int compute_type, int /*algorithm*/) {
  const Blas blas(call, handle);
  const Gemm product{transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc};
  blas.multiply(product.terms(blas, extended_types(call, a_type, b_type, c_type, compute_type)));
}

void gemm_batched_ex(const Call& call, Handle handle, int transa, int transb, int m, int n, int k,
                     const void* alpha, const void* a, int a_type, int lda, const void* b, int b_type,
                     int ldb, const void* beta, void* c, int c_type, int ldc, int batch_count,
                     int compute_type, int /*algorithm*/) {
  const Blas blas(call, handle);
  const Gemm product{transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc};
  multiply_lists(blas, product.terms(blas, extended_types(call, a_type, b_type, c_type, compute_type)),
                 batch_count);
}

void gemm_strided_ex(const Call& call, Handle handle, int transa, int transb, int m, int n, int k,
                     const void* alpha, const void* a, int a_type, int lda, long long stride_a, const void* b,
                     int b_type, int ldb, long long stride_b, const void* beta, void* c, int c_type, int ldc,
                     long long stride_c, int batch_count, int compute_type, int /*algorithm*/) {
  const Blas blas(call, handle);
  const Gemm product{transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc};
  multiply_strides(blas, product.terms(blas, extended_types(call, a_type, b_type, c_type, compute_type)),
                   {stride_a, stride_b, stride_c}, batch_count);
}

void sgemm_ex(const Call& call, Handle handle, int transa, int transb, int m, int n, int k, const void* alpha,
              const void* a, int a_type, int lda, const void* b, int b_type, int ldb, const void* beta,
              void* c, int c_type, int ldc) {
  gemm_ex(call, handle, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
          CUDA_R_32F, 0);
}

}  // namespace

void gemv(const Call& call, Handle handle, int trans, int m, int n, const void* alpha, const void* a, int lda,
          const void* x, int incx, const void* beta, void* y, int incy) {
  const Blas blas(call, handle);
  blas.multiply(gemv_terms(blas, trans, m, n, alpha, a, lda, x, incx, beta, y, incy));
}

void gemm(const Call& call, Handle handle, int transa, int transb, int m, int n, int k, const void* alpha,
          const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {
  const Blas blas(call, handle);
  blas.multiply(Gemm{transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc}.terms(blas));
}

void offer_blas_products(Search& search) {
  offer_all<"cublas?gemv_v2", gemv>(search);
  offer_all<"cublas?gemvBatched", gemv_batched>(search);
  offer_all<"cublas?gemvStridedBatched", gemv_strided>(search);
  offer_all<"cublas?gemm_v2", gemm>(search);
  offer_complex<"cublas?gemm3m", gemm>(search);
  offer_all<"cublas?gemmBatched", gemm_batched>(search);
  offer_all<"cublas?gemmStridedBatched", gemm_strided>(search);
  search.offer<cublas, "cublasHgemm", gemm, Type::f16>();
  search.offer<cublas, "cublasHgemmBatched", gemm_batched, Type::f16>();
  search.offer<cublas, "cublasHgemmStridedBatched", gemm_strided, Type::f16>();
  search.offer<cublas, "cublasSgemmEx", sgemm_ex>();
  search.offer<cublas, "cublasGemmEx", gemm_ex>();
  search.offer<cublas, "cublasGemmBatchedEx", gemm_batched_ex>();
  search.offer<cublas, "cublasGemmStridedBatchedEx", gemm_strided_ex>();
}

}  // namespace cugrade::guest::libraries
