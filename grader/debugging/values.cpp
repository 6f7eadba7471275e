#include "debugging/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "emulator/execute/floats.hpp"
#include "support/text.hpp"
#include "testkit/numbers.hpp"

namespace cugrade::debugging {
namespace {

using protocol::Type;
using protocol::TypeClass;
using testkit::ShownComparison;
namespace mark = testkit::mark;

/// A matrix with no longer side is shown whole, and so is an array of twice this length.
constexpr std::size_t side_shown_whole = 8;
constexpr std::size_t side_of_a_matrix_window = 4;
constexpr int usual_digits = 4;
constexpr std::size_t lines_shown = 12;
constexpr std::size_t marks_across = 32;
constexpr std::size_t marks_down = 16;

/// An input, an output, or what was expected of one.
struct Series {
  std::string title;
  std::string_view bytes;
  Type field;
  std::size_t fields_per_element = 1;
  std::size_t columns = 0;
  /// Of the comparison that it takes part in.
  std::string_view marks;
  bool is_found = false;
  std::span<const std::size_t> indices;
  int digits = usual_digits;

  std::size_t count() const { return bytes.size() / field.size / fields_per_element; }
  bool is_a_row() const { return (columns == 0 || !indices.empty()) && fields_per_element == 1; }
  std::size_t first_wrong() const {
    const std::size_t at = marks.find_first_not_of(mark::right);
    return at == std::string_view::npos ? 0 : at / fields_per_element;
  }
};

char worse_of(char one, char other) {
  if (one == mark::wrong || other == mark::wrong) return mark::wrong;
  return one == mark::unwritten ? one : other;
}

/// CUDA's vector types are the structs whose fields we know.
Type field_of(const Type& element) {
  const std::pair<std::string_view, Type> families[] = {{"float", {TypeClass::floating, 4}},
                                                        {"double", {TypeClass::floating, 8}},
                                                        {"int", {TypeClass::signed_integer, 4}},
                                                        {"uint", {TypeClass::unsigned_integer, 4}},
                                                        {"uchar", {TypeClass::unsigned_integer, 1}}};
  for (const auto& [prefix, field] : families) {
    if (element.name.size() == prefix.size() + 1 && element.name.starts_with(prefix) &&
        element.size == field.size * (element.name.back() - '0'))
      return field;
  }
  return element;
}

std::string brief_number(const Type& type, const char* bytes, int digits) {
  std::string exact = exact_number(type, bytes);
  if (type.kind != TypeClass::floating || exact.size() <= 7) return exact;
  const std::string rounded =
      fmt::format("{:.{}g}", static_cast<double>(testkit::number_at(type, bytes)), digits);
  return rounded.size() < exact.size() ? rounded : exact;
}

/// Enough that none of the first wrong values looks like the one that was expected.
int digits_for(const ShownComparison& shown) {
  int digits = usual_digits;
  std::size_t at = shown.marks.find(mark::wrong);
  for (int seen = 0; at != std::string::npos && seen < 100;
       at = shown.marks.find(mark::wrong, at + 1), ++seen) {
    while (digits < std::numeric_limits<double>::max_digits10 &&
           brief_number(shown.field, &shown.found[at * shown.field.size], digits) ==
               brief_number(shown.expected_field, &shown.expected[at * shown.expected_field.size], digits))
      ++digits;
  }
  return digits;
}

Entry entry_at(const Series& series, std::size_t index) {
  const std::size_t first = index * series.fields_per_element;
  char worst = mark::right;
  std::vector<std::string> fields;
  for (std::size_t i = first; i < first + series.fields_per_element; ++i) {
    const char own = series.is_found && i < series.marks.size() ? series.marks[i] : mark::right;
    worst = worse_of(worst, own);
    fields.push_back(own == mark::unwritten
                         ? "?"
                         : brief_number(series.field, &series.bytes[i * series.field.size], series.digits));
  }
  return {fields.size() == 1 ? fields.front() : fmt::format("({})", fmt::join(fields, ", ")),
          worst == mark::right   ? Entry::Look::plain
          : worst == mark::wrong ? Entry::Look::wrong
                                 : Entry::Look::unwritten};
}

/// The first and the end of a window of this `size` that holds `wanted`.
std::pair<std::size_t, std::size_t> window_around(std::size_t wanted, std::size_t size, std::size_t length) {
  if (length <= size) return {0, length};
  const std::size_t first = wanted < size ? 0 : std::min(wanted - size / 2, length - size);
  return {first, first + size};
}

bool is_shown_whole(std::size_t count, std::size_t columns) {
  return columns == 0 ? count <= 2 * side_shown_whole
                      : std::max(count / columns, columns) <= side_shown_whole;
}

/// Structs stand one below the other.
Grid matrix_of(const Series& series) {
  const bool is_matrix = series.columns > 0 && series.indices.empty();
  const std::size_t columns = is_matrix ? series.columns : 1, rows = series.count() / columns;
  const bool is_whole = is_shown_whole(series.count(), columns);
  const std::size_t side = is_whole ? side_shown_whole : side_of_a_matrix_window;
  const auto [top, bottom] = window_around(series.first_wrong() / columns, side, rows);
  const auto [left, right] = window_around(series.first_wrong() % columns, side, columns);
  const std::string size = is_matrix ? fmt::format("{} x {}", rows, columns) : std::to_string(rows);
  Grid grid{is_whole ? series.title : fmt::format("{} (part of {})", series.title, size)};
  for (std::size_t column = left; is_matrix && column < right; ++column)
    grid.column_labels.push_back(std::to_string(column));
  for (std::size_t row = top; row < bottom; ++row) {
    grid.row_labels.push_back(std::to_string(series.indices.empty() ? row : series.indices[row]));
    std::vector<Entry>& entries = grid.rows.emplace_back();
    for (std::size_t column = left; column < right; ++column)
      entries.push_back(entry_at(series, row * columns + column));
  }
  return grid;
}

/// They all have one length.
Grid rows_of(const std::vector<Series>& all) {
  const std::size_t count = all.front().count();
  const std::span<const std::size_t> indices = all.front().indices;
  const auto wrong = std::ranges::find_if(all, [](const Series& series) { return series.first_wrong() > 0; });
  const auto [first, end] = window_around(wrong == all.end() ? 0 : wrong->first_wrong(),
                                          is_shown_whole(count, 0) ? count : side_shown_whole, count);
  Grid grid;
  if (end - first < count)
    grid.title = indices.empty() ? fmt::format("Part of {} elements", count) : "Some of the places compared";
  for (std::size_t i = first; i < end && count > 1; ++i)
    grid.column_labels.push_back(std::to_string(indices.empty() ? i : indices[i]));
  for (const Series& series : all) {
    grid.row_labels.push_back(count == 0 ? series.title + " is empty" : series.title);
    std::vector<Entry>& entries = grid.rows.emplace_back();
    for (std::size_t i = first; i < end; ++i) entries.push_back(entry_at(series, i));
  }
  return grid;
}

Grid text_of(const std::string& title, std::string_view text, std::string_view marks = "") {
  constexpr std::size_t longest_line = 100;
  Grid grid{.title = title, .is_text = true};
  const std::vector<std::string_view> lines = lines_of(text);
  if (text.find('\0') != std::string_view::npos) {
    grid.title += fmt::format(" ({}, not text)", counted(text.size(), "byte"));
    return grid;
  }
  if (lines.empty()) grid.title += " (empty)";
  if (lines.size() > lines_shown) grid.title += fmt::format(" (part of {} lines)", lines.size());
  const std::size_t wrong = marks.find(mark::wrong);
  const auto [first, end] =
      window_around(wrong == std::string_view::npos ? 0 : wrong, lines_shown, lines.size());
  for (std::size_t i = first; i < end; ++i) {
    const bool is_wrong = i < marks.size() && marks[i] == mark::wrong;
    grid.row_labels.push_back(std::to_string(i + 1));
    grid.rows.push_back({{replaced(shortened(lines[i], longest_line), "\t", "  "),
                          is_wrong ? Entry::Look::wrong : Entry::Look::plain}});
  }
  return grid;
}

std::string name_of(const ShownComparison& shown, const std::vector<std::string>& names) {
  if (!shown.name.empty()) return shown.name;
  return shown.argument && *shown.argument < names.size() ? names[*shown.argument] : "result";
}

Series series_for(const protocol::Argument& argument, const std::string& title, std::string_view file,
                  std::size_t offset) {
  const Type field = field_of(argument.type);
  return {title, file.substr(offset, argument.bytes()), field, argument.type.size / field.size,
          argument.columns};
}

/// A test ends at its first failure, so later outputs are never compared. They are left out.
std::vector<Series> series_in(const runs::Exchange& exchange, const std::vector<std::string>& names) {
  std::vector<Series> all;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const protocol::Argument& argument = exchange.call->invocation.arguments[i];
    if (argument.is_input)
      all.push_back(series_for(argument, names[i], exchange.inputs, argument.input_offset));
  }
  for (const protocol::ProgramArray& array : exchange.program.arrays) {
    if (!array.content.empty())
      all.push_back({fmt::format("upload {}", all.size() + 1), array.content, array.type});
  }
  for (const ShownComparison& shown : exchange.comparisons) {
    // The failure's own words say all about a number that was read from the output.
    if (shown.is_text || (shown.is_scalar && !shown.argument)) continue;
    const std::string name = name_of(shown, names);
    all.push_back({"expected " + name, shown.expected, shown.expected_field, shown.fields_per_element,
                   shown.columns, shown.marks, false, shown.indices, digits_for(shown)});
    all.push_back({"your " + name, shown.found, shown.field, shown.fields_per_element, shown.columns,
                   shown.marks, true, shown.indices, digits_for(shown)});
  }
  for (std::size_t i = 0; i < names.size() && exchange.outputs && exchange.comparisons.empty(); ++i) {
    const protocol::Argument& argument = exchange.call->invocation.arguments[i];
    if (argument.is_output)
      all.push_back(series_for(argument, "your " + names[i], *exchange.outputs, argument.output_offset));
  }
  return all;
}

std::size_t step_to_fit(std::size_t length, std::size_t marks) {
  return std::bit_ceil((length + marks - 1) / marks);
}

WrongMap map_of(const ShownComparison& shown, const std::string& name) {
  const std::size_t count = shown.marks.size() / shown.fields_per_element;
  WrongMap map{.name = name,
               .is_matrix = shown.columns > 0,
               .elements = count,
               .is_small = is_shown_whole(count, shown.columns)};
  if (map.is_matrix) {
    map.columns = shown.columns;
    map.columns_per_mark = step_to_fit(map.columns, marks_across);
    map.rows_per_mark = step_to_fit(count / map.columns, marks_down);
    const auto [narrow, wide] = std::minmax({map.columns_per_mark, map.rows_per_mark});
    if (wide <= 2 * narrow) map.columns_per_mark = map.rows_per_mark = wide;
  } else {
    map.columns_per_mark = step_to_fit(count, marks_across * marks_down / 2);
    map.columns = std::min(count, map.columns_per_mark * marks_across);
  }
  map.rows = (count + map.columns - 1) / map.columns;
  map.marks.resize((map.rows + map.rows_per_mark - 1) / map.rows_per_mark);
  for (std::size_t i = 0; i < shown.marks.size(); ++i) {
    const std::size_t element = i / shown.fields_per_element,
                      at = element % map.columns / map.columns_per_mark;
    std::string& row = map.marks[element / map.columns / map.rows_per_mark];
    if (at == row.size()) row += mark::right;
    row[at] = worse_of(row[at], shown.marks[i]);
  }
  return map;
}

}  // namespace

