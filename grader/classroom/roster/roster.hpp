#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace cugrade {

struct Student {
  /// Names the student's files. It comes from the first of the identifiers below that is known.
  std::string id;
  /// The login that the LMS knows.
  std::string username;
  std::string github;
  std::string email;
  /// D2L's OrgDefinedId, Canvas's SIS User ID, Moodle's ID number.
  std::string number;
  std::string canvas_id;
  /// "Jane Doe" or "Doe, Jane".
  std::string name;
  std::string section;
  /// A git URL, or a path.
  std::string repository;
  /// The names of their groups. From Moodle's worksheet, whatever cells may be one.
  std::vector<std::string> groups;
  /// From Moodle's worksheet: their number in this assignment, and when they last handed in, as it is
  /// written.
  std::string participant;
  std::string submitted;

  bool operator==(const Student&) const = default;
};

/// Reads the rosters that D2L, Canvas, Moodle, GitHub Classroom and Classroom 50 export, and hand-made ones.
std::vector<Student> load_roster(const Path& file, const std::string& email_domain);

/// Finds students by what people call them. Letter case and accents aside, only exact matches count.
class Directory {
 public:
  /// `students` must outlive it.
  explicit Directory(const std::vector<Student>& students);

  using Matches = std::vector<const Student*>;

  /// By username, GitHub login, address (whole, or before its @) or number.
  Matches with_identifier(std::string_view text) const;
  /// By full name, given name first or last.
  Matches with_name(std::string_view text) const;
  Matches with_canvas_id(std::string_view text) const;
  Matches with_participant(std::string_view number) const;
  Matches in_group(std::string_view name) const;
  /// By identifier if that finds anyone, else by name.
  Matches called(std::string_view text) const;
  bool knows_canvas_ids() const { return !by_canvas_id_.empty(); }

  /// The one student whom staff mean by `text`, or an InputError that says why there is none.
  const Student& require(std::string_view text) const;

 private:
  using Index = std::map<std::string, Matches, std::less<>>;

  const std::vector<Student>& students_;
  Index by_identifier_;
  Index by_name_;
  Index by_canvas_id_;
  Index by_participant_;
  Index by_group_;
};

}  // namespace cugrade
