#include "classroom/roster/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "classroom/roster/spelling.hpp"
#include "support/decoding.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

constexpr std::size_t largest_sheet_mb = 16;
constexpr int rows_searched_for_header = 30;
constexpr std::string_view formula_starts = "=+-@\t\r\n";

/// Reads RFC 4180 records one at a time.
class RecordReader {
 public:
  RecordReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  bool at_end() const { return rest_.empty(); }
  /// Where the next record starts.
  int line() const { return line_; }
  std::string_view rest() const { return rest_; }
  char separator() const { return separator_; }

  /// Nothing if its quotes do not pair up.
  std::optional<std::vector<std::string>> next() {
    std::vector<std::string> cells;
    do {
      while (skip(' ')) continue;
      const auto cell = skip('"') ? quoted_cell() : std::string(take_until_cell_ends());
      if (!cell) return std::nullopt;
      cells.push_back(*cell);
    } while (skip(separator_));
    skip('\r');
    skip('\n');
    ++line_;
    return cells;
  }

 private:
  bool skip(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_until_cell_ends() { return take_until(std::string{separator_, '\r', '\n'}); }

  std::optional<std::string> quoted_cell() {
    std::string cell;
    while (true) {
      cell += take_until("\"");
      if (!skip('"')) return std::nullopt;
      if (!skip('"')) break;
      cell += '"';
    }
    line_ += static_cast<int>(std::count(cell.begin(), cell.end(), '\n'));
    if (!trimmed(take_until_cell_ends()).empty()) return std::nullopt;
    return cell;
  }

  std::string_view rest_;
  char separator_;
  int line_ = 1;
};

std::string_view column_headed(std::string_view heading, std::span<const Column> columns) {
  const std::string word = letters_of(heading);
  if (word.empty()) return {};
  for (const Column& column : columns) {
    const std::string spellings = fmt::format(" {} {} ", letters_of(column.name), column.synonyms);
    if (spellings.find(' ' + word + ' ') != std::string::npos) return column.name;
  }
  return {};
}

/// A reader whose next record is the header.
std::optional<RecordReader> find_header(std::string_view text, std::span<const Column> columns) {
  std::optional<RecordReader> best;
  std::ptrdiff_t most_known = 0;
  for (const char separator : {',', ';', '\t'}) {
    RecordReader reader(text, separator);
    while (!reader.at_end() && reader.line() <= rows_searched_for_header) {
      const RecordReader before = reader;
      const auto cells = reader.next().value_or(std::vector<std::string>());
      const auto known = std::count_if(cells.begin(), cells.end(), [&](const std::string& cell) {
        return !column_headed(cell, columns).empty();
      });
      if (known <= most_known) continue;
      most_known = known;
      best = before;
    }
  }
  return best;
}

std::string cell_value(std::string_view cell) {
  std::string value = without_invisible_letters(cell);
  const bool guarded =
      value.size() > 1 && value[0] == '\'' && formula_starts.find(value[1]) != std::string::npos;
  return std::string(trimmed(guarded ? value.substr(1) : value));
}

void require_utf8(std::string_view text, const std::string& file_name) {
  if (text.starts_with("PK\3\4")) {
    throw InputError(fmt::format("{} is a workbook; save it as \"CSV UTF-8\"", file_name));
  }
  int number = 0;
  for (const std::string_view line : lines_of(text)) {
    ++number;
    if (is_utf8(line) && line.find('\0') == std::string_view::npos) continue;
    throw InputError(fmt::format("{}:{}: this is not text that cugrade can read; save it as \"CSV UTF-8\"",
                                 file_name, number));
  }
}

void read_header(const std::vector<std::string>& headings, std::span<const Column> columns, Sheet& sheet) {
  for (const std::string& heading : headings) {
    const std::string_view column = column_headed(heading, columns);
    const bool known = !column.empty() && sheet.header.cells.emplace(column, cell_value(heading)).second;
    sheet.layout.columns.emplace_back(known ? column : std::string_view());
    if (!known && !cell_value(heading).empty()) sheet.other_headings.push_back(cell_value(heading));
  }
}

std::size_t end_of_header(std::string_view text, std::span<const Column> columns) {
  RecordReader reader = find_header(text, columns).value();
  reader.next();
  return text.substr(0, text.size() - reader.rest().size()).find_last_not_of("\r\n") + 1;
}

}  // namespace

std::string SheetRow::operator[](std::string_view column) const {
  const auto cell = cells.find(column);
  return cell == cells.end() ? "" : cell->second;
}

void SheetRow::reject(std::string_view reason) const {
  throw InputError(fmt::format("{}: {}", place, printable(reason)));
}