std::string halves_in(std::string_view type, const void* bytes, std::size_t size) {
  const bool is_brain_float = lowercase(type).ends_with("bfloat16");
  if ((!is_brain_float && !lowercase(type).ends_with("half")) || size % 2 != 0) return "";
  std::vector<std::uint16_t> halves(size / 2);
  std::memcpy(halves.data(), bytes, size);
  std::vector<float> values(halves.size());
  std::ranges::transform(halves, values.begin(), [&](std::uint16_t bits) {
    return is_brain_float ? emulator::BrainFloat::value_of(bits) : emulator::Half::value_of(bits);
  });
  const std::string list = fmt::format("{:.5g}", fmt::join(values, ", "));
  return values.size() == 1 ? list : '(' + list + ')';
}

std::string exact_number(const Type& type, const void* bytes) {
  if (std::string half = type.size == 2 ? halves_in(type.name, bytes, 2) : ""; !half.empty()) return half;
  if (!type.is_number()) {
    const auto* first = static_cast<const unsigned char*>(bytes);
    return shortened(fmt::format("{:02x}", fmt::join(first, first + type.size, "")), 35);
  }
  const long double value = testkit::number_at(type, bytes);
  if (std::isnan(value)) return "NaN";
  return testkit::with_number_type(
      type, [&](auto zero) { return fmt::format("{}", static_cast<decltype(zero)>(value)); });
}

