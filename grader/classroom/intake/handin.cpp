#include "classroom/intake/handin.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "classroom/intake/likeness.hpp"
#include "classroom/intake/moodle.hpp"
#include "classroom/intake/questions.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

constexpr std::size_t most_files_named = 3;

struct Version {
  const Attempt* attempt = nullptr;
  const Submitter* submitter = nullptr;
  /// It counts because the newest work is late.
  bool is_fallback = false;
};

/// One student's own work, before partners are considered.
struct Member {
  const Student* student = nullptr;
  StaffDecisions decisions;
  std::vector<Version> versions;
  std::set<std::string> teammates;
  std::string doubt;
};

using Members = std::map<std::string, Member>;

void sort_by_arrival(std::vector<Version>& versions, const Calendar& calendar) {
  const auto arrival = [&](const Version& version) {
    const Attempt& attempt = *version.attempt;
    return lms_moment_of(attempt, calendar).value_or(attempt.collected);
  };
  std::stable_sort(versions.begin(), versions.end(),
                   [&](const Version& left, const Version& right) { return arrival(left) < arrival(right); });
}

Members members_of(const ClassRecord& record, const CourseSettings& settings, const StaffSheet& staff,
                   const std::vector<Match>& matches) {
  Members members;
  for (const Student& student : record.students) members[student.id].student = &student;
  const auto join = [&](const std::string& one, const std::string& other) {
    members.at(one).teammates.insert(other);
    members.at(other).teammates.insert(one);
  };
  for (const auto& [id, decisions] : staff) {
    members.at(id).decisions = decisions;
    for (const std::string& partner : decisions.partners) join(id, partner);
  }
  const auto is_fetched = [](const Submitter& submitter) { return submitter.origin == Origin::url; };
  const bool fetches = std::any_of(record.submitters.begin(), record.submitters.end(), is_fetched);
  std::map<std::pair<std::string, std::string>, std::string> first_of_team;
  for (const Match& match : matches) {
    for (const std::string& id : match.candidates) {
      members.at(id).doubt = fmt::format("'{}' may be theirs, and is unmatched", match.handle);
    }
    for (const std::string& id : match.students) {
      join(id, match.students.front());
      if (!match.team.empty())
        join(id, first_of_team.try_emplace({match.team, match.submitter->lms_id}, id).first->second);
      if (const std::string& upload = match.submitter->shared_upload; !upload.empty())
        join(id, first_of_team.try_emplace({upload, ""}, id).first->second);
      Member& member = members.at(id);
      const bool merges = !member.versions.empty();
      for (const Attempt& attempt : match.submitter->attempts)
        member.versions.push_back({&attempt, match.submitter});
      if (merges) sort_by_arrival(member.versions, settings.calendar);
      if (!match.submitter->problem.empty()) member.doubt = "not collected: " + match.submitter->problem;
    }
  }
  for (auto& [id, member] : members) {
    const bool awaited = fetches && !member.student->repository.empty() && member.versions.empty();
    if (awaited && member.doubt.empty()) member.doubt = "their repository has not been fetched yet";
  }
  return members;
}

/// `first` and everyone whom partners lead to, in the order of their ids.
std::vector<const Member*> team_of(const std::string& first, const Members& members) {
  std::set<std::string> ids = {first};
  for (std::vector<std::string> waiting = {first}; !waiting.empty();) {
    const Member& member = members.at(waiting.back());
    waiting.pop_back();
    for (const std::string& id : member.teammates) {
      if (ids.insert(id).second) waiting.push_back(id);
    }
  }
  std::vector<const Member*> team;
  team.reserve(ids.size());
  for (const std::string& id : ids) team.push_back(&members.at(id));
  return team;
}

/// Whether `upload` may be this assignment's, and `counted` another's: "lab2.cu" and "lab3.cu".
bool is_as_likely(const Attempt& upload, const Attempt& counted) {
  if (upload.likeness != Likeness::unsure || counted.likeness != Likeness::unsure)
    return upload.likeness < counted.likeness;
  return upload.archive != counted.archive && upload.saved_as != counted.saved_as &&
         !is_named_after(upload.saved_as, counted.saved_as) &&
         !is_named_after(counted.saved_as, upload.saved_as);
}

class Team {
 public:
  Team(std::vector<const Member*> members, const CourseSettings& settings)
      : members_(std::move(members)), settings_(settings) {
    for (const Member* member : members_) {
      extension_ = std::max(extension_, member->decisions.due);
      submitted_ = std::max(submitted_, member->decisions.submitted);
    }
    due_ = extension_ ? extension_ : settings.due;
  }

  const std::vector<const Member*>& members() const { return members_; }

