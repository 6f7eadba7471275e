#include <cublas_v2.h>

#include <tuple>

#include "shown.hpp"

namespace {

cublasHandle_t h;
constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, C = CUBLAS_OP_C;
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER, upper = CUBLAS_FILL_MODE_UPPER;
constexpr cublasSideMode_t left = CUBLAS_SIDE_LEFT, right = CUBLAS_SIDE_RIGHT;
constexpr cublasDiagType_t unit = CUBLAS_DIAG_UNIT, stored = CUBLAS_DIAG_NON_UNIT;

template <class V>
constexpr int letter = (is_complex<V> ? 2 : 0) + (std::is_same_v<Real<V>, double> ? 1 : 0);

#define ONE_OF(s, d, c, z) std::get<letter<V>>(std::make_tuple(cublas##s, cublas##d, cublas##c, cublas##z))
#define MIXED(real, complex) ONE_OF(S##real, D##real, C##complex, Z##complex)
#define F(name) MIXED(name, name)

/// A pointer to every 64th element.
template <class V>
OnDevice<V*> list_of(const OnDevice<V>& array) {
  return OnDevice<V*>(std::vector<V*>{array + 128, array + 0, array + 64});
}

/// Three matrices with a leading dimension of 6 that are far from singular, with a large value in each
/// column.
template <class V>
OnDevice<V> solvable(int shift = 0) {
  std::vector<V> values = small_numbers<V>(256);
  for (int i = 0; i < 15; ++i) values[i / 5 * 64 + i % 5 * 6 + (i + shift) % 5] = number<V>(20 + i, 1);
  return OnDevice<V>(values);
}

template <class V>
void level_1() {
  const V alpha = number<V>(2, -1);
  const Real<V> real = 3;
  const OnDevice<V> x, y;
  std::vector<V> sum(1);
  std::vector<Real<V>> size(1);
  std::vector<int> place(1);
  SHOW(F(axpy)(h, 100, &alpha, x, 1, y, 1), y);
  SHOW(F(axpy)(h, 40, &alpha, x, -2, y, 3), y);
  SHOW(F(axpy)(h, 40, &alpha, x, 0, y, -1), y);
  SHOW(F(scal)(h, 50, &alpha, y, 2), y);
  SHOW(F(scal)(h, 50, &alpha, y, -1), y);
  SHOW(MIXED(dot, dotu)(h, 70, x, 1, y, -2, sum.data()), sum);
  SHOW(MIXED(dot, dotc)(h, 256, x, 1, y, 1, sum.data()), sum);
  SHOW(ONE_OF(Snrm2, Dnrm2, Scnrm2, Dznrm2)(h, 100, y, 2, size.data()), size, rounding<V>);
  SHOW(ONE_OF(Sasum, Dasum, Scasum, Dzasum)(h, 100, y, 2, size.data()), size);
  SHOW(ONE_OF(Isamax, Idamax, Icamax, Izamax)(h, 200, x, 1, place.data()), place);
  SHOW(ONE_OF(Isamin, Idamin, Icamin, Izamin)(h, 80, y, 3, place.data()), place);
  SHOW(ONE_OF(Sscal, Dscal, Csscal, Zdscal)(h, 9, &real, y, 1), y);
  SHOW(F(rot)(h, 30, x, 2, y, 1, &real, &alpha), x);
  SHOW(F(swap)(h, 20, x, 1, y, -3), y);
  SHOW(F(copy)(h, 25, x, 3, y, 2), y);
}

/// With a new array `c`.
#define FRESH(call, ...)              \
  do {                                \
    const OnDevice<V> c;              \
    const int status = call;          \
    show(#call, status, __VA_ARGS__); \
  } while (false)

template <class V>
void level_2() {
  const V alpha = number<V>(2, -1), beta = number<V>(-1, 3);
  const Real<V> real = 3;
  const OnDevice<V> a, x, y, steep = solvable<V>();
  FRESH(F(gemv)(h, N, 7, 4, &alpha, a, 9, x, 1, &beta, c, 1), c);
  FRESH(F(gemv)(h, T, 7, 4, &alpha, a, 9, x, -2, &beta, c, 3), c);
  FRESH(F(gemv)(h, C, 7, 4, &alpha, a, 7, x, 2, &beta, c, -1), c);
  FRESH(F(gemvBatched)(h, T, 7, 4, &alpha, list_of(a), 8, list_of(x), -1, &beta, list_of(c), 2, 3), c);
  FRESH(F(gemvStridedBatched)(h, N, 7, 4, &alpha, a, 8, 40, x, 1, 5, &beta, c, 1, 10, 3), c);
  FRESH(MIXED(ger, geru)(h, 5, 3, &alpha, x, 2, y, 1, c, 6), c);
  FRESH(MIXED(ger, gerc)(h, 5, 3, &alpha, x, 1, y, -2, c, 5), c);
  FRESH(F(symv)(h, lower, 5, &alpha, a, 6, x, 1, &beta, c, 2), c);
  FRESH(MIXED(symv, hemv)(h, upper, 5, &alpha, a, 6, x, 2, &beta, c, 1), c);
  FRESH(F(syr)(h, upper, 5, &alpha, x, 1, c, 6), c);
  FRESH(MIXED(syr, her)(h, lower, 5, &real, x, 2, c, 6), c);
  FRESH(F(syr2)(h, lower, 5, &alpha, x, 1, y, 2, c, 6), c);
  FRESH(MIXED(syr2, her2)(h, upper, 5, &alpha, x, 2, y, 1, c, 6), c);
  FRESH(F(trmv)(h, lower, N, stored, 5, a, 6, c, 1), c);
  FRESH(F(trmv)(h, upper, C, unit, 5, a, 6, c, -2), c);
  FRESH(F(trsv)(h, upper, N, stored, 5, steep, 6, c, 1), c, rounding<V>);
  FRESH(F(trsv)(h, lower, T, unit, 5, a, 6, c, 2), c);
}

template <class V>
void level_3() {
  const V alpha = number<V>(2, -1), beta = number<V>(-1, 3), zero = number<V>(0);
  const Real<V> real = 3;
  const OnDevice<V> a, b, steep = solvable<V>();
  FRESH(F(gemm)(h, N, N, 7, 5, 3, &alpha, a, 8, b, 4, &beta, c, 9), c);
  FRESH(F(gemm)(h, T, C, 7, 5, 3, &alpha, a, 3, b, 6, &zero, c, 7), c);
  FRESH(F(gemm)(h, C, T, 1, 16, 16, &alpha, a, 16, b, 16, &beta, c, 2), c);
  FRESH(MIXED(gemm, gemm3m)(h, N, T, 4, 4, 6, &alpha, a, 4, b, 4, &beta, c, 4), c);
  FRESH(F(gemmBatched)(h, N, T, 4, 5, 3, &alpha, list_of(a), 6, list_of(b), 5, &beta, list_of(c), 4, 3), c);
  FRESH(F(gemmStridedBatched)(h, T, N, 4, 5, 3, &alpha, a, 3, 20, b, 3, 0, &beta, c, 4, 30, 4), c);
  FRESH(F(symm)(h, left, upper, 5, 3, &alpha, a, 6, b, 5, &beta, c, 7), c);
  FRESH(MIXED(symm, hemm)(h, right, lower, 5, 3, &alpha, a, 6, b, 5, &beta, c, 7), c);
  FRESH(F(syrk)(h, lower, T, 5, 3, &alpha, a, 4, &beta, c, 6), c);
  FRESH(MIXED(syrk, herk)(h, upper, C, 5, 3, &real, a, 4, &real, c, 6), c);
  FRESH(F(syr2k)(h, upper, N, 5, 3, &alpha, a, 5, b, 6, &beta, c, 6), c);
  FRESH(MIXED(syr2k, her2k)(h, lower, N, 5, 3, &alpha, a, 5, b, 6, &real, c, 6), c);
  FRESH(F(trmm)(h, left, lower, T, stored, 5, 3, &alpha, a, 6, b, 5, c, 7), c);
  FRESH(F(trmm)(h, right, upper, N, unit, 5, 3, &alpha, a, 6, c, 7, c, 7), c);
  FRESH(F(trsm)(h, left, lower, N, stored, 5, 3, &alpha, steep, 6, c, 7), c, rounding<V>);
  FRESH(F(trsm)(h, right, upper, C, stored, 3, 5, &alpha, steep, 6, c, 4), c, rounding<V>);
  FRESH(F(trsmBatched)(h, left, upper, T, unit, 4, 2, &alpha, list_of(a), 6, list_of(c), 5, 3), c);
  FRESH(F(geam)(h, T, N, 7, 5, &alpha, a, 6, &beta, b, 8, c, 7), c);
  FRESH(F(geam)(h, C, N, 7, 5, &alpha, a, 5, &zero, nullptr, 7, c, 7), c);
  FRESH(F(geam)(h, N, T, 7, 5, &alpha, c, 8, &beta, b, 5, c, 8), c);
  FRESH(F(dgmm)(h, left, 7, 5, a, 8, b, 2, c, 7), c);
  FRESH(F(dgmm)(h, right, 7, 5, a, 8, b, -1, c, 7), c);
}

template <class V>
void factors() {
  const OnDevice<V> a = solvable<V>(2), plain = solvable<V>(), singular(std::vector<V>(256, number<V>(1)));
  const OnDevice<int> pivots(16), info(4);
  std::vector<int> valid{7};
  SHOW(F(getrfBatched)(h, 5, list_of(a), 6, pivots, info, 3), a, rounding<V>);
  show("its pivots", 0, pivots);
  FRESH(F(getriBatched)(h, 5, list_of(a), 6, pivots, list_of(c), 5, info, 3), c, rounding<V>);
  FRESH(F(getrsBatched)(h, N, 5, 2, list_of(a), 6, pivots, list_of(c), 7, valid.data(), 3), c, rounding<V>);
  FRESH(F(getrsBatched)(h, C, 5, 2, list_of(a), 6, pivots, list_of(c), 7, valid.data(), 3), c, rounding<V>);
  show("its info", 0, valid);
  SHOW(F(getrfBatched)(h, 5, list_of(plain), 6, nullptr, info, 3), plain, rounding<V>);
  SHOW(F(getrfBatched)(h, 2, list_of(singular), 6, pivots, info, 3), info);
}

template <class V>
void in_one_type() {
  heading = {"SDCZ"[letter<V>], ' '};
  level_1<V>();
  level_2<V>();
  level_3<V>();
  factors<V>();
  heading = "";
}

template <class In, class V, class Scalar>
void mixed(cudaDataType in, cudaDataType out, cublasComputeType_t how) {
  heading = std::to_string(in) + " to " + std::to_string(out) + " by " + std::to_string(how) + " ";
  const auto alpha = number<Scalar>(2), beta = number<Scalar>(-1);
  const OnDevice<In> a, b;
  const auto any = CUBLAS_GEMM_DEFAULT;
  const auto as_list = [](const auto& array) {
    return OnDevice<void*>(std::vector<void*>{array + 128, array + 0});
  };
  FRESH(cublasGemmEx(h, T, N, 8, 4, 8, &alpha, a, in, 8, b, in, 12, &beta, c, out, 8, how, any), c);
  FRESH(cublasGemmBatchedEx(h, T, N, 4, 4, 8, &alpha, as_list(a), in, 8, as_list(b), in, 8, &beta, as_list(c),
                            out, 4, 2, how, any),
        c);
  FRESH(cublasGemmStridedBatchedEx(h, T, N, 4, 4, 8, &alpha, a, in, 8, 32, b, in, 8, 64, &beta, c, out, 4, 16,
                                   3, how, any),
        c);
  heading = "";
}

void mixed_types() {
  mixed<half, half, half>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
  mixed<half, half, float>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F);
  mixed<half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  mixed<half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_16F);
  mixed<nv_bfloat16, nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  mixed<nv_bfloat16, float, float>(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F_PEDANTIC);
  mixed<float, float, float>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
  mixed<float, float, float>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_16BF);
  mixed<signed char, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  mixed<signed char, float, float>(CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  mixed<double, double, double>(CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F);
  mixed<cuComplex, cuComplex, cuComplex>(CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F);
  mixed<float, half, float>(CUDA_R_32F, CUDA_R_16F, CUBLAS_COMPUTE_32F);
  mixed<float, float, double>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_64F);
  mixed<half, float, half>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_16F);
}

