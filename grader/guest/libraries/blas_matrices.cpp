// The rest of cuBLAS's levels 2 and 3, and its batches of LU factors.

#include "guest/libraries/blas.hpp"

namespace cugrade::guest::libraries {
namespace {

using Form = Array::Form;

template <bool conjugates>
void ger(const Call& call, Handle handle, int m, int n, const void* alpha, const void* x, int incx,
         const void* y, int incy, void* a, int lda) {
  const Blas blas(call, handle);
  blas.require_sizes({{"m", m}, {"n", n}});
  blas.multiply({blas.scalar("alpha", alpha), blas.vector("x", x, m, incx), constant(1),
                 blas.vector("y", y, n, incy).transposed(conjugates), blas.matrix("A", a, m, n, lda)});
}

template <Form form>
void symv(const Call& call, Handle handle, int uplo, int n, const void* alpha, const void* a, int lda,
          const void* x, int incx, const void* beta, void* y, int incy) {
  const Blas blas(call, handle);
  blas.require_sizes({{"n", n}});
  blas.multiply({blas.scalar("alpha", alpha), blas.triangle("A", a, n, lda, uplo, form),
                 blas.scalar("beta", beta), blas.vector("x", x, n, incx), blas.vector("y", y, n, incy)});
}

/// Where it must keep a matrix Hermitian, a scalar is real.
Array scalar_for(const Blas& blas, Form form, const char* argument, const void* place) {
  const Type type = blas.call.type;
  return blas.settings.scalar(blas.call, argument, place,
                              form == Form::hermitian ? real_type_of(type) : type);
}

template <Form form>
void syr(const Call& call, Handle handle, int uplo, int n, const void* alpha, const void* x, int incx,
         void* a, int lda) {
  const Blas blas(call, handle);
  blas.require_sizes({{"n", n}});
  const Array column = blas.vector("x", x, n, incx);
  blas.multiply({scalar_for(blas, form, "alpha", alpha), column, constant(1),
                 column.transposed(form == Form::hermitian), blas.triangle("A", a, n, lda, uplo, form)});
}

template <Form form>
void syr2(const Call& call, Handle handle, int uplo, int n, const void* alpha, const void* x, int incx,
          const void* y, int incy, void* a, int lda) {
  const Blas blas(call, handle);
  blas.require_sizes({{"n", n}});
  const Terms terms{blas.scalar("alpha", alpha), blas.vector("x", x, n, incx), constant(1),
                    blas.vector("y", y, n, incy).transposed(form == Form::hermitian),
                    blas.triangle("A", a, n, lda, uplo, form)};
  blas.run(terms.c, Product{terms, true});
}

template <bool solves>
void trmv(const Call& call, Handle handle, int uplo, int trans, int diag, int n, const void* a, int lda,
          void* x, int incx) {
  const Blas blas(call, handle);
  blas.require_sizes({{"n", n}});
  const Array matrix = blas.triangle("A", a, n, lda, uplo, blas.triangular(diag), trans);
  const Array column = blas.vector("x", x, n, incx);
  if (solves) return blas.run(column, Solution{constant(1), matrix, column});
  blas.multiply({constant(1), matrix, constant(0), column, column});
}

/// The size of the square matrix on that side of one of `m` by `n`.
int size_beside(const Blas& blas, int side, int m, int n) {
  blas.call.require_among("side", side, on_the_left, on_the_right);
  blas.require_sizes({{"m", m}, {"n", n}});
  return side == on_the_left ? m : n;
}

void multiply_on(int side, const Blas& blas, Terms terms) {
  if (side == on_the_right) std::swap(terms.a, terms.b);
  blas.multiply(terms);
}

template <Form form>
void symm(const Call& call, Handle handle, int side, int uplo, int m, int n, const void* alpha, const void* a,
          int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {
  const Blas blas(call, handle);
  const Array square = blas.triangle("A", a, size_beside(blas, side, m, n), lda, uplo, form);
  multiply_on(side, blas,
              {blas.scalar("alpha", alpha), square, blas.scalar("beta", beta), blas.matrix("B", b, m, n, ldb),
               blas.matrix("C", c, m, n, ldc)});
}

void trmm(const Call& call, Handle handle, int side, int uplo, int trans, int diag, int m, int n,
          const void* alpha, const void* a, int lda, const void* b, int ldb, void* c, int ldc) {
  const Blas blas(call, handle);
  const Array square =
      blas.triangle("A", a, size_beside(blas, side, m, n), lda, uplo, blas.triangular(diag), trans);
  multiply_on(side, blas,
              {blas.scalar("alpha", alpha), square, constant(0), blas.matrix("B", b, m, n, ldb),
               blas.matrix("C", c, m, n, ldc)});
}

Solution trsm_of(const Blas& blas, int side, int uplo, int trans, int diag, int m, int n, const void* alpha,
                 const void* a, int lda, void* b, int ldb) {
  const Array square =
      blas.triangle("A", a, size_beside(blas, side, m, n), lda, uplo, blas.triangular(diag), trans);
  const Array known = blas.matrix("B", b, m, n, ldb), factor = blas.scalar("alpha", alpha);
  if (side == on_the_left) return {factor, square, known};
  return {factor, square.transposed(), known.transposed()};
}

void trsm(const Call& call, Handle handle, int side, int uplo, int trans, int diag, int m, int n,
          const void* alpha, const void* a, int lda, void* b, int ldb) {
  const Blas blas(call, handle);
  const Solution solution = trsm_of(blas, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
  blas.run(solution.b, solution);
}

void trsm_batched(const Call& call, Handle handle, int side, int uplo, int trans, int diag, int m, int n,
                  const void* alpha, const void* a, int lda, void* b, int ldb, int batch_count) {
  const Blas blas(call, handle);
  const Solution solution = trsm_of(blas, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
  blas.run(solution.b, Solution{solution.alpha, listed(solution.a), listed(solution.b)}, batch_count);
}

template <Form form>
void syrk(const Call& call, Handle handle, int uplo, int trans, int n, int k, const void* alpha,
          const void* a, int lda, const void* beta, void* c, int ldc) {
  const Blas blas(call, handle);
  blas.require_sizes({{"n", n}, {"k", k}});
  const Array factor = blas.matrix("A", a, n, k, lda, trans);
  blas.multiply({scalar_for(blas, form, "alpha", alpha), factor, scalar_for(blas, form, "beta", beta),
                 factor.transposed(form == Form::hermitian), blas.triangle("C", c, n, ldc, uplo, form)});
}

template <Form form>
void syr2k(const Call& call, Handle handle, int uplo, int trans, int n, int k, const void* alpha,
           const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {
  const Blas blas(call, handle);
  blas.require_sizes({{"n", n}, {"k", k}});
  const Terms terms{blas.scalar("alpha", alpha), blas.matrix("A", a, n, k, lda, trans),
                    scalar_for(blas, form, "beta", beta),
                    blas.matrix("B", b, n, k, ldb, trans).transposed(form == Form::hermitian),
                    blas.triangle("C", c, n, ldc, uplo, form)};
  blas.run(terms.c, Product{terms, true});
}

void geam(const Call& call, Handle handle, int transa, int transb, int m, int n, const void* alpha,
          const void* a, int lda, const void* beta, const void* b, int ldb, void* c, int ldc) {
  const Blas blas(call, handle);
  blas.require_sizes({{"m", m}, {"n", n}});
  const auto factor = [&](const char* argument, const void* place) {
    return place == nullptr ? constant(0) : blas.scalar(argument, place);
  };
  const Sum sum{{factor("alpha", alpha), blas.matrix("A", a, m, n, lda, transa), factor("beta", beta),
                 blas.matrix("B", b, m, n, ldb, transb), blas.matrix("C", c, m, n, ldc)}};
  if (a == c && (transa != as_it_is || lda != ldc)) call.refuse(cublas.invalid_value, Reason::overlap, "A");
  if (b == c && (transb != as_it_is || ldb != ldc)) call.refuse(cublas.invalid_value, Reason::overlap, "B");
  blas.run(sum.terms.c, sum);
}

void dgmm(const Call& call, Handle handle, int side, int m, int n, const void* a, int lda, const void* x,
          int incx, void* c, int ldc) {
  const Blas blas(call, handle);
  // Every column of this matrix is x.
  Array factors = vector_at("x", x, call.type, size_beside(blas, side, m, n), incx);
  factors.extents[1] = side == on_the_left ? n : m;
  const ElementProduct product{blas.matrix("A", a, m, n, lda),
                               side == on_the_left ? factors : factors.transposed(),
                               blas.matrix("C", c, m, n, ldc)};
  blas.run(product.c, product);
}

Factors factors_of(const Blas& blas, int n, const void* a, int lda, const int* pivots, int* info) {
  blas.require_sizes({{"n", n}});
  Factors factors{listed(blas.matrix("A", a, n, n, lda))};
  if (pivots != nullptr) factors.pivots = strided(vector_at("PivotArray", pivots, Type::i32, n), n);
  if (info != nullptr) factors.info = strided(vector_at("infoArray", info, Type::i32, 1), 1);
  return factors;
}

void getrf(const Call& call, Handle handle, int n, void* a, int lda, int* pivots, int* info,
           int batch_count) {
  const Blas blas(call, handle);
  const Factors factors = factors_of(blas, n, a, lda, pivots, info);
  blas.run(factors.a, Factoring{factors}, batch_count);
}

void getri(const Call& call, Handle handle, int n, const void* a, int lda, const int* pivots, void* c,
           int ldc, int* info, int batch_count) {
  const Blas blas(call, handle);
  const FactoredSolution solution{factors_of(blas, n, a, lda, pivots, info),
                                  listed(blas.matrix("C", c, n, n, ldc)), false, true};
  blas.run(solution.b, solution, batch_count);
}

// Its `info` is the host's, and says only whether the arguments were valid.
void getrs(const Call& call, Handle handle, int trans, int n, int nrhs, const void* a, int lda,
           const int* pivots, void* b, int ldb, int* info, int batch_count) {
  const Blas blas(call, handle);
  call.require_among("trans", trans, as_it_is, conjugated);
  blas.require_sizes({{"nrhs", nrhs}});
  FactoredSolution solution{factors_of(blas, n, a, lda, pivots, nullptr),
                            listed(blas.matrix("B", b, n, nrhs, ldb)), trans != as_it_is};
  solution.factors.a.is_conjugated = trans == conjugated;
  call.give("info", info, 0);
  blas.run(solution.b, solution, batch_count);
}

}  // namespace

void offer_blas_matrices(Search& search) {
  offer_real<"cublas?ger_v2", ger<false>>(search);
  offer_complex<"cublas?geru_v2", ger<false>>(search);
  offer_complex<"cublas?gerc_v2", ger<true>>(search);
  offer_all<"cublas?symv_v2", symv<Form::symmetric>>(search);
  offer_complex<"cublas?hemv_v2", symv<Form::hermitian>>(search);
  offer_all<"cublas?syr_v2", syr<Form::symmetric>>(search);
  offer_complex<"cublas?her_v2", syr<Form::hermitian>>(search);
  offer_all<"cublas?syr2_v2", syr2<Form::symmetric>>(search);
  offer_complex<"cublas?her2_v2", syr2<Form::hermitian>>(search);
  offer_all<"cublas?trmv_v2", trmv<false>>(search);
  offer_all<"cublas?trsv_v2", trmv<true>>(search);
  offer_all<"cublas?symm_v2", symm<Form::symmetric>>(search);
  offer_complex<"cublas?hemm_v2", symm<Form::hermitian>>(search);
  offer_all<"cublas?syrk_v2", syrk<Form::symmetric>>(search);
  offer_complex<"cublas?herk_v2", syrk<Form::hermitian>>(search);
  offer_all<"cublas?syr2k_v2", syr2k<Form::symmetric>>(search);
  offer_complex<"cublas?her2k_v2", syr2k<Form::hermitian>>(search);
  offer_all<"cublas?trmm_v2", trmm>(search);
  offer_all<"cublas?trsm_v2", trsm>(search);
  offer_all<"cublas?trsmBatched", trsm_batched>(search);
  offer_all<"cublas?geam", geam>(search);
  offer_all<"cublas?dgmm", dgmm>(search);
  offer_all<"cublas?getrfBatched", getrf>(search);
  offer_all<"cublas?getriBatched", getri>(search);
  offer_all<"cublas?getrsBatched", getrs>(search);
}

}  // namespace cugrade::guest::libraries
