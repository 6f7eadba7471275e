#include "feedback/remarks.hpp"

#include <string_view>
#include <utility>

namespace cugrade::feedback {
namespace {

constexpr std::string_view match_the_format =
    "Make each % of the format match its argument's type: %d, %f, %zu or %lld.";

/// All but the last nearly always mean a wrong result.
constexpr std::pair<std::string_view, std::string_view> hints_for_warnings[] = {
    {"is used before its value is set",
     "A local variable starts as garbage. Give it a value where you declare it."},
    {"missing return statement", "Return a value on every path through the function."},
    {"subscript out of range", "The last element of an array of n is at index n - 1."},
    {"cannot be directly",
     "Host code reaches such a variable only through cudaMemcpyToSymbol and cudaMemcpyFromSymbol."},
    {"where \"==\" may have been intended", "One = assigns, and two compare."},
    {"unsigned integer with zero",
     "An unsigned number is never negative. If this one can be, keep it in an int."},
    {"atomic on local memory",
     "An atomic needs memory that threads share. Declare the array __shared__, or use global memory."},
    {"format string conversion", match_the_format},
};

}  // namespace

Finding unchanged_starter() {
  return {.kind = FindingKind::submission,
          .message = "this is the starter, unchanged",
          .hint = "If you have worked on it, save, commit and push, and check the folder.",
          .advisory = true};
}

Finding line_directive(const SourceLine& where) {
  return {.kind = FindingKind::suspicious,
          .where = where,
          .message = "a #line directive can hide code from the checks",
          .hint = "Remove it.",
          .advisory = true};
}

Finding compiler_warning(const SourceLine& where, const std::string& text) {
  Finding finding{.kind = FindingKind::compiler_warning, .where = where, .message = text, .advisory = true};
  for (const auto& [words, hint] : hints_for_warnings) {
    if (text.find(words) != std::string::npos) finding.hint = hint;
  }
  return finding;
}

bool is_a_grave_warning(const Finding& finding) {
  return finding.kind == FindingKind::compiler_warning && !finding.hint.empty() &&
         finding.hint != match_the_format;
}

}  // namespace cugrade::feedback
