#include "libraries/operands.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "protocol/link.hpp"

namespace cugrade::libraries {
namespace {

using Part = Array::Part;
using Form = Array::Form;

// In warp instructions.
constexpr std::uint64_t cost_of_an_array = 16;
constexpr std::uint64_t cost_of_a_run = 8;
constexpr std::uint64_t elements_per_instruction = 4;

/// Calls `work` with a value of the C++ type.
void with_type(Type type, const auto& work) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their types
  switch (type) {
    case Type::i8:
      return work(std::int8_t());
    case Type::i32:
      return work(std::int32_t());
    case Type::i64:
      return work(std::int64_t());
    case Type::f16:
      return work(Eigen::half());
    case Type::bf16:
      return work(Eigen::bfloat16());
    case Type::f32:
      return work(float());
    case Type::f64:
      return work(double());
    case Type::c32:
      return work(std::complex<float>());
    case Type::c64:
      return work(Complex());
  }
  // NOLINTEND(bugprone-branch-clone)
}

template <class To, class From>
To converted(From value) {
  constexpr bool from_complex = Eigen::NumTraits<From>::IsComplex;
  if constexpr (Eigen::NumTraits<To>::IsComplex && from_complex) {  // NOLINT(bugprone-branch-clone)
    return To(value);
  } else if constexpr (from_complex) {
    return converted<To>(value.real());
  } else if constexpr (std::is_integral_v<To>) {
    constexpr auto least = static_cast<double>(std::numeric_limits<To>::min());
    return value >= least && value < -least ? static_cast<To>(value) : std::numeric_limits<To>::min();
  } else if constexpr (sizeof(To) == 2 || sizeof(From) == 2) {
    return To(static_cast<float>(value));
  } else {
    return To(value);
  }
}

template <class Scalar>
void decode(Type type, const std::byte* bytes, Scalar* values, Index count, Index step) {
  with_type(type, [&]<class Stored>(Stored element) {
    for (Index i = 0; i < count; ++i) {
      std::memcpy(static_cast<void*>(&element), bytes + i * sizeof element, sizeof element);
      values[i * step] = converted<Scalar>(element);
    }
  });
}

template <class Scalar>
void encode(Type type, std::byte* bytes, const Scalar* values, Index count, Index step) {
  with_type(type, [&]<class Stored>(Stored element) {
    for (Index i = 0; i < count; ++i) {
      element = converted<Stored>(values[i * step]);
      std::memcpy(bytes + i * sizeof element, &element, sizeof element);
    }
  });
}

bool is_empty(const Array& array) { return std::ranges::count(array.extents, 0) > 0; }

/// Elements that are neighbours in memory, and where they are in the dense matrix.
struct Run {
  std::uint64_t address;
  Index count;
  Index index;
  Index index_step;
};

/// Which elements of one row or column are stored. They are neighbours along the axis `inner`.
std::pair<Index, Index> stored_range(const Array& array, int inner, Index line) {
  const auto length = static_cast<Index>(array.extents[inner]);
  if (array.part == Part::all) return {0, length};
  const Index gap = array.form == Form::unit_triangular ? 1 : 0;
  if ((array.part == Part::lower) == (inner == 0)) return {line + gap, length};
  return {0, line + 1 - gap};
}

void for_each_run(const Array& array, Machine& machine, const auto& work) {
  if (is_empty(array)) return;
  const int inner = array.steps[1] == 1 && (array.steps[0] != 1 || array.rows() == 1) ? 1 : 0;
  const int outer = 1 - inner;
  const Index index_steps[] = {1, static_cast<Index>(array.rows())};
  const auto bytes_in = [&](int axis, std::uint64_t count) {
    return count * array.steps[axis] * size_of(array.type);
  };
  for (std::uint64_t layer = 0; layer < array.extents[2]; ++layer) {
    for (Index line = 0; line < static_cast<Index>(array.extents[outer]); ++line) {
      const auto [first, end] = stored_range(array, inner, line);
      const Index count = array.steps[inner] == 1 ? end - first : 1;
      for (Index at = first; at < end; at += count) {
        machine.spend(cost_of_a_run + count / elements_per_instruction);
        const Index in_layer = line * index_steps[outer] + at * index_steps[inner];
        work(Run{array.address + bytes_in(2, layer) + bytes_in(outer, line) + bytes_in(inner, at), count,
                 static_cast<Index>(layer * array.rows() * array.columns()) + in_layer, index_steps[inner]});
      }
    }
  }
}

template <class Scalar>
void fill_other_triangle(const Array& array, Matrix<Scalar>& values) {
  for (Index i = 0; i < values.rows(); ++i) {
    if (array.form == Form::unit_triangular) values(i, i) = 1;
    if (array.form == Form::hermitian) values(i, i) = std::real(values(i, i));
    if (array.form != Form::symmetric && array.form != Form::hermitian) continue;
    for (Index j = 0; j < i; ++j) {
      const Scalar stored = array.part == Part::lower ? values(i, j) : values(j, i);
      (array.part == Part::lower ? values(j, i) : values(i, j)) =
          array.form == Form::hermitian ? Eigen::numext::conj(stored) : stored;
    }
  }
}

template <class Scalar>
Matrix<Scalar> zeros_for(const Array& array, Machine& machine) {
  // An empty array must not be endless either.
  double bytes = sizeof(Scalar);
  for (const std::uint64_t extent : array.extents)
    bytes *= static_cast<double>(std::max<std::uint64_t>(extent, 1));
  if (bytes > most_held_bytes) machine.lack_room();
  return Matrix<Scalar>::Zero(array.rows(), array.columns() * array.extents[2]);
}

/// An address beyond all memory stays beyond it.
std::uint64_t moved(std::uint64_t address, __int128 elements, Type type) {
  constexpr __int128 far = __int128{1} << 56;
  return address + static_cast<std::uint64_t>(std::clamp(elements, -far, far) * size_of(type));
}

}  // namespace

