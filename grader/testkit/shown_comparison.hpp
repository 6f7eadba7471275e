#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "testkit/compare_text.hpp"
#include "testkit/compare_values.hpp"

namespace cugrade::testkit {

namespace mark {
constexpr char right = '.';
constexpr char wrong = 'x';
constexpr char unwritten = '?';
}  // namespace mark

/// All that one matcher looked at, for `cugrade test` to show.
struct ShownComparison {
  /// Text, or the bytes of the fields.
  std::string found;
  std::string expected;
  bool is_text = false;
  bool agrees = false;
  /// Of a text, if it is known: "output", or a file's.
  std::string name;

  /// Of the last call. One past its last stands for the return value.
  std::optional<std::size_t> argument;
  protocol::Type field;
  protocol::Type expected_field;
  std::size_t fields_per_element = 1;
  std::size_t columns = 0;
  bool is_scalar = false;
  /// If the elements are a sample, their indices in the whole.
  std::vector<std::size_t> indices;
  /// One for each field, or for each line that was found, up to the last wrong one.
  std::string marks;
  /// Of a text.
  std::string expected_marks;

  static auto members(auto& self) {
    return std::tie(self.found, self.expected, self.is_text, self.agrees, self.name, self.argument,
                    self.field, self.expected_field, self.fields_per_element, self.columns, self.is_scalar,
                    self.indices, self.marks, self.expected_marks);
  }
};

ShownComparison shown_values(const Comparison& comparison, std::optional<std::size_t> argument);
ShownComparison shown_text(const std::string& found, const std::string& expected, const TextRules& rules,
                           const std::string& name);

}  // namespace cugrade::testkit
