#include "classroom/intake/enrol.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

#include "classroom/intake/questions.hpp"
#include "classroom/intake/zip.hpp"
#include "classroom/roster/sheet.hpp"
#include "classroom/roster/spelling.hpp"
#include "rubric/case_files.hpp"
#include "rubric/test_sources.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

constexpr Column name_columns[] = {{"submitted_as", ""}, {"student", ""}};

bool is_a_sheet(const Path& path) {
  const std::string ending = lowercase(path.extension().string());
  return !is_directory(path) &&
         (ending == ".csv" || ending == ".tsv" || ending == ".txt" || ending == ".xlsx");
}

std::pair<std::string, std::string> split_at(std::size_t equals, const std::string& text,
                                             std::string_view form) {
  if (equals == std::string::npos) throw InputError(fmt::format("'{}' is not of the form {}", text, form));
  return {std::string(trimmed(text.substr(0, equals))), std::string(trimmed(text.substr(equals + 1)))};
}

/// Small enough for every JSON and YAML reader, too large to search.
std::uint64_t secret_seed() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>(1, std::uint64_t{1} << 52)(entropy);
}

std::string work_of(const Submitter& submitter, const Attempt& attempt) {
  return Digest().add(submitter.name).add(submitter.lms_id).add(attempt.work_digest()).hex();
}

/// Their whole paths.
std::set<Path> files_of_cases(const Assignment& assignment) {
  std::set<Path> paths;
  for (const Check& check : assignment.checks) {
    if (const SmallRun* run = small_run_of(check)) {
      for (const auto& [name, path] : run->sources) paths.emplace(path);
    }
    const TestSelection* selection = selection_of(check);
    if (selection == nullptr) continue;
    for (const ProgramCase& program_case : selection->cases) {
      for (const auto& [name, path] : program_case.data) paths.emplace(path);
      for (const Content& content : contents_of(program_case)) paths.emplace(content.file);
    }
  }
  paths.erase(Path());
  return paths;
}

class Registrar {
 public:
  Registrar(const Enrolment& request, const Assignment& assignment, const ClassFolder& folder)
      : request_(request),
        assignment_(assignment),
        folder_(folder),
        collector_(assignment, folder, request.clock) {}

  void run() {
    open_record();
    read_roster();
    read_remembered_names();
    // Before collecting, so that it answers nothing that staff have not seen.
    if (!request_.releases.empty()) release();
    if (request_.forget_earlier) record_.submitters.clear();
    if (!request_.submissions.empty()) collect();
    // A mistake in what follows must not lose the time of collection.
    save();
    if (!request_.matches.empty()) remember_names();
    collect_as_of_deadlines();
    apply_patches_and_regrades();
    const Classroom classroom(folder_, record_);
    date_decisions(record_, classroom.staff());
    ++record_.runs;
    save();
    list_work_to_mark(classroom);
  }

 private:
  void open_record() {
    if (folder_.has_record() || request_.submissions.empty()) {
      record_ = folder_.load();
      // Release 0.1.0 did not count its runs.
      record_.runs = std::max<std::uint64_t>(record_.runs, 1);
    }
    this_run_ = record_.runs;
    if (!record_.assignment.empty() && record_.assignment != assignment_.name) {
      throw InputError(fmt::format("{} holds the class for '{}'; give each assignment its own --out",
                                   folder_.root().string(), record_.assignment));
    }
    record_.assignment = assignment_.name;
    record_.title = assignment_.title;
    record_.course = request_.course;
    record_.rubric_digest = rubric_digest_of(assignment_);
    record_.checks.clear();
    for (const Check& check : assignment_.checks)
      record_.checks.push_back({check.id, check.kind, check.points, check.needs});
    if (request_.seed) record_.common_seed = request_.seed;
    for_each_version(
        [&](const std::string& work, Attempt& version) { earlier_runs_.emplace(work, version.run); });
    settings_ = settings_for(record_, folder_);
  }