void halves() {
  using V = half;
  constexpr cudaDataType f16 = CUDA_R_16F, f32 = CUDA_R_32F;
  const half alpha = number<V>(2), beta = number<V>(-1);
  const float three = 3;
  const OnDevice<half> a, b;
  std::vector<half> sum(1);
  FRESH(cublasHgemm(h, N, T, 7, 5, 3, &alpha, a, 8, b, 5, &beta, c, 9), c);
  FRESH(cublasHgemmBatched(h, N, N, 4, 5, 3, &alpha, list_of(a), 6, list_of(b), 5, &beta, list_of(c), 4, 3),
        c);
  FRESH(cublasHgemmStridedBatched(h, T, N, 4, 5, 3, &alpha, a, 3, 20, b, 3, 16, &beta, c, 4, 30, 4), c);
  FRESH(cublasSgemmEx(h, N, N, 7, 5, 3, &three, a, f16, 8, b, f16, 4, &three, c, f16, 9), c);
  FRESH(cublasGemmEx(h, N, N, 8, 8, 8, &three, a, f16, 8, b, f16, 8, &three, c, f16, 8, f32,
                     CUBLAS_GEMM_DEFAULT_TENSOR_OP),
        c);
  FRESH(cublasAxpyEx(h, 90, &three, f32, a, f16, 2, c, f16, 1, f32), c);
  FRESH(cublasScalEx(h, 90, &three, f32, c, f16, 2, f32), c);
  SHOW(cublasDotEx(h, 90, a, f16, 1, b, f16, 2, sum.data(), f16, f32), sum);
}

