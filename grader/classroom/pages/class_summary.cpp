#include "classroom/pages/class_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>

#include "report/wording.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

using report::on_one_line;

constexpr std::size_t bar_width = 20;
constexpr std::size_t list_width = 100;

/// Indented, in lines of a readable length.
std::string indented_list(const std::vector<std::string>& ids) {
  std::string text, line;
  for (const std::string& id : ids) {
    if (!line.empty() && line.size() + id.size() > list_width) text += "   " + std::exchange(line, "") + '\n';
    line += ' ' + id;
  }
  return text + "   " + line + '\n';
}

std::vector<std::string> students_who(const std::vector<Standing>& standings, const auto& qualifies) {
  std::vector<std::string> ids;
  for (const Standing& standing : standings) {
    if (qualifies(standing)) ids.push_back(standing.handin->student->id);
  }
  return ids;
}

std::string unmatched_section(const Classroom& classroom) {
  const auto unmatched = classroom.unmatched();
  if (unmatched.empty()) return "";
  std::string text = fmt::format("Unmatched, so not graded ({}):\n", unmatched.size());
  for (const Match* match : unmatched) {
    text += fmt::format("    '{}': {}\n", on_one_line(match->handle), on_one_line(match->doubt));
  }
  return text + "  Say whose each is with --match 'NAME=STUDENT', or 'NAME=ignore'; it is remembered.\n";
}

std::string held_section(const std::vector<Standing>& standings) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Standing& standing : standings) {
    if (standing.state == State::held) by_reason[standing.reason].push_back(standing.handin->student->id);
  }
  std::string text;
  for (const auto& [reason, ids] : by_reason) {
    text += fmt::format("No grade yet ({}): {}\n{}", ids.size(), on_one_line(reason), indented_list(ids));
  }
  if (std::ranges::any_of(standings, &Standing::awaits_release)) {
    text +=
        "  Correct staff.csv, grade another file with --patch STUDENT=PATH, or accept the grade with "
        "--release STUDENT.\n";
  }
  return text;
}

std::string lateness_section(const std::vector<Standing>& standings) {
  const auto late = students_who(standings, [](const Standing& one) { return one.handin->timing.is_late(); });
  std::string text = late.empty() ? "" : fmt::format("Late ({}):\n{}", late.size(), indented_list(late));
  const auto count_timed_by = [&](TimeSource source) {
    return std::count_if(standings.begin(), standings.end(), [&](const Standing& one) {
      return one.handin->due && one.handin->original != nullptr && one.handin->timing.source == source;
    });
  };
  if (const auto count = count_timed_by(TimeSource::commit)) {
    text += fmt::format("Timed by commit dates, which students can set: {}.\n", counted(count, "submission"));
  }
  if (const auto count = count_timed_by(TimeSource::unknown)) {
    text += fmt::format("Collected after the deadline with no time of their own, so taken as on time: {}.\n",
                        counted(count, "submission"));
  }
  return text;
}

std::string points_text(double score, double pending) {
  return pending > 0 ? fmt::format("{:g} + {:g} pending", score, pending) : fmt::format("{:g}", score);
}

void emit_text(YAML::Emitter& out, const char* key, std::string_view text) {
  out << YAML::Key << key << YAML::Value << YAML::DoubleQuoted << printable(text);
}

void emit_number(YAML::Emitter& out, const char* key, double number) {
  out << YAML::Key << key << YAML::Value << fmt::format("{:.10g}", number);
}

void emit_list(YAML::Emitter& out, const char* key, const auto& items, const auto& emit_keys) {
  out << YAML::Key << key << YAML::Value << (items.empty() ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
  for (const auto& item : items) {
    out << YAML::Flow << YAML::BeginMap;
    emit_keys(item);
    out << YAML::EndMap;
  }
  out << YAML::EndSeq;
}

}  // namespace

std::string progress_text(std::string_view activity, std::size_t done, std::size_t total,
                          std::chrono::duration<double> elapsed) {
  const std::size_t filled = total > 0 ? bar_width * done / total : 0;
  std::string text =
      fmt::format("{} [{:-<{}}] {}/{}", activity, std::string(filled, '#'), bar_width, done, total);
  if (done == 0 || done >= total) return text;
  const long left =
      std::lround(std::ceil(elapsed.count() * static_cast<double>(total - done) / static_cast<double>(done)));
  return text + (left < 60 ? fmt::format(", about {} s left", left)
                           : fmt::format(", about {} min {} s left", left / 60, left % 60));
}

