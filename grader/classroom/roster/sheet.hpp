#pragma once

// CSV files as spreadsheets save them: commas, semicolons or tabs, any line ends, and perhaps a title above
// the header. Every mistake becomes an InputError with the file and the line.

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace cugrade {

struct Column {
  std::string_view name;
  /// Other headings that mean the same, as `letters_of` spells them, with spaces between.
  std::string_view synonyms;
};

struct SheetRow {
  /// "file:line".
  std::string place;
  /// By column name, trimmed. Empty cells are left out.
  std::map<std::string, std::string, std::less<>> cells;

  std::string operator[](std::string_view column) const;
  [[noreturn]] void reject(std::string_view reason) const;
};

/// How a sheet was saved, so that rows can be written to match.
struct SheetLayout {
  char separator = ',';
  /// The column at each position; empty where the heading is unknown.
  std::vector<std::string> columns;
};

struct Sheet {
  SheetLayout layout;
  /// The heading as written, under its column's name.
  SheetRow header;
  /// Headings that are no known column's, or that repeat one.
  std::vector<std::string> other_headings;
  /// The complaint about the first cell whose column has no heading; empty if there is none.
  std::string stray_cell;
  /// Without the empty ones.
  std::vector<SheetRow> rows;

  bool has(std::string_view column) const { return header.cells.contains(column); }
};

/// The header is the row, among the first, that names the most of `columns`.
Sheet parse_sheet(std::string_view bytes, const std::string& file_name, std::span<const Column> columns);
Sheet load_sheet(const Path& file, std::span<const Column> columns);

using Table = std::vector<std::vector<std::string>>;

/// Every row's cells, trimmed, for a file whose headings are not ours to know. Blank rows are left out, and
/// one whose quotation marks do not pair up has no cells.
Table load_table(const Path& file);

/// The sheet with `rows` below it, and with any column that they need after its last. The rest of the text
/// stays as it is, in UTF-8.
std::string with_rows_added(std::string_view bytes, const std::string& file_name,
                            std::span<const Column> columns, const std::vector<SheetRow>& rows);

/// One line of CSV, quoted where RFC 4180 asks for it.
std::string csv_line(const std::vector<std::string>& cells, char separator = ',');

/// A cell that no spreadsheet takes for a formula. Reading a sheet undoes it.
std::string text_cell(std::string_view text);

}  // namespace cugrade