/// Fractions, and more elements than are summed at once.
void long_sums() {
  std::vector<float> values(300'000);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * 7919 % 1000) / 997;
  values[290'001] = 1.5;
  const OnDevice<float> x(values), y(values), c(96 * 96);
  const float alpha = 0.3F, zero = 0;
  std::vector<float> sum(1);
  std::vector<int> place(1);
  SHOW(cublasSdot(h, 300'000, x, 1, y, -1, sum.data()), sum, rounding<float>);
  SHOW(cublasSnrm2(h, 300'000, x, 1, sum.data()), sum, rounding<float>);
  SHOW(cublasIsamax(h, 300'000, x, 1, place.data()), place);
  SHOW(cublasSaxpy(h, 300'000, &alpha, x, -1, y, 1), y, rounding<float>);
  SHOW(cublasSgeam(h, T, N, 600, 500, &alpha, x, 500, &zero, x, 600, y, 600), y, rounding<float>);
  SHOW(cublasSgemm(h, N, T, 96, 96, 512, &alpha, x, 96, y, 96, &zero, c, 96), c, rounding<float>);
  STATUS(cublasSetMathMode(h, CUBLAS_TF32_TENSOR_OP_MATH));
  SHOW(cublasSgemm(h, N, T, 96, 96, 512, &alpha, x, 96, y, 96, &zero, c, 96), c, 1e-3);
  STATUS(cublasSetMathMode(h, CUBLAS_DEFAULT_MATH));
}

void copies_and_settings() {
  std::vector<float> host = small_numbers<float>(256);
  const OnDevice<float> x, y, scalars(std::vector<float>{2, 0, 0}), workspace(1 << 12);
  const OnDevice<int> place(1);
  cudaStream_t stream, given;
  cudaStreamCreate(&stream);
  SHOW(cublasSetVector(20, 4, host.data(), 2, x, 3), x);
  SHOW(cublasGetVector(100, 4, y, 1, host.data(), 1), host);
  SHOW(cublasSetMatrix(5, 4, 4, host.data(), 7, x, 6), x);
  SHOW(cublasGetMatrix(5, 4, 4, x, 5, host.data(), 5), host);
  SHOW(cublasSetVectorAsync(20, 4, host.data(), 1, y, 2, stream), y);
  SHOW(cublasSetMatrixAsync(3, 9, 4, host.data(), 4, y, 3, stream), y);
  STATUS(cublasGetVectorAsync(20, 4, x, 3, host.data(), 2, stream));
  STATUS(cublasGetMatrixAsync(3, 9, 4, y, 4, host.data() + 100, 3, stream));
  SHOW(cudaStreamSynchronize(stream), host);

  cublasPointerMode_t pointers;
  cublasMath_t math;
  cublasAtomicsMode_t atomics;
  int version = 0;
  STATUS(cublasSetStream(h, stream));
  STATUS(cublasSetWorkspace(h, workspace, 1 << 14));
  STATUS(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE));
  STATUS(cublasSetAtomicsMode(h, CUBLAS_ATOMICS_ALLOWED));
  STATUS(cublasSetMathMode(h, CUBLAS_PEDANTIC_MATH));
  SHOW(cublasGetStream(h, &given), std::vector<int>{given == stream});
  SHOW(cublasGetPointerMode(h, &pointers), std::vector<int>{pointers});
  SHOW(cublasGetAtomicsMode(h, &atomics), std::vector<int>{atomics});
  SHOW(cublasGetMathMode(h, &math), std::vector<int>{math});
  SHOW(cublasGetVersion(h, &version), std::vector<int>{version / 10000 == CUBLAS_VER_MAJOR});
  STATUS(cublasSdot(h, 10, x, 1, y, 1, scalars + 1));
  SHOW(cublasSaxpy(h, 50, scalars + 1, x, 1, y, 1), y);
  SHOW(cublasSgemm(h, N, N, 4, 4, 4, scalars, x, 4, x, 4, scalars + 2, y, 4), y);
  SHOW(cublasIsamax(h, 50, y, 1, place), place);
  SHOW(cublasSasum(h, 0, y, 1, scalars), scalars);
  STATUS(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST));
  STATUS(cublasSetStream(h, nullptr));
  cudaStreamDestroy(stream);
}

void edges() {
  using V = float;
  const float two = 2, zero = 0;
  const OnDevice<float> a, b, undefined(std::vector<float>(16, NAN));
  std::vector<float> sum{5};
  std::vector<int> place{5};
  FRESH(cublasSgemm(h, N, N, 0, 4, 4, &two, a, 1, b, 4, &two, c, 1), c);
  FRESH(cublasSgemm(h, N, N, 4, 4, 0, &two, a, 4, b, 1, &two, c, 4), c);
  FRESH(cublasSgemm(h, N, N, 4, 4, 4, &zero, undefined, 4, b, 4, &two, c, 4), c);
  SHOW(cublasSgemm(h, N, N, 4, 4, 4, &two, a, 4, b, 4, &zero, undefined, 4), undefined);
  FRESH(cublasSgemv(h, N, 4, 0, &two, a, 4, b, 1, &two, c, 1), c);
  FRESH(cublasSgemv(h, N, 4, 5, &two, a, 4, b, 0, &two, c, 1), c);
  FRESH(cublasSgemm(h, N, N, 4, 4, 4, &zero, nullptr, 4, nullptr, 4, &two, c, 4), c);
  FRESH(cublasSgeam(h, T, N, 4, 5, &two, a, 5, nullptr, nullptr, 4, c, 4), c);
  FRESH(cublasSdot(h, 9, a, 1, b, 1, c), c);
  const OnDevice<float> stays(std::vector<float>{NAN});
  SHOW(cublasSscal(h, 1, &zero, stays, 1), std::vector<int>{std::isnan(stays.values()[0])});
  FRESH(cublasSaxpy(h, -1, &two, a, 1, c, 1), c);
  FRESH(cublasScopy(h, -1, a, 1, c, 1), c);
  SHOW(cublasSdot(h, 0, a, 1, b, 1, sum.data()), sum);
  SHOW(cublasSnrm2(h, 5, a, 0, sum.data()), sum);
  SHOW(cublasIsamax(h, 5, a, -1, place.data()), place);
}

void refusals() {
  const float two = 2;
  float host[16] = {};
  const OnDevice<float> a, b, c;
  STATUS(cublasSgemm(nullptr, N, N, 4, 4, 4, &two, a, 4, b, 4, &two, c, 4));
  STATUS(cublasSgemm(h, N, N, 4, 5, 6, &two, a, 3, b, 6, &two, c, 4));
  STATUS(cublasSgemm(h, T, N, 4, 5, 6, &two, a, 4, b, 6, &two, c, 4));
  STATUS(cublasSgemm(h, N, N, 4, 5, 6, &two, a, 4, b, 5, &two, c, 4));
  STATUS(cublasSgemm(h, N, N, 4, 5, 6, &two, a, 4, b, 6, &two, c, 3));
  STATUS(cublasSgemm(h, N, N, -4, 5, 6, &two, a, 4, b, 6, &two, c, 4));
  STATUS(cublasSgemm(h, N, N, 0, 5, 6, &two, a, 0, b, 6, &two, c, 0));
  STATUS(cublasSgemm(h, cublasOperation_t('N'), N, 4, 4, 4, &two, a, 4, b, 4, &two, c, 4));
  STATUS(cublasSgemm(h, N, N, 4, 4, 4, nullptr, a, 4, b, 4, &two, c, 4));
  STATUS(cublasSgemm(h, N, N, 4, 4, 4, &two, a, 4, nullptr, 4, &two, c, 4));
  STATUS(cublasSgemv(h, N, 4, 5, &two, a, 4, b, 1, &two, nullptr, 1));
  STATUS(cublasSgemv(h, N, 4, 5, &two, a, 4, b, 1, &two, c, 0));
  STATUS(cublasSetMathMode(h, cublasMath_t(32)));
  STATUS(cublasSetWorkspace(h, a + 1, 256));
  STATUS(cublasSgemmStridedBatched(h, N, N, 4, 4, 4, &two, a, 4, 16, b, 4, 16, &two, c, 4, 16, -1));
  STATUS(cublasSgemv(h, N, 4, 5, &two, a, 3, b, 1, &two, c, 1));
  STATUS(cublasSgemv(h, T, 5, 4, &two, a, 4, b, 1, &two, c, 1));
  STATUS(cublasSger(h, 4, 5, &two, a, 1, b, 0, c, 4));
  STATUS(cublasSsymv(h, CUBLAS_FILL_MODE_FULL, 4, &two, a, 4, b, 1, &two, c, 1));
  STATUS(cublasStrsm(h, right, lower, N, unit, 4, 5, &two, a, 4, c, 4));
  STATUS(cublasSsyrk(h, lower, T, 4, 5, &two, a, 4, &two, c, 4));
  STATUS(cublasSgeam(h, T, N, 4, 4, &two, c, 4, &two, b, 4, c, 4));
  STATUS(cublasSgeam(h, T, N, 4, 5, &two, a, 4, &two, b, 4, c, 4));
  STATUS(cublasSgeam(h, N, N, 4, 5, &two, a, 4, &two, b, 3, c, 4));
  STATUS(cublasSgetrfBatched(h, 4, list_of(a), 3, nullptr, nullptr, 1));
  STATUS(cublasSetPointerMode(h, cublasPointerMode_t(2)));
  STATUS(cublasSetVector(4, 4, host, 0, a, 1));
  STATUS(cublasSetVector(-1, 4, host, 1, a, 1));
  STATUS(cublasSetVector(0, 4, host, 1, a, 1));
  STATUS(cublasSetVector(4, 0, host, 1, a, 1));
  STATUS(cublasSetVector(16, 4, host, 1, a + 250, 1));
  STATUS(cublasSetVector(4, 4, host, 1, host + 8, 1));
  STATUS(cublasSetMatrix(4, 3, 4, host, 3, a, 4));
  STATUS(cublasGetMatrix(4, 3, 4, a, 4, host, 0));
  STATUS(cublasDestroy(nullptr));
  STATUS(cudaGetLastError());
}

void after_a_fault() {
  const float two = 2;
  float sum = 0;
  const OnDevice<float> x;
  STATUS(cublasSaxpy(h, 64, &two, nullptr, 1, x, 1));
  STATUS(cudaDeviceSynchronize());
  STATUS(cublasSscal(h, 64, &two, x, 1));
  STATUS(cublasGetVector(1, 4, x, 1, &sum, 1));
}

}  // namespace

int main() {
  STATUS(cublasCreate(&h));
  in_one_type<float>();
  in_one_type<double>();
  in_one_type<cuComplex>();
  in_one_type<cuDoubleComplex>();
  mixed_types();
  halves();
  long_sums();
  copies_and_settings();
  edges();
  refusals();
  after_a_fault();
  STATUS(cublasDestroy(h));
}
