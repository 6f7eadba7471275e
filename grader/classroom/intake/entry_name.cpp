#include "classroom/intake/entry_name.hpp"

#include <fmt/format.h>

#include <climits>
#include <regex>

#include "classroom/intake/moodle.hpp"
#include "classroom/roster/spelling.hpp"
#include "support/decoding.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

/// Some sites put no space before it.
constexpr std::string_view d2l_divider = "- ";
constexpr std::string_view feedback_file = "feedback.html";

/// "Feb 3, 2027 905 PM".
std::optional<WallTime> d2l_time_in(std::string_view piece) {
  static const std::regex run_together(R"( (\d\d?)[:_.]?(\d\d)( ?[ap]m)?$)");
  return wall_time_in(std::regex_replace(folded(piece), run_together, " $1:$2$3"));
}

/// "4711-90210 - Jane Doe - Feb 3, 2027 905 PM", and for a loose file " - kernel.cu".
std::optional<EntryName> as_d2l_entry(const std::string& name, bool is_folder) {
  static const std::regex pattern(R"((\d+)-(\d+) - ([^]+))");
  std::smatch parts;
  if (!std::regex_match(name, parts, pattern)) return std::nullopt;
  const std::string rest = parts[3];
  EntryName entry{.submitter = {Origin::d2l, rest, parts[1]}, .other_id = parts[2]};
  for (auto at = rest.find(d2l_divider); at != std::string::npos; at = rest.find(d2l_divider, at + 1)) {
    const std::size_t start = at + d2l_divider.size();
    const std::size_t end = std::min(rest.find(d2l_divider, start), rest.size());
    entry.stamp.lms_time = d2l_time_in(rest.substr(start, end - start));
    if (!entry.stamp.lms_time) continue;
    entry.submitter.name = trimmed(rest.substr(0, at));
    entry.stamp.lms_order = entry.stamp.lms_time->count();
    if (!is_folder && end < rest.size()) entry.file = rest.substr(end + d2l_divider.size());
    const std::string prefix = entry.file.empty() ? name + (is_folder ? "/" : " - ")
                                                  : name.substr(0, name.size() - entry.file.size());
    entry.stamp.feedback_name = prefix + std::string(feedback_file);
    return entry;
  }
  entry.submitter.name = trimmed(rest.substr(0, rest.find(d2l_divider)));
  entry.submitter.problem =
      fmt::format("cannot read the time in '{}'; rename it to say 'Feb 3, 2027 905 PM'", name);
  return entry;
}

/// "doejane_LATE_881_70413_kernel.cu", or for a typed entry "doejane_881_text.html".
std::optional<EntryName> as_canvas_entry(const std::string& name) {
  static const std::regex pattern(
      R"(((?:([^]*?)_)??(LATE_|late_)?(\d+|anon_[A-Za-z0-9]+)_)(?:(\d{3,18})_([^]+)|(text\.html|link\.html)))");
  std::smatch parts;
  if (!std::regex_match(name, parts, pattern)) return std::nullopt;
  if (!parts[2].matched && !parts.str(4).starts_with("anon_")) return std::nullopt;
  EntryName entry{.submitter = {Origin::canvas, parts[2], parts[4]},
                  .file = parts[6].matched ? parts[6] : parts[7]};
  entry.stamp.lms_late = parts[3].matched;
  entry.stamp.lms_order = parts[5].matched ? std::stoll(parts[5]) : 0;
  entry.stamp.feedback_name =
      fmt::format("{}{}{}", parts.str(1), parts[5].matched ? parts.str(5) + '_' : "", feedback_file);
  return entry;
}

/// "Lab 2_doejane1_attempt_2027-02-03-21-05-11_kernel.cu", or with ".txt" after the time for its receipt.
/// Where the title ends and the username begins shows only among all the names.
std::optional<EntryName> as_blackboard_entry(const std::string& name) {
  static const std::regex pattern(
      R"(([^]+?)_attempt_(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)(?:_([^]+)|\.txt))");
  std::smatch parts;
  if (!std::regex_match(name, parts, pattern)) return std::nullopt;
  EntryName entry{.submitter = {Origin::blackboard, parts[1]},
                  .file = parts[6].matched ? parts.str(6) : "blackboard-receipt.txt"};
  entry.stamp.lms_time = wall_time_in(parts.format("$2 $3:$4:$5"));
  if (!entry.stamp.lms_time) return std::nullopt;
  entry.stamp.lms_order = entry.stamp.lms_time->count();
  return entry;
}

}  // namespace

std::optional<EntryName> as_lms_entry(const Path& path) {
  const std::string name = printable(path.filename().string());
  if (auto entry = as_d2l_entry(name, is_directory(path))) return entry;
  if (auto entry = as_moodle_entry(name, is_directory(path))) return entry;
  if (is_directory(path)) return std::nullopt;
  if (auto entry = as_blackboard_entry(name)) return entry;
  // Canvas's pattern is the loosest, and would take numbers in the others' names for its own.
  return as_canvas_entry(name);
}

// In any language, a receipt has "Original filename: kernel (1).cu", and then a line that ends in the stored
// name.
std::string name_before_blackboard(const EntryName& entry) {
  constexpr std::size_t largest_receipt = 1 << 20;
  const std::string stored = entry.path.filename();
  if (!stored.ends_with('_' + entry.file)) return "";
  const Path receipt =
      entry.path.parent_path() / (stored.substr(0, stored.size() - entry.file.size() - 1) + ".txt");
  if (!is_regular_file(symlink_status(receipt)) || file_size(receipt) > largest_receipt) return "";
  const std::string text = replaced(decoded_text(read_file(receipt)), "\r", "\n");
  std::string_view original, previous;
  for (const std::string_view line : lines_of(text)) {
    const std::size_t colon = previous.find(':');
    if (trimmed(line).ends_with(stored) && colon != std::string_view::npos)
      original = trimmed(previous.substr(colon + 1));
    if (!trimmed(line).empty()) previous = line;
  }
  // Old browsers sent a whole path.
  const std::string name = printable(original.substr(original.find_last_of("/\\") + 1));
  return name.size() > NAME_MAX || name.starts_with('.') ? "" : name;
}

std::optional<EntryName> read_entry_name(const Path& path) {
  std::optional<EntryName> entry = as_lms_entry(path);
  if (!entry) {
    const bool is_folder = is_directory(path);
    // A roster, or Classroom 50's scores.
    if (!is_folder && lowercase(path.extension().string()) == ".csv") return std::nullopt;
    Path name = path.filename();
    if (!is_folder || name.extension() == ".git") name = name.stem();
    if (!is_folder && name.extension() == ".tar") name = name.stem();
    entry = EntryName{.submitter = {Origin::folder, printable(name.string())}};
  }
  entry->path = path;
  return entry;
}

}  // namespace cugrade::classroom
