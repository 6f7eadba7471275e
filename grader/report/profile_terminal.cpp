#include "report/profile_terminal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/profile_words.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

std::string paragraph(std::string_view text, std::size_t indent, TerminalStyle style) {
  return std::string(indent, ' ') + wrapped(text, indent, indent, style);
}

/// `alignments` has < or > for each column. One with nothing under its heading is left out.
std::string in_columns(const std::vector<Cells>& rows, std::string_view alignments,
                       std::size_t most_letters) {
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < alignments.size(); ++column) {
    std::size_t width = 0;
    for (std::size_t row = 1; row < rows.size(); ++row) width = std::max(width, rows[row][column].size());
    if (width == 0) continue;
    width = std::max(width, rows[0][column].size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string& cell = rows[row][column];
      lines[row] += alignments[column] == '<' ? fmt::format("  {:<{}}", cell, width)
                                              : fmt::format("  {:>{}}", cell, width);
    }
  }
  std::string text;
  for (std::string& line : lines) {
    line.erase(line.find_last_not_of(' ') + 1);
    text += (most_letters == 0 ? line : shortened(line, most_letters)) + '\n';
  }
  return text;
}

std::string table_of_figures(const grading::Profile& profile) {
  std::vector<Cells> rows{{"", "this run", "last run", "goal", ""}};
  for (const grading::ProfileFigure& figure : profile.figures) rows.push_back(cells_of(figure));
  if (!profile.bounded.empty()) rows.push_back({std::string(bounded_heading) + ':', "", "", "", ""});
  for (const grading::ProfileFigure& figure : profile.bounded)
    rows.emplace_back(cells_of(figure)).front().insert(0, "  ");
  return rows.size() == 1 ? "" : in_columns(rows, "<>>><", 0) + '\n';
}

std::string lanes_in_columns(const protocol::WarpAccess& access) {
  constexpr unsigned first_lanes = 3;
  std::vector<Cells> rows{{"   lane"},
                          {access.is_store ? "   writes" : "   reads"},
                          {access.is_shared ? "   bank" : "   sector"}};
  unsigned shown = 0;
  for (unsigned lane = 0; lane < 32; ++lane) {
    const std::uint32_t rest = access.lanes >> lane;
    if ((rest & 1) == 0 || (++shown > first_lanes && rest != 1)) continue;
    for (Cells& row : rows) {
      if (shown > first_lanes + 1) row.emplace_back("...");
    }
    rows[0].push_back(std::to_string(lane));
    rows[1].push_back(on_one_line(feedback::place_of_lane(access, lane)));
    rows[2].push_back(
        std::to_string(access.is_shared ? access.offsets[lane] / 4 % 32 : access.offsets[lane] / 32));
  }
  return in_columns(rows, std::string(rows[0].size(), '<'), 0);
}

std::string section_on(const protocol::KernelProfile& kernel, const FileSet& sources, TerminalStyle style) {
  std::string text = fmt::format("{}: {} in {}\n", on_one_line(shortened(kernel.name, 100)),
                                 feedback::length_of_time(kernel.seconds), feedback::launches_of(kernel));
  for (const std::string& sentence : feedback::summary_of(kernel)) text += paragraph(sentence, 2, style);
  std::vector<Cells> rows{line_headings};
  for (const protocol::LineProfile* line : lines_worth_showing(kernel))
    rows.push_back(cells_of(*line, kernel, sources));
  return text + (rows.size() == 1 ? "" : '\n' + in_columns(rows, ">><<><", style.columns)) + '\n';
}

std::string section_on(const std::vector<feedback::Advice>& all, TerminalStyle style) {
  if (all.empty()) return paragraph(feedback::nothing_to_gain, 0, style);
  const feedback::Advice& first = all.front();
  std::string text = "Change this first\n" + paragraph(heading_of(first), 2, style) +
                     paragraph(on_one_line(first.cause), 2, style);
  if (first.access)
    text += paragraph(on_one_line(feedback::caption_of(*first.access)), 2, style) +
            lanes_in_columns(*first.access);
  text += paragraph(first.remedy, 2, style);
  for (std::size_t i = 1; i < all.size(); ++i)
    text += (i == 1 ? "\nOr else\n" : "") + paragraph(heading_of(all[i]), 2, style);
  return text;
}

}  // namespace

std::string for_terminal(const grading::Profile& profile, TerminalStyle style) {
  std::string text;
  if (profile.estimate) {
    text = fmt::format("{}: estimates for an {}\n\n{}", on_one_line(profile.title),
                       protocol::modelled_card::name, table_of_figures(profile));
    for (const protocol::KernelProfile& kernel : profile.estimate->kernels)
      text += section_on(kernel, profile.sources, style);
    text += section_on(profile.advice, style);
  }
  if (!profile.note.empty())
    text += (text.empty() ? "" : "\n") + paragraph(on_one_line(profile.note), 0, style);
  if (profile.faults.empty()) return text;
  return text + (text.empty() ? "" : "\nBut make it right before you make it fast:\n") +
         for_terminal(profile.faults, style);
}

}  // namespace cugrade::report
