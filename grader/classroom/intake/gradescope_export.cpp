#include "classroom/intake/gradescope_export.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <regex>

#include "support/decoding.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

/// It holds the autograder's output for every attempt.
constexpr std::size_t largest_metadata_mb = 512;

std::string text_under(const YAML::Node& mapping, const char* key) {
  const YAML::Node value = mapping[key];
  return value && value.IsScalar() ? printable(trimmed(value.Scalar())) : "";
}

/// "2027-02-04 02:05:11.861687000 Z". In YAML, a time with no zone is in UTC.
Moment creation_time_in(const std::string& text) {
  static const std::regex fraction(R"((:\d\d)\.\d+)"), no_zone(R"(\d:\d\d:\d\d$)");
  const std::string whole = std::regex_replace(text, fraction, "$1");
  return Calendar().read_moment(std::regex_search(whole, no_zone) ? whole + " Z" : whole);
}

void add_members(const Path& path, const YAML::Node& submission, std::vector<EntryName>& entries) {
  const YAML::Node members = submission[":submitters"];
  if (!members.IsSequence()) throw InputError("it has no list of :submitters");
  const Moment created = creation_time_in(text_under(submission, ":created_at"));
  for (const YAML::Node& member : members) {
    EntryName entry{
        .submitter = {Origin::gradescope, text_under(member, ":name"), text_under(member, ":email")},
        .path = path};
    entry.submitter.number = text_under(member, ":sid");
    if (entry.submitter.lms_id.empty()) entry.submitter.lms_id = entry.submitter.number;
    if (members.size() > 1) entry.submitter.shared_upload = printable(path.filename().string());
    if (!exists(path))
      entry.submitter.problem = printable(path.filename().string()) + " is not in the download";
    entry.stamp.lms_moment = created;
    entry.stamp.lms_order = created.time_since_epoch().count();
    entries.push_back(std::move(entry));
  }
}

}  // namespace

std::vector<EntryName> gradescope_entries_in(const Path& folder) {
  const Path file = folder / gradescope_metadata;
  if (!is_regular_file(file)) return {};
  const std::string text = decoded_text(read_users_file(file, largest_metadata_mb));
  std::vector<EntryName> entries;
  std::string place = gradescope_metadata;
  try {
    // Gradescope may end a document between two submissions.
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (!document.IsMap() && !document.IsNull()) throw InputError("it is no list of submissions");
      for (const auto& submission : document) {
        const Path name = submission.first.Scalar();
        place =
            fmt::format("{}:{}: {}", gradescope_metadata, submission.first.Mark().line + 1, name.string());
        if (name != name.filename() || name.empty() || name.string().starts_with('.'))
          throw InputError("this is not a folder's name");
        add_members(folder / name, submission.second, entries);
      }
    }
    if (entries.empty()) throw InputError("it lists no submission");
  } catch (const std::runtime_error& error) {
    throw InputError(printable(fmt::format("{}: {}; export the submissions again", place, error.what())));
  }
  return entries;
}

}  // namespace cugrade::classroom
