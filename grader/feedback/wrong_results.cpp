#include "feedback/wrong_results.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

constexpr const char* end_hint =
    "The grid may be too small, or a bound too low. Round the number of blocks up, as (n + threads - 1) / "
    "threads.";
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

/// The end of an array may be wrong because no thread came to it, or because those that did went wrong.
PatternWords words_of(const Pattern& pattern, bool is_unwritten = false) {
  using enum Pattern::Shape;
  const auto [shape, first, second] = pattern;
  const std::string how_many = first == 1 ? "" : fmt::format(" {}", first);
  const char* const tail_hint = is_unwritten ? end_hint
                                             : "Look at what changes at the first wrong element: a new block "
                                               "may start there, or a last block that is only partly filled.";
  switch (shape) {
    case all:
      return {"other", "all of them", by_hand_hint};
    case unwritten:
      return {"unwritten", never_written, store_and_copy_back};
    case sample:
      return {"other", "only a sample was compared", by_hand_hint};
    case last_rows_and_columns:
      return {"end", "only in the last " + last_part(first, second),
              is_unwritten ? "The grid may not cover the matrix. Round it up in both directions, and check "
                             "that its x and y count what the kernel takes them for."
                           : "Check what the threads do in a tile that is only partly inside the matrix."};
    case row:
    case column:
      return {"edge", fmt::format("only in {} {}", shape == row ? "row" : "column", first), edge_hint};
    case block_edges:
      return {"block edge", fmt::format("only near multiples of {}", first),
              "Those look like the edges of blocks. Check what the first and last threads of a block read "
              "and write."};
    case last_few:
      return {"end", "only the last" + how_many, tail_hint};
    case from_index:
      return {"end", fmt::format("from index {} on", first), tail_hint};
    case first_few:
      return {"edge", "only the first" + how_many, edge_hint};
    case range:
      return {"other",
              first == second ? fmt::format("only index {}", first)
                              : fmt::format("indices {} to {}", first, second),
              by_hand_hint};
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
  // With no name of its own, it is "the result".
  const bool is_named = place.find(' ') == std::string::npos;
  if (values.columns > 0) {
    const std::string cell =
        fmt::format("row {}, column {}", values.index / values.columns, values.index % values.columns);
    place = is_named ? fmt::format("{}[{}]", place, cell) : fmt::format("{} of {}", cell, place);
  } else if (!values.is_scalar) {
    place = is_named ? fmt::format("{}[{}]", place, values.index)
                     : fmt::format("element {} of {}", values.index, place);
  }
  if (values.field && values.is_a_cuda_vector && is_named)
    return fmt::format("{}.{}", place, "xyzw"[*values.field]);
  return values.field ? fmt::format("field {} of {}", *values.field + 1, place) : place;
}

/// "3 of 1027 elements are wrong: only the last 3".
std::string how_many_are_wrong(const WrongValues& values, const std::string& pattern) {
  const bool is_one = values.wrong == 1;
  const std::string fault = values.are_all_unwritten
                                ? fmt::format("{} {}", is_one ? "was" : "were", never_written)
                                : fmt::format("{} wrong", is_one ? "is" : "are");
  if (values.wrong == values.count && values.pattern.shape != Pattern::Shape::sample)
    return fmt::format("all {} elements {}", values.count, fault);
  return fmt::format("{} of {} elements {}: {}", values.wrong, values.count, fault, pattern);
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
  const PatternWords pattern = words_of(values.pattern, values.are_all_unwritten);
  const std::string place = place_of(values);
  const std::string extent = values.count > 1 ? "; " + how_many_are_wrong(values, pattern.words) : "";
  const std::string unwritten = fmt::format("{} was {}", place, never_written);
  return {{.message = fmt::format("{}, but should be {}{}",
                                  values.found ? place + " is " + *values.found : unwritten, values.expected,
                                  extent),
           .hint = values.is_scalar ? "Try the smallest input that goes wrong, by hand." : pattern.hint},
          (values.found ? place + " is wrong" : unwritten) + extent,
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
      message, "Compare the two lines. If only their layout differs, follow the format in the handout.",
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
  // GoogleTest puts this line before the words of an ADD_FAILURE().
  constexpr std::string_view empty_lead = "Failed\n";
  TestFinding failure = open_finding("a result is not what the test expects",
                                     "Compare it with what the handout asks for.", excerpt, place);
  if (excerpt.starts_with(empty_lead) && lines_of(excerpt).size() == 2) {
    failure.finding.message = lines_of(excerpt)[1];
    failure.finding.detail.clear();
  }
  return failure;
}

}  // namespace cugrade::feedback