std::string class_summary(const Classroom& classroom, const std::vector<Standing>& standings) {
  const auto in_state = [&](State state) {
    return students_who(standings, [&](const Standing& one) { return one.state == state; });
  };
  std::string text = unmatched_section(classroom) + held_section(standings);
  if (const auto missing = in_state(State::missing); !missing.empty()) {
    text += fmt::format("Missing ({}), exported as {}:\n{}", missing.size(),
                        name_of(classroom.settings().missing), indented_list(missing));
  }
  for (const bool has_work : {false, true}) {
    const auto lacking = students_who(standings, [&](const Standing& one) {
      const Attempt* attempt = one.handin->attempt;
      return attempt != nullptr && attempt->has_work == has_work &&
             std::ranges::count(attempt->findings, false, &Finding::advisory) > 0;
    });
    if (lacking.empty()) continue;
    text += fmt::format("{} to grade in what they handed in ({}):\n{}", has_work ? "Only a part" : "Nothing",
                        lacking.size(), indented_list(lacking));
  }
  text += lateness_section(standings);
  text += fmt::format("{}, {}: {} graded", classroom.record().assignment,
                      counted(standings.size(), "student"), in_state(State::graded).size());
  for (const State state : {State::held, State::missing, State::excused}) {
    if (const std::size_t count = in_state(state).size())
      text += fmt::format(", {} {}", count, name_of(state));
  }
  return text + ".\n";
}

std::string change_text(const ScoreChange& change) {
  std::vector<std::string> checks;
  for (const CheckTotal& after : change.after.checks) {
    const auto before = std::find_if(change.before.checks.begin(), change.before.checks.end(),
                                     [&](const CheckTotal& check) { return check.id == after.id; });
    const std::string was =
        before == change.before.checks.end() ? "new" : points_text(before->score, before->pending);
    const std::string is = points_text(after.score, after.pending);
    if (was != is) checks.push_back(fmt::format("{} {} -> {}", on_one_line(after.id), was, is));
  }
  return fmt::format("{} -> {}{}", points_text(change.before.score(), change.before.pending()),
                     points_text(change.after.score(), change.after.pending()),
                     checks.empty() ? "" : fmt::format(" ({})", fmt::join(checks, ", ")));
}

std::string changes_summary(const std::vector<ScoreChange>& changes) {
  if (changes.empty()) return "";
  std::string text = fmt::format("Scores that changed ({}):\n", changes.size());
  for (const ScoreChange& change : changes)
    text += fmt::format("    {}: {}\n", change.student, change_text(change));
  return text;
}

std::string class_yaml(const Classroom& classroom, const std::vector<Standing>& standings,
                       const std::vector<ScoreChange>& changes, std::size_t graded_now) {
  YAML::Emitter out;
  out << YAML::BeginMap;
  emit_number(out, "format", 1);
  emit_text(out, "assignment", classroom.record().assignment);
  emit_number(out, "graded_now", static_cast<double>(graded_now));
  emit_list(out, "students", standings, [&](const Standing& standing) {
    emit_text(out, "student", standing.handin->student->id);
    emit_text(out, "status", name_of(standing.state));
    emit_number(out, "raw_score", standing.raw);
    emit_number(out, "pending", standing.pending);
    emit_number(out, "late_penalty", standing.late_penalty);
    emit_number(out, "adjustment", standing.adjustment);
    if (standing.grade) emit_number(out, "grade", *standing.grade);
    if (!standing.reason.empty()) emit_text(out, "reason", standing.reason);
  });
  emit_list(out, "unmatched", classroom.unmatched(), [&](const Match* match) {
    emit_text(out, "name", match->handle);
    emit_text(out, "reason", match->doubt);
  });
  emit_list(out, "changed", changes, [&](const ScoreChange& change) {
    emit_text(out, "student", change.student);
    emit_number(out, "from", change.before.score());
    emit_number(out, "to", change.after.score());
  });
  out << YAML::EndMap << YAML::Newline;
  return out.c_str();
}

}  // namespace cugrade::classroom
