#include "feedback/submissions.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace cugrade::feedback::submissions {
namespace {

constexpr const char* source_only = "Hand in source code only, with no data or build output.";
constexpr const char* clear_outputs = "Clear the notebook's outputs and save it again.";
constexpr const char* include_less = "Include only what the assignment needs.";

Finding refusal(std::string_view message, std::string hint) {
  return {.kind = FindingKind::submission, .message = printable(message), .hint = std::move(hint)};
}

Finding advice(const std::string& file, std::string_view message) {
  return {.kind = FindingKind::submission, .where = {file}, .message = printable(message), .advisory = true};
}

}  // namespace

Finding large_file(const std::string& path, std::size_t limit_mb, bool is_notebook) {
  return refusal(fmt::format("{} is larger than the limit of {} MB.", path, limit_mb),
                 is_notebook ? clear_outputs : source_only);
}

Finding many_entries(std::size_t limit) {
  return refusal(fmt::format("The submission holds more than {} files and folders.", limit), source_only);
}

Finding large_expansion(const std::string& archive, std::size_t limit_mb) {
  return refusal(fmt::format("{} unpacks to more than the limit of {} MB.", archive, limit_mb), source_only);
}

Finding deep_archive(const std::string& archive, std::size_t limit) {
  return refusal(fmt::format("{} lies more than {} archives deep.", archive, limit),
                 "Hand in one plain zip.");
}

Finding many_containers(std::size_t limit) {
  return refusal(fmt::format("The submission holds more than {} archives and notebooks.", limit),
                 "Hand in this assignment's only.");
}

Finding damaged_archive(const std::string& archive, std::string_view damage) {
  return refusal(fmt::format("{} cannot be unpacked: {}.", archive, damage),
                 "Make a plain zip or tar again, with no password.");
}

Finding large_notebook(const std::string& notebook, std::size_t most_values) {
  return refusal(fmt::format("{} holds more than the limit of {} values.", notebook, most_values),
                 clear_outputs);
}

Finding damaged_notebook(const std::string& notebook, std::string_view damage) {
  return refusal(fmt::format("{} is not a Jupyter notebook: {}", notebook, shortened(damage, 160)),
                 "Download the notebook again as .ipynb, rather than saving the web page.");
}

Finding large_includes(std::size_t most_files, std::size_t limit_mb) {
  return refusal(
      fmt::format("The code includes more than the limit of {} files or {} MB.", most_files, limit_mb),
      include_less);
}

Finding many_includes(std::size_t limit) {
  return refusal(fmt::format("The code has more than {} #include lines.", limit), include_less);
}

Finding two_candidates(const std::string& one, const std::string& other, const std::string& wanted) {
  return refusal(fmt::format("Both {} and {} could be your {}.", one, other, wanted),
                 fmt::format("Keep one, or name the one to grade {} and put it at the top.", wanted));
}

Finding absent(const std::string& wanted, std::span<const std::string> paths) {
  constexpr std::size_t most_listed = 5;
  return refusal(
      fmt::format("There is no {} in the submission, which holds {}.", wanted,
                  paths.empty() ? "no regular files" : listed(paths, most_listed)),
      fmt::format("Hand in {0} itself, not a link to it. In a notebook, start its cell with %%writefile {0}.",
                  wanted));
}

Finding not_plain_text(const std::string& path) {
  return refusal(
      path +
          " is not plain text: it may be rich text, a compiled program, or UTF-16 with no byte-order mark.",
      "Save the source code as plain text, in UTF-8.");
}

Finding no_commits() { return refusal("The repository has no commits.", "Commit your work, and push it."); }

Finding no_commit_in_time() {
  return refusal("The repository has no commit from before the deadline.",
                 "Ask the staff about an extension.");
}

Finding graded_as(const std::string& path, const std::string& name) {
  return advice(name, fmt::format("{} was graded as {}.", path, name));
}

Finding included_neighbour(const std::string& name, const std::string& path, const std::string& includer) {
  return advice(name, fmt::format("{} lies beside {}, which includes it.", path, includer));
}

Finding passed_over(const Finding& reason) { return advice("", reason.message); }

std::string unread_format(const std::string& path) { return path + " is in a format that is not read."; }

}  // namespace cugrade::feedback::submissions