Sheet parse_sheet(std::string_view bytes, const std::string& file_name, std::span<const Column> columns) {
  const std::string text = decoded_text(bytes);
  require_utf8(text, file_name);
  std::optional<RecordReader> reader = find_header(text, columns);
  if (!reader) {
    throw InputError(
        fmt::format("{}: no header row; it needs a column such as '{}'", file_name, columns[0].name));
  }
  const auto place = [&] { return fmt::format("{}:{}", file_name, reader->line()); };
  Sheet sheet{.layout = {reader->separator()}, .header = {place()}};
  const std::vector<std::string> headings = reader->next().value();
  read_header(headings, columns, sheet);
  const std::vector<std::string>& layout = sheet.layout.columns;
  while (!reader->at_end()) {
    SheetRow row{place()};
    const auto cells = reader->next();
    if (!cells) row.reject("a quotation mark is not closed where its cell ends");
    for (std::size_t i = 0; i < cells->size(); ++i) {
      const std::string value = cell_value((*cells)[i]);
      if (value.empty()) continue;
      if (i >= layout.size()) {
        row.reject("this row has more cells than the header; put a cell that holds a comma in quotes");
      }
      if (!layout[i].empty()) row.cells.emplace(layout[i], value);
      if (sheet.stray_cell.empty() && cell_value(headings[i]).empty()) {
        sheet.stray_cell = fmt::format("{}: '{}' stands under no heading", row.place, value);
      }
    }
    if (!row.cells.empty() && row.cells != sheet.header.cells) sheet.rows.push_back(std::move(row));
  }
  return sheet;
}

Sheet load_sheet(const Path& file, std::span<const Column> columns) {
  return parse_sheet(read_users_file(file, largest_sheet_mb), file.string(), columns);
}

Table load_table(const Path& file) {
  const std::string text = decoded_text(read_users_file(file, largest_sheet_mb));
  require_utf8(text, file.string());
  const auto cells_near_the_top = [&](char separator) {
    std::size_t count = 0;
    for (RecordReader reader(text, separator); !reader.at_end() && reader.line() <= rows_searched_for_header;)
      count += reader.next().value_or(std::vector<std::string>()).size();
    return count;
  };
  Table table;
  for (RecordReader reader(text, std::ranges::max({',', ';', '\t'}, {}, cells_near_the_top));
       !reader.at_end();) {
    const std::optional<std::vector<std::string>> record = reader.next();
    std::vector<std::string> cells = record.value_or(std::vector<std::string>());
    bool is_blank = record.has_value();
    for (std::string& cell : cells) {
      cell = cell_value(cell);
      is_blank &= cell.empty();
    }
    if (!is_blank) table.push_back(std::move(cells));
  }
  return table;
}

std::string with_rows_added(std::string_view bytes, const std::string& file_name,
                            std::span<const Column> columns, const std::vector<SheetRow>& rows) {
  SheetLayout layout = parse_sheet(bytes, file_name, columns).layout;
  std::string text = decoded_text(bytes);
  // Without the mark, Excel would not take it for UTF-8.
  const std::string mark = text == bytes ? "" : "\xEF\xBB\xBF";
  for (const Column& column : columns) {
    const auto uses_it = [&](const SheetRow& row) { return row.cells.contains(column.name); };
    if (std::ranges::count(layout.columns, column.name) > 0 || std::ranges::none_of(rows, uses_it)) continue;
    text.insert(end_of_header(text, columns), layout.separator + layout.columns.emplace_back(column.name));
  }
  const std::string line_end = text.find('\r') == std::string::npos ? "\n" : "\r\n";
  if (!text.ends_with('\n') && !text.ends_with('\r')) text += line_end;
  for (const SheetRow& row : rows) {
    std::vector<std::string> cells;
    cells.reserve(layout.columns.size());
    for (const std::string& column : layout.columns) cells.push_back(text_cell(row[column]));
    text += replaced(csv_line(cells, layout.separator), "\r\n", line_end);
  }
  return mark + text;
}

std::string csv_line(const std::vector<std::string>& cells, char separator) {
  std::string line;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) line += separator;
    // A spreadsheet may be set to split at semicolons or tabs too.
    const bool quoted = cell.find_first_of(",;\t\"\r\n") != std::string::npos;
    if (quoted) line += '"';
    for (const char letter : cell) line.append(letter == '"' ? 2 : 1, letter);
    if (quoted) line += '"';
  }
  return line + "\r\n";
}

std::string text_cell(std::string_view text) {
  const std::string safe = printable(trimmed(text));
  return !safe.empty() && formula_starts.find(safe[0]) != std::string::npos ? '\'' + safe : safe;
}

}  // namespace cugrade