  /// All but the student, which is the same for every member.
  Handin handin(const ClassRecord& record) const {
    Handin handin{.due = due_};
    const Member& owner = choose_owner(handin);
    handin.owner = owner.student->id;
    for (const Member* member : members_) {
      handin.team.push_back(member->student->id);
      const bool work_may_count = member == &owner || member->decisions.partners.empty();
      if (work_may_count && handin.doubt.empty()) handin.doubt = member->doubt;
    }
    const Version version = counted_version(owner);
    if (version.attempt != nullptr) {
      handin.original = handin.attempt = version.attempt;
      handin.timing = timing(version);
      add_remarks(handin, owner, version);
      ask_about_other_files(handin, owner, version);
      ask_about_worksheet(handin, version);
    }
    if (submitted_ && !version.is_fallback) handin.timing = staff_timing();
    if (submitted_ && came_after_staffs_time(owner, version))
      handin.questions.push_back(newer_work_question("'submitted'", *version.attempt));
    if (const auto seat = record.seats.find(handin.owner); seat != record.seats.end()) {
      apply_patch(handin, seat->second);
      if (handin.attempt != nullptr) handin.inputs = inputs_of(*handin.attempt, seat->second, record);
    }
    return handin;
  }

 private:
  Timing timing(const Version& version) const {
    if (const std::optional<Moment> time = time_in_worksheet(version))
      return timing_at(*time, TimeSource::lms, due_, settings_);
    return timing_of(*version.attempt, version.submitter->origin, due_, settings_);
  }

  /// Moodle's worksheet dates the last upload. That cannot be work which we had seen before then.
  std::optional<Moment> time_in_worksheet(const Version& version) const {
    if (version.submitter->origin != Origin::moodle || version.attempt != &version.submitter->attempts.back())
      return std::nullopt;
    const auto has_it = [&](const Member* member) {
      return std::ranges::count(member->versions, version.attempt, &Version::attempt) > 0;
    };
    const std::optional<WallTime> written =
        moodle_time_of(*(*std::ranges::find_if(members_, has_it))->student);
    if (!written) return std::nullopt;
    const Moment time = settings_.calendar.moment_of(*written);
    return time <= version.attempt->collected ? std::optional(time) : std::nullopt;
  }

  /// An old worksheet would lend the time of the earlier work to what replaced it.
  void ask_about_worksheet(Handin& handin, const Version& version) const {
    const Attempt& work = *version.attempt;
    const std::optional<Moment> time = time_in_worksheet(version);
    if (submitted_ || !time || !due_ || work.collected <= *due_ || time > work.absent) return;
    handin.questions.push_back({Question::About::work,
                                "this work replaced an earlier upload, whose time the worksheet may still "
                                "have; download the worksheet again",
                                work.work_digest()});
  }

  Timing staff_timing() const { return timing_at(submitted_.value(), TimeSource::staff, due_, settings_); }

  bool came_after_staffs_time(const Member& owner, const Version& counted) const {
    if (counted.attempt == nullptr || counted.attempt == owner.versions.front().attempt) return false;
    const Moment collected = counted.attempt->collected;
    const auto gave_it_before = [&](const Member* member) {
      return member->decisions.submitted && member->decisions.saved < collected;
    };
    return owner.versions.front().attempt->collected < collected &&
           std::ranges::any_of(members_, gave_it_before);
  }

  /// What Canvas calls late may be within an extension.
  bool is_surely_late(const Version& newest) const {
    const Timing known = submitted_ ? staff_timing() : timing(newest);
    return known.days_late > 0 || (known.late_by_unknown_days && !extension_);
  }

  /// A stray PDF, another assignment's file or the untouched starter never displaces real work, and handing
  /// the same work in again does not make it later.
  Version counted_version(const Member& member) const {
    std::vector<Version> versions = member.versions;
    const auto drop_unless_all = [&](const auto& is_lesser) {
      if (!std::ranges::all_of(versions, is_lesser)) std::erase_if(versions, is_lesser);
    };
    drop_unless_all([](const Version& version) { return !version.attempt->has_work; });
    drop_unless_all([](const Version& version) { return version.attempt->likeness == Likeness::other; });
    const auto same_work = [](const Version& left, const Version& right) {
      return left.attempt->has_work && left.attempt->archive == right.attempt->archive;
    };
    versions.erase(std::unique(versions.begin(), versions.end(), same_work), versions.end());
    if (versions.empty()) return {};
    if (settings_.resubmission == Resubmission::first) return versions.front();
    if (settings_.resubmission == Resubmission::latest_on_time && is_surely_late(versions.back())) {
      const auto on_time = std::find_if(versions.rbegin() + 1, versions.rend(),
                                        [&](const Version& version) { return !timing(version).is_late(); });
      if (on_time != versions.rend()) return {on_time->attempt, on_time->submitter, true};
    }
    return versions.back();
  }

  const Member& choose_owner(Handin& handin) const {
    std::vector<const Member*> workers, named;
    std::set<std::string> archives;
    for (const Member* member : members_) {
      const Attempt* attempt = counted_version(*member).attempt;
      if (attempt == nullptr || !attempt->has_work) continue;
      workers.push_back(member);
      archives.insert(attempt->archive);
      if (member->decisions.partners.empty()) named.push_back(member);
    }
    if (named.size() == 1 && archives.size() > 1) {
      handin.questions.push_back({Question::About::work,
                                  fmt::format("partners handed in different work, and only {}'s would count",
                                              named.front()->student->id),
                                  fmt::format("{}", fmt::join(archives, " "))});
      return *named.front();
    }
    if (archives.size() > 1) {
      handin.doubt =
          "partners handed in different work; in staff.csv, name as 'partner' only the one whose work counts";
    }
    const auto sooner = [&](const Member* left, const Member* right) {
      return timing(counted_version(*left)).days_late < timing(counted_version(*right)).days_late;
    };
    if (!workers.empty()) return **std::min_element(workers.begin(), workers.end(), sooner);
    const auto any = std::find_if(members_.begin(), members_.end(),
                                  [](const Member* member) { return !member->versions.empty(); });
    return any != members_.end() ? **any : *members_.front();
  }

