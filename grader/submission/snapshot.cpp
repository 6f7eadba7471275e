#include "submission/snapshot.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "submission/choice.hpp"
#include "submission/includes.hpp"
#include "submission/repository.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::submission {
namespace {

/// A file that the user named, and the headers beside it. Its other neighbours may be other students' work.
class NamedFile : public Tree {
 public:
  NamedFile(const Path& file, const IncludeRules& rules)
      : file_(file), rules_(rules), paths_{file.filename()}, beside_(folder_tree(file.parent_path())) {}

  const std::vector<std::string>& paths() override { return paths_; }

  /// Call it once the graded files are chosen, so that a neighbour never stands in for the named file.
  void reach_neighbours() { with_neighbours_ = true; }

  std::optional<std::string> read(const std::string& path, std::size_t limit_mb) override {
    if (path != paths_.front() && !rules_.is_unbounded()) {
      const bool is_reached = with_neighbours_ || type_of(path) == FileType::header;
      return is_reached ? beside_->read(path, limit_mb) : std::nullopt;
    }
    const Path file = file_.parent_path() / path;
    if (std::error_code missing; !is_regular_file(file, missing)) return std::nullopt;
    if (file != file_ && !rules_.may_read(file)) return std::nullopt;
    if (file_size(file) > limit_mb << 20) refuse_size(path, limit_mb);
    return read_file(file);
  }

 private:
  Path file_;
  bool with_neighbours_ = false;
  const IncludeRules& rules_;
  std::vector<std::string> paths_;
  std::unique_ptr<Tree> beside_;
};

class SnapshotTaker {
 public:
  SnapshotTaker(const Source& source, const std::vector<std::string>& wanted, const FileSet& starter,
                const IncludeRules& includes, Snapshot& snapshot)
      : source_(source), wanted_(wanted), includes_(includes), snapshot_(snapshot) {
    for (const auto& [name, saved] : starter) starter_[name] = as_plain_text(name, saved);
  }

  void take() {
    const Path location = source_.location;
    std::error_code missing;
    if (is_directory(location, missing)) return take_folder(location);
    if (is_regular_file(location, missing)) return take_file(absolute(location));
    if (!is_url(source_.location))
      throw InputError(fmt::format("there is no file or folder {}", printable(source_.location)));
    const TemporaryFolder folder;
    take_commit(
        Repository::download(source_.location, folder.path(), !source_.revision.empty() || source_.before));
  }

 private:
  void take_file(const Path& file) {
    if (!source_.revision.empty()) throw InputError("a revision needs a repository, not a file");
    auto named = std::make_unique<NamedFile>(file, includes_);
    const auto after_choosing = [this, tree = named.get()] {
      if (source_.may_include_neighbours) tree->reach_neighbours();
    };
    Contents contents(std::move(named));
    take_files(contents, after_choosing);
    for (const auto& [name, path] : paths_) {
      if (type_of(path) == FileType::cuda && contents.outer_file(path) != file.filename())
        snapshot_.findings.push_back(feedback::submissions::included_neighbour(name, path, file.filename()));
    }
  }

  void take_folder(const Path& folder) {
    const std::optional<Repository> repository = Repository::around(folder);
    const bool whole = repository && repository->is_whole();
    const bool bare = whole && !exists(folder / ".git");
    if (!source_.revision.empty() && !repository) {
      throw InputError(
          fmt::format("a revision needs a repository, and {} has no .git folder", folder.string()));
    }
    if (!source_.revision.empty() || bare || (whole && source_.before)) return take_commit(*repository);
    Contents contents(folder_tree(folder));
    try {
      take_files(contents);
    } catch (const RejectSubmission&) {
      if (!whole || repository->is_checked_out() || !repository->find_commit("HEAD")) throw;
      snapshot_ = {};
      return take_commit(*repository);
    }
    if (repository && can_read_repositories()) note_checkout(*repository, contents);
  }

  void take_commit(const Repository& repository) {
    const std::string revision = source_.revision.empty() ? repository.default_revision() : source_.revision;
    const std::optional<Commit> commit = repository.find_commit(revision, source_.before);
    if (!commit && source_.before && repository.find_commit(revision)) {
      throw RejectSubmission{feedback::submissions::no_commit_in_time()};
    }
    if (!commit) throw InputError(fmt::format("the repository has no revision {}", printable(revision)));
    snapshot_.commit = commit->id;
    snapshot_.committed_at = commit->date;
    Contents contents(repository.tree(commit->id));
    take_files(contents);
  }

