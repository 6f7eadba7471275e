#include "classroom/intake/questions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace cugrade::classroom {
namespace {

/// A decision that judges one version of the work.
struct Judgement {
  std::string what;
  std::string value;
  bool is_adjustment = false;

  std::string key() const { return fmt::format("{}: {}", what, value); }
};

std::string points_for(const std::string& check) { return fmt::format("the points for '{}'", check); }

std::vector<Judgement> judgements_in(const StaffDecisions& decisions) {
  std::vector<Judgement> judgements;
  if (decisions.excused) return judgements;
  const auto value_of = [](const StaffPoints& given) {
    return fmt::format("{:g}{}", given.points, !given.passed ? "" : *given.passed ? " passed" : " failed");
  };
  for (const auto& [check, given] : decisions.checks)
    judgements.push_back({points_for(check), value_of(given)});
  if (decisions.total) judgements.push_back({"the total", value_of(*decisions.total)});
  if (decisions.submitted)
    judgements.push_back({"'submitted'", std::to_string(decisions.submitted->time_since_epoch().count())});
  for (const StaffPoints& given : decisions.adjustments)
    judgements.push_back({fmt::format("the adjustment of {:+g}", given.points), value_of(given), true});
  return judgements;
}

void ask_about_decisions(Handin& handin, const ClassRecord& record, const StaffSheet& staff) {
  const Attempt* newest = handin.original;
  for (const Attempt* upload : handin.uploads) {
    if (upload->may_hide_work() && upload->run > newest->run) newest = upload;
  }
  for (const std::string& teammate : handin.team) {
    const auto decisions = staff.find(teammate);
    const auto seat = record.seats.find(teammate);
    if (decisions == staff.end() || seat == record.seats.end()) continue;
    for (const Judgement& judgement : judgements_in(decisions->second)) {
      const auto decided = seat->second.decided.find(judgement.key());
      if (decided == seat->second.decided.end() || newest->run < decided->second) continue;
      // An adjustment is one student's own, and before any work it can only be about the student.
      const auto was_there = [&](const Attempt* upload) { return upload->run < decided->second; };
      if (judgement.is_adjustment &&
          (teammate != handin.student->id || std::ranges::none_of(handin.uploads, was_there)))
        continue;
      handin.questions.push_back(newer_work_question(judgement.what, *newest));
    }
  }
}

void drop_answered(Handin& handin, const ClassRecord& record) {
  const auto seat = record.seats.find(handin.student->id);
  std::set<std::string> known = seat == record.seats.end() ? std::set<std::string>() : seat->second.released;
  std::vector<Question> open;
  for (const Question& question : handin.questions) {
    if (known.insert(question.key()).second) open.push_back(question);
  }
  handin.questions = std::move(open);
}

}  // namespace

void date_decisions(ClassRecord& record, const StaffSheet& staff) {
  for (auto& [student, seat] : record.seats) {
    const auto earlier = std::exchange(seat.decided, {});
    const auto decisions = staff.find(student);
    if (decisions == staff.end()) continue;
    for (const Judgement& judgement : judgements_in(decisions->second)) {
      const auto known = earlier.find(judgement.key());
      // A sheet from before the first run is about what that run finds.
      seat.decided[judgement.key()] =
          known != earlier.end() ? known->second : std::max<std::uint64_t>(record.runs, 1);
    }
  }
}

bool came_after_points(const Attempt& work, const std::string& check, const Seat& seat) {
  const std::string start = Judgement{points_for(check)}.key();
  const auto decided = seat.decided.lower_bound(start);
  return decided != seat.decided.end() && decided->first.starts_with(start) && work.run >= decided->second;
}

Question newer_work_question(const std::string& what, const Attempt& work) {
  return {Question::About::decision, fmt::format("new work came after staff entered {}", what),
          work.work_digest()};
}

void complete_questions(std::vector<Handin>& handins, const ClassRecord& record, const StaffSheet& staff,
                        const std::vector<Match>& matches) {
  const bool has_teams = std::ranges::any_of(matches, [](const Match& match) { return !match.team.empty(); });
  for (Handin& handin : handins) {
    if (handin.original != nullptr) ask_about_decisions(handin, record, staff);
    if (handin.attempt == nullptr && has_teams) {
      handin.questions.push_back({Question::About::work,
                                  "no work found, but the download has teams' work without their members; "
                                  "name a 'partner' in staff.csv"});
    }
    drop_answered(handin, record);
  }
}

}  // namespace cugrade::classroom
