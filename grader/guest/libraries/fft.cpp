// cuFFT. A plan is no more than the layout of its arrays, so it needs no work area.

#include "guest/cudart/call.hpp"
#include "guest/libraries/catalogue.hpp"

namespace cugrade::guest::libraries {
namespace {

constexpr Library cufft{
    {1, "CUFFT_INVALID_PLAN"}, {4, "CUFFT_INVALID_VALUE"}, {16, "CUFFT_NOT_SUPPORTED"}, 5, 6};
constexpr Status invalid_type{3, "CUFFT_INVALID_TYPE"};
constexpr Status invalid_size{8, "CUFFT_INVALID_SIZE"};

/// The values of cufftType.
enum FftType { r2c = 0x2a, c2r = 0x2c, c2c = 0x29, d2z = 0x6a, z2d = 0x6c, z2z = 0x69 };

/// Of the input and the output.
std::pair<Type, Type> types_of(const Call& call, int fft_type) {
  using enum Type;
  constexpr std::tuple<int, Type, Type> rows[] = {{r2c, f32, c32}, {c2r, c32, f32}, {c2c, c32, c32},
                                                  {d2z, f64, c64}, {z2d, c64, f64}, {z2z, c64, c64}};
  for (const auto& [named, input, output] : rows) {
    if (named == fft_type) return {input, output};
  }
  call.refuse(invalid_type, Reason::bad_value, "type", fft_type);
}

/// As cufftPlanMany takes it, where sizes list the slowest axis first.
template <class Size>
struct Layout {
  const Size* embedding = nullptr;
  Size stride = 1;
  Size distance = 0;
};

struct Plan {
  bool is_made = false;
  Transform transform;
  /// It has no layout of the program's own, so real rows are padded for a transform in place.
  bool is_packed = true;
  std::uint64_t batch_count = 1;
  Handle stream = 0;
};

Plan& plan_of(const Call& call, int handle) { return Objects<Plan>::all().find(call, "plan", handle); }

void set_steps(Array& array, std::int64_t stride, std::int64_t row_length, std::int64_t column_count) {
  array.steps = {stride, stride * row_length, stride * row_length * column_count};
  array.batch_step = array.steps[2] * static_cast<std::int64_t>(array.extents[2]);
}

template <class Size>
Array laid_out(const char* name, Type type, bool is_half, int rank, const Size* n, Layout<Size> layout) {
  Array array{name, 0, type};
  for (int axis = 0; axis < rank; ++axis) array.extents[axis] = n[rank - 1 - axis];
  if (is_half) array.extents[0] = array.extents[0] / 2 + 1;
  if (layout.embedding == nullptr) {
    set_steps(array, 1, array.rows(), array.columns());
    return array;
  }
  set_steps(array, layout.stride, rank > 1 ? layout.embedding[rank - 1] : 0,
            rank > 2 ? layout.embedding[1] : 0);
  array.batch_step = layout.distance;
  return array;
}

template <class Size>
Plan planned(const Call& call, int rank, const Size* n, Layout<Size> in, Layout<Size> out, int type,
             Size batch) {
  call.require_among("rank", rank, 1, 3);
  call.require_pointer("n", n);
  for (int axis = 0; axis < rank; ++axis) {
    if (n[axis] < 1) call.refuse(invalid_size, Reason::too_small, "a size", n[axis], 1);
  }
  if (batch < 1) call.refuse(invalid_size, Reason::too_small, "batch", batch, 1);
  const auto [from, to] = types_of(call, type);
  const bool is_packed = in.embedding == nullptr || out.embedding == nullptr;
  if (is_packed) in = out = {};
  call.require_at_least("istride", in.stride, 1);
  call.require_at_least("ostride", out.stride, 1);
  return {true,
          {laid_out("idata", from, !is_complex(to), rank, n, in),
           laid_out("odata", to, !is_complex(from), rank, n, out)},
          is_packed,
          static_cast<std::uint64_t>(batch)};
}

// What can be done with the description of a plan.

struct MakesANewPlan {
  static void take(const Call& call, int* handle, Plan plan) {
    call.require_pointer("plan", handle);
    call.open();
    *handle = static_cast<int>(Objects<Plan>::all().add(std::move(plan), 1));
  }
};

struct MakesThePlan {
  static void take(const Call& call, int handle, Plan plan, std::size_t* work_size) {
    Plan& made = plan_of(call, handle);
    call.open();
    plan.stream = made.stream;
    made = std::move(plan);
    if (work_size != nullptr) *work_size = 0;
  }
};

struct SizesThePlan {
  static void take(const Call& call, int handle, const Plan& /*plan*/, std::size_t* work_size) {
    plan_of(call, handle);
    call.give("workSize", work_size, 0);
  }
};

/// The four ways to describe a plan. `First` is the argument before the description, and `Last` any after it.
template <class Purpose, class First, class... Last>
struct Planner {
  static void in_1d(const Call& call, First first, int nx, int type, int batch, Last... last) {
    Purpose::take(call, first, planned(call, 1, &nx, {}, {}, type, batch), last...);
  }
  static void in_2d(const Call& call, First first, int nx, int ny, int type, Last... last) {
    const int n[] = {nx, ny};
    Purpose::take(call, first, planned(call, 2, n, {}, {}, type, 1), last...);
  }
  static void in_3d(const Call& call, First first, int nx, int ny, int nz, int type, Last... last) {
    const int n[] = {nx, ny, nz};
    Purpose::take(call, first, planned(call, 3, n, {}, {}, type, 1), last...);
  }
  template <class Size>
  static void many(const Call& call, First first, int rank, const Size* n, const Size* inembed, Size istride,
                   Size idist, const Size* onembed, Size ostride, Size odist, int type, Size batch,
                   Last... last) {
    Purpose::take(
        call, first,
        planned<Size>(call, rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, type, batch),
        last...);
  }
};

void make_plan_by_types(const Call& call, int handle, int rank, const long long* n, const long long* inembed,
                        long long istride, long long idist, int input_type, const long long* onembed,
                        long long ostride, long long odist, int output_type, long long batch,
                        std::size_t* work_size, int /*execution_type*/) {
  const std::pair types(type_named(call, input_type), type_named(call, output_type));
  for (const FftType type : {r2c, c2r, c2c, d2z, z2d, z2z}) {
    if (types_of(call, type) != types) continue;
    return MakesThePlan::take(
        call, handle,
        planned<long long>(call, rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, type, batch),
        work_size);
  }
  call.lack_support("on these types");
}

void create_plan(const Call& call, int* handle) { MakesANewPlan::take(call, handle, {}); }

void destroy_plan(const Call& call, int handle) {
  plan_of(call, handle);
  call.close();
  Objects<Plan>::all().remove(handle);
}

void give_work_size(const Call& call, int handle, std::size_t* work_size) {
  SizesThePlan::take(call, handle, {}, work_size);
}

void set_plan_stream(const Call& call, int handle, Handle stream) { plan_of(call, handle).stream = stream; }

template <class Value>
void accept_hint(const Call& call, int handle, Value /*hint*/) {
  plan_of(call, handle);
}

// The plan alone decides the types, whichever function runs it.
void execute(const Call& call, int handle, void* input, void* output, int direction) {
  const Plan& plan = plan_of(call, handle);
  if (!plan.is_made) call.refuse(cufft.not_created, Reason::wrong_plan);
  if (direction != -1 && direction != 1)
    call.refuse(cufft.invalid_value, Reason::bad_value, "direction", direction);
  Transform transform = plan.transform;
  transform.is_inverse = direction == 1;
  transform.input.address = address_of(input);
  transform.output.address = address_of(output);
  for (Array* array : {&transform.input, &transform.output}) {
    if (is_complex(array->type)) continue;
    if (transform.is_inverse == (array == &transform.input))
      call.refuse(cufft.invalid_value, Reason::wrong_plan);
    const auto pair_size = static_cast<std::int64_t>(2 * size_of(array->type));
    if (array->address % pair_size != 0)
      call.refuse(cufft.invalid_value, Reason::misaligned, array->name, 0, pair_size);
    if (plan.is_packed && input == output) set_steps(*array, 1, array->rows() / 2 * 2 + 2, array->columns());
  }
  call.run(plan.stream, {transform, plan.batch_count});
}

template <int direction>
void execute_real(const Call& call, int handle, void* input, void* output) {
  execute(call, handle, input, output, direction);
}

}  // namespace

void offer_fft(Search& search) {
  using New = Planner<MakesANewPlan, int*>;
  using Made = Planner<MakesThePlan, int, std::size_t*>;
  using Sized = Planner<SizesThePlan, int, std::size_t*>;
  search.offer<cufft, "cufftPlan1d", &New::in_1d>();
  search.offer<cufft, "cufftPlan2d", &New::in_2d>();
  search.offer<cufft, "cufftPlan3d", &New::in_3d>();
  search.offer<cufft, "cufftPlanMany", &New::many<int>>();
  search.offer<cufft, "cufftCreate", create_plan>();
  search.offer<cufft, "cufftMakePlan1d", &Made::in_1d>();
  search.offer<cufft, "cufftMakePlan2d", &Made::in_2d>();
  search.offer<cufft, "cufftMakePlan3d", &Made::in_3d>();
  search.offer<cufft, "cufftMakePlanMany", &Made::many<int>>();
  search.offer<cufft, "cufftMakePlanMany64", &Made::many<long long>>();
  search.offer<cufft, "cufftXtMakePlanMany", make_plan_by_types>();
  search.offer<cufft, "cufftGetSize1d", &Sized::in_1d>();
  search.offer<cufft, "cufftGetSize2d", &Sized::in_2d>();
  search.offer<cufft, "cufftGetSize3d", &Sized::in_3d>();
  search.offer<cufft, "cufftGetSizeMany", &Sized::many<int>>();
  search.offer<cufft, "cufftGetSize", give_work_size>();
  search.offer<cufft, "cufftSetAutoAllocation", accept_hint<int>>();
  search.offer<cufft, "cufftSetWorkArea", accept_hint<void*>>();
  search.offer<cufft, "cufftSetStream", set_plan_stream>();
  search.offer<cufft, "cufftDestroy", destroy_plan>();
  search.offer<cufft, "cufftExecC2C", execute>();
  search.offer<cufft, "cufftExecZ2Z", execute>();
  search.offer<cufft, "cufftExecR2C", execute_real<-1>>();
  search.offer<cufft, "cufftExecD2Z", execute_real<-1>>();
  search.offer<cufft, "cufftExecC2R", execute_real<1>>();
  search.offer<cufft, "cufftExecZ2D", execute_real<1>>();
}

}  // namespace cugrade::guest::libraries
