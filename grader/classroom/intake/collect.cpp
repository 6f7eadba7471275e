#include "classroom/intake/collect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <tuple>

#include "classroom/intake/likeness.hpp"
#include "classroom/intake/zip.hpp"
#include "grading/build.hpp"
#include "submission/choice.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

/// Not std::filesystem::copy, which does not say when the disk is full.
void copy_files(const Path& from, const Path& to) {
  if (is_directory(from)) {
    for (const auto& entry : std::filesystem::directory_iterator(from)) {
      if (!entry.is_symlink()) copy_files(entry.path(), to / entry.path().filename());
    }
  } else if (is_regular_file(from)) {
    write_files(to.parent_path(), {{to.filename(), read_file(from)}});
  }
}

void copy_upload(const Upload& upload, const Path& folder) {
  for (const auto& [name, path] : upload.files) {
    if (is_symlink(path))
      throw InputError(path.filename().string() + " is a link; put the file itself there");
    if (name != "." && name != "..") copy_files(path, folder / name);
  }
  const Path whole = upload.location;
  if (!whole.empty()) copy_files(whole, is_directory(whole) ? folder : folder / whole.filename());
}

/// Ours, and not one student's problem.
void refuse_full_disk(const std::exception& failure) {
  for (const int error : {ENOSPC, EDQUOT, EFBIG}) {
    const std::string cause = std::generic_category().message(error);
    if (std::string_view(failure.what()).find(cause) != std::string_view::npos)
      throw GraderError(fmt::format("cannot write in {}: {}", temporary_root().string(), cause));
  }
}

/// Those that an LMS took before `upload`. No other source has any: each version there is whole.
std::span<const Attempt> attempts_before(const Upload& upload, const Submitter& submitter) {
  const auto is_earlier = [&](const Attempt& other) { return other.lms_order < upload.stamp.lms_order; };
  return {submitter.attempts.begin(), std::ranges::partition_point(submitter.attempts, is_earlier)};
}

const Attempt* latest_work_in(std::span<const Attempt> attempts) {
  const auto latest = std::find_if(attempts.rbegin(), attempts.rend(), [](const Attempt& attempt) {
    return attempt.has_work && attempt.likeness != Likeness::other;
  });
  return latest == attempts.rend() ? nullptr : &*latest;
}

std::string path_of(const std::string& name, const submission::Snapshot& snapshot) {
  const auto moved = snapshot.original_paths.find(name);
  return moved == snapshot.original_paths.end() ? name : moved->second;
}

/// A snapshot has the starter's file in place of one that is missing.
FileSet without_missing(FileSet files, const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    if (!finding.advisory) files.erase(finding.where.file);
  }
  return files;
}

/// Where the source files lay, graded or not.
std::vector<std::string> source_paths_in(const submission::Snapshot& snapshot) {
  std::vector<std::string> paths;
  for (const auto& [name, text] : snapshot.files) paths.push_back(path_of(name, snapshot));
  for (const auto& [path, text] : snapshot.leftovers.sources) paths.push_back(path);
  return paths;
}

/// An upload is known by its place in the LMS's order, so an older download changes nothing.
void add_lms_attempt(std::vector<Attempt>& attempts, Attempt attempt, const Attempt& stamp) {
  attempt.feedback_name = stamp.feedback_name;
  attempt.lms_order = stamp.lms_order;
  attempt.lms_time = stamp.lms_time;
  attempt.lms_late = stamp.lms_late;
  attempt.lms_moment = stamp.lms_moment;
  const auto place = std::partition_point(attempts.begin(), attempts.end(), [&](const Attempt& other) {
    return other.lms_order < attempt.lms_order;
  });
  if (place == attempts.end() || place->lms_order != attempt.lms_order) {
    attempts.insert(place, std::move(attempt));
    return;
  }
  attempt.collected = place->collected;
  *place = std::move(attempt);
}