  void read_roster() {
    const Path given = is_a_sheet(request_.submissions) ? request_.submissions : request_.roster;
    if (!given.empty()) {
      if (!request_.roster.empty() && given != request_.roster) {
        throw InputError(fmt::format("{} is the roster already; leave out --roster", given.string()));
      }
      if (!is_regular_file(given))
        throw InputError(
            fmt::format("the roster {} must be a file, which later runs read again", given.string()));
      record_.roster = weakly_canonical(absolute(given));
      record_.roster_is_own = true;
    } else if (record_.roster_is_own && !exists(Path(record_.roster))) {
      return;
    } else if (!record_.roster_is_own) {
      record_.roster = settings_.roster.empty() ? Path() : request_.course / settings_.roster;
    }
    if (!record_.roster.empty()) record_.students = load_roster(record_.roster, settings_.email_domain);
  }

  /// Beside the roster: it serves every assignment, and is as private.
  Path names_file() const {
    const Path roster = record_.roster;
    return roster.empty() ? folder_.root() / "names.csv"
                          : roster.parent_path() / (roster.stem().string() + "-names.csv");
  }

  void read_remembered_names() {
    if (!record_.roster.empty() && !exists(Path(record_.roster))) return;
    record_.remembered_names.clear();
    if (!exists(names_file())) return;
    for (const SheetRow& row : load_sheet(names_file(), name_columns).rows) {
      if (row.cells.size() != 2) row.reject("each row needs 'submitted_as' and 'student'");
      const std::string student =
          row["student"].find('@') == std::string::npos ? slug_of(row["student"]) : row["student"];
      const auto [entry, is_new] = record_.remembered_names.emplace(folded(row["submitted_as"]), student);
      if (entry->second != student)
        row.reject(fmt::format("a row above gives this name to '{}'", entry->second));
    }
  }

  void remember_names() {
    const std::vector<Match> matches = match_submitters(record_, settings_, {});
    const Directory directory(record_.students);
    for (const std::string& text : request_.matches) {
      const auto [name, student] = split_at(text.rfind('='), text, "NAME=STUDENT");
      const bool is_forgotten = student.empty() && record_.remembered_names.erase(folded(name)) > 0;
      if (is_forgotten) continue;
      const std::string handle = folded(handle_meant_by(name, matches));
      if (student.empty()) {
        record_.remembered_names.erase(handle);
      } else if (handle.starts_with("group-") && student != ignored_name) {
        throw InputError(
            fmt::format("'{}' is another team in the next assignment; enter it as 'submitted_as' in {}", name,
                        folder_.staff_sheet().string()));
      } else {
        const bool as_typed = student == ignored_name || record_.roster.empty();
        record_.remembered_names[handle] = as_typed ? slug_of(student) : directory.require(student).id;
      }
    }
    std::string text = csv_line({"submitted_as", "student"});
    for (const auto& [name, student] : record_.remembered_names) text += csv_line({text_cell(name), student});
    write_atomically(names_file(), text);
    save();
  }

  void release() {
    const Classroom classroom(folder_, record_);
    const Directory directory(record_.students);
    const auto answer = [&](const Handin& handin) {
      const auto seat = record_.seats.find(handin.student->id);
      if (seat == record_.seats.end()) return;
      for (const Question& question : handin.questions) seat->second.released.insert(question.key());
    };
    for (const std::string& student : request_.releases) {
      if (student == "all") {
        std::ranges::for_each(classroom.handins(), answer);
        continue;
      }
      for (const std::string& teammate : classroom.handin_of(directory.require(student).id).team)
        answer(classroom.handin_of(teammate));
    }
  }

