#include "classroom/intake/matching.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "classroom/intake/moodle.hpp"
#include "classroom/roster/spelling.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

/// How a name led to its students.
enum class Basis { staff, identifier, full_name };

/// Logins hold hyphens too, so a repository's name is never split: only a known prefix is taken off.
std::string without_known_prefix(const Submitter& submitter, const ClassRecord& record,
                                 const CourseSettings& settings) {
  const std::string name = lowercase(submitter.name);
  const auto after = [&](std::size_t length) {
    return submitter.name.substr(std::min(name.find_first_not_of("-_", length), name.size()));
  };
  if (!settings.repository_prefix.empty() && name.starts_with(lowercase(settings.repository_prefix))) {
    return after(settings.repository_prefix.size());
  }
  // GitHub Classroom: <slug>-submissions/<slug>-<login>.
  constexpr std::string_view ending = "submissions";
  const std::string parent = lowercase(Path(submitter.found_in).filename().string());
  if (parent.ends_with("-submissions") && name.starts_with(parent.substr(0, parent.size() - ending.size()))) {
    return after(parent.size() - ending.size());
  }
  // Classroom 50: <classroom>-<assignment>-<login>.
  const std::size_t at = ('-' + name).find('-' + lowercase(record.assignment) + '-');
  return at == std::string::npos ? submitter.name : after(at + record.assignment.size());
}

/// The prefix that most of the names share, if taking it off is what makes them students of the roster.
std::string prefix_shown_by_roster(const std::vector<Match>& matches, const Directory& directory) {
  std::map<std::string, std::size_t> students_found;
  std::size_t folders = 0;
  for (const Match& match : matches) {
    if (match.submitter->origin != Origin::folder) continue;
    ++folders;
    const std::string name = lowercase(match.handle);
    for (std::size_t length = 0; length < name.size(); ++length) {
      if (length > 0 && name[length - 1] != '-' && name[length - 1] != '_') continue;
      if (!directory.with_identifier(name.substr(length)).empty()) ++students_found[name.substr(0, length)];
    }
  }
  const auto best =
      std::max_element(students_found.begin(), students_found.end(),
                       [](const auto& left, const auto& right) { return left.second < right.second; });
  return best != students_found.end() && best->second >= 2 && 2 * best->second >= folders ? best->first : "";
}

/// The length of the assignment's title before a username of Blackboard's: what all the names share, up to an
/// underscore.
std::size_t blackboard_title_length(const ClassRecord& record) {
  std::optional<std::string_view> shared;
  for (const Submitter& submitter : record.submitters) {
    if (submitter.origin != Origin::blackboard) continue;
    const std::string_view known = shared.value_or(submitter.name);
    shared = known.substr(0, std::ranges::mismatch(known, submitter.name).in1 - known.begin());
  }
  return shared.value_or("").rfind('_') + 1;
}

std::vector<Match> with_handles(const ClassRecord& record, const CourseSettings& settings) {
  const std::size_t title_length = blackboard_title_length(record);
  std::vector<Match> matches;
  for (const Submitter& submitter : record.submitters) {
    std::string handle = submitter.name;
    if (!submitter.lms_id.empty()) handle = trimmed(fmt::format("{} ({})", submitter.name, submitter.lms_id));
    if (submitter.origin == Origin::blackboard) handle = submitter.name.substr(title_length);
    if (submitter.origin == Origin::folder) handle = without_known_prefix(submitter, record, settings);
    matches.push_back({&submitter, handle.empty() ? submitter.name : handle});
  }
  return matches;
}

/// Some sites put a username or a student number before the name.
Directory::Matches with_leading_identifier(const std::string& name, const Directory& directory) {
  const std::size_t end = name.find_first_of(" -_");
  if (end == std::string::npos) return {};
  const std::string first = name.substr(0, end);
  Directory::Matches matches = directory.with_identifier(first);
  // A given name may be somebody else's username.
  if (first.find_first_of("0123456789") == std::string::npos && name.compare(end, 3, " - ") != 0) {
    const Directory::Matches named = directory.with_name(name.substr(end));
    std::erase_if(matches, [&](const Student* student) {
      return std::find(named.begin(), named.end(), student) == named.end();
    });
  }
  return matches;
}

using Found = std::pair<Directory::Matches, Basis>;

