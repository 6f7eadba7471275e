#pragma once

// Moves arrays between the device's memory and dense matrices, for one member of a batch.

#include <Eigen/Core>
#include <complex>

#include "libraries/job.hpp"

namespace cugrade::libraries {

using Complex = std::complex<double>;
using Eigen::Index;

/// Layers follow one another as more columns.
template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

/// Throws protocol::Breach unless they do.
void require_shapes(bool agree);

std::string bytes_of(Complex value, Type type);

class Operands {
 public:
  Operands(Machine& machine, std::uint64_t member) : machine_(machine), member_(member) {}

  Machine& machine() const { return machine_; }

  /// The member's own array, whose `address` is that of its first row and column, once its bounds are
  /// checked.
  Array locate(const Array& array, Use use) const;

  /// Zeros, in the shape of an array that is to be written.
  template <class Scalar>
  Matrix<Scalar> blank(const Array& array) const;
  /// With the triangle that is not stored filled in.
  template <class Scalar>
  Matrix<Scalar> load(const Array& array, Use use = Use::read) const;
  template <class Scalar>
  void store(const Array& array, const Matrix<Scalar>& values) const;

  template <class Scalar>
  Scalar scalar(const Array& array) const {
    require_shapes(array.extents == Array().extents);
    return load<Scalar>(array)(0, 0);
  }

  template <class Scalar>
  Matrix<Scalar> load_scaled(const Array& array, Scalar factor, Use use) const {
    Matrix<Scalar> values = load<Scalar>(array, use);
    if (factor != Scalar(1)) values *= factor;
    return values;
  }

  template <class Scalar>
  void spend_on_multiplying(std::uint64_t count) const {
    machine_.spend(count * (Eigen::NumTraits<Scalar>::IsComplex ? 4 : 1) / 32);
  }

 private:
  Machine& machine_;
  std::uint64_t member_;
};

}  // namespace cugrade::libraries