  // Asking git whether the folder is clean would run the repository's filters, so the bytes are compared.
  void note_checkout(const Repository& repository, Contents& contents) {
    std::vector<std::string> outer_files;
    std::vector<std::string> on_disk;
    for (const auto& [name, path] : paths_) {
      const std::string outer = contents.outer_file(path);
      if (std::count(outer_files.begin(), outer_files.end(), outer) > 0) continue;
      outer_files.push_back(outer);
      on_disk.push_back(contents.bytes(outer).value_or(""));
    }
    const auto head = repository.read_head(outer_files);
    if (head && repository.is_whole()) snapshot_.committed_at = head->commit.date;
    if (head && head->contents == on_disk) snapshot_.commit = head->commit.id;
  }

  void take_files(
      Contents& contents, const std::function<void()>& after_choosing = [] {}) {
    try {
      take_wanted_files(contents, after_choosing);
    } catch (const RejectSubmission&) {
      take_the_rest(contents, {});
      throw;
    }
    take_the_rest(contents, paths_);
  }

  void take_the_rest(Contents& contents, std::map<std::string, std::string> taken) {
    snapshot_.documents = documents_in(contents, source_.documents);
    for (const auto& [name, document] : snapshot_.documents) {
      for (const std::string& path : document.paths()) taken.emplace(path, path);
    }
    if (source_.with_leftovers) snapshot_.leftovers = leftovers_in(contents, taken);
  }

  void take_wanted_file(Contents& contents, const std::string& name) {
    const std::string path = choose_file(contents, name, wanted_, starter_);
    const std::string& text = snapshot_.files[name] = contents.text(path).value_or("");
    if (text.find('\0') != std::string::npos || text.starts_with("{\\rtf")) {
      throw RejectSubmission{feedback::submissions::not_plain_text(path)};
    }
    paths_[name] = path;
    if (path != name) snapshot_.findings.push_back(feedback::submissions::graded_as(path, name));
  }

  void take_wanted_files(Contents& contents, const std::function<void()>& after_choosing) {
    paths_.clear();
    std::vector<Finding> refusals;
    for (const std::string& name : wanted_) {
      try {
        take_wanted_file(contents, name);
      } catch (const RejectSubmission& rejection) {
        if (!source_.may_lack_files) throw;
        refusals.push_back(rejection.reason);
        if (refusals.size() == wanted_.size()) throw RejectSubmission{refusals.front()};
        refusals.back().where = {name};
        snapshot_.files.erase(name);
      }
    }
    if (const auto& trouble = contents.trouble())
      snapshot_.findings.push_back(feedback::submissions::passed_over(trouble->reason));
    after_choosing();
    add_included_files(contents, includes_, snapshot_.files, paths_);
    for (const auto& [name, path] : paths_) {
      if (path != name) snapshot_.original_paths[name] = path;
    }
    for (const Finding& refusal : refusals) {
      snapshot_.files[refusal.where.file] = starter_[refusal.where.file];
      snapshot_.findings.push_back(refusal);
    }
  }

  const Source& source_;
  const std::vector<std::string>& wanted_;
  FileSet starter_;
  const IncludeRules& includes_;
  Snapshot& snapshot_;
  /// Where each file of the snapshot lies in the submission.
  std::map<std::string, std::string> paths_;
};

}  // namespace

bool Snapshot::usable() const { return !files.empty() || is_whole(); }

bool Snapshot::is_whole() const {
  return std::all_of(findings.begin(), findings.end(),
                     [](const Finding& finding) { return finding.advisory; });
}

Snapshot take_snapshot(const Source& source, const std::vector<std::string>& wanted_files,
                       const FileSet& starter, const IncludeRules& includes) {
  Snapshot snapshot;
  try {
    SnapshotTaker(source, wanted_files, starter, includes, snapshot).take();
  } catch (const RejectSubmission& rejection) {
    snapshot.files.clear();
    snapshot.findings = {rejection.reason};
  } catch (const std::filesystem::filesystem_error& error) {
    throw GraderError(printable(error.what()));
  }
  snapshot.digest = Digest().add(snapshot.files).hex();
  return snapshot;
}

bool is_untouched(const Snapshot& snapshot, const FileSet& starter) {
  return !snapshot.files.empty() &&
         std::all_of(snapshot.files.begin(), snapshot.files.end(), [&](const auto& file) {
           const auto given = starter.find(file.first);
           return given != starter.end() &&
                  same_but_for_spaces(as_plain_text(given->first, given->second), file.second);
         });
}

}  // namespace cugrade::submission