  void collect() {
    const Path given = weakly_canonical(absolute(request_.submissions));
    if (!exists(given))
      throw InputError(fmt::format("there is no file or folder {}", request_.submissions.string()));
    Path found_in = given;
    if (is_a_sheet(given)) {
      deliveries_ = deliveries_from(record_.students, given.parent_path());
    } else {
      if (!is_directory(given)) unpack(given, unpacked_.emplace().path());
      const Path top = unpacked_ ? unpacked_->path() : given;
      const Path inner = without_wrapper(top, unpacked_.has_value());
      if (inner != top) found_in /= inner.filename();
      refuse_single_submission(inner);
      deliveries_ = deliveries_in(inner, assignment_.files, folder_.root());
    }
    if (deliveries_.empty()) {
      throw InputError(fmt::format(
          "{} {}", request_.submissions.string(),
          is_a_sheet(given) ? "has no 'repository' column with git URLs" : "holds no submission"));
    }
    std::vector<std::size_t> attempts_before;
    attempts_before.reserve(record_.submitters.size());
    for (const Submitter& submitter : record_.submitters)
      attempts_before.push_back(submitter.attempts.size());
    collector_.collect(deliveries_, printable(found_in.string()), record_, request_.threads,
                       request_.progress);
    drop_renamed_submitters(std::move(attempts_before));
  }

  void refuse_single_submission(const Path& folder) const {
    if (!is_regular_file(folder / assignment_.files.front())) return;
    throw InputError(
        fmt::format("{} has {} at its top, as one submission does; give the folder that holds all of them",
                    request_.submissions.string(), assignment_.files.front()));
  }

  /// A folder that is gone takes no work with it, unless it was nobody's and the work is back under another
  /// name. Nor does a name stay that an earlier release misread.
  void drop_renamed_submitters(std::vector<std::size_t> attempts_before) {
    const Entries entries(deliveries_);
    std::set<std::string> newly_collected;
    attempts_before.resize(record_.submitters.size());
    for (std::size_t i = 0; i < attempts_before.size(); ++i) {
      const std::vector<Attempt>& attempts = record_.submitters[i].attempts;
      if (attempts.size() > attempts_before[i]) newly_collected.insert(attempts.back().archive);
    }
    std::vector<Submitter> kept;
    for (const Match& match : match_submitters(record_, settings_, {})) {
      const Submitter& submitter = *match.submitter;
      const std::vector<Attempt>& attempts = submitter.attempts;
      const bool is_someones = !record_.roster.empty() && !match.students.empty() && !attempts.empty();
      if (!is_someones && entries.supersede(submitter)) continue;
      const bool holds_the_only_copy = std::ranges::any_of(attempts, &Attempt::has_work) &&
                                       !newly_collected.contains(attempts.back().archive);
      if (!submitter.vanished || is_someones || holds_the_only_copy) kept.push_back(submitter);
    }
    record_.submitters = std::move(kept);
  }

  /// A commit after the deadline may have left the work as it was, and the course may count what was on time.
  void collect_as_of_deadlines() {
    const Classroom classroom(folder_, record_);
    std::map<std::pair<Origin, std::string>, std::string> locations;
    for (const Delivery& delivery : deliveries_) {
      locations[{delivery.submitter.origin, delivery.submitter.name}] = delivery.uploads.back().location;
    }
    parallel_for(record_.submitters.size(), request_.threads, [&](std::size_t i) {
      Submitter& submitter = record_.submitters[i];
      const std::vector<std::string>& students = classroom.matches()[i].students;
      const auto location = locations.find({submitter.origin, submitter.name});
      if (is_lms(submitter.origin) || location == locations.end() || students.empty()) return;
      const std::optional<Moment> due = classroom.handin_of(students.front()).due;
      if (!due || !submitter.problem.empty() || submitter.attempts.empty()) return;
      const Moment last_moment = *due + std::chrono::minutes(settings_.late.grace_minutes);
      if (submitter.attempts.back().committed > last_moment) {
        collector_.collect_as_of(last_moment, location->second, submitter);
      }
    });
  }

