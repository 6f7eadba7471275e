#include "report/github.hpp"

#include <fmt/core.h>

#include <cctype>
#include <random>

#include "report/terminal.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

// GitHub's limits: annotations of one level in a step, one annotation's text, and a release's body.
constexpr int annotations_shown = 10;
constexpr std::size_t annotation_bytes = 4000;
constexpr std::size_t summary_findings_bytes = 100'000;

// The runner obeys `##[name]` anywhere in a line, and `::name::` after any white space.
std::string without_commands(std::string_view text) {
  std::string safe;
  bool at_start = true;
  for (const char letter : text) {
    if (letter == '[' && safe.ends_with("##")) safe += ' ';
    if (letter == ':' && at_start) safe += "| ";
    safe += letter;
    at_start = letter == '\n' || (at_start && std::isgraph(static_cast<unsigned char>(letter)) == 0);
  }
  return safe;
}

std::string percent_encoded(std::string_view text, std::string_view special) {
  std::string encoded;
  for (const char letter : text) {
    const bool is_special = special.find(letter) != std::string_view::npos;
    encoded += is_special ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return encoded;
}

std::string workflow_command(std::string_view level, const std::string& place, std::string_view title,
                             std::string_view message) {
  return fmt::format(
      "::{} {}title={}::{}\n", level, place, title,
      percent_encoded(shortened(without_commands(printable(message)), annotation_bytes), "%\n"));
}

std::string place_properties(const SourceLine& where, const std::map<std::string, std::string>& paths) {
  if (where.file.empty()) return "";
  const std::string& path = paths.contains(where.file) ? paths.at(where.file) : where.file;
  std::string file = fmt::format("file={},", percent_encoded(without_commands(on_one_line(path)), "%:,"));
  // A cell's line is not that line of its notebook.
  if (where.line < 1 || lowercase(path).ends_with(".ipynb")) return file;
  return fmt::format("{}line={},", file, where.line);
}

// Only the first few are shown, so each cause comes before any repeat. Effects have no annotation of their
// own.
std::vector<feedback::Cause> most_telling_first(const Score& score) {
  std::vector<feedback::Cause> causes = feedback::causes_of(score), repeats;
  for (const feedback::Cause& cause : causes) {
    for (const Finding& repeat : cause.repeats) repeats.push_back({repeat});
  }
  causes.insert(causes.end(), repeats.begin(), repeats.end());
  return causes;
}

std::string annotation_text(const feedback::Cause& cause) {
  const Finding& finding = cause.finding;
  std::string text = finding.message;
  const std::string command = replay_command_of(finding);
  for (const std::string& more :
       {finding.hint, circumstances_of(finding), finding.detail, command.empty() ? "" : "Run: " + command}) {
    if (!more.empty()) text += '\n' + more;
  }
  if (!cause.effects.empty()) text += fmt::format("\n{}", effects_heading);
  for (const Finding& effect : cause.effects) text += "\n- " + effect_of(effect);
  return text;
}

std::string annotations_of(const Score& score, const std::map<std::string, std::string>& paths) {
  std::string commands;
  std::map<std::string_view, int> count_by_level;
  for (const feedback::Cause& cause : most_telling_first(score)) {
    const Finding& finding = cause.finding;
    const std::string_view level = finding.advisory ? "warning" : "error";
    if (++count_by_level[level] > annotations_shown) continue;
    commands += workflow_command(level, place_properties(finding.where, paths), kind_of(finding),
                                 annotation_text(cause));
  }
  return commands;
}

// Classroom has no word for pending, so those points are left out of the maximum rather than lost.
std::string points_annotations(const Score& score) {
  if (score.status == ScoreStatus::error)
    return workflow_command("error", "", "The grader failed", score.error);
  const double decided = score.max_score - score.pending;
  if (decided <= 0) return "";
  return workflow_command("notice", "", "Autograding complete",
                          fmt::format("Points {:g}/{:g}", score.score, decided)) +
         workflow_command("notice", "", "Autograding report",
                          fmt::format(R"({{"totalPoints":{:g},"maxPoints":{:g}}})", score.score, decided));
}

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : on_one_line(text)) {
    if (std::ispunct(static_cast<unsigned char>(letter)) != 0) escaped += '\\';
    escaped += letter;
    // Mentions, addresses and issue numbers become links even when escaped; a word joiner parts them.
    if (letter == '@' || letter == '#') escaped += "&#8288;";
  }
  return escaped;
}

std::string_view emoji_of(CheckStatus status) {
  switch (status) {
    case CheckStatus::passed:
      return ":white_check_mark:";
    case CheckStatus::partial:
      return ":warning:";
    case CheckStatus::failed:
      return ":x:";
    case CheckStatus::pending:
      return ":hourglass:";
    case CheckStatus::blocked:
      break;
  }
  return ":no_entry:";
}

// Unlike a fenced block, an indented one cannot be closed from inside.
std::string findings_as_code(const Score& score) {
  const std::string findings = for_terminal(feedback::causes_of(score), {.columns = 100});
  std::string block;
  for (const std::string_view line : lines_of(findings)) block += fmt::format("    {}\n", line);
  return shortened(block, summary_findings_bytes);
}

}  // namespace

std::string github_log(const Score& score, const std::map<std::string, std::string>& paths) {
  std::random_device entropy;
  const std::string token = fmt::format("report-{:08x}{:08x}{:08x}", entropy(), entropy(), entropy());
  return fmt::format("::stop-commands::{0}\n{1}::{0}::\n", token, without_commands(for_terminal(score, {}))) +
         annotations_of(score, paths) + points_annotations(score);
}

std::string github_summary(const Score& score) {
  const std::string later = checked_later(score);
  std::string summary = fmt::format("## {}\n\n{}\n\n| Check | Result | Points | Note |\n|---|---|--:|---|\n",
                                    markdown_text(total_of(score)),
                                    markdown_text(heading_of(score) + (later.empty() ? "" : ". " + later)));
  for (const CheckScore& check : score.checks) {
    summary += fmt::format("| {} | {} {} | {:g} / {:g} | {} |\n", markdown_text(check.id),
                           emoji_of(shown_status(check, score)), name_of(shown_status(check, score)),
                           check.score, shown_maximum(check, score), markdown_text(note_of(check)));
  }
  const std::string findings = findings_as_code(score);
  return findings.empty() ? summary : fmt::format("{}\n### What to fix\n\n{}\n", summary, findings);
}

std::string github_outputs(const Score& score) {
  return fmt::format("score={:g}\npending={:g}\nmax-score={:g}\npassed={}\n", score.score, score.pending,
                     score.max_score, is_faultless(score));
}

}  // namespace cugrade::report