/// Work that we have seen before keeps the times at which we first saw it.
void add_plain_attempt(std::vector<Attempt>& attempts, Attempt attempt, const std::string& found_in) {
  const auto was_there = [&](const Attempt& known) {
    return std::ranges::count(known.seen_in, found_in) > 0;
  };
  // An earlier download, given again, must not undo a resubmission. A student who goes back to old work does.
  const auto latest_there = std::find_if(attempts.rbegin(), attempts.rend(), was_there);
  if (latest_there != attempts.rend() && latest_there != attempts.rbegin() &&
      latest_there->archive == attempt.archive)
    return;
  if (!attempts.empty()) {
    const Attempt last = attempts.back();
    attempt.absent = last.last_seen;
    if (last.archive == attempt.archive || (!last.commit.empty() && last.commit == attempt.commit)) {
      attempts.pop_back();
      attempt.collected = last.collected;
      attempt.absent = last.absent;
      attempt.seen_in = last.seen_in;
      if (last.committed) std::tie(attempt.commit, attempt.committed) = std::tie(last.commit, last.committed);
    }
  }
  if (!was_there(attempt)) attempt.seen_in.push_back(found_in);
  attempts.push_back(std::move(attempt));
}

void add_version(std::vector<Attempt>& versions, Attempt version, const Upload& upload,
                 const Submitter& who) {
  // Moodle's download tells neither time nor order.
  if (is_lms(who.origin) && who.origin != Origin::moodle)
    return add_lms_attempt(versions, std::move(version), upload.stamp);
  version.feedback_name = upload.stamp.feedback_name;
  add_plain_attempt(versions, std::move(version), who.found_in);
}

/// Adds what an earlier commit held, unless that is known.
void add_by_commit_date(std::vector<Attempt>& attempts, Attempt attempt) {
  const auto is_known = [&](const Attempt& other) {
    return other.archive == attempt.archive && other.committed <= attempt.committed;
  };
  const auto next = std::find_if(attempts.begin(), attempts.end(),
                                 [&](const Attempt& other) { return other.committed > attempt.committed; });
  if (next == attempts.end() || std::any_of(attempts.begin(), attempts.end(), is_known)) return;
  attempt.absent = next->absent;
  attempts.insert(next, std::move(attempt));
}

/// The index in `submitters` of each delivery's submitter, which is added if it is new.
std::vector<std::size_t> seat_submitters(const std::vector<Delivery>& deliveries,
                                         std::vector<Submitter>& submitters) {
  const auto identity = [](const Submitter& who) { return std::tuple(who.origin, who.name, who.lms_id); };
  std::map<std::tuple<Origin, std::string, std::string>, std::size_t> index_of;
  for (std::size_t i = 0; i < submitters.size(); ++i) index_of[identity(submitters[i])] = i;
  std::vector<std::size_t> indices;
  for (const Delivery& delivery : deliveries) {
    const auto [place, is_new] = index_of.try_emplace(identity(delivery.submitter), submitters.size());
    if (is_new) submitters.push_back(delivery.submitter);
    indices.push_back(place->second);
  }
  return indices;
}

}  // namespace

Collector::Collector(const Assignment& assignment, const ClassFolder& folder, std::function<Moment()> clock)
    : assignment_(assignment),
      folder_(folder),
      clock_(std::move(clock)),
      includes_(grading::include_rules_of(assignment)) {
  for (const auto* names : {&assignment.files, &assignment.supplied}) {
    for (const std::string& name : *names) starter_[name] = read_file(assignment.starter_folder / name);
  }
}

void Collector::collect(const std::vector<Delivery>& deliveries, const std::string& found_in,
                        ClassRecord& record, std::size_t threads, const Progress& progress) const {
  for (Submitter& submitter : record.submitters) {
    if (submitter.found_in == found_in && submitter.origin == Origin::folder) submitter.vanished = true;
  }
  const std::vector<std::size_t> indices = seat_submitters(deliveries, record.submitters);
  std::mutex counting;
  std::size_t done = 0;
  parallel_for(deliveries.size(), threads, [&](std::size_t i) {
    Submitter& submitter = record.submitters[indices[i]];
    submitter.found_in = found_in;
    submitter.vanished = false;
    submitter.number = deliveries[i].submitter.number;
    submitter.shared_upload = deliveries[i].submitter.shared_upload;
    submitter.problem = deliveries[i].submitter.problem;
    if (submitter.problem.empty()) collect_uploads(deliveries[i], submitter);
    const std::lock_guard lock(counting);
    if (progress) progress(++done, deliveries.size());
  });
}

