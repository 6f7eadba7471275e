#include "testkit/pattern.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

namespace cugrade::testkit {
namespace {

using feedback::Pattern;
using Shape = Pattern::Shape;

/// The positions at which `marks` has one value.
struct Spread {
  std::size_t count = 0;
  std::size_t first = 0;
  std::size_t last = 0;
  /// The greatest step that leads from the first to all the others.
  std::size_t step = 0;

  Spread(const std::vector<bool>& marks, bool value) {
    for (std::size_t i = 0; i < marks.size(); ++i) {
      if (marks[i] != value) continue;
      if (count++ == 0) first = i;
      if (step != 1) step = std::gcd(step, i - first);
      last = i;
    }
  }
  bool is_unbroken() const { return count == last - first + 1; }
  bool is_regular_over(std::size_t size) const {
    return count >= 3 && step > 1 && count == (last - first) / step + 1 && first <= step &&
           size - last <= step;
  }
};

std::optional<Pattern> matrix_pattern(const std::vector<bool>& wrong, std::size_t columns) {
  const std::size_t rows = wrong.size() / columns;
  std::vector<bool> wrong_rows(rows), wrong_columns(columns);
  for (std::size_t i = 0; i < rows * columns; ++i) {
    if (wrong[i]) wrong_rows[i / columns] = wrong_columns[i % columns] = true;
  }
  // The largest right corner at the top left, if all else is wrong.
  const std::size_t right_columns = std::find(wrong.begin(), wrong.begin() + columns, true) - wrong.begin();
  std::size_t right_rows = 0;
  while (right_rows < rows && !wrong[right_rows * columns]) ++right_rows;
  bool rest_is_wrong = true;
  for (std::size_t i = 0; i < rows * columns && rest_is_wrong; ++i) {
    rest_is_wrong = wrong[i] == (i / columns >= right_rows || i % columns >= right_columns);
  }
  if (rest_is_wrong) return Pattern{Shape::last_rows_and_columns, rows - right_rows, columns - right_columns};
  if (const Spread spread(wrong_rows, true); spread.count == 1 && rows > 1)
    return Pattern{Shape::row, spread.first};
  if (const Spread spread(wrong_columns, true); spread.count == 1 && columns > 1)
    return Pattern{Shape::column, spread.first};
  return std::nullopt;
}

std::optional<Pattern> block_edge_pattern(const std::vector<bool>& wrong, const Spread& spread) {
  for (std::size_t block = 1024; block >= 32; block /= 2) {
    const std::size_t reach = block / 16;
    bool near_edges = spread.count >= 4 && spread.last - spread.first >= block;
    for (std::size_t i = spread.first; i <= spread.last && near_edges; ++i) {
      near_edges = !wrong[i] || (i + reach) % block < 2 * reach;
    }
    if (near_edges) return Pattern{Shape::block_edges, block};
  }
  return std::nullopt;
}

Pattern unbroken_pattern(const Spread& spread, std::size_t size) {
  if (spread.last + 1 == size) {
    const bool is_short = spread.count < std::min<std::size_t>(spread.first, 256);
    return is_short ? Pattern{Shape::last_few, spread.count} : Pattern{Shape::from_index, spread.first};
  }
  if (spread.first == 0) return {Shape::first_few, spread.count};
  return {Shape::range, spread.first, spread.last};
}

}  // namespace

Pattern pattern_of(const std::vector<bool>& wrong, std::size_t columns) {
  const Spread spread(wrong, true);
  if (spread.count == wrong.size()) return {Shape::all};
  if (columns > 0 && wrong.size() % columns == 0) {
    if (const auto pattern = matrix_pattern(wrong, columns)) return *pattern;
  }
  if (spread.is_unbroken()) return unbroken_pattern(spread, wrong.size());
  if (spread.is_regular_over(wrong.size())) return {Shape::stride, spread.step};
  const Spread right(wrong, false);
  if (right.is_regular_over(wrong.size())) return {Shape::all_but_stride, right.step};
  if (right.is_unbroken() && right.count >= spread.count) return {Shape::both_ends};
  return block_edge_pattern(wrong, spread).value_or(Pattern{Shape::scattered});
}

}  // namespace cugrade::testkit