void require_shapes(bool agree) {
  if (!agree) throw protocol::Breach("the shapes of a library's arrays do not agree");
}

std::string bytes_of(Complex value, Type type) {
  std::string bytes(size_of(type), 0);
  encode(type, reinterpret_cast<std::byte*>(bytes.data()), &value, 1, 1);
  return bytes;
}

Array Operands::locate(const Array& array, Use use) const {
  require_shapes(array.part == Part::all || array.rows() == array.columns());
  machine_.spend(cost_of_an_array);
  Array own = array;
  if (is_empty(array)) return own;
  if (std::exchange(own.is_list, false)) {
    const Array list{array.name + "array", moved(array.address, member_, Type::i64), Type::i64};
    machine_.check(list, Use::read, list.address, list.address);
    machine_.read(list, Use::read, list.address, std::as_writable_bytes(std::span(&own.address, 1)));
  }
  const auto times = [](std::uint64_t count, std::int64_t step) {
    return __int128{std::min<std::uint64_t>(count, 1ULL << 56)} * step;
  };
  own.address = moved(
      own.address, std::exchange(own.start, 0) + times(member_, std::exchange(own.batch_step, 0)), own.type);
  __int128 below = 0, above = 0;
  for (int axis = 0; axis < 3; ++axis)
    (own.steps[axis] < 0 ? below : above) += times(own.extents[axis] - 1, own.steps[axis]);
  machine_.check(own, use, moved(own.address, below, own.type), moved(own.address, above, own.type));
  return own;
}

template <class Scalar>
Matrix<Scalar> Operands::blank(const Array& array) const {
  return zeros_for<Scalar>(locate(array, Use::write), machine_);
}

template <class Scalar>
Matrix<Scalar> Operands::load(const Array& array, Use use) const {
  if (!array.bytes.empty()) {
    require_shapes(array.bytes.size() == size_of(array.type) && array.extents == Array().extents);
    Matrix<Scalar> value(1, 1);
    decode(array.type, reinterpret_cast<const std::byte*>(array.bytes.data()), value.data(), 1, 1);
    return value;
  }
  const Array own = locate(array, use);
  Matrix<Scalar> values = zeros_for<Scalar>(own, machine_);
  std::vector<std::byte> bytes;
  for_each_run(own, machine_, [&](const Run& run) {
    bytes.resize(run.count * size_of(own.type));
    machine_.read(own, use, run.address, bytes);
    decode(own.type, bytes.data(), values.data() + run.index, run.count, run.index_step);
  });
  if (own.part != Part::all && !is_empty(own)) fill_other_triangle(own, values);
  if (own.is_conjugated) values = values.conjugate();
  return values;
}

template <class Scalar>
void Operands::store(const Array& array, const Matrix<Scalar>& values) const {
  require_shapes(static_cast<std::uint64_t>(values.rows()) == array.rows() &&
                 static_cast<unsigned __int128>(values.cols()) ==
                     static_cast<unsigned __int128>(array.columns()) * array.extents[2]);
  const Array own = locate(array, Use::write);
  std::vector<std::byte> bytes;
  for_each_run(own, machine_, [&](const Run& run) {
    bytes.resize(run.count * size_of(own.type));
    encode(own.type, bytes.data(), values.data() + run.index, run.count, run.index_step);
    machine_.write(run.address, bytes);
  });
}

template Matrix<double> Operands::blank(const Array&) const;
template Matrix<Complex> Operands::blank(const Array&) const;
template Matrix<double> Operands::load(const Array&, Use) const;
template Matrix<Complex> Operands::load(const Array&, Use) const;
template void Operands::store(const Array&, const Matrix<double>&) const;
template void Operands::store(const Array&, const Matrix<Complex>&) const;

}  // namespace cugrade::libraries
