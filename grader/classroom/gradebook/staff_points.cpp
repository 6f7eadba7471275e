#include "classroom/gradebook/staff_points.hpp"

#include <algorithm>
#include <tuple>

#include "grading/tally.hpp"

namespace cugrade::classroom {
namespace {

using grading::Gate;

grading::Ruling ruling_of(const CheckTotal& total, double max_score) {
  return grading::ruling_from(with_points_of(total, {.max_score = max_score}));
}

CheckTotal settled_by_staff(const CheckOutline& outline, const StaffPoints& given) {
  const CheckStatus status = given.passed.value_or(given.points >= outline.max_score) ? CheckStatus::passed
                             : given.points > 0                                       ? CheckStatus::partial
                                                                                      : CheckStatus::failed;
  return {.id = outline.id, .status = status, .score = given.points, .note = "Staff gave these points."};
}

/// Goes through the checks in order, each after those that it needs.
class Review {
 public:
  explicit Review(const Totals& graded) : graded_(graded) {}

  void note_change(const CheckTotal& check, double max_score) {
    changed_[check.id] = ruling_of(check, max_score);
  }

  /// Nothing if the stored points stand.
  std::optional<CheckTotal> revised(const CheckTotal& stored, const CheckOutline& outline) const {
    Check affected{.needs = outline.needs};
    std::erase_if(affected.needs, [&](const Need& need) { return !changed_.contains(need.id); });
    const Gate gate = grading::gate_of(
        affected, [&](const std::string& id) -> const grading::Ruling& { return changed_.at(id); });
    if (gate.state == Gate::State::closed)
      return CheckTotal{.id = stored.id, .status = CheckStatus::blocked, .note = gate.reason};
    CheckTotal open{
        .id = stored.id, .pending = outline.max_score, .note = gate.reason, .needs_gpu = stored.needs_gpu};
    if (gate.state == Gate::State::undecided) return open;
    if (!is_out_of_date(stored, affected.needs)) return std::nullopt;
    open.note = outline.kind == "manual" ? "Staff enter these points."
                : graded_.backend == Backend::gpu
                    ? "Staff's points changed it; run `cugrade class` again, with a card."
                    : "Staff's points changed it; run `cugrade class` again.";
    return open;
  }

 private:
  bool is_out_of_date(const CheckTotal& stored, const std::vector<Need>& met_by_staff) const {
    const auto is_new = [&](const Need& need) {
      return std::ranges::count(stored.needs_met_by_staff, need.id) == 0;
    };
    const auto is_withdrawn = [&](const std::string& id) { return !changed_.contains(id); };
    const bool was_held_back =
        stored.status == CheckStatus::blocked || (stored.status == CheckStatus::pending && !stored.needs_gpu);
    return (was_held_back && std::ranges::any_of(met_by_staff, is_new)) ||
           std::ranges::any_of(stored.needs_met_by_staff, is_withdrawn);
  }

  const Totals& graded_;
  /// The checks whose points are not the stored ones.
  std::map<std::string, grading::Ruling> changed_;
};

}  // namespace

std::vector<const StaffDecisions*> decisions_on_work(const Classroom& classroom, const Handin& handin) {
  std::vector<const StaffDecisions*> all = {&classroom.decisions_on(handin.student->id)};
  for (const std::string& teammate : handin.team) {
    if (handin.attempt != nullptr) all.push_back(&classroom.decisions_on(teammate));
  }
  std::erase_if(all, [](const StaffDecisions* decisions) { return decisions->excused; });
  return all;
}

GivenPoints points_given_to(const Classroom& classroom, const Handin& handin) {
  GivenPoints given;
  for (const StaffDecisions* decisions : decisions_on_work(classroom, handin))
    given.insert(decisions->checks.begin(), decisions->checks.end());
  return given;
}

GivenPoints most_points_given(const Classroom& classroom, const Handin& handin) {
  GivenPoints most;
  for (const StaffDecisions* decisions : decisions_on_work(classroom, handin)) {
    for (const auto& [check, given] : decisions->checks) {
      StaffPoints& known = most.try_emplace(check, given).first->second;
      if (std::tie(given.points, given.passed) > std::tie(known.points, known.passed)) known = given;
    }
  }
  return most;
}

Totals with_staff_points(Totals totals, const std::vector<CheckOutline>& outlines, const GivenPoints& given,
                         bool is_graded) {
  Review review(totals);
  for (std::size_t i = 0; i < outlines.size(); ++i) {
    const CheckOutline& outline = outlines[i];
    const auto points = given.find(outline.id);
    std::optional<CheckTotal> revised;
    if (points != given.end() && points->second.decides(outline.max_score)) {
      revised = settled_by_staff(outline, points->second);
    } else if (is_graded) {
      revised = review.revised(totals.checks[i], outline);
    }
    if (!revised) continue;
    totals.checks[i] = *revised;
    review.note_change(*revised, outline.max_score);
  }
  return totals;
}

bool meets(const CheckTotal& total, double max_score, const Need& need) {
  const grading::Ruling ruling = ruling_of(total, max_score);
  const auto ruling_on = [&](const std::string& /*id*/) -> const grading::Ruling& { return ruling; };
  return grading::gate_of({.needs = {need}}, ruling_on).state == Gate::State::open;
}

CheckScore with_points_of(const CheckTotal& total, CheckScore score) {
  if (!total.note.empty() || total.status != score.status) score.note = total.note;
  score.status = total.status;
  score.score = total.score;
  score.pending = total.pending;
  return score;
}

}  // namespace cugrade::classroom