  void apply_patches_and_regrades() {
    const Classroom classroom(folder_, record_);
    const Directory directory(record_.students);
    for (const std::string& text : request_.patches) {
      const auto [student, location] = split_at(text.find('='), text, "STUDENT=PATH");
      const Handin& handin = classroom.handin_of(directory.require(student).id);
      std::optional<Patch>& patch = record_.seats.at(handin.owner).patch;
      patch.reset();
      if (location.empty()) continue;
      patch = Patch{handin.original != nullptr ? handin.original->archive : "",
                    collector_.collect_patch(location, handin.original)};
    }
    for (const std::string& student : request_.regrades) {
      if (student == "all") {
        for (auto& [id, seat] : record_.seats) ++seat.regrades;
      } else {
        ++record_.seats.at(classroom.handin_of(directory.require(student).id).owner).regrades;
      }
    }
  }

  void for_each_version(const std::function<void(const std::string& work, Attempt&)>& visit) {
    for (Submitter& submitter : record_.submitters) {
      for (Attempt& attempt : submitter.attempts) visit(work_of(submitter, attempt), attempt);
      for (auto& [name, versions] : submitter.documents) {
        for (Attempt& version : versions) visit(work_of(submitter, version), version);
      }
    }
  }

  /// Work that an earlier run had from the same person is not new, whatever holds it now.
  void date_attempts() {
    for_each_version([&](const std::string& work, Attempt& version) {
      const auto earlier = earlier_runs_.find(work);
      version.run = earlier != earlier_runs_.end() ? earlier->second : this_run_;
    });
  }

  void save() {
    date_attempts();
    if (record_.roster.empty()) record_.students = students_among_submitters(record_, settings_);
    for (const Student& student : record_.students) {
      if (!record_.seats.contains(student.id)) record_.seats[student.id].seed = secret_seed();
    }
    const Path settings = request_.course / "course.yaml";
    write_if_changed(folder_.settings_copy(), exists(settings) ? read_file(settings) : "");
    if (!exists(folder_.staff_sheet())) write_atomically(folder_.staff_sheet(), empty_staff_sheet());
    folder_.save(record_);
  }

  const Enrolment& request_;
  const Assignment& assignment_;
  const ClassFolder& folder_;
  Collector collector_;
  ClassRecord record_;
  CourseSettings settings_;
  std::uint64_t this_run_ = 0;
  /// By `work_of`.
  std::map<std::string, std::uint64_t> earlier_runs_;
  std::optional<TemporaryFolder> unpacked_;
  std::vector<Delivery> deliveries_;
};

}  // namespace

void enrol(const Enrolment& request, const Assignment& assignment, const ClassFolder& folder) {
  Registrar(request, assignment, folder).run();
}

std::string rubric_digest_of(const Assignment& assignment) {
  std::map<std::string, Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           assignment.folder, std::filesystem::directory_options::follow_directory_symlink)) {
    const std::string name = entry.path().lexically_relative(assignment.folder);
    const bool is_editors = ('/' + name).find("/.") != std::string::npos || name.ends_with('~');
    if (entry.is_regular_file() && name != "README.md" && !is_editors)
      files["assignment/" + name] = entry.path();
  }
  for (const auto* names :
       {&assignment.files, &assignment.supplied, &assignment.data, &assignment.hidden_data}) {
    for (const std::string& name : *names) {
      files["starter/" + name] = assignment.starter_folder / name;
      if (exists(assignment.reference_folder / name))
        files["reference/" + name] = assignment.reference_folder / name;
    }
  }
  for (const bool hidden : {false, true}) {
    for (const auto& [path, content] : test_sources_of(assignment, hidden))
      files["assignment" / Path(path).lexically_relative(assignment.folder)] = path;
  }
  for (const Path& path : files_of_cases(assignment)) {
    if (is_within(path, assignment.starter_folder))
      files.emplace("starter" / relative(path, assignment.starter_folder), path);
  }
  Digest digest;
  for (const auto& [name, path] : files) digest.add(name).add(read_file(path));
  return digest.hex();
}

}  // namespace cugrade::classroom
