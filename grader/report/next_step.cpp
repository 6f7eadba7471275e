#include "report/next_step.hpp"

#include <fmt/color.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <utility>

#include "report/wording.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

std::string marked_step(const Progress& progress, std::size_t index, TerminalStyle style) {
  const auto marked = [&](char mark, const fmt::text_style& look) {
    return painted(fmt::format("[{}] {}", mark, on_one_line(progress.steps()[index].title)), look, style);
  };
  const StepState state = progress.states()[index];
  if (state == StepState::done) return marked('x', fg(fmt::terminal_color::green));
  if (state == StepState::broken) return marked('!', fg(fmt::terminal_color::red));
  if (state == StepState::checked_later) return marked('?', fg(fmt::terminal_color::cyan));
  return index == progress.present_step() ? marked('>', fmt::emphasis::bold)
                                          : marked(' ', fmt::emphasis::faint);
}

struct Todo {
  SourceLine where;
  std::string text;
};

std::optional<Todo> find_todo(std::size_t number, const FileSet& files) {
  const std::string label = fmt::format("TODO {}", number);
  for (const auto& [name, text] : files) {
    int line_number = 0;
    for (const std::string_view line : lines_of(text)) {
      ++line_number;
      const std::size_t start = line.find(label), end = start + label.size();
      if (start == std::string_view::npos) continue;
      if (end == line.size() || std::isdigit(static_cast<unsigned char>(line[end])) == 0)
        return Todo{{name, line_number}, on_one_line(trimmed(line.substr(start)))};
    }
  }
  return std::nullopt;
}

}  // namespace

std::string steps_for_terminal(const Progress& progress, const FileSet& sources, const FileSet& starter,
                               TerminalStyle style) {
  std::vector<std::string> marks;
  marks.reserve(progress.steps().size());
  for (std::size_t i = 0; i < progress.steps().size(); ++i) marks.push_back(marked_step(progress, i, style));
  if (marks.empty()) return "";
  std::string text = fmt::format("{}\n", fmt::join(marks, "  "));
  if (progress.present_step() == marks.size()) return text + "  Every step is done.\n";
  for (const std::size_t number : progress.steps()[progress.present_step()].todos) {
    if (const auto own = find_todo(number, sources)) {
      text += "  " + wrapped(fmt::format("{} ({})", own->text, place_of(own->where)), 2, 4, style);
    } else if (const auto given = find_todo(number, starter)) {
      text += "  " + wrapped(given->text, 2, 4, style);
    }
  }
  return text;
}

std::string cause_for_terminal(const Progress& progress, const Score& score, TerminalStyle style) {
  std::optional<feedback::Cause> cause = progress.next_cause();
  if (const auto all = feedback::causes_of(score); !cause && !all.empty()) cause = all.front();
  if (!cause) return "";
  const std::size_t others =
      std::exchange(cause->repeats, {}).size() + std::exchange(cause->effects, {}).size();
  // A key does what the command would.
  cause->finding.replay.clear();
  std::string text = for_terminal({*cause}, style);
  if (others == 0) return text;
  text.pop_back();
  return text +
         painted(
             fmt::format("       = The same mistake probably explains {}.", counted(others, "more finding")),
             fmt::emphasis::faint, style) +
         "\n\n";
}

std::string standing_for_terminal(const Progress& progress, const Score& score, TerminalStyle style) {
  const auto line = [&](std::string_view sentence, const fmt::text_style& look = {}) {
    if (sentence.empty()) return std::string();
    const std::string lines = wrapped(sentence, 0, 0, style);
    return painted(trimmed(lines), look, style) + '\n';
  };
  std::string text;
  if (!progress.fixed().empty()) {
    text = line(fmt::format("Fixed since the last save: {}", fmt::join(progress.fixed(), ", ")),
                fg(fmt::terminal_color::green));
  }
  text += line(total_of(score), fmt::emphasis::bold);
  if (!is_faultless(score)) return text;
  text += line(checked_later(score));
  for (const CheckScore& check : score.checks) {
    if (check.kind == "speed" && !note_of(check).empty()) text += line(note_of(check));
  }
  return text;
}

std::vector<std::string> hints_of(const Progress& progress) {
  if (progress.present_step() == progress.steps().size()) return {};
  return progress.steps()[progress.present_step()].hints;
}

}  // namespace cugrade::report
