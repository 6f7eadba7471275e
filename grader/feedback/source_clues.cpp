#include "feedback/source_clues.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "feedback/fact_words.hpp"
#include "feedback/facts.hpp"
#include "feedback/test_finding.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

using CodeLines = std::vector<std::string_view>;

bool says(std::string_view code, std::string_view part) { return code.find(part) != std::string_view::npos; }

std::string without_spaces(std::string_view code) { return replaced(std::string(code), " ", ""); }

/// With no `//` comments.
CodeLines code_lines_of(const std::string& file, const FileSet& sources) {
  const auto text = sources.find(file);
  CodeLines lines = text == sources.end() ? CodeLines() : lines_of(text->second);
  for (std::string_view& line : lines) line = line.substr(0, line.find("//"));
  return lines;
}

bool any_says(const CodeLines& lines, std::string_view part) {
  return std::ranges::any_of(lines, [&](std::string_view line) { return says(line, part); });
}

/// The nearest line with a `return`, from `last` back to the head of its function; or 0.
int return_up_to(int last, const CodeLines& lines) {
  for (int number = std::min<int>(last, static_cast<int>(lines.size())); number > 0; --number) {
    const std::string_view code = lines[number - 1];
    if (says(code, "return")) return number;
    if (says(code, "__global__") || says(code, "__device__")) break;
  }
  return 0;
}

void blame_early_return(Finding& finding, const CodeLines& lines) {
  const int line = return_up_to(finding.where.line, lines);
  if (line == 0) return;
  finding.message += fmt::format(" It probably left by the return at line {}.", line);
  finding.hint = stay_for_the_barrier;
  finding.related = {{finding.where.file, line}};
}

std::string_view name_at_start_of(std::string_view code) {
  const auto is_in_a_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return code.substr(0, std::ranges::find_if_not(code, is_in_a_name) - code.begin());
}

/// Whether the head of a function has `T* name` among its parameters, and not `T*& name`.
bool takes_pointer(std::string_view head, std::string_view name) {
  const std::string tight = without_spaces(head.substr(0, head.find('{')));
  return says(tight, fmt::format("*{},", name)) || says(tight, fmt::format("*{})", name));
}

/// `void make(float* p) { cudaMalloc(&p, bytes); }` leaves the caller's pointer as it was.
void blame_allocation_into_a_copy(Finding& finding, const CodeLines& lines) {
  std::string_view head;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view code = lines[i];
    if (!name_at_start_of(code).empty() && says(code, "(")) head = code;
    const std::size_t address = code.find('&', code.find("cudaMalloc"));
    const std::string_view name = address == code.npos ? "" : name_at_start_of(code.substr(address + 1));
    if (name.empty() || !takes_pointer(head, name)) continue;
    finding.hint = fmt::format(
        "The allocation at line {} sets only that function's own copy of '{}'. Take the pointer by "
        "reference, as in float*& {}, or return it.",
        i + 1, name, name);
    finding.related = {{finding.where.file, static_cast<int>(i + 1)}};
    return;
  }
}

/// What is wrong with the index on this line, if it is one of the usual slips.
std::string_view slip_in_index(std::string_view code, bool ignores_blocks) {
  const std::string tight = without_spaces(code);
  if (!says(tight, "threadIdx.x")) return "";
  if (ignores_blocks) return "This index does not use blockIdx, so every block works on the same elements.";
  if (says(tight, "blockIdx.x*gridDim.x") || says(tight, "gridDim.x*blockIdx.x"))
    return "gridDim counts the blocks, and blockDim the threads of each.";
  for (const char* slip : {"=blockIdx.x+threadIdx.x;", "=threadIdx.x+blockIdx.x;", "blockIdx.x+blockDim.x+",
                           "blockIdx.x*threadIdx.x", "threadIdx.x*blockIdx.x", "blockDim.x*threadIdx.x;"}) {
    if (says(tight, slip)) return "This gives several threads the same index, and skips others.";
  }
  return "";
}

bool lacks_some_results(const Finding& finding) {
  return (says(finding.message, never_written) || finding.message.starts_with("Nothing has written")) &&
         !says(finding.message, "; all ") && !finding.advisory;
}

/// Threads that share an index store equal values, which is no race, so only the missing results show it.
void blame_index(Finding& finding, const CodeLines& lines) {
  const bool ignores_blocks = !any_says(lines, "blockIdx") && !any_says(lines, "<<<1,");
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view slip = slip_in_index(lines[i], ignores_blocks);
    if (slip.empty()) continue;
    finding.where.line = static_cast<int>(i + 1);
    finding.hint =
        fmt::format("{} A thread's place in the grid is blockIdx.x * blockDim.x + threadIdx.x.", slip);
    return;
  }
}

/// For "expression has no effect", which covers many mistakes.
std::string hint_for_idle_expression(std::string_view code) {
  const std::string tight = without_spaces(code);
  if (says(tight, "__syncthreads;") || says(tight, "__syncwarp;") || says(tight, "Synchronize;"))
    return "With no (), this line calls nothing. Add the brackets.";
  if ((says(tight, "dim3") && says(tight, "=(")) || says(tight, "<<<(") ||
      (says(tight, "<<<") && says(tight, ",(")))
    return "In C++, (x, y) is just y. Write dim3(x, y).";
  return "";
}

}  // namespace

void add_clues_from_source(std::vector<Finding>& findings, const FileSet& sources) {
  for (Finding& finding : findings) {
    const CodeLines lines = code_lines_of(finding.where.file, sources);
    if (finding.where.line < 1 || static_cast<std::size_t>(finding.where.line) > lines.size()) continue;
    if (finding.hint == keep_all_threads_for_the_barrier) {
      blame_early_return(finding, lines);
    } else if (finding.hint == allocate_first) {
      blame_allocation_into_a_copy(finding, lines);
    } else if (finding.hint == give_locals_a_value && says(finding.message, "an element of") &&
               any_says(lines, "__syncthreads") && !any_says(lines, "__shared__")) {
      finding.hint =
          "Each thread has its own copy of this array. To share one in the block, declare it __shared__.";
    } else if (lacks_some_results(finding)) {
      blame_index(finding, lines);
    } else if (finding.kind == FindingKind::compiler_warning && says(finding.message, "has no effect")) {
      finding.hint = hint_for_idle_expression(lines[finding.where.line - 1]);
    }
  }
}

void drop_notes_on_early_returns(std::vector<Finding>& findings, const FileSet& sources) {
  std::erase_if(findings, [&](const Finding& finding) {
    if (!finding.advisory || finding.hint != keep_all_threads_for_the_barrier || finding.related.empty())
      return false;
    const SourceLine& exit = finding.related.front();
    return return_up_to(exit.line, code_lines_of(exit.file, sources)) != 0;
  });
}

}  // namespace cugrade::feedback
