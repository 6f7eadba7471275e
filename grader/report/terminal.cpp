#include "report/terminal.hpp"

#include <fmt/color.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "report/wording.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

// The width of "  hint = " and of a line number with its rule.
constexpr std::size_t margin_width = 9;

fmt::text_style look_of(CheckStatus status) {
  switch (status) {
    case CheckStatus::passed:
      return fg(fmt::terminal_color::green);
    case CheckStatus::partial:
      return fg(fmt::terminal_color::yellow);
    case CheckStatus::failed:
      return fg(fmt::terminal_color::red);
    case CheckStatus::pending:
      return fg(fmt::terminal_color::cyan);
    case CheckStatus::blocked:
      break;
  }
  return fmt::emphasis::faint;
}

// A sentence that starts at `column`. Its later lines start at `indent`.
// Student text never starts a line, so it cannot pass for a line of ours.
std::string quotation(std::string_view margin, std::string_view text, TerminalStyle style) {
  const std::string safe = printable(text);
  std::string block;
  for (const std::string_view line : lines_of(safe)) {
    block += fmt::format("{}{}\n", painted(margin, fmt::emphasis::faint, style), line);
  }
  return block;
}

std::string remark(const std::string& margin, std::string_view sentence, TerminalStyle style) {
  return sentence.empty() ? "" : margin + wrapped(sentence, margin_width, margin_width, style);
}

std::string finding_block(const Finding& finding, TerminalStyle style) {
  const auto colour = finding.advisory ? fmt::terminal_color::yellow : fmt::terminal_color::red;
  const std::string place = finding.where.file.empty() ? "" : place_of(finding.where) + ": ";
  const std::string kind = kind_of(finding) + ": ";
  return painted(place, fmt::emphasis::bold, style) + painted(kind, fg(colour), style) +
         wrapped(finding.message, place.size() + kind.size(), margin_width, style) +
         quotation(fmt::format("{:>6} | ", finding.where.line), finding.source, style) +
         quotation("       > ", finding.detail, style) + quotation(" staff > ", finding.staff_detail, style) +
         remark(painted("       = ", fmt::emphasis::faint, style), circumstances_of(finding), style);
}

std::string cause_block(const feedback::Cause& cause, TerminalStyle style) {
  const auto faint = [&](std::string_view margin) { return painted(margin, fmt::emphasis::faint, style); };
  const auto bright = [&](std::string_view margin) {
    return painted(margin, fg(fmt::terminal_color::cyan), style);
  };
  std::string block = finding_block(cause.finding, style);
  if (lists_repeats_briefly(cause)) {
    for (const std::string& repeat : brief_repeats_of(cause))
      block += remark(faint("  also = "), repeat, style);
  } else {
    for (const Finding& repeat : cause.repeats) block += finding_block(repeat, style);
  }
  block += remark(bright("  hint = "), cause.finding.hint, style);
  if (!cause.effects.empty()) block += remark(faint("       = "), effects_heading, style);
  for (const Finding& effect : cause.effects)
    block += remark(faint("       - "), effect_of(effect), style) +
             quotation(" staff > ", effect.staff_detail, style);
  if (!cause.finding.printed.empty())
    block += remark(faint("       = "), printed_heading, style) +
             quotation("       > ", cause.finding.printed, style);
  // Never wrapped, so that it can be pasted.
  return block + remark(bright("   run = "), replay_command_of(cause.finding), {.colour = style.colour});
}

std::string table_of(const Score& score, TerminalStyle style) {
  std::size_t width = 0, maximum_width = 5;
  for (const CheckScore& check : score.checks) {
    width = std::max(width, check.id.size());
    maximum_width = std::max(maximum_width, fmt::formatted_size("{:g} ", shown_maximum(check, score)));
  }
  std::string table;
  for (const CheckScore& check : score.checks) {
    const CheckStatus shown = shown_status(check, score);
    const std::string status = fmt::format("  {:<8} ", name_of(shown));
    const std::string points =
        fmt::format("{:<{}} {:>6g} / {:<{}g}", on_one_line(check.id), width, check.score,
                    shown_maximum(check, score), note_of(check).empty() ? 1 : maximum_width);
    const std::size_t column = status.size() + points.size();
    table += painted(status, look_of(shown), style) + points + wrapped(note_of(check), column, column, style);
  }
  return table;
}

}  // namespace

std::string painted(std::string_view text, const fmt::text_style& look, TerminalStyle style) {
  return style.colour && !text.empty() ? fmt::format(look, "{}", text) : std::string(text);
}

std::string wrapped(std::string_view sentence, std::size_t column, std::size_t indent, TerminalStyle style) {
  const std::string safe = on_one_line(sentence);
  std::string lines;
  for (std::string_view rest = safe; !rest.empty();) {
    std::string_view word = rest.substr(0, rest.find(' ', 1));
    rest.remove_prefix(word.size());
    if (style.columns > 0 && column + word.size() > style.columns && word.starts_with(' ')) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
      word.remove_prefix(1);
    }
    lines += word;
    column += word.size();
  }
  return lines + '\n';
}

TerminalStyle TerminalStyle::for_descriptor(int descriptor) {
  winsize window{};
  if (ioctl(descriptor, TIOCGWINSZ, &window) != 0) return {};
  const char* refusal = std::getenv("NO_COLOR");
  const char* kind = std::getenv("TERM");
  const bool is_dumb = kind != nullptr && std::string_view(kind) == "dumb";
  return {.colour = !is_dumb && (refusal == nullptr || *refusal == '\0'), .columns = window.ws_col};
}

std::string for_terminal(const std::vector<feedback::Cause>& causes, TerminalStyle style) {
  std::string text;
  for (const feedback::Cause& cause : causes) text += cause_block(cause, style) + '\n';
  return text;
}

std::string for_terminal(const std::vector<Finding>& findings, TerminalStyle style) {
  return for_terminal(feedback::causes_of(findings), style);
}

std::string for_terminal(const std::vector<Timer>& timers) {
  std::string text;
  for (const Timer& timer : timers) {
    std::vector<std::string_view> phases;
    phases.reserve(timer.covers.size());
    for (const Phase phase : timer.covers) phases.push_back(name_of(phase));
    if (phases.empty()) phases.emplace_back("no work on the card");
    text += fmt::format("  \"{}\" covers: {}\n", on_one_line(timer.label), fmt::join(phases, ", "));
  }
  return text;
}

// The table comes last, where the eye lands once the output has scrolled by.
std::string for_terminal(const Score& score, TerminalStyle style) {
  const std::string later = checked_later(score);
  return for_terminal(feedback::causes_of(score), style) +
         painted(heading_of(score), fmt::emphasis::bold, style) + '\n' + table_of(score, style) +
         painted(total_of(score), fmt::emphasis::bold, style) + '\n' +
         (later.empty() ? "" : wrapped(later, 0, 0, style));
}

}  // namespace cugrade::report
