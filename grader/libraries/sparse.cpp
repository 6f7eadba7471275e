// The product of cuSPARSE. The matrix's indices are the program's, so each is checked as it is used.

#include "libraries/routines.hpp"

namespace cugrade::libraries {
namespace {

/// Calls `work(row, column, its place among the values)` for each entry of the matrix as it is stored.
void for_each_entry(const SparseProduct& product, Index row_count, Index column_count,
                    const Operands& operands, const auto& work) {
  const Matrix<double> rows = operands.load<double>(product.rows);
  const Matrix<double> columns = operands.load<double>(product.columns);
  const Index base = product.counts_from_one ? 1 : 0;
  const auto column_at = [&](Index at) {
    return checked_index(product.columns, columns, at, {base, column_count - 1 + base}, operands) - base;
  };
  if (!product.is_compressed) {
    require_shapes(rows.size() == columns.size());
    for (Index at = 0; at < columns.size(); ++at) {
      const Index row = checked_index(product.rows, rows, at, {base, row_count - 1 + base}, operands) - base;
      work(row, column_at(at), at);
    }
    return;
  }
  require_shapes(rows.size() == row_count + 1);
  const auto start_of = [&](Index row, Index least) {
    return checked_index(product.rows, rows, row, {least + base, columns.size() + base}, operands,
                         fact::LibraryTrouble::bad_offset) -
           base;
  };
  for (Index row = 0, at = start_of(0, 0); row < row_count; ++row) {
    for (const Index end = start_of(row + 1, at); at < end; ++at) work(row, column_at(at), at);
  }
}

}  // namespace

void compute(const SparseProduct& product, const Operands& operands) {
  const Terms& terms = product.terms;
  require_shapes(is_vector(terms.a) && terms.a.extents == product.columns.extents && is_flat(terms.b) &&
                 is_flat(terms.c) && terms.b.columns() == terms.c.columns());
  in_the_field_of(terms.c, [&]<class Scalar>(Scalar zero) {
    const auto alpha = operands.scalar<Scalar>(terms.alpha), beta = operands.scalar<Scalar>(terms.beta);
    // Transposed, so that each entry reaches neighbours in memory.
    const Array c = terms.c.transposed();
    Matrix<Scalar> result = operands.blank<Scalar>(c);
    if (alpha != zero && terms.a.rows() > 0) {
      const Matrix<Scalar> values = operands.load<Scalar>(terms.a);
      const Matrix<Scalar> b = operands.load<Scalar>(terms.b.transposed());
      operands.spend_on_multiplying<Scalar>(values.size() * (2 * b.rows() + 16));
      const bool swaps = product.is_transposed;
      for_each_entry(product, swaps ? b.cols() : result.cols(), swaps ? result.cols() : b.cols(), operands,
                     [&](Index row, Index column, Index at) {
                       result.col(swaps ? column : row) += values(at) * b.col(swaps ? row : column);
                     });
      result *= alpha;
    }
    if (beta != zero) result += operands.load_scaled(c, beta, Use::update);
    operands.store(c, result);
  });
}

}  // namespace cugrade::libraries
