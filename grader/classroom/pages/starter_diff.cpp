#include "classroom/pages/starter_diff.hpp"

#include <git2/diff.h>
#include <git2/global.h>
#include <git2/patch.h>

#include <memory>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

using report::Html;
using report::html;
using LinePatch = std::unique_ptr<git_patch, void (*)(git_patch*)>;

constexpr std::size_t most_diff_rows = 2000;

void require_diff(int status) {
  if (status < 0) throw GraderError("libgit2 could not compare a submission with the starter");
}

LinePatch patch_between(const std::string& before, const std::string& after) {
  static const int started = git_libgit2_init();
  require_diff(started);
  git_diff_options options;
  require_diff(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION));
  options.flags = GIT_DIFF_IGNORE_WHITESPACE_EOL;
  git_patch* patch = nullptr;
  require_diff(git_patch_from_buffers(&patch, before.data(), before.size(), nullptr, after.data(),
                                      after.size(), nullptr, &options));
  return {patch, git_patch_free};
}

Html diff_row(const git_diff_line& line) {
  const char sign = line.origin;
  // The other kinds only remark on a file's last newline.
  if (sign != GIT_DIFF_LINE_ADDITION && sign != GIT_DIFF_LINE_DELETION && sign != GIT_DIFF_LINE_CONTEXT)
    return {};
  std::string_view text(line.content, line.content_len);
  if (text.ends_with('\n')) text.remove_suffix(1);
  const std::string_view look = sign == GIT_DIFF_LINE_ADDITION   ? "added"
                                : sign == GIT_DIFF_LINE_DELETION ? "removed"
                                                                 : "kept";
  return html(R"(<div class="{}" data-number="{}"><code>{} {}</code></div>)", look,
              line.new_lineno > 0 ? std::to_string(line.new_lineno) : "", std::string(1, sign), text);
}

Html diff_rows(git_patch* patch) {
  Html rows;
  std::size_t count = 0;
  for (std::size_t hunk = 0; hunk < git_patch_num_hunks(patch); ++hunk) {
    if (hunk > 0) rows += html("<hr>");
    for (int i = 0; i < git_patch_num_lines_in_hunk(patch, hunk); ++i) {
      if (++count > most_diff_rows) return html(R"({}<p class="card">The rest is left out.</p>)", rows);
      const git_diff_line* line = nullptr;
      require_diff(git_patch_get_line_in_hunk(&line, patch, hunk, i));
      rows += diff_row(*line);
    }
  }
  return rows;
}

}  // namespace

Html change_from(const FileSet& starter, const FileSet& files) {
  Html sections;
  for (const auto& [name, text] : files) {
    const auto given = starter.find(name);
    const LinePatch patch = patch_between(given == starter.end() ? "" : given->second, text);
    std::size_t added = 0, removed = 0;
    require_diff(git_patch_line_stats(nullptr, &added, &removed, patch.get()));
    if (added + removed == 0) continue;
    sections += html(R"(<h3><code>{}</code> <small class="faint">{} added, {} removed</small></h3>)"
                     R"(<div class="diff">{}</div>)",
                     name, counted(added, "line"), removed, diff_rows(patch.get()));
  }
  return sections.empty() ? html("<p>Nothing was changed.</p>") : sections;
}

}  // namespace cugrade::classroom