std::string spelling_of(const runs::Exchange& exchange, const std::vector<std::string>& names) {
  std::vector<std::string> words;
  if (!exchange.call) {
    words.emplace_back("./program");
    for (const std::string& word : exchange.program.arguments) words.push_back(shell_word(word));
    return fmt::format("{}", fmt::join(words, " "));
  }
  const protocol::Invocation& invocation = exchange.call->invocation;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const protocol::Argument& argument = invocation.arguments[i];
    const bool is_a_number = argument.passing == protocol::Passing::value && argument.type.is_number();
    words.push_back(is_a_number ? names[i] + " = " + exact_number(argument.type, argument.value.data())
                                : names[i]);
  }
  return fmt::format("{}{}({})", invocation.name, invocation.is_launch ? "<<<...>>>" : "",
                     fmt::join(words, ", "));
}

std::vector<Grid> grids_of(const runs::Exchange& exchange, const std::vector<std::string>& names) {
  std::vector<Grid> grids;
  if (!exchange.program.input.empty()) grids.push_back(text_of("standard input", exchange.program.input));
  for (const auto& [name, content] : exchange.program.files) grids.push_back(text_of(name, content));
  for (std::vector<Series> rest = series_in(exchange, names); !rest.empty();) {
    const Series first = rest.front();
    const auto goes_with_it = [&](const Series& other) {
      return other.is_a_row() && other.count() == first.count() &&
             other.indices.data() == first.indices.data();
    };
    const auto end =
        first.is_a_row() ? std::stable_partition(rest.begin(), rest.end(), goes_with_it) : rest.begin() + 1;
    grids.push_back(first.is_a_row() ? rows_of({rest.begin(), end}) : matrix_of(first));
    grids.back().is_expected = !first.is_a_row() && !first.marks.empty() && !first.is_found;
    rest.erase(rest.begin(), end);
  }
  for (const ShownComparison& shown : exchange.comparisons) {
    if (!shown.is_text || (shown.agrees && lines_of(shown.found).size() > lines_shown)) continue;
    const auto file = std::ranges::find(exchange.files, shown.found, &FileSet::value_type::second);
    const std::string name = file == exchange.files.end() ? shown.name : file->first;
    grids.push_back(text_of("expected " + name, shown.expected, shown.expected_marks));
    grids.back().is_expected = true;
    grids.push_back(text_of("your " + name, shown.found, shown.marks));
  }
  return grids;
}

bool shows_all_of(std::string_view text, const runs::Exchange& exchange) {
  return lines_of(text).size() <= lines_shown &&
         std::ranges::count(exchange.comparisons, text, &ShownComparison::found) > 0;
}

std::vector<WrongMap> maps_of(const runs::Exchange& exchange, const std::vector<std::string>& names) {
  std::vector<WrongMap> maps;
  for (const ShownComparison& shown : exchange.comparisons) {
    if (!shown.agrees && !shown.is_text && shown.indices.empty() &&
        shown.marks.size() > shown.fields_per_element)
      maps.push_back(map_of(shown, name_of(shown, names)));
  }
  return maps;
}

}  // namespace cugrade::debugging