void Collector::collect_uploads(const Delivery& delivery, Submitter& submitter) const {
  const std::span<const Upload> uploads = delivery.uploads;
  for (std::size_t i = 0; i < uploads.size(); ++i) {
    const std::span<const Attempt> earlier = attempts_before(uploads[i], submitter);
    submission::Snapshot snapshot;
    try {
      snapshot = snapshot_of(uploads.subspan(i, 1));
      for (auto& [name, version] : documents_from(snapshot))
        add_version(submitter.documents[name], std::move(version), uploads[i], submitter);
      snapshot = completed_snapshot(std::move(snapshot), uploads.first(i + 1), earlier);
    } catch (const WriteError&) {
      throw;
    } catch (const std::exception& failure) {
      refuse_full_disk(failure);
      submitter.problem = printable(failure.what());
      return;
    }
    add_version(submitter.attempts, attempt_from(snapshot, latest_work_in(earlier)), uploads[i], submitter);
  }
}

FileSet Collector::includable_files(std::span<const Attempt> attempts) const {
  FileSet files;
  for (const Attempt& attempt : attempts) {
    FileSet newer = attempt.others.empty() ? FileSet() : folder_.stored_files(attempt.others);
    std::erase_if(newer, [](const auto& file) {
      return submission::type_of(file.first) != submission::FileType::header;
    });
    newer.merge(folder_.stored_files(attempt.archive));
    newer.merge(files);
    files = std::move(newer);
  }
  for (const std::string& name : assignment_.files) files.erase(name);
  return files;
}

submission::Snapshot Collector::completed_snapshot(submission::Snapshot own, std::span<const Upload> uploads,
                                                   std::span<const Attempt> earlier) const {
  // It may replace one file of several, or add one that was forgotten.
  if (!own.is_whole() && uploads.size() > 1 && assignment_.files.size() > 1) return snapshot_of(uploads);
  const std::vector<std::string> paths = source_paths_in(own);
  if (paths.empty()) return own;
  const auto laid_over = [&](FileSet files) {
    std::erase_if(files,
                  [&](const auto& file) { return !submission::paths_named(paths, file.first).empty(); });
    return files.empty() ? own : snapshot_of(uploads.last(1), files);
  };
  const FileSet includable = includable_files(earlier);

  // It may be only what the earlier work includes.
  const Attempt* work = latest_work_in(earlier);
  if (work != nullptr && (!own.usable() || !own.original_paths.empty())) {
    FileSet files = folder_.stored_files(work->archive);
    if (!work->others.empty()) files.merge(folder_.stored_files(work->others));
    files.insert(includable.begin(), includable.end());
    submission::Snapshot whole = laid_over(std::move(files));
    const auto is_included = [&](const std::string& path) {
      return std::ranges::any_of(whole.files, [&](const auto& file) {
        return path_of(file.first, whole) == path && std::ranges::count(assignment_.files, file.first) == 0;
      });
    };
    const auto keeps_its_role = [&](const std::string& name) { return !is_included(path_of(name, own)); };
    if (std::ranges::any_of(paths, is_included) &&
        !(own.usable() && std::ranges::any_of(assignment_.files, keeps_its_role)))
      return whole;
  }
  if (!own.usable()) return own;
  // Or it may include what came earlier.
  submission::Snapshot whole = laid_over(includable);
  return whole.files.size() > own.files.size() ? whole : own;
}

submission::Snapshot Collector::snapshot_of(submission::Source source) const {
  source.with_leftovers = true;
  source.may_lack_files = !assignment_.programs.empty();
  source.documents = {assignment_.documents, assignment_.starter_folder};
  return submission::take_snapshot(source, assignment_.files, starter_, includes_);
}

submission::Snapshot Collector::snapshot_of(std::span<const Upload> uploads, const FileSet& beneath) const {
  if (beneath.empty() && uploads.size() == 1 && uploads[0].files.empty())
    return snapshot_of({.location = uploads[0].location});
  const TemporaryFolder together;
  write_files(together.path(), beneath);
  for (const Upload& upload : uploads) copy_upload(upload, together.path());
  return snapshot_of({.location = together.path()});
}

void Collector::keep_leftovers(const submission::Snapshot& snapshot, Attempt& attempt) const {
  const submission::Leftovers& leftovers = snapshot.leftovers;
  FileSet others;
  for (const auto& [path, bytes] : leftovers.files) {
    const auto given = starter_.find(path);
    if (given == starter_.end() || given->second != bytes) others[portable_path(path)] = bytes;
  }
  for (const std::string& path : Lookout(assignment_, starter_).rivals_in(snapshot)) {
    // A file from within an archive or a notebook goes beside it, where staff can name it in --patch.
    const std::string name = portable_path(leftovers.files.contains(path) ? path : replaced(path, "/", "--"));
    others.emplace(name, leftovers.sources.at(path));
    attempt.rivals.push_back(name);
  }
  if (attempt.likeness == Likeness::other) {
    for (const auto& [name, text] : snapshot.files)
      others.emplace(portable_path(Path(path_of(name, snapshot)).filename()), text);
  }
  if (!others.empty()) attempt.others = folder_.store(others);
  for (const std::string& path : leftovers.too_large) attempt.not_kept.push_back(printable(path));
  attempt.unread = printable(leftovers.trouble);
}

