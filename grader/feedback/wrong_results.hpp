#pragma once

// The words for a result that a test did not expect. The test host links them, so they need only support/.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "feedback/test_finding.hpp"

namespace cugrade::feedback {

/// Where the wrong elements lie.
struct Pattern {
  enum class Shape : std::uint8_t {
    all,
    unwritten,
    sample,
    /// So many rows and columns, of which one may be 0.
    last_rows_and_columns,
    row,
    column,
    block_edges,
    last_few,
    from_index,
    first_few,
    /// From one index to another.
    range,
    stride,
    all_but_stride,
    both_ends,
    scattered,
  };

  Shape shape = Shape::scattered;
  std::size_t first = 0;
  std::size_t second = 0;
};

/// "only the last 3".
std::string describe(const Pattern& pattern);

struct WrongValues {
  std::string name;
  bool is_scalar = false;
  // Of the first that is wrong.
  std::size_t index = 0;
  /// Above 0 for a matrix.
  std::size_t columns = 0;
  std::optional<std::size_t> field;
  /// Its fields are x, y, z and w.
  bool is_a_cuda_vector = false;
  /// Empty if it was never written.
  std::optional<std::string> found;
  std::string expected;
  // Of them all.
  std::size_t wrong = 0;
  std::size_t count = 0;
  bool are_all_unwritten = false;
  Pattern pattern;
};

struct WrongLines {
  /// "the output", or a file's.
  std::string name;
  /// Of the first that is wrong; 0 if only their count is.
  std::size_t line = 0;
  std::size_t wrong = 0;
  std::size_t found_count = 0;
  std::size_t expected_count = 0;
  /// The two lines as they are to be shown. One is empty if there are no more.
  std::string found;
  std::string expected;
};

TestFinding wrong_values(const WrongValues& values);
TestFinding wrong_length(const std::string& name, std::size_t found, std::size_t expected);
TestFinding wrong_lines(const WrongLines& lines);
TestFinding wrong_bytes(const std::string& name, std::size_t first_wrong, std::size_t found_size,
                        std::size_t expected_size);
TestFinding missing_number(const std::string& label, const std::string& excerpt);
TestFinding too_few_numbers(std::size_t needed, std::size_t found, const std::string& excerpt);
/// For an assertion with none of our matchers. `place` tells it from the others.
TestFinding failed_assertion(const std::string& excerpt, const std::string& place);

}  // namespace cugrade::feedback
