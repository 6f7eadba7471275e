#include "classroom/gradebook/standing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "classroom/gradebook/staff_points.hpp"
#include "score/points.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

std::string with_reason(const std::string& step, const std::string& reason) {
  const std::string sentence = reason.empty() ? step : fmt::format("{}: {}", step, reason);
  return sentence.ends_with('.') ? sentence : sentence + '.';
}

double penalty_on(double raw, const Handin& handin, const Classroom& classroom) {
  return in_hundredths(
      late_penalty(handin.timing.days_late, raw, classroom.record().max_score(), classroom.settings().late));
}

class Reckoning {
 public:
  Reckoning(const Classroom& classroom, const Handin& handin, const Totals* totals)
      : classroom_(classroom),
        handin_(handin),
        totals_(totals),
        own_(classroom.decisions_on(handin.student->id)) {}

  Standing standing(bool some_are_unmatched) {
    if (own_.excused) return {.handin = &handin_, .state = State::excused};
    if (handin_.attempt != nullptr && handin_.owner != handin_.student->id) {
      standing_.steps.push_back(
          fmt::format("This is the work that {} handed in for the team.", handin_.owner));
    }
    if (handin_.attempt != handin_.original) standing_.steps.emplace_back("Staff graded a corrected copy.");
    add_up_checks();
    const bool has_total = apply_total();
    const bool is_missing =
        handin_.attempt == nullptr && !has_total && !staff_gave_points_ && own_.adjustments.empty();
    const bool gives_zero = classroom_.settings().missing == MissingWork::zero;
    if (standing_.reason.empty() && (has_total || handin_.doubt.empty())) ask_questions(has_total);
    if (standing_.reason.empty() && !has_total)
      standing_.reason = why_the_score_is_open(some_are_unmatched && (gives_zero || !is_missing));
    const CourseSettings& settings = classroom_.settings();
    const bool time_matters =
        settings.late.charges() || settings.resubmission == Resubmission::latest_on_time;
    if (standing_.reason.empty() && handin_.timing.late_by_unknown_days && time_matters) {
      standing_.reason = "Canvas calls it late but gives no time; enter 'submitted' in staff.csv";
    }
    apply_penalty_and_adjustments();
    gather_comments();
    if (!standing_.reason.empty()) return standing_;
    standing_.state = is_missing ? State::missing : State::graded;
    if (!is_missing || gives_zero) standing_.grade = grade_with(0, standing_, classroom_);
    return standing_;
  }

 private:
  void add_up_checks() {
    const std::vector<CheckOutline>& outlines = classroom_.record().checks;
    const GivenPoints given = points_given_to(classroom_, handin_);
    const bool is_graded = totals_ != nullptr && totals_->error.empty();
    Totals totals = is_graded ? *totals_ : Totals();
    for (const CheckOutline& outline : outlines) {
      if (!is_graded) {
        totals.checks.push_back(handin_.attempt == nullptr
                                    ? CheckTotal{outline.id, CheckStatus::failed}
                                    : CheckTotal{.id = outline.id, .pending = outline.max_score});
      }
      if (const auto points = given.find(outline.id); points != given.end())
        add_step(outline, points->second);
    }
    totals = with_staff_points(std::move(totals), outlines, given, is_graded);
    staff_gave_points_ = !given.empty();
    standing_.raw = totals.score();
    standing_.pending = totals.pending();
    standing_.checks = std::move(totals.checks);
  }

  void add_step(const CheckOutline& outline, const StaffPoints& given) {
    standing_.steps.push_back(with_reason(
        given.passed
            ? fmt::format("Staff {} '{}'", *given.passed ? "passed" : "failed", outline.id)
            : fmt::format("Staff gave {:g} of {:g} for '{}'", given.points, outline.max_score, outline.id),
        given.reason));
  }

  bool apply_total() {
    const auto all = decisions_on_work(classroom_, handin_);
    const auto giver =
        std::ranges::find_if(all, [](const StaffDecisions* one) { return one->total.has_value(); });
    if (giver == all.end()) return false;
    standing_.reason = (*giver)->doubt;
    if (!standing_.reason.empty()) return true;
    const StaffPoints* total = &(*giver)->total.value();
    standing_.raw = total->points;
    standing_.pending = 0;
    standing_.steps.push_back(
        with_reason(fmt::format("Staff set the score to {:g}", total->points), total->reason));
    return true;
  }