/// "Team 1 - Jane Doe", "0042 Jane Doe" and "0042-Jane Doe" as what stands before the name, and the name.
std::pair<std::string, std::string> split_before_name(const std::string& text) {
  if (const std::size_t at = text.rfind(" - "); at != std::string::npos)
    return {text.substr(0, at), text.substr(at + 3)};
  const std::size_t end = text.find_first_of(" -_");
  if (end == std::string::npos || text.find_first_of("0123456789") > end) return {"", text};
  return {text.substr(0, end), text.substr(end + 1)};
}

Found look_up_d2l_name(const std::string& text, const Directory& directory) {
  Directory::Matches identified = with_leading_identifier(text, directory);
  Directory::Matches named = directory.with_name(text);
  if (named.empty()) named = directory.with_name(split_before_name(text).second);
  if (identified.empty()) return {named, Basis::full_name};
  // A number that is one student's before a name that is another's.
  if (std::ranges::find_first_of(named, identified) == named.end())
    identified.insert(identified.end(), named.begin(), named.end());
  return {identified, Basis::identifier};
}

/// What all the names share may reach into usernames that have an underscore.
Directory::Matches look_up_blackboard_name(const Match& match, const Directory& directory) {
  const std::string name = '_' + match.submitter->name;
  Directory::Matches found;
  for (std::size_t at = 0; at < name.size() - match.handle.size(); at = name.find('_', at + 1)) {
    const Directory::Matches students = directory.with_identifier(name.substr(at + 1));
    found.insert(found.end(), students.begin(), students.end());
  }
  return found;
}

bool looks_like_a_team(const std::string& letters) {
  return letters.find_first_of("0123456789") != std::string::npos || letters.starts_with("team") ||
         letters.starts_with("group");
}

/// Some sites put a username before the name, and an earlier Moodle puts the group there, with a hyphen.
Found look_up_moodle_name(const Submitter& submitter, const Directory& directory) {
  if (const MoodleOwners owners = owners_in_moodle(submitter, directory); !owners.students.empty())
    return {owners.students, Basis::identifier};
  Found found = look_up_d2l_name(submitter.name, directory);
  const std::size_t hyphen = submitter.name.find('-');
  if (found.first.empty() && hyphen != std::string::npos &&
      looks_like_a_team(letters_of(submitter.name.substr(0, hyphen))))
    found.first = directory.with_name(submitter.name.substr(hyphen + 1));
  return found;
}

/// The roster may have a nickname, another surname, or a middle name more or less than the platform's
/// `letters`.
bool shares_a_part(const std::string& letters, const std::string& full_name) {
  std::istringstream words(replaced(replaced(full_name, "-", " "), ",", " "));
  std::size_t shown = 0;
  for (std::string word; words >> word;) {
    const std::string part = letters_of(word);
    // A short one turns up inside any word by chance.
    if (part.size() >= 2 && (letters.starts_with(part) || letters.ends_with(part))) return true;
    if (!part.empty() && letters.find(part) != std::string::npos && (part.size() >= 4 || ++shown == 2))
      return true;
  }
  return false;
}

/// A student can change their own name and number in Gradescope, so those count only where the address fails.
Found look_up_gradescope_member(const Submitter& submitter, const Directory& directory) {
  if (Directory::Matches found = directory.with_identifier(submitter.lms_id); !found.empty())
    return {found, Basis::identifier};
  Directory::Matches found = directory.with_identifier(submitter.number);
  for (const Student* student :
       directory.with_identifier(submitter.lms_id.substr(0, submitter.lms_id.find('@')))) {
    // Anyone's address at another site may start with a student's username.
    const bool is_a_stranger = !student->name.empty() && submitter.name.find(' ') != std::string::npos &&
                               !shares_a_part(letters_of(submitter.name), student->name);
    if (!is_a_stranger && student->email.empty() && std::ranges::count(found, student) == 0)
      found.push_back(student);
  }
  if (!found.empty()) return {found, Basis::identifier};
  return {directory.with_name(submitter.name), Basis::full_name};
}

/// The members of the group that handed it in, if the roster names them.
Directory::Matches group_behind(const Match& match, const Directory& directory) {
  const Submitter& submitter = *match.submitter;
  if (submitter.origin == Origin::blackboard && look_up_blackboard_name(match, directory).empty())
    return directory.in_group(match.handle);
  if (submitter.origin != Origin::moodle) return {};
  const MoodleOwners owners = owners_in_moodle(submitter, directory);
  return owners.is_team ? owners.students : Directory::Matches();
}

