#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rubric/fields.hpp"

namespace cugrade {

/// The text of a case's input or expected output: as written, then a file's, then random numbers, one to a
/// line.
struct Content {
  std::string text;
  /// Beside the rubric or in the starter. A loaded assignment has its whole path.
  std::string file;
  std::size_t random_count = 0;
  double low = 0;
  double high = 1;
  bool integers = false;
};

/// How found text is held against expected text. Spacing and blank lines never count.
struct TextRules {
  double absolute_tolerance = 0;
  double relative_tolerance = 0;
  /// Passes over the reference's times, and printed lines of timing that nobody expects.
  bool skip_timing = true;
  /// Of standard output only: lines that hold any of these words.
  std::vector<std::string> skip_lines;
  bool any_order = false;
  /// How the compared lines begin; empty for any way.
  std::vector<std::string> only_lines;
};

enum class NumberType {
  float_or_double,
  float32,
  float64,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64
};

inline Names names_of(NumberType /*type*/) {
  static constexpr std::string_view names[] = {"real",   "float", "double", "int8",  "uint8", "int16",
                                               "uint16", "int32", "uint32", "int64", "uint64"};
  return names;
}

/// An array that the program copies to or from the device.
struct CaseArray {
  std::size_t count = 0;
  /// Above 0 for a matrix.
  std::size_t columns = 0;
  NumberType type = NumberType::float_or_double;
  /// With neither text nor a file, an upload is random in this range, and a download is as the reference's.
  Content values;

  bool is_given() const { return !values.text.empty() || !values.file.empty(); }
  bool is_floating() const { return type < NumberType::int8; }
  bool is_unsigned() const { return name_of(type).starts_with('u'); }
  /// Of an integer.
  std::size_t bits() const { return 8U << (static_cast<int>(type) - static_cast<int>(NumberType::int8)) / 2; }
};

/// A test of the whole program that needs no C++.
struct ProgramCase {
  std::string name;
  bool hidden = false;
  bool large = false;
  std::vector<std::string> arguments;
  Content input;
  std::map<std::string, Content> files;
  /// With no `output`, `output_files` or `exit_status`, all that the reference prints and writes is expected.
  std::optional<Content> output;
  /// A file with no content is expected as the reference writes it.
  std::map<std::string, std::optional<Content>> output_files;
  std::size_t exit_status = 0;
  /// Every time in the expected text is marked already, as in a handout.
  bool times_marked = false;
  TextRules rules;
  /// These replace the program's own.
  std::vector<CaseArray> uploads;
  std::vector<CaseArray> downloads;
  /// As written, a pattern. In a loaded assignment, the one folder or file that this case stands for.
  std::string for_each;
  /// The files of that, which only this case finds: each one's name, and its whole path.
  std::map<std::string, std::string> data;
  /// The place among the rubric's `cases` of the entry that it comes from.
  std::size_t entry = 0;
};

/// The tests that a check runs.
struct TestSelection {
  /// A GoogleTest filter, such as `Scan.*:Sum.*-*.Large`. Empty selects none.
  std::string filter = "*";
  std::vector<ProgramCase> cases;
  /// How many hidden tests a handout lacks, so that the public ones keep their share of the points.
  std::size_t withheld = 0;
};

struct TestsSpec {
  TestSelection selection;
  bool partial_credit = true;
  /// A passing test must fail once kernels do nothing.
  bool require_kernel = true;
};

/// The keys `tests`, `cases` and `withheld`, and the cases' common rules.
TestSelection read_test_selection(Fields& fields);
TestsSpec read_tests_spec(Fields& fields);

/// A `tests` key's patterns, as one GoogleTest filter.
std::string filter_in(const Field& patterns);

}  // namespace cugrade
