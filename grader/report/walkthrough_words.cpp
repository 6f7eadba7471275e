#include "report/walkthrough_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "support/text.hpp"

namespace cugrade::report {

std::string_view headline_of(debugging::Walkthrough::Outcome outcome) {
  using Outcome = debugging::Walkthrough::Outcome;
  switch (outcome) {
    case Outcome::passed:
      return "PASSED";
    case Outcome::faulty:
      return "UNSAFE";
    case Outcome::failed:
      return "FAILED";
    case Outcome::undecided:
      return "UNDECIDED";
    case Outcome::not_built:
      break;
  }
  return "NOT BUILT";
}

std::string caption_of(const debugging::WrongMap& map) {
  const std::string size =
      map.is_matrix ? fmt::format("{} x {}", map.rows, map.columns) : counted(map.elements, "element");
  const std::string mark = map.rows_per_mark > 1
                               ? fmt::format("{} x {} elements", map.rows_per_mark, map.columns_per_mark)
                               : counted(map.columns_per_mark, "element");
  return fmt::format("Where {} ({}) is wrong, with one mark for {}", map.name, size, mark);
}

std::size_t first_index_in(const debugging::WrongMap& map, std::size_t row) {
  return row * (map.is_matrix ? map.rows_per_mark : map.columns);
}

std::string_view meaning_of(char mark) {
  return mark == '.' ? "right" : mark == 'x' ? "wrong" : "never written";
}

std::string line_label(const SourceLine& where) {
  return where.line > 0 ? fmt::format("line {}", where.line) : "";
}

std::string account_of(const debugging::Walkthrough& walk) {
  if (!walk.wrong_result) return "";
  std::string message = walk.wrong_result->message;
  // Any other first word may be one of the student's names.
  for (const char* const opening : {"after ", "the ", "a ", "line ", "field ", "element ", "row "}) {
    if (message.starts_with(opening)) message[0] = static_cast<char>(std::toupper(message[0]));
  }
  return message.ends_with('.') ? message : message + '.';
}

std::string rest_of_the_printing(const debugging::Walkthrough& walk) {
  if (walk.more_printed == 0) return "";
  return fmt::format("and {}{}; --printed N shows the first N", walk.is_printing_cut ? "over " : "",
                     counted(walk.more_printed, "more line"));
}

}  // namespace cugrade::report
