#include "submission/leftovers.hpp"

#include <algorithm>
#include <set>

#include "submission/contents.hpp"
#include "submission/notebook.hpp"
#include "support/decoding.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::submission {
namespace {

bool has_ending(const std::string& path, const std::set<std::string_view>& endings) {
  return endings.contains(lowercase(Path(path).extension().string()));
}

bool may_be_source(const std::string& path) {
  // "add.cu.bak", "add.cu (1)".
  const std::string name = lowercase(Path(path).filename().string());
  return is_source(path) || has_ending(path, {".txt", ".cuda"}) || name.find(".cu.") != std::string::npos ||
         name.find(".cu ") != std::string::npos;
}

class Gleaner {
 public:
  explicit Gleaner(Contents& contents) : contents_(contents) {}

  Leftovers glean(const std::set<std::string>& graded) {
    try {
      contents_.unpack();
      if (contents_.trouble()) found_.trouble = contents_.trouble()->reason.message;
      std::vector<std::string> paths = contents_.paths();
      std::erase_if(paths, [&](const std::string& path) { return graded.contains(path); });
      // Data and programs must not use up the room.
      std::stable_partition(paths.begin(), paths.end(),
                            [](const std::string& path) { return type_of(path) != FileType::other; });
      if (paths.size() > most::leftover_files) {
        found_.too_large.push_back(counted(paths.size() - most::leftover_files, "further file"));
        if (type_of(paths[most::leftover_files]) != FileType::other)
          found_.trouble = feedback::submissions::many_sources;
        paths.resize(most::leftover_files);
      }
      for (const std::string& path : paths) {
        if (contents_.outer_file(path) == path) keep(path);
        if (may_be_source(path) || has_ending(path, {"", ".py", ".sh"})) read_source(path);
        if (type_of(path) == FileType::other && has_ending(path, {".rar", ".gz", ".xz", ".bz2", ".rtf"}))
          found_.trouble = feedback::submissions::unread_format(path);
      }
    } catch (const RejectSubmission& rejection) {
      found_.trouble = rejection.reason.message;
    }
    return std::move(found_);
  }

 private:
  void keep(const std::string& path) try {
    std::string bytes = contents_.bytes(path).value_or("");
    if (kept_bytes_ + bytes.size() > most::container_mb << 20) refuse_size(path, most::container_mb);
    kept_bytes_ += bytes.size();
    found_.files[path] = std::move(bytes);
  } catch (const RejectSubmission&) {
    found_.too_large.push_back(path);
  }

  void read_source(const std::string& path) try {
    if (source_bytes_ > most::snapshot_mb << 20) refuse_size(path, most::snapshot_mb);
    std::string text = contents_.text(path).value_or("");
    if (!is_source(path)) text = decoded_text(text);
    if (type_of(path) != FileType::cuda && text.find('\0') != std::string::npos) return;
    if (!may_be_source(path) && !holds_gpu_code(text)) return;
    source_bytes_ += text.size();
    found_.sources[path] = std::move(text);
  } catch (const GraderError&) {
    // A program or data that Git LFS has not fetched.
    if (may_be_source(path)) throw;
  } catch (const RejectSubmission& rejection) {
    if (type_of(path) == FileType::cuda) found_.trouble = rejection.reason.message;
  }

  Contents& contents_;
  Leftovers found_;
  std::size_t kept_bytes_ = 0;
  std::size_t source_bytes_ = 0;
};

}  // namespace

Leftovers leftovers_in(Contents& contents, const std::map<std::string, std::string>& graded) {
  std::set<std::string> paths;
  for (const auto& [name, path] : graded) paths.insert(path);
  return Gleaner(contents).glean(paths);
}

}  // namespace cugrade::submission
