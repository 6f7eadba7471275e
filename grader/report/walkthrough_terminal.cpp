#include "report/walkthrough_terminal.hpp"

#include <fmt/color.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "report/walkthrough_words.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

using debugging::Entry;
using debugging::Grid;
using debugging::History;
using debugging::Walkthrough;

constexpr std::size_t width_of_a_file = 110;
constexpr std::size_t gap_between_grids = 4;

/// Lines of one width, which can stand beside others.
struct Panel {
  std::vector<std::string> lines;
  std::size_t width = 0;
};

/// In columns, as UTF-8's continuation bytes take none.
std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string blanks_after(std::string_view text, std::size_t width) {
  return std::string(width - std::min(width, width_of(text)), ' ');
}

std::string without_trailing_blanks(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

class WalkthroughText {
 public:
  explicit WalkthroughText(TerminalStyle style) : style_(style) {}

  std::string of(const Walkthrough& walk, const std::string& command) {
    add_heading(walk);
    text_ += for_terminal(walk.faults, style_);
    for (const debugging::RacePicture& race : walk.races) add_race(race);
    add_grids(walk.grids);
    for (const debugging::WrongMap& map : walk.maps) add_map(map);
    add_account(walk);
    for (const History& history : walk.histories) add_history(history);
    add_printing(walk);
    text_ += for_terminal(walk.warnings, style_);
    for (const std::string& note : walk.notes) text_ += wrapped(note, 0, 0, style_);
    if (!walk.options_to_follow.empty())
      text_ += fmt::format("To follow {}: {} {}\n", walk.thread_to_follow, on_one_line(command),
                           walk.options_to_follow);
    if (text_.ends_with("\n\n")) text_.pop_back();
    return text_;
  }

 private:
  std::string faint(std::string_view text) const { return painted(text, fmt::emphasis::faint, style_); }
  std::string bold(std::string_view text) const { return painted(text, fmt::emphasis::bold, style_); }
  std::string red(std::string_view text) const { return painted(text, fg(fmt::terminal_color::red), style_); }
  void add_line(std::string_view line) { text_ += without_trailing_blanks(fmt::format("  {}", line)) + '\n'; }
  void add_sentence(std::string_view sentence) { text_ += "  " + wrapped(sentence, 2, 4, style_); }

  void add_heading(const Walkthrough& walk) {
    const auto colour = walk.outcome == Walkthrough::Outcome::passed      ? fmt::terminal_color::green
                        : walk.outcome == Walkthrough::Outcome::undecided ? fmt::terminal_color::cyan
                                                                          : fmt::terminal_color::red;
    text_ += painted(headline_of(walk.outcome), fg(colour) | fmt::emphasis::bold, style_);
    text_ += walk.test.empty() ? "\n" : ' ' + bold(on_one_line(walk.test)) + '\n';
    for (const std::string& call : walk.calls) add_sentence(call);
    for (const std::string& launch : walk.launches) add_sentence(launch);
    text_ += '\n';
  }

  void add_race(const debugging::RacePicture& race) {
    const auto& [first, second] = race.sides;
    const std::string title = on_one_line("race on " + race.element);
    const std::size_t margin = width_of(title) + 3,
                      column = std::max<std::size_t>(first.thread.size(), 10) + 4;
    add_line(fmt::format("{}   {:<{}}{}", bold(title), first.thread, column, second.thread));
    add_line(fmt::format("{:<{}}{}", "  " + line_label(first.where), margin, first.deed));
    add_line(fmt::format("{:<{}}{}", "", margin, red(fmt::format("- - - {} - - -", race.gap))));
    add_line(fmt::format("{:<{}}{}", "  " + line_label(second.where), margin + column, second.deed));
    text_ += '\n';
  }

  /// A wrong value stands in brackets, and the others keep room for them.
  static std::string cell_text(const Entry& entry) {
    const std::string text = on_one_line(entry.text);
    return entry.look == Entry::Look::wrong ? '[' + text + ']' : ' ' + text + ' ';
  }

  Panel panel_of(const Grid& grid) const {
    std::size_t margin = 0, cell = 0, columns = grid.column_labels.size();
    for (const std::string& label : grid.row_labels)
      margin = std::max(margin, width_of(on_one_line(label)) + 1);
    for (const std::string& label : grid.column_labels) cell = std::max(cell, label.size() + 2);
    for (const std::vector<Entry>& row : grid.rows) {
      columns = std::max(columns, row.size());
      for (const Entry& entry : row) cell = std::max(cell, width_of(cell_text(entry)));
    }
    const std::string title = on_one_line(grid.title);
    Panel panel{.width = std::max(width_of(title), margin + cell * columns)};
    if (!title.empty()) panel.lines.push_back(bold(title) + blanks_after(title, panel.width));
    std::string labels(margin, ' ');
    for (const std::string& label : grid.column_labels) labels += fmt::format("{:>{}} ", label, cell - 1);
    if (!grid.column_labels.empty()) panel.lines.push_back(faint(labels) + blanks_after(labels, panel.width));
    for (std::size_t i = 0; i < grid.rows.size(); ++i) {
      const std::string label = i < grid.row_labels.size() ? on_one_line(grid.row_labels[i]) : "";
      std::string line = faint(label) + blanks_after(label, margin);
      for (const Entry& entry : grid.rows[i]) {
        const std::string text = cell_text(entry),
                          shown = entry.look == Entry::Look::plain ? text : red(text);
        line += grid.is_text ? shown + blanks_after(text, cell) : blanks_after(text, cell) + shown;
      }
      panel.lines.push_back(line + std::string(panel.width - margin - cell * grid.rows[i].size(), ' '));
    }
    return panel;
  }

  void add_panel(const Panel& panel) {
    for (const std::string& line : panel.lines) add_line(line);
    if (!panel.lines.empty()) text_ += '\n';
  }

  static Panel beside(Panel left, Panel right) {
    if (left.lines.empty()) return right;
    const std::size_t height = std::max(left.lines.size(), right.lines.size());
    left.lines.resize(height, std::string(left.width, ' '));
    right.lines.resize(height, std::string(right.width, ' '));
    for (std::size_t i = 0; i < height; ++i)
      left.lines[i] += std::string(gap_between_grids, ' ') + right.lines[i];
    return {left.lines, left.width + gap_between_grids + right.width};
  }

  // What was expected and what was found go on to a new row together, if both fit there.
  void add_grids(const std::vector<Grid>& grids) {
    const std::size_t room = (style_.columns > 0 ? style_.columns : width_of_a_file) - 2;
    const auto fits = [&](const Panel& left, const Panel& right) {
      return left.width + gap_between_grids + right.width <= room;
    };
    Panel row;
    for (std::size_t i = 0; i < grids.size(); ++i) {
      Panel next = panel_of(grids[i]);
      if (grids[i].is_expected && i + 1 < grids.size() && fits(next, panel_of(grids[i + 1])))
        next = beside(next, panel_of(grids[++i]));
      const bool stands_alone = grids[i].title.empty() || (i > 0 && grids[i - 1].title.empty());
      if (stands_alone || !fits(row, next)) add_panel(std::exchange(row, {}));
      row = beside(row, next);
    }
    add_panel(row);
  }

  void add_map(const debugging::WrongMap& map) {
    if (map.is_small) return;
    add_sentence(caption_of(map) + ':');
    const std::size_t margin = std::to_string(first_index_in(map, map.marks.size() - 1)).size() + 2;
    for (std::size_t i = 0; i < map.marks.size(); ++i) {
      std::string line = faint(fmt::format("{:>{}} ", first_index_in(map, i), margin));
      for (const char mark : map.marks[i]) line += ' ' + (mark == '.' ? faint(".") : red({&mark, 1}));
      add_line(line);
    }
    add_line(faint(fmt::format("{:{}}  . {}   x {}   ? {}", "", margin, meaning_of('.'), meaning_of('x'),
                               meaning_of('?'))));
    text_ += '\n';
  }

  void add_account(const Walkthrough& walk) {
    if (!walk.wrong_result) return;
    add_sentence(account_of(walk));
    const std::string detail = printable(walk.wrong_result->detail);
    for (const std::string_view line : lines_of(detail)) add_line(faint("> ") + std::string(line));
    for (const std::string& sentence : walk.origin) add_sentence(sentence);
    if (!walk.wrong_result->hint.empty()) add_sentence("Hint: " + walk.wrong_result->hint);
    text_ += '\n';
  }

  void add_history(const History& history) {
    add_line(bold(on_one_line(history.title) + ':'));
    std::vector<std::array<std::string, 5>> rows;
    std::array<std::size_t, 5> widths{};
    for (const History::Step& step : history.steps) {
      const auto& row = rows.emplace_back(std::array{
          line_label(step.where), step.actor, on_one_line(step.deed), on_one_line(step.element), step.value});
      for (std::size_t i = 0; i < (step.element.empty() ? 1 : row.size()); ++i)
        widths[i] = std::max(widths[i], width_of(row[i]));
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const History::Step& step = history.steps[i];
      std::string line;
      for (std::size_t j = 0; j < widths.size(); ++j) {
        if (widths[j] > 0 || !rows[i][j].empty())
          line += rows[i][j] + blanks_after(rows[i][j], widths[j]) + (j < 2 ? "  " : " ");
      }
      if (!step.remark.empty()) line += "  <- " + on_one_line(step.remark);
      line = without_trailing_blanks(line);
      add_line(step.is_alarming ? red(line) : step.element.empty() ? faint(line) : line);
    }
    if (history.is_cut || history.steps.empty())
      add_line(history.is_cut ? cut_history_note : empty_history_note);
    text_ += '\n';
  }

  // Student text never starts a line, so it cannot pass for a line of ours.
  void add_printing(const Walkthrough& walk) {
    if (walk.printed.empty() && walk.more_printed == 0) return;
    add_line(printed_heading);
    for (const std::string& line : walk.printed) add_line(faint("| ") + on_one_line(line));
    if (walk.more_printed > 0) add_line(rest_of_the_printing(walk));
    text_ += '\n';
  }

  TerminalStyle style_;
  std::string text_;
};

}  // namespace

std::string for_terminal(const Walkthrough& walk, const std::string& command, TerminalStyle style) {
  return WalkthroughText(style).of(walk, command);
}

}  // namespace cugrade::report