  static void add_remarks(Handin& handin, const Member& owner, const Version& counted) {
    const Attempt& newest = *owner.versions.back().attempt;
    if (counted.attempt->has_work && !newest.has_work) {
      handin.remarks.emplace_back("the newest upload holds no work, so an earlier one counts");
    }
    if (counted.attempt->likeness != Likeness::other && newest.likeness == Likeness::other) {
      handin.remarks.emplace_back(
          "the newest upload looks like another assignment's, so an earlier one counts");
    }
    if (!newest.not_kept.empty())
      handin.remarks.push_back("too large to keep: " + listed(newest.not_kept, most_files_named));
    if (counted.submitter->vanished) {
      handin.remarks.emplace_back("their folder is gone, so what was collected earlier counts");
    }
  }

  /// Whether the rules would have counted `other`, had its files been the ones to grade.
  bool could_count(const Version& other, const Version& counted, bool is_later) const {
    if (other.attempt == counted.attempt || !counted.attempt->has_work) return true;
    if (settings_.resubmission == Resubmission::first) return !is_later;
    return is_later && (settings_.resubmission == Resubmission::latest || !timing(other).is_late());
  }

  void ask_about_other_files(Handin& handin, const Member& owner, const Version& counted) const {
    const auto ask = [&](const Attempt& upload, const std::string& text) {
      handin.questions.push_back(
          {Question::About::better_work, text, counted.attempt->archive + upload.work_digest()});
    };
    bool is_later = false, has_likelier = false;
    for (const Version& version : owner.versions) {
      const Attempt& upload = *version.attempt;
      has_likelier |= upload.has_work && is_as_likely(upload, *counted.attempt);
      if (could_count(version, counted, is_later)) {
        if (!upload.rivals.empty()) {
          ask(upload, fmt::format("{} in {} may be the answer, and is not graded",
                                  listed(upload.rivals, most_files_named),
                                  ungraded_folder(owner.student->id, upload).string()));
        }
        if (!upload.unread.empty())
          ask(upload, "the answer may be in what could not be read: " + upload.unread);
      }
      is_later |= &upload == counted.attempt;
    }
    if (has_likelier)
      ask(*counted.attempt,
          "the upload that counts may be for another assignment, and one in ungraded/ looks like this one's");
  }

  static void apply_patch(Handin& handin, const Seat& seat) {
    if (!seat.patch) return;
    if (seat.patch->replaces == (handin.original != nullptr ? handin.original->archive : "")) {
      handin.attempt = &seat.patch->copy;
      std::erase_if(handin.questions,
                    [](const Question& question) { return question.about == Question::About::better_work; });
    } else {
      handin.remarks.emplace_back("staff patched other work than what counts now, so the patch is not used");
    }
  }

  static std::string inputs_of(const Attempt& attempt, const Seat& seat, const ClassRecord& record) {
    Digest digest;
    digest.add(record.rubric_digest).add(attempt.archive);
    if (!record.graded_by.empty()) digest.add(record.graded_by);
    for (const Finding& finding : attempt.findings) digest.add(finding.advisory ? "" : "unusable");
    return digest.add(std::to_string(record.common_seed.value_or(seat.seed)))
        .add(std::to_string(seat.regrades))
        .hex();
  }

  std::vector<const Member*> members_;
  const CourseSettings& settings_;
  std::optional<Moment> extension_;
  std::optional<Moment> submitted_;
  std::optional<Moment> due_;
};

}  // namespace

Path ungraded_folder(const std::string& student, const Attempt& upload) {
  return Path("ungraded") / student / Digest().add(upload.archive).add(upload.others).hex().substr(0, 6);
}

std::vector<Handin> handins_of(const ClassRecord& record, const CourseSettings& settings,
                               const StaffSheet& staff, const std::vector<Match>& matches) {
  const Members members = members_of(record, settings, staff, matches);
  std::map<std::string, Handin> by_student;
  for (const auto& [id, member] : members) {
    if (by_student.contains(id)) continue;
    const Team team(team_of(id, members), settings);
    const Handin shared = team.handin(record);
    for (const Member* teammate : team.members()) {
      Handin& handin = by_student[teammate->student->id] = shared;
      handin.student = teammate->student;
      for (const Version& version : teammate->versions) handin.uploads.push_back(version.attempt);
    }
  }
  std::vector<Handin> handins;
  handins.reserve(by_student.size());
  for (auto& [id, handin] : by_student) handins.push_back(std::move(handin));
  complete_questions(handins, record, staff, matches);
  return handins;
}

}  // namespace cugrade::classroom
