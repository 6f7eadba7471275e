#include <cufft.h>

#include "shown.hpp"

namespace {

template <class V>
struct Precision;

template <>
struct Precision<cuComplex> {
  static constexpr cufftType c2c = CUFFT_C2C, r2c = CUFFT_R2C, c2r = CUFFT_C2R;
  static constexpr auto complex = cufftExecC2C;
  static constexpr auto from_real = cufftExecR2C;
  static constexpr auto to_real = cufftExecC2R;
};

template <>
struct Precision<cuDoubleComplex> {
  static constexpr cufftType c2c = CUFFT_Z2Z, r2c = CUFFT_D2Z, c2r = CUFFT_Z2D;
  static constexpr auto complex = cufftExecZ2Z;
  static constexpr auto from_real = cufftExecD2Z;
  static constexpr auto to_real = cufftExecZ2D;
};

constexpr size_t room = 1024;

/// `make(plan, type)` makes a plan. After a transform to real numbers in place, what pads the rows is not
/// defined, so the result is transformed forward once more.
template <class V, class Make>
void try_shape(const char* name, bool may_be_in_place, const Make& make) {
  using P = Precision<V>;
  heading = std::string(name) + (sizeof(V) == 8 ? ", single: " : ", double: ");
  cufftHandle both, forward, back;
  STATUS(make(&both, P::c2c) + make(&forward, P::r2c) + make(&back, P::c2r));
  const OnDevice<V> signal(room), spectrum(room), half(room), shared(room);
  const OnDevice<Real<V>> real(room);
  SHOW(P::complex(both, signal, spectrum, CUFFT_FORWARD), spectrum, rounding<V>);
  SHOW(P::complex(both, signal, spectrum, CUFFT_INVERSE), spectrum, rounding<V>);
  SHOW(P::from_real(forward, real, half), half, rounding<V>);
  if (may_be_in_place) {
    auto* const rows = reinterpret_cast<Real<V>*>(static_cast<V*>(shared));
    SHOW(P::to_real(back, half, real), real, rounding<V>);
    SHOW(P::complex(both, signal, signal, CUFFT_FORWARD), signal, rounding<V>);
    SHOW(P::from_real(forward, rows, shared), shared, rounding<V>);
    SHOW(P::to_real(back, shared, rows) || P::from_real(forward, rows, shared), shared, rounding<V>);
  }
  STATUS(cufftDestroy(both) + cufftDestroy(forward) + cufftDestroy(back));
  heading = "";
}

template <class V>
void shapes() {
  for (const int n : {1, 2, 15, 64, 202, 211}) {
    try_shape<V>(("3 of " + std::to_string(n)).c_str(), true,
                 [=](cufftHandle* plan, cufftType type) { return cufftPlan1d(plan, n, type, 3); });
  }
  try_shape<V>("6 by 10", true,
               [](cufftHandle* plan, cufftType type) { return cufftPlan2d(plan, 6, 10, type); });
  try_shape<V>("37 by 5", true,
               [](cufftHandle* plan, cufftType type) { return cufftPlan2d(plan, 37, 5, type); });
  try_shape<V>("3 by 4 by 6", true,
               [](cufftHandle* plan, cufftType type) { return cufftPlan3d(plan, 3, 4, 6, type); });
  int n[] = {3, 4, 6}, wide[] = {3, 5, 7}, wider[] = {3, 6, 8};
  try_shape<V>("2 of 3 by 4", true, [&](cufftHandle* plan, cufftType type) {
    return cufftPlanMany(plan, 2, n, nullptr, 5, 99, nullptr, 5, 99, type, 2);
  });
  try_shape<V>("columns", false, [&](cufftHandle* plan, cufftType type) {
    return cufftPlanMany(plan, 1, n + 2, n + 2, 5, 1, n + 2, 1, 8, type, 5);
  });
  try_shape<V>("embedded", false, [&](cufftHandle* plan, cufftType type) {
    return cufftPlanMany(plan, 3, n, wide, 2, 220, wider, 1, 150, type, 2);
  });
}

void in_steps() {
  const OnDevice<cuComplex> in(room), out(room), work(1 << 14);
  int n[] = {4, 5};
  long long long_n[] = {4, 5};
  size_t size;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  for (int way = 0; way < 5; ++way) {
    cufftHandle plan;
    STATUS(cufftCreate(&plan));
    STATUS(cufftSetAutoAllocation(plan, 0));
    if (way == 0) STATUS(cufftGetSize1d(plan, 8, CUFFT_C2C, 2, &size));
    if (way == 0) STATUS(cufftMakePlan1d(plan, 8, CUFFT_C2C, 2, &size));
    if (way == 1) STATUS(cufftGetSize2d(plan, 8, 3, CUFFT_C2C, &size));
    if (way == 1) STATUS(cufftMakePlan2d(plan, 8, 3, CUFFT_C2C, &size));
    if (way == 2) STATUS(cufftGetSize3d(plan, 2, 3, 4, CUFFT_C2C, &size));
    if (way == 2) STATUS(cufftMakePlan3d(plan, 2, 3, 4, CUFFT_C2C, &size));
    if (way == 3) STATUS(cufftGetSizeMany(plan, 2, n, n, 1, 20, n, 1, 25, CUFFT_C2C, 3, &size));
    if (way == 3) STATUS(cufftMakePlanMany(plan, 2, n, n, 1, 20, n, 1, 25, CUFFT_C2C, 3, &size));
    if (way == 4)
      STATUS(cufftMakePlanMany64(plan, 2, long_n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 2, &size));
    STATUS(cufftGetSize(plan, &size));
    STATUS(cufftSetWorkArea(plan, work));
    STATUS(cufftSetStream(plan, stream));
    SHOW(cufftExecC2C(plan, in, out, CUFFT_FORWARD), out, rounding<float>);
    STATUS(cufftDestroy(plan));
  }
  cudaStreamDestroy(stream);
}

void refusals() {
  const OnDevice<cuComplex> in, out;
  const OnDevice<float> real;
  int n[] = {2, 2, 2, 2};
  cufftHandle plan, empty, from_real, to_real;
  STATUS(cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
  STATUS(cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
  STATUS(cufftPlan1d(&plan, 8, CUFFT_C2C, -1));
  STATUS(cufftPlan1d(&plan, 8, cufftType(1), 1));
  STATUS(cufftPlanMany(&plan, 4, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  STATUS(cufftPlanMany(&plan, 1, n, n, 0, 2, n, 1, 2, CUFFT_C2C, 2));
  STATUS(cufftPlan1d(&plan, 8, CUFFT_C2C, 1) + cufftPlan1d(&from_real, 8, CUFFT_R2C, 1) +
         cufftCreate(&empty));
  STATUS(cufftExecC2C(empty, in, out, CUFFT_FORWARD));
  STATUS(cufftExecC2C(plan, in, out, 0));
  SHOW(cufftExecR2C(plan, real, out), out, rounding<float>);
  SHOW(cufftExecC2R(plan, in, real), real, rounding<float>);
  SHOW(cufftExecC2C(from_real, in, out, CUFFT_FORWARD), out, rounding<float>);
  STATUS(cufftExecC2R(from_real, in, real));
  STATUS(cufftPlan1d(&to_real, 8, CUFFT_C2R, 1));
  STATUS(cufftExecR2C(to_real, real, out));
  STATUS(cufftExecR2C(from_real, real + 1, out));
  STATUS(cufftDestroy(plan));
  STATUS(cufftExecC2C(plan, in, out, CUFFT_FORWARD));
  STATUS(cufftDestroy(plan));
  STATUS(cudaDeviceSynchronize());
}

}  // namespace

int main() {
  shapes<cuComplex>();
  shapes<cuDoubleComplex>();
  in_steps();
  refusals();
}
