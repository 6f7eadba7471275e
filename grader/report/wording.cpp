#include "report/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "feedback/repeats.hpp"
#include "score/points.hpp"
#include "support/text.hpp"

namespace cugrade::report {

std::string on_one_line(std::string_view text) {
  std::string safe = printable(text);
  std::replace(safe.begin(), safe.end(), '\n', ' ');
  return safe;
}

std::string place_of(const SourceLine& where) {
  if (where.file.empty() || where.line < 1) return on_one_line(where.file);
  return fmt::format("{}:{}", on_one_line(where.file), where.line);
}

std::string kind_of(const Finding& finding) {
  return fmt::format("{}{}", name_of(finding.kind), finding.advisory ? " (not charged)" : "");
}

std::string circumstances_of(const Finding& finding) {
  constexpr std::size_t tests_named = 4;
  std::vector<std::string> parts;
  if (!finding.tests.empty()) parts.push_back("in " + listed(finding.tests, tests_named));
  for (const SourceLine& other : finding.related) {
    if (other != finding.where && !other.file.empty()) parts.push_back("see also " + place_of(other));
  }
  return on_one_line(fmt::format("{}", fmt::join(parts, "; ")));
}

std::string note_of(const CheckScore& check) {
  const Figures& figures = check.figures;
  if (!figures.contains("time_ms")) return check.note;
  std::string speed = fmt::format("{:.4g} ms", figures.at("time_ms"));
  if (figures.contains("ratio")) speed += fmt::format(", {:.2f} times the reference", figures.at("ratio"));
  if (figures.contains("peak_share"))
    speed += fmt::format(", {:.0f}% of the card's peak", 100 * figures.at("peak_share"));
  return std::string(trimmed(speed + ". " + check.note));
}

std::string heading_of(const Score& score) {
  return on_one_line(
      fmt::format("{}, on {}{}", score.assignment,
                  score.environment.backend == Backend::gpu ? score.environment.device : "the CPU",
                  score.public_only ? ", public tests only" : ""));
}

std::string beside_the_points(const Score& score) {
  if (!score.public_only || score.pending == 0) {
    const std::string maximum = fmt::format("/ {:g}", score.max_score);
    return score.pending > 0 ? fmt::format("{}, and {:g} pending (provisional)", maximum, score.pending)
                             : maximum;
  }
  // A blocked check's points may prove to be hidden ones, so until nothing is lost the total here is unknown.
  if (!is_faultless(score)) return "so far. Fix what is listed to earn more.";
  return fmt::format("of the {:g} points that can be checked here", score.score);
}

std::string total_of(const Score& score) {
  if (score.status == ScoreStatus::error) return "No score: " + on_one_line(score.error);
  const bool reassures = score.pending > 0 && score.score > 0 && is_faultless(score);
  return fmt::format("Score: {:g} {}{}", score.score, beside_the_points(score),
                     reassures ? ". No point was lost." : "");
}

std::vector<Finding> findings_of(const Score& score) {
  std::vector<Finding> findings = score.findings;
  for (const CheckScore& check : score.checks) {
    findings.insert(findings.end(), check.findings.begin(), check.findings.end());
  }
  return findings;
}

std::string effect_of(const Finding& effect) {
  const std::string place = effect.where.line > 0 && effect.kind != FindingKind::wrong_result
                                ? " at " + place_of(effect.where)
                                : "";
  const std::string tests = effect.tests.empty() ? "" : " in " + listed(effect.tests, 2);
  return on_one_line(fmt::format("{}{}{}: {}", kind_of(effect), place, tests, effect.message));
}

bool lists_repeats_briefly(const feedback::Cause& cause) {
  return cause.repeats.size() > 2 || cause.finding.kind == FindingKind::unchecked_call ||
         cause.finding.kind == FindingKind::unchecked_launch;
}

std::vector<std::string> brief_repeats_of(const feedback::Cause& cause) {
  std::vector<Finding> groups;
  const auto reads_alike = [](const Finding& one, const Finding& other) {
    return one.message == other.message && one.where.file == other.where.file;
  };
  for (const Finding& repeat : cause.repeats) {
    Finding* const first =
        feedback::add_once(groups, {.where = repeat.where, .message = repeat.message}, reads_alike);
    if (first != nullptr && first->where != repeat.where) feedback::add_once(first->related, repeat.where);
  }
  std::vector<std::string> sentences;
  sentences.reserve(groups.size());
  for (const Finding& group : groups) {
    std::string places = place_of(group.where);
    for (const SourceLine& other : group.related) places += fmt::format(", {}", other.line);
    sentences.push_back(
        fmt::format("{}{}{}", places, places.empty() ? "" : ": ", on_one_line(group.message)));
  }
  return sentences;
}

std::string replay_command_of(const Finding& finding) {
  if (finding.replay.empty() || finding.advisory) return "";
  return "cugrade test " + on_one_line(shell_word(finding.replay));
}

CheckStatus shown_status(const CheckScore& check, const Score& score) {
  if (check.status != CheckStatus::pending) return check.status;
  if (has_lost_points(check)) return CheckStatus::failed;
  return score.public_only && check.score > 0 ? CheckStatus::passed : CheckStatus::pending;
}

double shown_maximum(const CheckScore& check, const Score& score) {
  const double here = in_hundredths(check.max_score - check.pending);
  return score.public_only && here > 0 ? here : check.max_score;
}

std::string checked_later(const Score& score) {
  std::vector<std::string> parts;
  for (const CheckScore& check : score.checks) {
    if (check.pending > 0) parts.push_back(fmt::format("{} ({:g})", on_one_line(check.id), check.pending));
  }
  if (!score.public_only || parts.empty() || score.status == ScoreStatus::error) return "";
  return fmt::format("Checked after you hand in: {:g} more point{}, for {}.", score.pending,
                     score.pending == 1 ? "" : "s", fmt::join(parts, ", "));
}

bool is_faultless(const Score& score) {
  return score.status != ScoreStatus::error && std::ranges::none_of(score.checks, has_lost_points);
}

}  // namespace cugrade::report
