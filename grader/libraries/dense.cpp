// The routines of cuBLAS.

#include <algorithm>
#include <cmath>

#include "libraries/routines.hpp"

namespace cugrade::libraries {
namespace {

/// Some columns of a matrix, or some rows of a vector.
struct Piece {
  int axis;
  std::uint64_t first;
  std::uint64_t count;

  /// `array` has been located, unless it is not to be read.
  Array of(Array array) const {
    array.address += first * array.steps[axis] * size_of(array.type);
    array.extents[axis] = count;
    return array;
  }
};

/// Keeps the doubles few, however long the arrays are.
void for_each_piece_of(const Array& array, const auto& work) {
  constexpr std::uint64_t elements_at_once = 1 << 18;
  require_shapes(is_flat(array));
  if (array.rows() == 0) return;
  const int axis = array.columns() == 1 ? 0 : 1;
  const std::uint64_t most = std::max<std::uint64_t>(elements_at_once / array.extents[1 - axis], 1);
  for (std::uint64_t first = 0; first < array.extents[axis]; first += most)
    work(Piece{axis, first, std::min(most, array.extents[axis] - first)});
}

/// What BLAS takes for the size of a complex number.
double magnitude_of(Complex value) { return std::abs(value.real()) + std::abs(value.imag()); }

template <class Scalar>
void solve_in_place(const Matrix<Scalar>& a, Array::Part part, Matrix<Scalar>& b, const Operands& operands) {
  operands.spend_on_multiplying<Scalar>(a.size() * b.cols());
  if (part == Array::Part::lower) return a.template triangularView<Eigen::Lower>().solveInPlace(b);
  a.template triangularView<Eigen::Upper>().solveInPlace(b);
}

/// Counted from 1, or 0 if there is none.
template <class Scalar>
void store_first_zero_pivot(const Factors& factors, const Matrix<Scalar>& a, const Operands& operands) {
  if (!factors.info) return;
  Index at = 0;
  while (at < a.rows() && a(at, at) != Scalar(0)) ++at;
  operands.store<double>(*factors.info, Matrix<double>::Constant(1, 1, at < a.rows() ? at + 1 : 0));
}

void require_square(const Factors& factors) {
  require_shapes(is_flat(factors.a) && factors.a.rows() == factors.a.columns());
  require_shapes(!factors.pivots ||
                 (is_vector(*factors.pivots) && factors.pivots->rows() == factors.a.rows()));
}

/// Swaps the rows as the factoring did, or undoes that.
template <class Scalar>
void apply_pivots(const Factors& factors, bool undoes, Matrix<Scalar>& b, const Operands& operands) {
  if (!factors.pivots) return;
  const Matrix<double> pivots = operands.load<double>(*factors.pivots);
  for (Index step = 0; step < b.rows(); ++step) {
    const Index row = undoes ? b.rows() - 1 - step : step;
    const Index other = checked_index(*factors.pivots, pivots, row, {1, b.rows()}, operands) - 1;
    if (other != row) b.row(row).swap(b.row(other));
  }
}

}  // namespace

void compute(const Sum& routine, const Operands& operands) {
  const Terms& sum = routine.terms;
  require_shapes(sum.a.extents == sum.c.extents && sum.b.extents == sum.c.extents);
  in_the_field_of(sum.c, [&]<class Scalar>(Scalar zero) {
    const auto alpha = operands.scalar<Scalar>(sum.alpha), beta = operands.scalar<Scalar>(sum.beta);
    const Use use_of_b = sum.b.address == sum.c.address ? Use::update : Use::read;
    const bool reads_a = routine.always_reads || alpha != zero;
    const Array a = reads_a ? operands.locate(sum.a, Use::read) : sum.a;
    const Array b = beta == zero ? sum.b : operands.locate(sum.b, use_of_b);
    const Array c = operands.locate(sum.c, Use::write);
    for_each_piece_of(c, [&](const Piece& piece) {
      Matrix<Scalar> values =
          reads_a ? operands.load_scaled(piece.of(a), alpha, Use::read) : operands.blank<Scalar>(piece.of(c));
      if (beta != zero) values += operands.load_scaled(piece.of(b), beta, use_of_b);
      operands.store(piece.of(c), values);
    });
  });
}

void compute(const Product& product, const Operands& operands) {
  const Terms& terms = product.terms;
  const Array& c = terms.c;
  require_shapes(is_flat(terms.a) && is_flat(terms.b) && is_flat(c) && terms.a.rows() == c.rows() &&
                 terms.a.columns() == terms.b.rows() && terms.b.columns() == c.columns() &&
                 (!product.is_mirrored || c.rows() == c.columns()));
  in_the_field_of(c, [&]<class Scalar>(Scalar zero) {
    const bool is_hermitian = c.form == Array::Form::hermitian;
    const auto alpha = operands.scalar<Scalar>(terms.alpha), beta = operands.scalar<Scalar>(terms.beta);
    Matrix<Scalar> values;
    if (alpha == zero) {
      values = operands.blank<Scalar>(c);
    } else {
      const Matrix<Scalar> a = operands.load<Scalar>(terms.a), b = operands.load<Scalar>(terms.b);
      values = operands.blank<Scalar>(c);
      operands.spend_on_multiplying<Scalar>(values.size() * a.cols());
      values.noalias() = a * b;
      values *= alpha;
    }
    if (product.is_mirrored) {
      Matrix<Scalar> mirror = values.transpose();
      if (is_hermitian) mirror = mirror.conjugate();
      values += mirror;
    }
    if (beta != zero) values += operands.load_scaled(c, beta, Use::update);
    for (Index i = 0; is_hermitian && i < std::min(values.rows(), values.cols()); ++i)
      values(i, i) = std::real(values(i, i));
    operands.store(c, values);
  });
}

void compute(const ElementProduct& product, const Operands& operands) {
  require_shapes(product.a.extents == product.b.extents);
  in_the_field_of(product.c, [&]<class Scalar>(Scalar /*zero*/) {
    const Matrix<Scalar> a = operands.load<Scalar>(product.a), b = operands.load<Scalar>(product.b);
    operands.store<Scalar>(product.c, a.cwiseProduct(b));
  });
}

void compute(const Rotation& rotation, const Operands& operands) {
  require_shapes(rotation.x.extents == rotation.y.extents);
  in_the_field_of(rotation.x, [&]<class Scalar>(Scalar /*zero*/) {
    const Array x = operands.locate(rotation.x, Use::read), y = operands.locate(rotation.y, Use::read);
    for_each_piece_of(x, [&](const Piece& piece) {
      Matrix<Scalar> first = operands.load<Scalar>(piece.of(x)), second = operands.load<Scalar>(piece.of(y));
      if (rotation.cosine_and_sine) {
        const auto cosine = operands.scalar<Scalar>(rotation.cosine_and_sine->front());
        const auto sine = operands.scalar<Scalar>(rotation.cosine_and_sine->back());
        for (Index i = 0; i < first.size(); ++i) {
          std::tie(first(i), second(i)) =
              std::pair(cosine * first(i) + sine * second(i),
                        cosine * second(i) - Eigen::numext::conj(sine) * first(i));
        }
      } else {
        first.swap(second);
      }
      operands.store(piece.of(x), first);
      operands.store(piece.of(y), second);
    });
  });
}

Complex reduced(const Reduction& reduction, const Operands& operands) {
  using Kind = Reduction::Kind;
  const Kind kind = reduction.kind;
  require_shapes(is_vector(reduction.x) && (kind != Kind::dot || reduction.x.extents == reduction.y.extents));
  const Array x = operands.locate(reduction.x, Use::read);
  const Array y = kind == Kind::dot ? operands.locate(reduction.y, Use::read) : Array();
  Complex result;
  double extreme = 0;
  const auto take = [&](std::uint64_t index, double magnitude) {
    if (kind == Kind::absolute_sum) {
      result += magnitude;
    } else if (index == 0 || (kind == Kind::largest ? magnitude > extreme : magnitude < extreme)) {
      extreme = magnitude;
      result = static_cast<double>(index + 1);
    }
  };
  in_the_field_of(x, [&]<class Scalar>(Scalar /*zero*/) {
    for_each_piece_of(x, [&](const Piece& piece) {
      const Matrix<Scalar> values = operands.load<Scalar>(piece.of(x));
      if (kind == Kind::dot) {
        result += values.cwiseProduct(operands.load<Scalar>(piece.of(y))).sum();
      } else if (kind == Kind::norm) {
        result = std::hypot(result.real(), values.col(0).stableNorm());
      } else {
        for (Index i = 0; i < values.size(); ++i) take(piece.first + i, magnitude_of(values(i)));
      }
    });
  });
  return result;
}

void compute(const Solution& solution, const Operands& operands) {
  require_shapes(is_flat(solution.a) && is_flat(solution.b) && solution.a.part != Array::Part::all &&
                 solution.a.rows() == solution.b.rows());
  in_the_field_of(solution.b, [&]<class Scalar>(Scalar zero) {
    const auto alpha = operands.scalar<Scalar>(solution.alpha);
    if (alpha == zero) return operands.store(solution.b, operands.blank<Scalar>(solution.b));
    const Matrix<Scalar> a = operands.load<Scalar>(solution.a);
    Matrix<Scalar> b = operands.load_scaled(solution.b, alpha, Use::read);
    solve_in_place(a, solution.a.part, b, operands);
    operands.store(solution.b, b);
  });
}

// Eigen's own LU always pivots, and keeps no list of its swaps.
void compute(const Factoring& factoring, const Operands& operands) {
  require_square(factoring);
  in_the_field_of(factoring.a, [&]<class Scalar>(Scalar zero) {
    Matrix<Scalar> a = operands.load<Scalar>(factoring.a);
    const Index size = a.rows();
    operands.spend_on_multiplying<Scalar>(a.size() * size);
    Matrix<double> pivots(size, 1);
    for (Index step = 0; step < size; ++step) {
      Index pivot = step;
      for (Index row = step + 1; factoring.pivots && row < size; ++row) {
        if (magnitude_of(a(row, step)) > magnitude_of(a(pivot, step))) pivot = row;
      }
      pivots(step) = static_cast<double>(pivot + 1);
      if (pivot != step) a.row(step).swap(a.row(pivot));
      if (a(step, step) == zero) continue;
      const Index rest = size - step - 1;
      a.col(step).tail(rest) /= Scalar(a(step, step));
      for (Index column = step + 1; column < size; ++column)
        a.col(column).tail(rest) -= Scalar(a(step, column)) * a.col(step).tail(rest);
    }
    operands.store(factoring.a, a);
    if (factoring.pivots) operands.store(*factoring.pivots, pivots);
    store_first_zero_pivot(factoring, a, operands);
  });
}

void compute(const FactoredSolution& solution, const Operands& operands) {
  const Factors& factors = solution.factors;
  require_square(factors);
  require_shapes(is_flat(solution.b) && solution.b.rows() == factors.a.rows());
  in_the_field_of(solution.b, [&]<class Scalar>(Scalar /*zero*/) {
    // The transpose's lower factor is the one with a diagonal of its own.
    const bool is_transposed = solution.is_transposed;
    const Matrix<Scalar> a = operands.load<Scalar>(is_transposed ? factors.a.transposed() : factors.a);
    Matrix<Scalar> unit = a;
    unit.diagonal().setOnes();
    Matrix<Scalar> b =
        solution.inverts ? operands.blank<Scalar>(solution.b) : operands.load<Scalar>(solution.b);
    if (solution.inverts) b.diagonal().setOnes();
    if (!is_transposed) apply_pivots(factors, false, b, operands);
    solve_in_place(is_transposed ? a : unit, Array::Part::lower, b, operands);
    solve_in_place(is_transposed ? unit : a, Array::Part::upper, b, operands);
    if (is_transposed) apply_pivots(factors, true, b, operands);
    operands.store(solution.b, b);
    store_first_zero_pivot(factors, a, operands);
  });
}

}  // namespace cugrade::libraries