Found look_in_roster(const Match& match, const Directory& directory) {
  const Submitter& submitter = *match.submitter;
  if (submitter.origin == Origin::d2l) return look_up_d2l_name(submitter.name, directory);
  if (submitter.origin == Origin::moodle) return look_up_moodle_name(submitter, directory);
  if (submitter.origin == Origin::gradescope) return look_up_gradescope_member(submitter, directory);
  if (submitter.origin == Origin::blackboard)
    return {look_up_blackboard_name(match, directory), Basis::identifier};
  if (submitter.origin == Origin::canvas) {
    if (directory.knows_canvas_ids()) return {directory.with_canvas_id(submitter.lms_id), Basis::identifier};
    return {directory.with_name(submitter.name), Basis::full_name};
  }
  const Directory::Matches identified = directory.with_identifier(match.handle);
  if (!identified.empty()) return {identified, Basis::identifier};
  return {directory.with_name(match.handle), Basis::full_name};
}

/// Canvas puts a group's name where the student's would be, and D2L puts it before the student's.
std::string team_shown_by(const Submitter& submitter, const Student& student, const Directory& directory) {
  if (submitter.origin == Origin::d2l) {
    const std::string before = split_before_name(submitter.name).first;
    // A number or a login is one word, with digits or on the roster.
    const bool is_a_word = before.find(' ') == std::string::npos;
    const std::string letters = letters_of(before);
    const bool is_identifier = !directory.called(before).empty() ||
                               (is_a_word && letters.find_first_of("0123456789") != std::string::npos &&
                                !letters.starts_with("team") && !letters.starts_with("group"));
    return is_identifier ? "" : before;
  }
  const std::string name = letters_of(submitter.name);
  if (submitter.origin != Origin::canvas || std::ranges::count(directory.called(name), &student) > 0)
    return "";
  if (looks_like_a_team(name)) return submitter.name;
  return student.name.empty() || shares_a_part(name, student.name) ? "" : submitter.name;
}

std::string id_without_roster(const Match& match) {
  const Submitter& submitter = *match.submitter;
  const bool has_an_address =
      submitter.origin == Origin::gradescope && submitter.lms_id.find('@') != std::string::npos;
  const std::string slug = slug_of(has_an_address ? submitter.lms_id : match.handle);
  return slug.empty() ? "unnamed" : slug;
}

class Matcher {
 public:
  Matcher(const ClassRecord& record, const CourseSettings& settings)
      : record_(record), directory_(record.students), matches_(with_handles(record, settings)) {
    for (const Student& student : record.students) ids_.insert(student.id);
    const std::string prefix = record.roster.empty() ? "" : prefix_shown_by_roster(matches_, directory_);
    for (Match& match : matches_) {
      if (match.submitter->origin != Origin::folder || match.handle.size() <= prefix.size()) continue;
      if (lowercase(match.handle).starts_with(prefix)) match.handle.erase(0, prefix.size());
    }
  }

  std::vector<Match> run(const StaffSheet& staff) {
    apply_staff_sheet(staff);
    for (Match& match : matches_) {
      bases_[&match] = match.students.empty() ? find_student(match) : Basis::staff;
    }
    withdraw_rivals();
    for (Match& match : matches_) {
      if (match.students.empty() || record_.roster.empty()) continue;
      match.team = team_shown_by(*match.submitter, directory_.require(match.students.front()), directory_);
    }
    return std::move(matches_);
  }

 private:
  void apply_staff_sheet(const StaffSheet& staff) {
    for (const auto& [student, decisions] : staff) {
      if (decisions.submitted_as.empty()) continue;
      try {
        const std::string handle = handle_meant_by(decisions.submitted_as, matches_);
        for (Match& match : matches_) {
          if (match.handle == handle) match.students.push_back(student);
        }
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", decisions.submitted_as_place, error.what()));
      }
    }
  }

