#include "classroom/intake/download.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>
#include <tuple>
#include <utility>

#include "classroom/intake/entry_name.hpp"
#include "classroom/intake/gradescope_export.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

bool is_clutter(const Path& entry) {
  static const std::set<std::string> names = {"__macosx",  "index.html", "thumbs.db", "desktop.ini",
                                              "readme.md", "readme.txt", "readme"};
  const std::string name = lowercase(entry.filename().string());
  return name.starts_with('.') || names.contains(name);
}

std::vector<Path> entries_of(const Path& folder) {
  std::vector<Path> entries;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (!is_clutter(entry.path())) entries.push_back(entry.path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

/// One of D2L's two numbers is the assignment's. Should that be the first, the second tells people apart.
void settle_d2l_ids(std::vector<EntryName>& entries) {
  std::set<std::string> firsts, seconds;
  for (const EntryName& entry : entries) {
    if (entry.submitter.origin != Origin::d2l) continue;
    firsts.insert(entry.submitter.lms_id);
    seconds.insert(entry.other_id);
  }
  if (firsts.size() != 1 || seconds.size() == 1) return;
  for (EntryName& entry : entries) {
    if (entry.submitter.origin == Origin::d2l) entry.submitter.lms_id = entry.other_id;
  }
}

/// Canvas calls a file that it has seen before "kernel-1.cu".
std::string name_before_canvas(const std::string& file, const std::vector<std::string>& wanted_files) {
  static const std::regex counter(R"(-\d+(\.[^.]+)$)");
  const auto is_wanted = [&](const std::string& name) {
    return std::any_of(wanted_files.begin(), wanted_files.end(), [&](const Path& wanted) {
      return lowercase(wanted.filename().string()) == lowercase(name);
    });
  };
  const std::string plain = std::regex_replace(file, counter, "$1");
  const bool is_header = plain.ends_with(".h") || plain.ends_with(".cuh") || plain.ends_with(".hpp");
  return !is_wanted(file) && (is_wanted(plain) || is_header) ? plain : file;
}

std::string students_name_for(const EntryName& entry, const std::vector<std::string>& wanted_files) {
  if (entry.submitter.origin == Origin::canvas) return name_before_canvas(entry.file, wanted_files);
  const std::string original =
      entry.submitter.origin == Origin::blackboard ? name_before_blackboard(entry) : "";
  return original.empty() ? entry.file : original;
}

/// Canvas's and Moodle's downloads hold one attempt per person; others' loose files go together by their
/// time.
bool continues_last_upload(const Delivery& delivery, const EntryName& entry) {
  if (delivery.uploads.empty()) return false;
  const Upload& last = delivery.uploads.back();
  const Origin origin = entry.submitter.origin;
  return origin == Origin::moodle ||
         (!entry.file.empty() && !last.files.empty() &&
          (origin == Origin::canvas || last.stamp.lms_order == entry.stamp.lms_order));
}

void add_entry(Delivery& delivery, const EntryName& entry, const std::vector<std::string>& wanted_files) {
  const Origin origin = entry.submitter.origin;
  if (!entry.submitter.problem.empty()) delivery.submitter.problem = entry.submitter.problem;
  const bool has_one_whole = origin == Origin::folder || (origin == Origin::moodle && entry.file.empty());
  if (has_one_whole && !delivery.uploads.empty() && !delivery.uploads[0].location.empty()) {
    delivery.submitter.problem =
        fmt::format("both {} and {} are there; remove one",
                    Path(delivery.uploads[0].location).filename().string(), entry.path.filename().string());
  }
  Upload& upload =
      continues_last_upload(delivery, entry) ? delivery.uploads.back() : delivery.uploads.emplace_back();
  // Of Moodle's entries, that of the files comes first, and takes the feedback.
  if (origin != Origin::moodle || upload.stamp.feedback_name.empty()) upload.stamp = entry.stamp;
  if (entry.file.empty()) {
    upload.location = entry.path;
    return;
  }
  const std::string name = students_name_for(entry, wanted_files);
  // Of two files with one name the later takes it, and the earlier stays under the name in the download.
  const Path earlier = std::exchange(upload.files[name], entry.path);
  if (!earlier.empty()) upload.files[earlier.filename()] = earlier;
}

}  // namespace

std::vector<Delivery> deliveries_in(const Path& folder, const std::vector<std::string>& wanted_files,
                                    const Path& class_folder) {
  std::vector<EntryName> entries = gradescope_entries_in(folder);
  std::set<Path> explained = {folder / gradescope_metadata};
  for (const EntryName& entry : entries) explained.insert(entry.path);
  for (const Path& path : entries_of(folder)) {
    if (explained.contains(path) || is_same_place(path, class_folder)) continue;
    if (auto entry = read_entry_name(path)) entries.push_back(std::move(*entry));
  }
  settle_d2l_ids(entries);
  std::stable_sort(entries.begin(), entries.end(), [](const EntryName& left, const EntryName& right) {
    return left.stamp.lms_order < right.stamp.lms_order;
  });
  std::map<std::tuple<Origin, std::string, std::string>, Delivery> by_submitter;
  for (const EntryName& entry : entries) {
    const Submitter& who = entry.submitter;
    add_entry(by_submitter.try_emplace({who.origin, who.name, who.lms_id}, Delivery{who}).first->second,
              entry, wanted_files);
  }
  std::vector<Delivery> deliveries;
  deliveries.reserve(by_submitter.size());
  for (auto& [who, delivery] : by_submitter) deliveries.push_back(std::move(delivery));
  return deliveries;
}

Entries::Entries(const std::vector<Delivery>& deliveries) {
  for (const Delivery& delivery : deliveries) {
    const auto add = [&](const Path& path) {
      owners_[printable(path.filename().string())] = &delivery.submitter;
    };
    for (const Upload& upload : delivery.uploads) {
      if (!upload.location.empty()) add(upload.location);
      for (const auto& [name, path] : upload.files) add(path);
    }
  }
}

bool Entries::has_anothers(const std::string& prefix, const Submitter& submitter) const {
  const auto entry = owners_.lower_bound(prefix);
  if (prefix.empty() || entry == owners_.end() || !entry->first.starts_with(prefix)) return false;
  const Submitter& owner = *entry->second;
  if (submitter.origin == Origin::folder && !is_lms(owner.origin)) return false;
  return std::tie(owner.origin, owner.name, owner.lms_id) !=
         std::tie(submitter.origin, submitter.name, submitter.lms_id);
}

bool Entries::supersede(const Submitter& submitter) const {
  if (submitter.origin == Origin::folder) return has_anothers(submitter.name + '.', submitter);
  if (submitter.attempts.empty()) {
    // Only the complaint about an entry has its name.
    const std::size_t start = submitter.problem.find('\'') + 1;
    return start > 0 &&
           has_anothers(submitter.problem.substr(start, submitter.problem.find("'; ") - start), submitter);
  }
  // The name for feedback begins as the entry's did.
  return std::ranges::all_of(submitter.attempts, [&](const Attempt& attempt) {
    const std::string& name = attempt.feedback_name;
    return has_anothers(name.substr(0, std::min(name.find('/'), name.rfind("feedback."))), submitter);
  });
}

std::vector<Delivery> deliveries_from(const std::vector<Student>& students, const Path& roster_folder) {
  std::vector<Delivery> deliveries;
  for (const Student& student : students) {
    if (student.repository.empty()) continue;
    const bool is_url = student.repository.find(':') < student.repository.find('/');
    const std::string location = is_url ? student.repository : (roster_folder / student.repository).string();
    deliveries.push_back({{Origin::url, student.id}, {{.location = location}}});
  }
  return deliveries;
}

Path without_wrapper(const Path& folder, bool was_archive) {
  std::vector<Path> entries = entries_of(folder);
  std::erase_if(entries, [](const Path& entry) { return !read_entry_name(entry); });
  if (entries.size() != 1 || !is_directory(entries[0]) || as_lms_entry(entries[0])) return folder;
  const std::vector<Path> inner = entries_of(entries[0]);
  const bool holds_a_download = std::any_of(inner.begin(), inner.end(), [](const Path& path) {
    return path.filename() == gradescope_metadata || as_lms_entry(path).has_value();
  });
  const bool holds_folders =
      !inner.empty() && !exists(entries[0] / ".git") &&
      std::none_of(inner.begin(), inner.end(), [](const Path& path) { return path.extension() == ".cu"; });
  const bool wraps =
      holds_a_download || entries[0].string().ends_with("-submissions") || (was_archive && holds_folders);
  return wraps ? entries[0] : folder;
}

}  // namespace cugrade::classroom
