// cuBLAS's level 1. These functions refuse next to nothing: with no elements they just return.

#include <cstring>

#include "emulator/memory.hpp"
#include "guest/cudart/call.hpp"
#include "guest/libraries/blas.hpp"

namespace cugrade::guest::libraries {
namespace {

using Kind = Reduction::Kind;

void add_scaled(const Blas& blas, Type scalar_type, const void* alpha, const Array& x, const Array& y) {
  const Array factor = blas.settings.scalar(blas.call, "alpha", alpha, scalar_type);
  blas.run(y, Sum{{factor, x, constant(1), y, y}});
}

void scale(const Blas& blas, Type scalar_type, const void* alpha, const Array& x) {
  const Array factor = blas.settings.scalar(blas.call, "alpha", alpha, scalar_type);
  blas.run(x, Sum{{factor, x, constant(0), x, x}, true});
}

void reduce(const Blas& blas, Kind kind, const Array& x, const Array& y, void* result, Type result_type) {
  blas.call.require_pointer("result", result);
  // In the host's pointer mode, cuBLAS delivers a dot product by a copy that can reach device memory too.
  const bool is_for_the_host =
      blas.settings.pointer_mode == 0 &&
      !(kind == Kind::dot && emulator::Memory::is_device_address(address_of(result)));
  const Job job{Reduction{kind, x, y, vector_at("result", result, result_type, 1), is_for_the_host}};
  const Handle stream = blas.settings.stream;
  if (!is_for_the_host) {
    blas.call.run(stream, job);
    if (blas.settings.pointer_mode == 0)
      blas.call.send(protocol::Synchronize{protocol::Awaited::stream, stream}, mapping_error);
    return;
  }
  std::string bytes = x.rows() > 0 ? blas.call.run(stream, job, mapping_error) : "";
  bytes.resize(size_of(result_type));
  std::memcpy(result, bytes.data(), bytes.size());
}

/// Of a function that takes no negative step.
int length_of(int n, int step) { return step > 0 ? std::max(n, 0) : 0; }

void scal_by_real(const Call& call, Handle handle, int n, const void* alpha, void* x, int incx) {
  const Blas blas(call, handle);
  if (length_of(n, incx) > 0)
    scale(blas, real_type_of(call.type), alpha, vector_at("x", x, call.type, n, incx));
}

void swap_vectors(const Call& call, Handle handle, int n, void* x, int incx, void* y, int incy) {
  const Array first = vector_at("x", x, call.type, std::max(n, 0), incx);
  Blas(call, handle).run(first, Rotation{first, vector_at("y", y, call.type, n, incy)});
}

void rot(const Call& call, Handle handle, int n, void* x, int incx, void* y, int incy, const void* c,
         const void* s) {
  const Blas blas(call, handle);
  if (n <= 0) return;
  const Array first = vector_at("x", x, call.type, n, incx);
  blas.run(first,
           Rotation{first,
                    vector_at("y", y, call.type, n, incy),
                    {{blas.settings.scalar(call, "c", c, real_type_of(call.type)), blas.scalar("s", s)}}});
}

void dotc(const Call& call, Handle handle, int n, const void* x, int incx, const void* y, int incy,
          void* result) {
  Array first = vector_at("x", x, call.type, std::max(n, 0), incx);
  first.is_conjugated = true;
  reduce(Blas(call, handle), Kind::dot, first, vector_at("y", y, call.type, std::max(n, 0), incy), result,
         call.type);
}

template <Kind kind>
void measure_as(const Call& call, Handle handle, int n, const void* x, int incx, void* result) {
  measure(call, kind, handle, n, x, incx, result);
}

/// The type of an Ex function's arrays, which must agree, and be computed in single precision or their own.
Type extended_type(const Call& call, int x_type, int y_type, int execution_type) {
  const Type type = type_named(call, x_type);
  const Type computed = size_of(type) == 2 ? Type::f32 : type;
  if (x_type != y_type || type < Type::f16 || type_named(call, execution_type) != computed)
    call.refuse(cublas.not_supported, Reason::unmatched_types);
  return type;
}

void axpy_ex(const Call& call, Handle handle, int n, const void* alpha, int alpha_type, const void* x,
             int x_type, int incx, void* y, int y_type, int incy, int execution_type) {
  const Blas blas(call, handle);
  if (n <= 0) return;
  const Type type = extended_type(call, x_type, y_type, execution_type);
  add_scaled(blas, type_named(call, alpha_type), alpha, vector_at("x", x, type, n, incx),
             vector_at("y", y, type, n, incy));
}

void scal_ex(const Call& call, Handle handle, int n, const void* alpha, int alpha_type, void* x, int x_type,
             int incx, int execution_type) {
  const Blas blas(call, handle);
  if (length_of(n, incx) == 0) return;
  const Type type = extended_type(call, x_type, x_type, execution_type);
  scale(blas, type_named(call, alpha_type), alpha, vector_at("x", x, type, n, incx));
}

void dot_ex(const Call& call, Handle handle, int n, const void* x, int x_type, int incx, const void* y,
            int y_type, int incy, void* result, int result_type, int execution_type) {
  const Blas blas(call, handle);
  const Type type = extended_type(call, x_type, y_type, execution_type);
  if (result_type != x_type) call.refuse(cublas.not_supported, Reason::unmatched_types);
  reduce(blas, Kind::dot, vector_at("x", x, type, std::max(n, 0), incx),
         vector_at("y", y, type, std::max(n, 0), incy), result, type);
}

}  // namespace

void axpy(const Call& call, Handle handle, int n, const void* alpha, const void* x, int incx, void* y,
          int incy) {
  const Blas blas(call, handle);
  if (n <= 0) return;
  add_scaled(blas, call.type, alpha, vector_at("x", x, call.type, n, incx),
             vector_at("y", y, call.type, n, incy));
}

void scal(const Call& call, Handle handle, int n, const void* alpha, void* x, int incx) {
  const Blas blas(call, handle);
  if (length_of(n, incx) > 0) scale(blas, call.type, alpha, vector_at("x", x, call.type, n, incx));
}

void copy(const Call& call, Handle handle, int n, const void* x, int incx, void* y, int incy) {
  const Array to = vector_at("y", y, call.type, std::max(n, 0), incy);
  Blas(call, handle).run(to, Sum{{constant(1), vector_at("x", x, call.type, n, incx), constant(0), to, to}});
}

void dot(const Call& call, Handle handle, int n, const void* x, int incx, const void* y, int incy,
         void* result) {
  reduce(Blas(call, handle), Kind::dot, vector_at("x", x, call.type, std::max(n, 0), incx),
         vector_at("y", y, call.type, std::max(n, 0), incy), result, call.type);
}

void measure(const Call& call, Kind kind, Handle handle, int n, const void* x, int incx, void* result) {
  const bool gives_a_place = kind == Kind::largest || kind == Kind::smallest;
  reduce(Blas(call, handle), kind, vector_at("x", x, call.type, length_of(n, incx), incx), {}, result,
         gives_a_place ? Type::i32 : real_type_of(call.type));
}

void offer_blas_vectors(Search& search) {
  offer_all<"cublas?axpy_v2", axpy>(search);
  offer_all<"cublas?scal_v2", scal>(search);
  offer_all<"cublas?copy_v2", copy>(search);
  offer_all<"cublas?swap_v2", swap_vectors>(search);
  offer_all<"cublas?rot_v2", rot>(search);
  offer_real<"cublas?dot_v2", dot>(search);
  offer_complex<"cublas?dotu_v2", dot>(search);
  offer_complex<"cublas?dotc_v2", dotc>(search);
  offer_real<"cublas?nrm2_v2", measure_as<Kind::norm>>(search);
  offer_real<"cublas?asum_v2", measure_as<Kind::absolute_sum>>(search);
  search.offer<cublas, "cublasCsscal_v2", scal_by_real, Type::c32>();
  search.offer<cublas, "cublasZdscal_v2", scal_by_real, Type::c64>();
  search.offer<cublas, "cublasScnrm2_v2", measure_as<Kind::norm>, Type::c32>();
  search.offer<cublas, "cublasDznrm2_v2", measure_as<Kind::norm>, Type::c64>();
  search.offer<cublas, "cublasScasum_v2", measure_as<Kind::absolute_sum>, Type::c32>();
  search.offer<cublas, "cublasDzasum_v2", measure_as<Kind::absolute_sum>, Type::c64>();
  offer_all<"cublasI!amax_v2", measure_as<Kind::largest>>(search);
  offer_all<"cublasI!amin_v2", measure_as<Kind::smallest>>(search);
  search.offer<cublas, "cublasAxpyEx", axpy_ex>();
  search.offer<cublas, "cublasScalEx", scal_ex>();
  search.offer<cublas, "cublasDotEx", dot_ex>();
}

}  // namespace cugrade::guest::libraries