Attempt Collector::attempt_from(const submission::Snapshot& snapshot, const Attempt* earlier_work) const {
  Attempt attempt{.archive = folder_.store(snapshot.files),
                  .digest = snapshot.digest,
                  .commit = snapshot.commit,
                  .findings = snapshot.findings,
                  .has_work = snapshot.usable() && !is_untouched(snapshot, starter_)};
  const Lookout lookout(assignment_, starter_);
  if (attempt.has_work) attempt.likeness = lookout.likeness_of(snapshot);
  const std::string& wanted = assignment_.files.front();
  const Path saved_as = Path(path_of(wanted, snapshot)).filename();
  if (saved_as != Path(wanted).filename()) attempt.saved_as = portable_path(saved_as);
  if (attempt.has_work && attempt.likeness != Likeness::other && earlier_work != nullptr &&
      earlier_work->likeness == Likeness::answer &&
      lookout.breaks_with(folder_.stored_files(earlier_work->archive), snapshot)) {
    attempt.likeness = attempt.likeness == Likeness::answer ? Likeness::unsure : Likeness::other;
    // It could also be a fresh start, so staff are asked if the earlier work loses points.
    if (attempt.likeness == Likeness::other) attempt.rivals.push_back(portable_path(saved_as));
  }
  // It lacks a program that the earlier work may have had.
  if (attempt.has_work && earlier_work != nullptr && !snapshot.is_whole() &&
      attempt.likeness == Likeness::answer)
    attempt.likeness = Likeness::unsure;
  keep_leftovers(snapshot, attempt);
  note_times(snapshot, attempt);
  return attempt;
}

std::map<std::string, Attempt> Collector::documents_from(const submission::Snapshot& snapshot) const {
  std::map<std::string, Attempt> versions;
  for (const auto& [name, document] : snapshot.documents) {
    FileSet files;
    for (const auto& [path, bytes] : document.files) files[portable_path(path)] = bytes;
    Attempt& version = versions[name] = {.archive = folder_.store(files)};
    if (const auto advice = submission::advice_on_document(name, document)) version.findings = {*advice};
    note_times(snapshot, version);
  }
  return versions;
}

void Collector::note_times(const submission::Snapshot& snapshot, Attempt& attempt) const {
  attempt.collected = attempt.last_seen = clock_();
  if (snapshot.committed_at) attempt.committed = Moment(std::chrono::seconds(*snapshot.committed_at));
}

void Collector::collect_as_of(Moment deadline, const std::string& location, Submitter& submitter) const {
  submission::Snapshot snapshot;
  try {
    snapshot = snapshot_of({.location = location, .before = deadline.time_since_epoch().count()});
  } catch (const std::exception& failure) {
    refuse_full_disk(failure);
    submitter.problem = printable(failure.what());
    return;
  }
  if (!snapshot.committed_at) return;
  for (auto& [name, version] : documents_from(snapshot))
    add_by_commit_date(submitter.documents[name], std::move(version));
  if (!snapshot.usable()) return;
  Attempt attempt = attempt_from(snapshot);
  if (attempt.has_work) add_by_commit_date(submitter.attempts, std::move(attempt));
}

Attempt Collector::collect_patch(const std::string& location, const Attempt* original) const {
  const auto patch_in = [&](const std::string& place) {
    return submission::take_snapshot({.location = place, .may_lack_files = !assignment_.programs.empty()},
                                     assignment_.files, starter_, includes_);
  };
  const submission::Snapshot snapshot = patch_in(location);
  if (!snapshot.usable()) throw InputError(fmt::format("{}: {}", location, snapshot.findings.back().message));
  if (snapshot.is_whole() || original == nullptr) return attempt_from(snapshot);
  const TemporaryFolder together;
  write_files(together.path(), without_missing(folder_.stored_files(original->archive), original->findings));
  write_files(together.path(), without_missing(snapshot.files, snapshot.findings));
  return attempt_from(patch_in(together.path()));
}

}  // namespace cugrade::classroom
