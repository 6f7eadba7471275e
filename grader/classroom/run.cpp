#include "classroom/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>

#include "classroom/gradebook/staff_points.hpp"
#include "grading/tally.hpp"
#include "score/points.hpp"
#include "support/parallel.hpp"

namespace cugrade::classroom {
namespace {

constexpr std::size_t most_threads_per_check = 4;
/// A second try runs this many times fewer jobs, in case our own load left the points pending.
constexpr std::size_t calmer_by = 4;

Totals as_it_counts(const Totals& totals, const Classroom& classroom, const Handin& handin) {
  return with_staff_points(totals, classroom.record().checks, most_points_given(classroom, handin),
                           totals.error.empty());
}

bool is_worth_running(const Totals& totals, const Assignment& assignment, bool has_card) {
  if (!totals.error.empty()) return true;
  if (!has_card && totals.backend == Backend::gpu) return false;
  std::map<std::string, bool> is_pending;
  for (std::size_t i = 0; i < assignment.checks.size(); ++i) {
    const Check& check = assignment.checks[i];
    is_pending[check.id] = totals.checks[i].status == CheckStatus::pending;
    // Whether to run is up to the check that this one waits for.
    const bool waits = std::any_of(check.needs.begin(), check.needs.end(),
                                   [&](const Need& need) { return is_pending[need.id]; });
    const bool is_out_of_reach = check.kind == "manual" || (totals.checks[i].needs_gpu && !has_card);
    if (is_pending[check.id] && !waits && !is_out_of_reach) return true;
  }
  return false;
}

/// Rounded points, or none at all for a gate, may not tell on which side of a threshold the share lay.
bool leaves_a_need_in_doubt(const CheckScore& score, const Assignment& assignment) {
  const auto is_in_doubt = [&](const Need& need) {
    return need.id == score.id && std::abs(score.score - need.share * score.max_score) <= points_rounding;
  };
  return score.status == CheckStatus::partial &&
         std::ranges::any_of(assignment.checks, [&](const Check& check) {
           return std::ranges::any_of(check.needs, is_in_doubt);
         });
}

/// Hands out the card that has the fewest of our jobs.
class CardRota {
 public:
  explicit CardRota(const std::vector<toolchain::Card>& cards) : cards_(cards), jobs_(cards.size()) {}

  std::optional<toolchain::Card> take() {
    if (cards_.empty()) return std::nullopt;
    const std::lock_guard lock(mutex_);
    const auto quietest = std::min_element(jobs_.begin(), jobs_.end());
    ++*quietest;
    return cards_[quietest - jobs_.begin()];
  }

  void give_back(const std::optional<toolchain::Card>& card) {
    const std::lock_guard lock(mutex_);
    if (card) --jobs_[std::find(cards_.begin(), cards_.end(), *card) - cards_.begin()];
  }

 private:
  const std::vector<toolchain::Card>& cards_;
  std::mutex mutex_;
  std::vector<std::size_t> jobs_;
};

struct Job {
  const Handin* handin = nullptr;
  /// Of the score on disk, if that is for this hand-in.
  std::optional<Totals> totals;
  std::string failure;
};

/// What a further run on graded work need not do again, be it the grader's points or staff's.
class Resumption {
 public:
  Resumption(const Job& job, const Classroom& classroom, const Assignment& assignment)
      : assignment_(assignment),
        given_(most_points_given(classroom, *job.handin)),
        stored_(job.totals.value()),
        counting_(as_it_counts(stored_, classroom, *job.handin)),
        earlier_(load_score(classroom.folder(), *job.handin)) {}

  std::vector<CheckScore> settled() const {
    std::vector<CheckScore> settled;
    for (std::size_t i = 0; i < earlier_.checks.size(); ++i) {
      if (is_raised_by_staff(i)) {
        settled.push_back(with_points_of(counting_.checks[i], earlier_.checks[i]));
      } else if (stands(i)) {
        settled.push_back(earlier_.checks[i]);
      }
    }
    return settled;
  }

  /// Takes staff's points out of the new score again, and notes the needs that they met.
  void finish(Score& score) const {
    if (!score.error.empty()) return;
    for (std::size_t i = 0; i < score.checks.size(); ++i) {
      if (is_raised_by_staff(i)) {
        score.checks[i] = with_points_of(stored_.checks[i], earlier_.checks[i]);
      } else if (!stands(i)) {
        note_needs_met(assignment_.checks[i], score.checks[i]);
      }
    }
    grading::add_up(score);
  }

 private:
  static bool is_decided(const CheckTotal& check) {
    return check.status != CheckStatus::pending && check.status != CheckStatus::blocked;
  }

  bool is_staffs(std::size_t i) const {
    const auto points = given_.find(stored_.checks[i].id);
    return points != given_.end() && points->second.decides(assignment_.checks[i].points);
  }

  /// Lower points need no run: what they block is worked out when a score is read.
  bool is_raised_by_staff(std::size_t i) const {
    const CheckTotal &graders = stored_.checks[i], &staffs = counting_.checks[i];
    return is_staffs(i) &&
           (!is_decided(graders) || staffs.score > graders.score || staffs.status == CheckStatus::passed);
  }

  /// A blocked check does not stand: what blocked it may be about to change.
  bool stands(std::size_t i) const {
    return is_decided(stored_.checks[i]) && counting_.checks[i].status != CheckStatus::pending &&
           !leaves_a_need_in_doubt(earlier_.checks[i], assignment_);
  }

