#include "classroom/pages/starter_diff.hpp"

#include <charconv>
#include <utility>

#include "submission/repository.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

using report::Html;
using report::html;

constexpr std::size_t most_diff_rows = 2000;
/// Of one student's changed files together, with the starter's.
constexpr std::size_t most_compared_bytes = 512 << 10;

std::size_t number_after(char mark, std::string_view line) {
  std::size_t number = 0;
  std::from_chars(line.data() + line.rfind(mark) + 1, line.data() + line.size(), number);
  return number;
}

/// One file that differs from the starter's.
class FileChange {
 public:
  FileChange(std::size_t answer, std::string name, bool is_compared)
      : answer_(answer), name_(std::move(name)), is_compared_(is_compared) {}

  /// The next line of its unified diff.
  void take(std::string_view line) {
    if (line.starts_with("@@")) {
      if (std::exchange(is_past_header_, true)) add_row(html("<hr>"));
      next_line_ = number_after('+', line.substr(0, line.find("@@", 2)));
    }
    if (!is_past_header_) return;
    if (line.starts_with('+')) add_line(line, "added", added_, std::to_string(next_line_++));
    if (line.starts_with(' ')) add_line(line, "kept", kept_, std::to_string(next_line_++));
    if (line.starts_with('-')) add_line(line, "removed", removed_, "");
  }

  std::size_t answer() const { return answer_; }

  Html section() const {
    if (!is_compared_) return html("<p><code>{}</code> is too long to compare.</p>", name_);
    if (added_ + removed_ == 0) return {};
    return html(R"(<h3><code>{}</code> <small class="faint">{} added, {} removed</small></h3>)"
                R"(<div class="diff">{}</div>{})",
                name_, counted(added_, "line"), removed_, rows_,
                is_full() ? html(R"(<p class="faint">The rest is left out.</p>)") : Html());
  }

 private:
  bool is_full() const { return added_ + removed_ + kept_ > most_diff_rows; }

  void add_row(const Html& row) {
    if (!is_full()) rows_ += row;
  }

  void add_line(std::string_view line, std::string_view look, std::size_t& count, std::string_view number) {
    ++count;
    add_row(html(R"(<div class="{}" data-number="{}"><code>{} {}</code></div>)", look, number,
                 line.substr(0, 1), line.substr(1)));
  }

  std::size_t answer_;
  std::string name_;
  bool is_compared_;
  bool is_past_header_ = false;
  std::size_t next_line_ = 0, added_ = 0, removed_ = 0, kept_ = 0;
  Html rows_;
};

}  // namespace

std::vector<Html> changes_from(const FileSet& starter, const std::vector<FileSet>& answers) {
  std::vector<FileChange> changes;
  // Git knows each file by its index in `changes`, so it never has to quote a student's name for it.
  FileSet before, after;
  for (std::size_t answer = 0; answer < answers.size(); ++answer) {
    std::size_t room = most_compared_bytes;
    for (const auto& [name, text] : answers[answer]) {
      const std::string given = starter.contains(name) ? starter.at(name) : "";
      if (text == given) continue;
      const bool fits = given.size() + text.size() <= room;
      if (fits) {
        room -= given.size() + text.size();
        before[std::to_string(changes.size())] = given;
        after[std::to_string(changes.size())] = text;
      }
      changes.emplace_back(answer, name, fits);
    }
  }
  const std::optional<std::string> diff = after.empty() ? "" : submission::unified_diff(before, after);
  if (!diff) return {answers.size(), html("<p>It takes git to compare files, and git did not run here.</p>")};
  FileChange* change = nullptr;
  for (const std::string_view line : lines_of(*diff)) {
    if (line.starts_with("diff ")) change = &changes.at(number_after('/', line));
    if (change != nullptr) change->take(line);
  }
  std::vector<Html> sections(answers.size());
  for (const FileChange& one : changes) sections[one.answer()] += one.section();
  for (Html& section : sections) {
    if (section.empty()) section = html("<p>Nothing was changed.</p>");
  }
  return sections;
}

}  // namespace cugrade::classroom
