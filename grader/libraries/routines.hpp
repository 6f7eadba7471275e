#pragma once

#include <cmath>
#include <utility>

#include "libraries/operands.hpp"

namespace cugrade::libraries {

// dense.cpp
void compute(const Sum& sum, const Operands& operands);
void compute(const Product& product, const Operands& operands);
void compute(const ElementProduct& product, const Operands& operands);
void compute(const Rotation& rotation, const Operands& operands);
Complex reduced(const Reduction& reduction, const Operands& operands);
void compute(const Solution& solution, const Operands& operands);
void compute(const Factoring& factoring, const Operands& operands);
void compute(const FactoredSolution& solution, const Operands& operands);

// sparse.cpp
void compute(const SparseProduct& product, const Operands& operands);

/// In fourier.cpp. It takes the whole batch, whose members share their tables.
void transform_batch(const Transform& transform, std::uint64_t batch_count, Machine& machine);

/// Calls `work` with a zero of the scalar type in which to compute `array`.
auto in_the_field_of(const Array& array, const auto& work) {
  return is_complex(array.type) ? work(Complex()) : work(0.0);
}

/// Element `at` of `values`, which were loaded from `array`. Ends the job unless it is within `range`.
inline Index checked_index(const Array& array, const Matrix<double>& values, Index at,
                           std::pair<Index, Index> range, const Operands& operands,
                           fact::LibraryTrouble trouble = fact::LibraryTrouble::bad_index) {
  constexpr double beyond_any_index = 0x1p62;
  const auto index =
      static_cast<Index>(std::fmin(std::fmax(values(at), -beyond_any_index), beyond_any_index));
  if (index < range.first || index > range.second) {
    operands.machine().reject_element(operands.locate(array, Use::read), at, trouble,
                                      {index, range.first, range.second});
  }
  return index;
}

inline bool is_flat(const Array& array) { return array.extents[2] == 1; }
inline bool is_vector(const Array& array) { return is_flat(array) && array.columns() == 1; }

}  // namespace cugrade::libraries
