#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/outcome.hpp"
#include "submission/tree.hpp"

namespace cugrade::submission {

struct Commit {
  std::string id;
  std::int64_t date = 0;
};

/// A student's git repository. Git reads it in the sandbox, where it can start no process and see no other
/// folder: whatever the repository's hooks, filters, configuration or links say, nothing comes of it.
/// What git fails to read is a GraderError, since it says nothing about the student's work.
class Repository {
 public:
  /// The repository, bare or not, that holds `folder`.
  static std::optional<Repository> around(const Path& folder);

  /// Downloads into the empty `folder`, with the user's own credentials. A GraderError if that fails.
  static Repository download(const std::string& url, const Path& folder, bool with_history);

  /// Whether the folder given was the repository itself, not one inside it.
  bool is_whole() const { return subfolder_.empty(); }

  std::optional<Commit> find_commit(const std::string& revision,
                                    std::optional<std::int64_t> before = {}) const;

  /// HEAD; or the only branch, where HEAD names one that was never pushed. Refuses an empty repository.
  std::string default_revision() const;

  /// The folder's files at a commit.
  std::unique_ptr<Tree> tree(const std::string& commit) const;

  struct Head {
    Commit commit;
    /// Of the paths asked for, up to the first that is not a file there.
    std::vector<std::string> contents;
  };
  /// In one run of git, since every grade of a working folder waits for it.
  std::optional<Head> read_head(const std::vector<std::string>& paths) const;

  /// A file's bytes, from the repository's own LFS store if they are there. `path` is for messages.
  std::string read_blob(const std::string& id, const std::string& path, std::size_t limit_mb) const;

  /// False if git has left files of the commit out of the folder, or all of them.
  bool is_checked_out() const;

 private:
  /// Git's own failures are in the outcome; the machine's are a GraderError.
  sandbox::Outcome git(std::vector<std::string> arguments, std::string input = "") const;
  std::string output_of(std::vector<std::string> arguments) const;
  [[noreturn]] void fail(const sandbox::Outcome& outcome) const;
  /// Whether the name leads to an object, be that readable or not.
  bool knows(const std::string& revision) const;

  Repository(Path git_folder, std::string subfolder)
      : git_folder_(std::move(git_folder)), subfolder_(std::move(subfolder)) {}

  Path git_folder_;
  /// Empty, or ending in a slash.
  std::string subfolder_;
};

bool is_url(const std::string& location);

/// If the bytes are a Git LFS pointer, where a repository keeps the file itself. Otherwise empty.
std::string lfs_object_of(std::string_view bytes);

/// Whether this machine has a git that runs in the sandbox.
bool can_read_repositories();

/// Git's, of the files with the same names, whatever their lines end in. Nothing if git cannot make it.
std::optional<std::string> unified_diff(const FileSet& before, const FileSet& after);

}  // namespace cugrade::submission
