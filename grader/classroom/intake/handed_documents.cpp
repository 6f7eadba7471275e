#include "classroom/intake/handed_documents.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/intake/questions.hpp"
#include "submission/documents.hpp"

namespace cugrade::classroom {

DocumentShelf::DocumentShelf(const Classroom& classroom, std::vector<std::string> names)
    : classroom_(classroom), names_(std::move(names)) {
  for (const Match& match : classroom.matches()) {
    for (const std::string& student : match.students)
      submitters_[classroom.handin_of(student).owner].push_back(match.submitter);
  }
}

std::vector<HandedDocument> DocumentShelf::documents_of(const Handin& handin) const {
  std::vector<HandedDocument> documents;
  if (handin.attempt == nullptr) return documents;
  for (const std::string& name : names_) {
    HandedDocument document{name, versions_of(name, handin)};
    const auto is_sure = [](const DocumentVersion& version) { return version.stored->findings.empty(); };
    if (document.versions.empty()) {
      document.advice = submission::advice_on_document(name, {});
    } else if (std::ranges::none_of(document.versions, is_sure)) {
      document.advice = document.versions.front().stored->findings.front();
    }
    document.remarks = remarks_on(document, handin);
    documents.push_back(std::move(document));
  }
  return documents;
}

std::vector<DocumentVersion> DocumentShelf::versions_of(const std::string& name, const Handin& handin) const {
  std::vector<DocumentVersion> versions;
  const auto submitters = submitters_.find(handin.owner);
  if (submitters == submitters_.end()) return versions;
  for (const Submitter* submitter : submitters->second) {
    const auto stored = submitter->documents.find(name);
    if (stored == submitter->documents.end()) continue;
    for (const Attempt& version : stored->second)
      versions.push_back(
          {&version, timing_of(version, submitter->origin, handin.due, classroom_.settings())});
  }
  const auto arrival = [&](const DocumentVersion& version) {
    const Attempt& stored = *version.stored;
    return stored.lms_time ? classroom_.settings().calendar.moment_of(*stored.lms_time) : stored.collected;
  };
  if (submitters->second.size() > 1) std::ranges::stable_sort(versions, {}, arrival);
  // Handing the same file in again does not make it later.
  const auto is_same = [](const DocumentVersion& one, const DocumentVersion& other) {
    return one.stored->archive == other.stored->archive;
  };
  versions.erase(std::unique(versions.begin(), versions.end(), is_same), versions.end());
  std::ranges::reverse(versions);
  return versions;
}

std::vector<std::string> DocumentShelf::remarks_on(const HandedDocument& document,
                                                   const Handin& handin) const {
  if (document.versions.empty()) return {document.name + " is missing."};
  std::vector<std::string> remarks;
  const DocumentVersion& newest = document.versions.front();
  remarks.reserve(newest.stored->findings.size());
  for (const Finding& finding : newest.stored->findings) remarks.push_back(finding.message);
  const bool is_later_than_the_code = newest.timing.days_late > handin.timing.days_late ||
                                      (newest.timing.is_late() && !handin.timing.is_late());
  if (is_later_than_the_code || newest.timing.changed_after_deadline)
    remarks.push_back(document.name + " came or changed after the deadline, which no penalty counts.");
  for (const CheckOutline& check : classroom_.record().checks) {
    const auto was_marked_before = [&](const std::string& student) {
      const auto seat = classroom_.record().seats.find(student);
      return seat != classroom_.record().seats.end() &&
             came_after_points(*newest.stored, check.id, seat->second);
    };
    if (check.kind == "manual" && std::ranges::any_of(handin.team, was_marked_before)) {
      remarks.push_back(fmt::format("{} came or changed after staff marked '{}'. The mark stands.",
                                    document.name, check.id));
    }
  }
  return remarks;
}

}  // namespace cugrade::classroom
