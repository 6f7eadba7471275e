#include "report/profile_words.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/wording.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string in_unit(std::optional<double> value, grading::ProfileFigure::Unit unit) {
  using Unit = grading::ProfileFigure::Unit;
  if (!value) return "";
  if (unit == Unit::seconds) return feedback::length_of_time(*value);
  if (unit == Unit::bytes) return feedback::amount_of_bytes(*value);
  if (unit == Unit::share) return percent(*value);
  return *value >= 100 ? fmt::format("{:.0f}", *value) : fmt::format("{:.3g}", *value);
}

}  // namespace

Cells cells_of(const grading::ProfileFigure& figure) {
  return {figure.name, in_unit(figure.value, figure.unit), in_unit(figure.last, figure.unit),
          in_unit(figure.goal, figure.unit),
          !figure.goal               ? ""
          : figure.misses_its_goal() ? "too high"
                                     : "ok"};
}

std::vector<const protocol::LineProfile*> lines_worth_showing(const protocol::KernelProfile& kernel) {
  constexpr std::size_t most_lines = 8;
  std::vector<const protocol::LineProfile*> lines;
  for (const protocol::LineProfile& line : kernel.lines) {
    const bool reaches_memory = line.global_access || line.shared_access || line.atomics > 0;
    if (lines.size() < most_lines && line.where.line > 0 &&
        (reaches_memory || line.seconds >= 0.05 * kernel.seconds))
      lines.push_back(&line);
  }
  return lines;
}

Cells cells_of(const protocol::LineProfile& line, const protocol::KernelProfile& kernel,
               const FileSet& sources) {
  const bool is_in_one_file = std::ranges::all_of(
      lines_worth_showing(kernel),
      [&](const protocol::LineProfile* other) { return other->where.file == line.where.file; });
  const double idle = line.instructions > 0 ? 1 - line.active_lanes / line.instructions / 32 : 0;
  return {is_in_one_file ? std::to_string(line.where.line) : place_of(line.where),
          percent(line.seconds / kernel.seconds),
          feedback::per_request(line.global_loads, line.global_stores),
          feedback::per_request(line.shared_loads, line.shared_stores),
          idle >= 0.005 ? percent(idle) : "",
          source_at(line.where, sources)};
}

std::string heading_of(const feedback::Advice& advice) {
  const std::string place = place_of(advice.change.where);
  return fmt::format("{}{}: saves about {}", advice.title, place.empty() ? "" : " (" + place + ")",
                     feedback::length_of_time(advice.change.seconds_saved));
}

std::string source_at(const SourceLine& where, const FileSet& sources) {
  const auto file = sources.find(where.file);
  if (file == sources.end() || where.line < 1) return "";
  const std::vector<std::string_view> lines = lines_of(file->second);
  if (static_cast<std::size_t>(where.line) > lines.size()) return "";
  return on_one_line(shortened(trimmed(lines[where.line - 1]), 200));
}

}  // namespace cugrade::report
