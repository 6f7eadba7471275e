#include "feedback/wrong_results.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

constexpr const char* end_hint =
    "Does the grid cover every element? Round the number of blocks up, and give copies their size in bytes.";
constexpr const char* edge_hint = "Check the bounds, and what the threads at an edge read.";
constexpr const char* index_hint = "Check how each thread works out its index.";
constexpr const char* by_hand_hint = "Work that element out by hand, and follow it through your code.";

struct PatternWords {
  /// The same for all patterns with the same likely cause.
  const char* family;
  std::string words;
  const char* hint;
};

std::string every(std::size_t step) {
  if (step <= 4) return step == 2 ? "every second" : step == 3 ? "every third" : "every fourth";
  return fmt::format("one in every {}", step);
}

std::string last_part(std::size_t rows, std::size_t columns) {
  if (columns == 0) return counted(rows, "row");
  return (rows == 0 ? "" : counted(rows, "row") + " and the last ") + counted(columns, "column");
}

PatternWords words_of(const Pattern& pattern) {
  using enum Pattern::Shape;
  const auto [shape, first, second] = pattern;
  const std::string how_many = first == 1 ? "" : fmt::format(" {}", first);
  switch (shape) {
    case all:
      return {"other", "all of them", by_hand_hint};
    case unwritten:
      return {"unwritten", "never written",
              "Check that the kernel is launched, that it stores its result, and that the result is copied "
              "back."};
    case sample:
      return {"other", "only a sample was compared", by_hand_hint};
    case last_rows_and_columns:
      return {"end", "only in the last " + last_part(first, second),
              "Round the grid up in both directions, and check both bounds."};
    case row:
    case column:
      return {"edge", fmt::format("only in {} {}", shape == row ? "row" : "column", first), edge_hint};
    case block_edges:
      return {"block edge", fmt::format("only near multiples of {}", first),
              "Those look like the edges of blocks. Check what the first and last threads of a block read "
              "and write."};
    case last_few:
      return {"end", "only the last" + how_many, end_hint};
    case from_index:
      return {"end", fmt::format("from index {} on", first), end_hint};
    case first_few:
      return {"edge", "only the first" + how_many, edge_hint};
    case range:
      return {"other",
              first == second ? fmt::format("only index {}", first)
                              : fmt::format("indices {} to {}", first, second),
              index_hint};
    case stride:
    case all_but_stride:
      return {"stride", (shape == stride ? "" : "all but ") + every(first), index_hint};
    case both_ends:
      return {"edge", "only at both ends", edge_hint};
    case scattered:
      break;
  }
  return {"other", "in no simple pattern", by_hand_hint};
}

std::string place_of(const WrongValues& values) {
  std::string place = values.name;
  if (values.columns > 0) {
    place += fmt::format("[row {}, column {}]", values.index / values.columns, values.index % values.columns);
  } else if (!values.is_scalar) {
    place += fmt::format("[{}]", values.index);
  }
  return values.field ? fmt::format("field {} of {}", *values.field + 1, place) : place;
}

/// The message holds no value that a test chose, so a hidden test may show it.
TestFinding open_finding(const std::string& message, std::string hint, std::string detail,
                         std::string cause) {
  return {
      {.message = message, .hint = std::move(hint), .detail = std::move(detail)}, message, std::move(cause)};
}

}  // namespace

std::string describe(const Pattern& pattern) { return words_of(pattern).words; }

TestFinding wrong_values(const WrongValues& values) {
  const PatternWords pattern = words_of(values.pattern);
  const std::string place = place_of(values);
  std::string extent;
  if (values.count > 1) {
    const bool adds_unwritten = values.are_all_unwritten && values.pattern.shape != Pattern::Shape::unwritten;
    extent =
        fmt::format("; {} of {} elements {} wrong: {}{}", values.wrong, values.count,
                    values.wrong == 1 ? "is" : "are", pattern.words, adds_unwritten ? ", never written" : "");
  }
  const std::string never_written = place + " was never written";
  return {{.message = fmt::format("{}, but should be {}{}",
                                  values.found ? place + " is " + *values.found : never_written,
                                  values.expected, extent),
           .hint = values.is_scalar ? "Try the smallest input that goes wrong, by hand." : pattern.hint},
          (values.found ? place + " is wrong" : never_written) + extent,
          pattern.family};
}

TestFinding wrong_length(const std::string& name, std::size_t found, std::size_t expected) {
  return open_finding(fmt::format("{} has {} values and should have {}", name, found, expected),
                      "Compare it with the handout's format.", "", "length");
}

TestFinding wrong_lines(const WrongLines& lines) {
  std::string message =
      lines.wrong == 0 ? lines.name : fmt::format("line {} of {} is wrong", lines.line, lines.name);
  if (lines.found_count != lines.expected_count) {
    message += fmt::format("{} has {} and should have {}", lines.wrong == 0 ? "" : "; it",
                           counted(lines.found_count, "line"), lines.expected_count);
  } else if (lines.expected_count > 1) {
    message += fmt::format("; {} of {} lines differ{}", lines.wrong, lines.expected_count,
                           lines.wrong == 1 ? "s" : "");
  }
  const auto shown = [](const std::string& line) { return line.empty() ? "(no more lines)" : line; };
  return open_finding(
      message, "Run the program on this input yourself, and compare it with the handout's format.",
      fmt::format("expected: {}\nfound:    {}\n", shown(lines.expected), shown(lines.found)), lines.name);
}

TestFinding wrong_bytes(const std::string& name, std::size_t first_wrong, std::size_t found_size,
                        std::size_t expected_size) {
  return open_finding(fmt::format("{} is wrong from byte {} on; it has {} bytes and should have {}", name,
                                  first_wrong, found_size, expected_size),
                      "Check the file's layout against the handout.", "", name);
}

TestFinding missing_number(const std::string& label, const std::string& excerpt) {
  return open_finding(
      fmt::format("no line of the output has a number after '{}'", label),
      "Print the lines that the handout shows, with their labels unchanged.",
      fmt::format("expected: {} <number>\nfound:\n{}", label, excerpt.empty() ? "(nothing)\n" : excerpt),
      label);
}

TestFinding too_few_numbers(std::size_t needed, std::size_t found, const std::string& excerpt) {
  return open_finding(
      fmt::format("the output has {} and should have at least {}", counted(found, "number"), needed),
      "Print the numbers that the handout asks for, in its order.",
      "found:\n" + (excerpt.empty() ? "(nothing)\n" : excerpt), "numbers");
}

TestFinding failed_assertion(const std::string& excerpt, const std::string& place) {
  return open_finding("a result is not what the test expects", "Compare it with what the handout asks for.",
                      excerpt, place);
}

}  // namespace cugrade::feedback
