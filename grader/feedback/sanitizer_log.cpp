#include "feedback/sanitizer_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "feedback/repeats.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

constexpr std::string_view log_prefix = "========= ";

struct Complaint {
  /// How its first line begins, and what else it says.
  std::string_view opening;
  std::string_view words;
  FindingKind kind;
  const char* hint;
};

constexpr Complaint complaints[] = {
    {"Invalid __", "is misaligned", FindingKind::misaligned, "Check pointers that you cast to a wider type."},
    {"Invalid __", "", FindingKind::out_of_bounds,
     "Compare the index with the array's length, and pass kernels only device memory that is not yet freed."},
    {"Program hit cudaErrorInvalidValue", "call to cudaMem", FindingKind::out_of_bounds,
     "Check the pointers, their order and the size in bytes."},
    {"Program hit cudaErrorInvalidValue", "call to cudaFree", FindingKind::use_after_free,
     "Free each allocation once, with the pointer that it returned."},
    {"Malloc/Free", "", FindingKind::use_after_free, "Free each allocation once."},
    {"Leaked", "", FindingKind::leak, "Free each allocation after its last use."},
    {"Uninitialized __", "", FindingKind::uninitialized_read, "Fill the memory before a kernel reads it."},
    {"Error: Race", "", FindingKind::race, "Put __syncthreads() between the two accesses."},
    {"Warning: Race", "", FindingKind::race, "Put __syncwarp() or __syncthreads() between the two accesses."},
    {"Barrier error", "", FindingKind::barrier_divergence,
     "Every thread of the block must reach the same __syncthreads(), and a mask must name its caller."},
};

/// The log's paragraphs, without the prefix of their lines.
std::vector<std::vector<std::string_view>> paragraphs_of(std::string_view log) {
  std::vector<std::vector<std::string_view>> paragraphs;
  for (std::string_view line : lines_of(log)) {
    if (!line.starts_with(log_prefix) || line.size() == log_prefix.size()) continue;
    line.remove_prefix(log_prefix.size());
    if (!line.starts_with(' ')) paragraphs.emplace_back();
    if (!paragraphs.empty()) paragraphs.back().push_back(trimmed(line));
  }
  return paragraphs;
}

/// The tool gives a file's name without its folder.
std::optional<SourceLine> place_in(std::string_view line, const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    const std::string lead = fmt::format(" in {}:", Path(file).filename().string());
    const std::size_t at = line.find(lead);
    if (at == line.npos) continue;
    SourceLine place{file};
    std::from_chars(line.data() + at + lead.size(), line.data() + line.size(), place.line);
    return place;
  }
  return std::nullopt;
}

std::optional<Finding> finding_in(const std::vector<std::string_view>& paragraph,
                                  const std::vector<std::string>& files) {
  const auto* complaint = std::ranges::find_if(complaints, [&](const Complaint& known) {
    return paragraph.front().starts_with(known.opening) &&
           std::ranges::any_of(paragraph,
                               [&](std::string_view line) { return line.find(known.words) != line.npos; });
  });
  if (complaint == std::end(complaints)) return std::nullopt;
  // What follows is an address, which differs from run to run.
  const std::string_view what = paragraph.front().substr(0, paragraph.front().find(" at "));
  Finding finding{.kind = complaint->kind, .hint = complaint->hint};
  finding.message = "compute-sanitizer: " + printable(shortened(what, 200));
  for (const std::string_view line : paragraph) {
    if (line.starts_with("by thread")) finding.message += ", " + printable(shortened(line, 80));
    const std::optional<SourceLine> place = place_in(line, files);
    if (line.starts_with("and ") && finding.kind == FindingKind::race && finding.related.empty()) {
      finding.message += " " + printable(shortened(line.substr(0, line.find(" at ")), 40));
      finding.related = {place.value_or(SourceLine())};
    } else if (place && finding.where.line == 0) {
      finding.where = *place;
    }
  }
  std::erase_if(finding.related,
                [&](const SourceLine& other) { return other.line == 0 || other == finding.where; });
  return finding;
}

}  // namespace

SanitizerReport read_sanitizer_log(std::string_view log, const std::vector<std::string>& files) {
  SanitizerReport report{.obstacle = "compute-sanitizer did not run to its end"};
  std::string failure;
  bool has_faulted = false;
  for (const std::vector<std::string_view>& paragraph : paragraphs_of(log)) {
    const std::string_view first = paragraph.front();
    const std::optional<Finding> finding = finding_in(paragraph, files);
    if (first.starts_with("ERROR SUMMARY") || first.starts_with("RACECHECK SUMMARY")) report.obstacle.clear();
    if (!finding && failure.empty() && (first.starts_with("Error") || first.starts_with("Internal")))
      failure = first;
    if (!finding) continue;
    has_faulted |= first.starts_with("Invalid __");
    // After a fault nothing can be freed, and what is allocated at no line of the student's is the worker's.
    if (finding->kind == FindingKind::leak && (has_faulted || finding->where.line == 0)) continue;
    add_once(report.findings, *finding, is_at_same_line);
  }
  if (!failure.empty())
    report.obstacle = fmt::format("compute-sanitizer said \"{}\"", printable(shortened(failure, 200)));
  return report;
}

}  // namespace cugrade::feedback