  void note_needs_met(const Check& check, CheckScore& score) const {
    for (const Need& need : check.needs) {
      const std::size_t i =
          std::ranges::find(assignment_.checks, need.id, &Check::id) - assignment_.checks.begin();
      if (is_staffs(i) && meets(counting_.checks[i], assignment_.checks[i].points, need))
        score.figures[std::string(met_by_staff_figure) + need.id] = 1;
    }
  }

  const Assignment& assignment_;
  GivenPoints given_;
  Totals stored_;
  Totals counting_;
  Score earlier_;
};

class ClassRun {
 public:
  ClassRun(const Classroom& classroom, const Assignment& assignment, const RunOptions& options)
      : classroom_(classroom), assignment_(assignment), options_(options), rota_(options.cards) {}

  void run(const std::vector<Job*>& jobs, std::size_t at_once) {
    const std::size_t threads =
        std::clamp<std::size_t>(at_once / std::max<std::size_t>(jobs.size(), 1), 1, most_threads_per_check);
    total_ += jobs.size();
    if (options_.progress && !jobs.empty()) options_.progress(done_, total_);
    // The first grade compiles the tests and runs the reference, for all. Meanwhile the others only build.
    std::atomic<std::size_t> next_to_build = jobs.size() > 2 * at_once ? 1 : jobs.size();
    parallel_for(jobs.size(), at_once, [&](std::size_t i) {
      for (std::size_t next = 0; i > 0 && (next = next_to_build++) < jobs.size();) build_ahead(*jobs[next]);
      const std::shared_ptr<void> however_it_ends(nullptr, [&](void*) { next_to_build = jobs.size(); });
      keep(*jobs[i], grade(*jobs[i], threads));
      const std::lock_guard lock(counting_);
      if (options_.progress) options_.progress(++done_, total_);
    });
  }

 private:
  void build_ahead(const Job& job) {
    const checks::Settings settings{.card = rota_.take()};
    options_.build_ahead(assignment_, classroom_.folder().snapshot_of(*job.handin->attempt), settings);
    rota_.give_back(settings.card);
  }

  Score grade(const Job& job, std::size_t threads) {
    const ClassRecord& record = classroom_.record();
    const checks::Settings settings{
        .card = rota_.take(),
        .seed = record.common_seed.value_or(record.seats.at(job.handin->owner).seed),
        .threads = threads,
        .is_one_of_many = threads == 1};
    std::optional<Resumption> resumption;
    if (job.totals && job.totals->error.empty()) resumption.emplace(job, classroom_, assignment_);
    Score score = options_.grade(assignment_, classroom_.folder().snapshot_of(*job.handin->attempt), settings,
                                 resumption ? resumption->settled() : std::vector<CheckScore>());
    rota_.give_back(settings.card);
    if (resumption) resumption->finish(score);
    return score;
  }

  /// A lost card or a full disk must not undo what was known.
  void keep(Job& job, const Score& score) const {
    job.failure = score.error;
    Totals totals = totals_of(score, job.handin->inputs);
    const auto pending_in = [&](const Totals& one) {
      return as_it_counts(one, classroom_, *job.handin).pending();
    };
    const bool is_worse = score.error.empty() ? job.totals && pending_in(totals) > pending_in(*job.totals)
                                              : exists(classroom_.folder().score_of(job.handin->owner));
    if (is_worse) return;
    save_score(classroom_.folder(), *job.handin, score);
    job.totals = std::move(totals);
  }

  const Classroom& classroom_;
  const Assignment& assignment_;
  const RunOptions& options_;
  CardRota rota_;
  std::mutex counting_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
};

}  // namespace

std::vector<const Handin*> work_left(const Classroom& classroom, const Assignment& assignment,
                                     const ScoreStore& scores, bool has_card) {
  std::vector<const Handin*> work;
  for (const Handin& handin : classroom.handins()) {
    if (!handin.is_own_work()) continue;
    const Totals* totals = scores.current(handin);
    if (totals == nullptr || is_worth_running(as_it_counts(*totals, classroom, handin), assignment, has_card))
      work.push_back(&handin);
  }
  return work;
}

bool move_to_version(const std::string& version, const ClassFolder& folder, const Assignment& assignment,
                     bool has_card) {
  ClassRecord record = folder.load();
  if (record.graded_by == version) return false;
  const Classroom classroom(folder, record);
  const ScoreStore scores(classroom);
  if (work_left(classroom, assignment, scores, has_card).empty()) return false;
  record.graded_by = version;
  folder.save(record);
  return std::ranges::any_of(classroom.handins(),
                             [&](const Handin& handin) { return scores.current(handin) != nullptr; });
}

std::vector<std::string> grade_class(const Classroom& classroom, const Assignment& assignment,
                                     const ScoreStore& scores, const std::vector<const Handin*>& work,
                                     const RunOptions& options) {
  std::vector<Job> jobs(work.size());
  std::vector<Job*> round;
  for (std::size_t i = 0; i < work.size(); ++i) {
    jobs[i].handin = work[i];
    if (const Totals* totals = scores.current(*work[i])) jobs[i].totals = *totals;
    round.push_back(&jobs[i]);
  }
  ClassRun run(classroom, assignment, options);
  run.run(round, options.jobs);
  std::erase_if(round, [&](const Job* job) {
    return !job->failure.empty() ||
           !is_worth_running(as_it_counts(job->totals.value(), classroom, *job->handin), assignment,
                             !options.cards.empty());
  });
  run.run(round, std::max<std::size_t>(options.jobs / calmer_by, 1));

  std::vector<std::string> failures;
  for (const Job& job : jobs) {
    if (!job.failure.empty()) failures.push_back(fmt::format("{}: {}", job.handin->owner, job.failure));
  }
  return failures;
}

}  // namespace cugrade::classroom
