// The commonest functions of <cublas.h>, which take no handle, and take scalars by value.

#include <cctype>

#include "guest/cudart/call.hpp"
#include "guest/libraries/blas.hpp"

namespace cugrade::guest::libraries {
namespace {

constexpr int allocation_failed = 3, internal_error = 14;

/// The first use makes it, with or without cublasInit.
Handle only_handle() {
  static const Handle handle = Objects<Settings>::all().add({});
  return handle;
}

int operation_of(char letter) {
  const std::size_t found = std::string_view("NTC").find(static_cast<char>(std::toupper(letter)));
  return found == std::string_view::npos ? letter : static_cast<int>(found);
}

void init(const Call& call) { call.open(); }
void shut_down(const Call& call) { call.close(); }
int take_error(const Call& /*call*/) { return latest_status().exchange(0); }
void set_kernel_stream(const Call& call, Handle stream) {
  Blas(call, only_handle()).settings.stream = stream;
}

void allocate(const Call& call, int n, int element_size, void** place) {
  call.require_at_least("n", n, 1);
  call.require_at_least("elemSize", element_size, 1);
  const protocol::Allocate command{.size = {static_cast<std::uint64_t>(n) * element_size}};
  call.send(command, allocation_failed).copy(reinterpret_cast<char*>(place), sizeof *place);
}

void release(const Call& call, void* pointer) {
  call.send(protocol::Free{.address = address_of(pointer)}, internal_error);
}

template <class Real>
struct Legacy {
  static void axpy(const Call& call, int n, Real alpha, const Real* x, int incx, Real* y, int incy) {
    libraries::axpy(call, only_handle(), n, &alpha, x, incx, y, incy);
  }
  static void scal(const Call& call, int n, Real alpha, Real* x, int incx) {
    libraries::scal(call, only_handle(), n, &alpha, x, incx);
  }
  static void copy(const Call& call, int n, const Real* x, int incx, Real* y, int incy) {
    libraries::copy(call, only_handle(), n, x, incx, y, incy);
  }
  static Real dot(const Call& call, int n, const Real* x, int incx, const Real* y, int incy) {
    Real result = 0;
    libraries::dot(call, only_handle(), n, x, incx, y, incy, &result);
    return result;
  }
  template <Reduction::Kind kind, class Result = Real>
  static Result measure(const Call& call, int n, const Real* x, int incx) {
    Result result = 0;
    libraries::measure(call, kind, only_handle(), n, x, incx, &result);
    return result;
  }
  static void gemv(const Call& call, char trans, int m, int n, Real alpha, const Real* a, int lda,
                   const Real* x, int incx, Real beta, Real* y, int incy) {
    libraries::gemv(call, only_handle(), operation_of(trans), m, n, &alpha, a, lda, x, incx, &beta, y, incy);
  }
  static void gemm(const Call& call, char transa, char transb, int m, int n, int k, Real alpha, const Real* a,
                   int lda, const Real* b, int ldb, Real beta, Real* c, int ldc) {
    libraries::gemm(call, only_handle(), operation_of(transa), operation_of(transb), m, n, k, &alpha, a, lda,
                    b, ldb, &beta, c, ldc);
  }

  static void offer(Search& search) {
    using enum Reduction::Kind;
    constexpr Type type = sizeof(Real) == sizeof(float) ? Type::f32 : Type::f64;
    search.offer<cublas, "cublas?axpy", &axpy, type>();
    search.offer<cublas, "cublas?scal", &scal, type>();
    search.offer<cublas, "cublas?copy", &copy, type>();
    search.offer<cublas, "cublas?dot", &Legacy::dot, type>();
    search.offer<cublas, "cublas?nrm2", &measure<norm>, type>();
    search.offer<cublas, "cublas?asum", &measure<absolute_sum>, type>();
    search.offer<cublas, "cublasI!amax", &measure<largest, int>, type>();
    search.offer<cublas, "cublasI!amin", &measure<smallest, int>, type>();
    search.offer<cublas, "cublas?gemv", &gemv, type>();
    search.offer<cublas, "cublas?gemm", &gemm, type>();
  }
};

}  // namespace

void offer_legacy_blas(Search& search) {
  search.offer<cublas, "cublasInit", init>();
  search.offer<cublas, "cublasShutdown", shut_down>();
  search.offer<cublas, "cublasGetError", take_error>();
  search.offer<cublas, "cublasSetKernelStream", set_kernel_stream>();
  search.offer<cublas, "cublasAlloc", allocate>();
  search.offer<cublas, "cublasFree", release>();
  Legacy<float>::offer(search);
  Legacy<double>::offer(search);
}

}  // namespace cugrade::guest::libraries