  Basis find_student(Match& match) const {
    const auto remembered = record_.remembered_names.find(folded(match.handle));
    if (remembered != record_.remembered_names.end()) {
      if (remembered->second == ignored_name) return Basis::staff;
      if (ids_.contains(remembered->second)) {
        match.students = {remembered->second};
      } else {
        accept(match, directory_.with_identifier(remembered->second));
      }
      return Basis::staff;
    }
    if (record_.roster.empty() || match.submitter->origin == Origin::url) {
      const std::string id = id_without_roster(match);
      if (ids_.contains(id)) match.students = {id};
      if (!ids_.contains(id)) accept(match, directory_.with_identifier(id));
      return Basis::identifier;
    }
    for (const Student* member : group_behind(match, directory_)) match.students.push_back(member->id);
    if (!match.students.empty()) return Basis::identifier;
    const auto [found, basis] = look_in_roster(match, directory_);
    accept(match, found);
    return basis;
  }

  static void accept(Match& match, const Directory::Matches& found) {
    for (const Student* student : found) {
      (found.size() == 1 ? match.students : match.candidates).push_back(student->id);
    }
    if (found.empty()) match.doubt = "not on the roster";
    if (found.size() > 1) match.doubt = fmt::format("could be {}", fmt::join(match.candidates, " or "));
  }

  /// Two names for one student may be two people. Only logins, in separate collections, are surely one.
  void withdraw_rivals() {
    std::map<std::string, std::vector<Match*>> by_student;
    for (Match& match : matches_) {
      for (const std::string& student : match.students) by_student[student].push_back(&match);
    }
    for (const auto& [student, claims] : by_student) {
      for (Match* claim : claims) {
        const auto rival = std::find_if(claims.begin(), claims.end(), [&](const Match* other) {
          return other != claim && (bases_[claim] == Basis::full_name || bases_[other] == Basis::full_name ||
                                    claim->submitter->found_in == other->submitter->found_in);
        });
        if (rival == claims.end() || bases_[claim] == Basis::staff) continue;
        claim->candidates = std::exchange(claim->students, {});
        claim->doubt = fmt::format("could be {}, but so could '{}'", student, (*rival)->handle);
      }
    }
  }

  const ClassRecord& record_;
  Directory directory_;
  std::set<std::string> ids_;
  std::vector<Match> matches_;
  std::map<const Match*, Basis> bases_;
};

}  // namespace

std::vector<Match> match_submitters(const ClassRecord& record, const CourseSettings& settings,
                                    const StaffSheet& staff) {
  return Matcher(record, settings).run(staff);
}

std::vector<Student> students_among_submitters(const ClassRecord& record, const CourseSettings& settings) {
  std::map<std::string, Student> by_id;
  for (const Match& match : with_handles(record, settings)) {
    const Submitter& submitter = *match.submitter;
    Student student{.id = id_without_roster(match)};
    const auto remembered = record.remembered_names.find(folded(match.handle));
    if (remembered != record.remembered_names.end()) {
      if (remembered->second == ignored_name) continue;
      student.id = student.username = remembered->second;
    } else if (submitter.origin == Origin::blackboard) {
      student.username = match.handle;
    } else if (!is_lms(submitter.origin)) {
      (match.handle == submitter.name ? student.username : student.github) = match.handle;
    }
    if (is_lms(submitter.origin) && submitter.origin != Origin::blackboard) student.name = submitter.name;
    if (submitter.origin == Origin::gradescope) {
      student.number = submitter.number;
      if (submitter.lms_id != submitter.number) student.email = submitter.lms_id;
    }
    if (submitter.origin == Origin::canvas && !submitter.name.empty()) student.canvas_id = submitter.lms_id;
    by_id.emplace(student.id, student);
  }
  std::vector<Student> students;
  students.reserve(by_id.size());
  for (const auto& [id, student] : by_id) students.push_back(student);
  return students;
}

std::string handle_meant_by(std::string_view name, const std::vector<Match>& matches) {
  const std::string wanted = folded(name);
  std::set<std::string> by_bare_name;
  std::vector<std::string_view> handles;
  for (const Match& match : matches) {
    if (folded(match.handle) == wanted) return match.handle;
    if (folded(match.submitter->name) == wanted) by_bare_name.insert(match.handle);
    handles.emplace_back(match.handle);
  }
  if (by_bare_name.size() == 1) return *by_bare_name.begin();
  if (by_bare_name.size() > 1) {
    throw InputError(fmt::format("'{}' could be '{}'", name, fmt::join(by_bare_name, "' or '")));
  }
  throw InputError(
      fmt::format("no submission is called '{}'; did you mean '{}'?", name, nearest(name, handles)));
}

}  // namespace cugrade::classroom