  bool work_lost_points() const {
    const std::vector<CheckOutline>& outlines = classroom_.record().checks;
    for (std::size_t i = 0; i < outlines.size(); ++i) {
      const CheckScore check = with_points_of(standing_.checks[i], {.max_score = outlines[i].max_score});
      if (outlines[i].kind != "manual" && has_lost_points(check)) return true;
    }
    return false;
  }

  void ask_questions(bool has_total) {
    for (const Question& question : handin_.questions) {
      if (has_total && question.about != Question::About::decision) continue;
      if (question.about == Question::About::better_work && !work_lost_points()) continue;
      standing_.reason += (standing_.awaits_release ? "; " : "") + question.text;
      standing_.awaits_release = true;
    }
  }

  std::string why_the_score_is_open(bool work_may_be_unmatched) const {
    if (!handin_.doubt.empty()) return handin_.doubt;
    if (handin_.attempt == nullptr) {
      return work_may_be_unmatched ? "no work found, but an unmatched submission may be theirs" : "";
    }
    if (standing_.pending == 0) return "";
    if (totals_ == nullptr) return "not graded yet; run `cugrade class` again";
    if (!totals_->error.empty()) return "the grader failed: " + totals_->error;
    const auto open = std::find_if(standing_.checks.begin(), standing_.checks.end(),
                                   [](const CheckTotal& check) { return check.pending > 0; });
    return with_reason(fmt::format("'{}' is pending", open->id), open->note);
  }

  void apply_penalty_and_adjustments() {
    const std::size_t days = handin_.timing.days_late;
    standing_.late_penalty = penalty_on(standing_.raw, handin_, classroom_);
    if (days > 0) {
      standing_.steps.push_back(
          fmt::format("{} late: {:g} points off.", counted(days, "day"), standing_.late_penalty));
    }
    for (const StaffDecisions* decisions : own_and_by_cause()) {
      for (const StaffPoints& adjustment : decisions->adjustments) {
        standing_.adjustment = in_hundredths(standing_.adjustment + adjustment.points);
        standing_.steps.push_back(
            with_reason(fmt::format("Adjusted by {:+g}", adjustment.points), adjustment.reason));
      }
    }
  }

  std::vector<const StaffDecisions*> own_and_by_cause() const {
    std::vector<const StaffDecisions*> all = {&own_};
    if (totals_ == nullptr) return all;
    for (const FindingKind cause : totals_->causes) all.push_back(&classroom_.decisions_on(cause));
    return all;
  }

  void gather_comments() {
    std::vector<StaffComment>& comments = standing_.comments;
    for (const StaffDecisions* decisions : own_and_by_cause())
      comments.insert(comments.end(), decisions->comments.begin(), decisions->comments.end());
    for (const StaffDecisions* partners : decisions_on_work(classroom_, handin_)) {
      if (partners == &own_) continue;
      std::ranges::copy_if(partners->comments, std::back_inserter(comments),
                           [](const StaffComment& comment) { return !comment.is_personal; });
    }
  }

  const Classroom& classroom_;
  const Handin& handin_;
  const Totals* totals_;
  const StaffDecisions& own_;
  Standing standing_{&handin_};
  bool staff_gave_points_ = false;
};

}  // namespace

std::vector<Standing> standings_of(const Classroom& classroom, const ScoreStore& scores) {
  const bool some_are_unmatched = !classroom.unmatched().empty();
  std::vector<Standing> standings;
  for (const Handin& handin : classroom.handins()) {
    standings.push_back(Reckoning(classroom, handin, scores.current(handin)).standing(some_are_unmatched));
  }
  return standings;
}

double grade_with(double more, const Standing& standing, const Classroom& classroom) {
  const double max_score = classroom.record().max_score(), raw = standing.raw + more;
  const double points =
      std::max(0.0, raw - penalty_on(raw, *standing.handin, classroom) + standing.adjustment);
  return in_hundredths(max_score > 0 ? points * grade_scale(classroom) / max_score : points);
}

double grade_scale(const Classroom& classroom) {
  return classroom.settings().out_of.value_or(classroom.record().max_score());
}

}  // namespace cugrade::classroom
