#include "submission/repository.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <sstream>

#include "feedback/endings.hpp"
#include "sandbox/mechanism.hpp"
#include "sandbox/process.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::submission {
namespace {

constexpr Limits git_limits{
    .seconds = 30, .memory_mb = 1024, .files = 512, .output_kb = (most::container_mb + 1) << 10};
constexpr double download_seconds = 300;

Path git_program() {
  const std::optional<Path> git = find_program("git");
  if (!git) throw GraderError("git is not installed");
  return canonical(*git);
}

// Git is no one else's code, and the ban on new processes holds even where files cannot be hidden.
sandbox::Outcome run_confined(std::vector<std::string> command, const Path& git_folder = {},
                              std::string input = {}) {
  const Path libraries = Path(command.front()).parent_path().parent_path() / "lib";
  sandbox::Outcome outcome = sandbox::run(
      {.arguments = std::move(command),
       .environment = {{"GIT_CONFIG_NOSYSTEM", "1"}, {"GIT_NO_LAZY_FETCH", "1"}},
       .input = std::move(input)},
      {.limits = git_limits, .readable = {git_folder, libraries}, .author = sandbox::Author::user});
  if (outcome.ending == sandbox::Ending::starved) throw GraderError("git " + feedback::describe(outcome));
  return outcome;
}

/// The first that runs confined, which a site's launcher script may not. Its failure must not look like a
/// broken repository.
const std::optional<Path>& confined_git() {
  static const std::optional<Path> found = []() -> std::optional<Path> {
    for (const std::optional<Path>& git : {find_program("git"), find_program("git", "/usr/bin")}) {
      if (git && run_confined({canonical(*git), "--version"}).succeeded()) return canonical(*git);
    }
    return std::nullopt;
  }();
  return found;
}

// A link, or a file that names another folder, could lead to someone else's repository.
bool is_git_folder(const Path& folder) {
  std::error_code missing;
  const auto has = [&](const char* name) { return exists(folder / name, missing); };
  // One that has lost a part is still a repository, so that the loss is named.
  const bool has_the_rest = has("refs") && has("config");
  return is_directory(symlink_status(folder, missing)) &&
         (has("HEAD") ? has("objects") || has_the_rest : has("objects") && has_the_rest);
}

// Git takes what it may not read for damage.
void require_readable(const Path& git_folder) {
  const auto require = [](const Path& path) {
    if (access(path.c_str(), R_OK) != 0 && errno == EACCES)
      throw_system_error("read " + printable(path.string()));
  };
  require(git_folder);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(git_folder)) {
    if (!entry.is_symlink()) require(entry.path());
  }
}

// Where only user ids confine, git stays root, and could follow these to the course's own repository.
void refuse_ways_out(const Path& git_folder) {
  if (sandbox::mechanism() != sandbox::Mechanism::user_id) return;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(git_folder)) {
    const Path name = entry.path().filename();
    if (name == "alternates" || name == "commondir" ||
        (entry.is_symlink() && entry.path().parent_path() != git_folder / "hooks"))
      throw GraderError(printable(entry.path().string()) + " leads out of the repository; clone it afresh");
  }
}

class CommitTree : public Tree {
 public:
  CommitTree(Repository repository, const std::string& listing, std::size_t folder_length)
      : repository_(std::move(repository)) {
    std::istringstream records(listing);
    for (std::string record; std::getline(records, record, '\0');) {
      std::string mode;
      std::string type;
      std::string id;
      std::istringstream(record) >> mode >> type >> id;
      const std::string path = record.substr(record.find('\t') + 1 + folder_length);
      // Links and submodules have other modes.
      if (mode.starts_with("100") && !is_ignored(path)) blobs_[path] = id;
    }
    for (const auto& [path, blob] : blobs_) paths_.push_back(path);
  }

  const std::vector<std::string>& paths() override { return paths_; }

  std::optional<std::string> read(const std::string& path, std::size_t limit_mb) override {
    const auto blob = blobs_.find(path);
    if (blob == blobs_.end()) return std::nullopt;
    return repository_.read_blob(blob->second, path, limit_mb);
  }

 private:
  Repository repository_;
  std::map<std::string, std::string> blobs_;
  std::vector<std::string> paths_;
};

}  // namespace

std::optional<Repository> Repository::around(const Path& folder) {
  const Path start = canonical(folder);
  if (is_git_folder(start)) return Repository(start, "");
  for (Path top = start; top.has_relative_path(); top = top.parent_path()) {
    std::error_code missing;
    if (!exists(symlink_status(top / ".git", missing))) continue;
    if (!is_git_folder(top / ".git")) return std::nullopt;
    return Repository(top / ".git", top == start ? "" : start.lexically_relative(top).string() + '/');
  }
  return std::nullopt;
}

Repository Repository::download(const std::string& url, const Path& folder, bool with_history) {
  // The shell's limit, in blocks of 512 bytes, holds the download to 1 GB. The user's credentials stay, but
  // no variable that would send it elsewhere.
  constexpr const char* script =
      "ulimit -f 2097152; unset GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_NAMESPACE "
      "GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_SHALLOW_FILE; exec \"$@\"";
  std::vector<std::string> command = {"/bin/sh", "-c", script, "sh", git_program()};
  command.insert(command.end(), {"clone", "--quiet", "--bare", "--template=", "--no-single-branch"});
  if (!with_history) command.emplace_back("--depth=1");
  command.insert(command.end(), {"--", url, folder});
  const sandbox::Outcome outcome = sandbox::run_trusted(
      {.arguments = command,
       .environment = {{"GIT_TERMINAL_PROMPT", "0"}, {"GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file"}}},
      download_seconds);
  if (!outcome.succeeded()) {
    throw GraderError(
        printable(fmt::format("cannot download the repository: git {}: {}", feedback::describe(outcome),
                              shortened(trimmed(outcome.errors), 400))));
  }
  return {folder, ""};
}

sandbox::Outcome Repository::git(std::vector<std::string> arguments, std::string input) const {
  if (!can_read_repositories())
    throw GraderError("there is no git that runs in the sandbox; put a plain one on PATH");
  refuse_ways_out(git_folder_);
  arguments.insert(arguments.begin(), {*confined_git(), "--no-replace-objects", "--git-dir", git_folder_});
  sandbox::Outcome outcome = run_confined(std::move(arguments), git_folder_, std::move(input));
  if (!outcome.succeeded() || !outcome.errors.empty()) require_readable(git_folder_);
  return outcome;
}

void Repository::fail(const sandbox::Outcome& outcome) const {
  const std::string config = folder_tree(git_folder_)->read("config", most::source_mb).value_or("");
  const bool is_partial = lowercase(config).find("partialclone") != std::string::npos;
  if (is_partial) {
    throw GraderError(
        "the repository is a partial clone, and lacks files that grading needs; clone it again "
        "without --filter");
  }
  const bool said_why = outcome.ending == sandbox::Ending::exited && !outcome.errors.empty();
  const std::string reason =
      said_why ? shortened(trimmed(outcome.errors), 200) : "git " + feedback::describe(outcome);
  throw GraderError(printable(fmt::format("the repository cannot be read ({}); clone it again", reason)));
}

std::string Repository::output_of(std::vector<std::string> arguments) const {
  sandbox::Outcome outcome = git(std::move(arguments));
  if (!outcome.succeeded()) fail(outcome);
  return std::move(outcome.output);
}

// Git passes over a damaged reference with a warning.
bool Repository::knows(const std::string& revision) const {
  const sandbox::Outcome outcome = git({"rev-parse", "--verify", "--quiet", revision});
  const bool is_damaged = outcome.errors.find("broken") != std::string::npos;
  if (is_damaged || outcome.ending != sandbox::Ending::exited || outcome.exit_code > 1) fail(outcome);
  // It takes any full object name on trust.
  return outcome.succeeded() && trimmed(outcome.output) != revision;
}

std::optional<Commit> Repository::find_commit(const std::string& revision,
                                              std::optional<std::int64_t> before) const {
  if (revision.starts_with('-')) return std::nullopt;
  std::vector<std::string> command = {"rev-list", "--timestamp", "--first-parent", "--max-count=1"};
  if (before) command.push_back(fmt::format("--min-age={}", *before));
  command.insert(command.end(), {revision + "^{commit}", "--"});
  const sandbox::Outcome outcome = git(command);
  if (Commit commit; std::istringstream(outcome.output) >> commit.date >> commit.id) return commit;
  if (!outcome.succeeded() && (knows(revision) || (before && find_commit(revision)))) fail(outcome);
  if (exists(git_folder_ / "shallow") && (before || revision != "HEAD")) {
    throw GraderError(
        "the repository is a shallow clone, and the commit to grade is not in it; run "
        "`git fetch --unshallow` there");
  }
  return std::nullopt;
}

std::string Repository::default_revision() const {
  if (knows("HEAD")) return "HEAD";
  const std::string listing = output_of({"for-each-ref", "--format=%(refname)", "refs/heads"});
  const std::vector<std::string_view> branches = lines_of(listing);
  if (branches.size() == 1) return std::string(branches.front());
  if (branches.size() > 1) {
    throw GraderError(printable(fmt::format(
        "the repository has no default branch, and both {} and {} could be meant; name the revision",
        branches[0], branches[1])));
  }
  if (!output_of({"cat-file", "--batch-all-objects", "--batch-check"}).empty())
    throw GraderError(
        "the repository holds work, but no branch leads to it; clone it again, or name the revision");
  throw RejectSubmission{feedback::submissions::no_commits()};
}

// No sizes are asked for: a partial clone may lack files that are of no interest.
std::unique_ptr<Tree> Repository::tree(const std::string& commit) const {
  std::vector<std::string> command = {"--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", commit};
  if (!is_whole()) command.insert(command.end(), {"--", subfolder_});
  const sandbox::Outcome outcome = git(std::move(command));
  if (std::ranges::count(outcome.output, '\0') > std::ptrdiff_t{most::entries}) refuse_entry_count();
  if (!outcome.succeeded()) fail(outcome);
  return std::make_unique<CommitTree>(*this, outcome.output, subfolder_.size());
}

std::string Repository::read_blob(const std::string& id, const std::string& path,
                                  std::size_t limit_mb) const {
  if (std::strtoull(output_of({"cat-file", "-s", id}).c_str(), nullptr, 10) > limit_mb << 20)
    refuse_size(path, limit_mb);
  std::string bytes = output_of({"cat-file", "blob", id});
  const std::string object = lfs_object_of(bytes);
  if (object.empty()) return bytes;
  return folder_tree(git_folder_)->read(object, limit_mb).value_or(bytes);
}

bool Repository::is_checked_out() const {
  return exists(git_folder_ / "index") && !exists(git_folder_ / "info/sparse-checkout");
}

std::optional<Repository::Head> Repository::read_head(const std::vector<std::string>& paths) const {
  std::string wanted = "HEAD\n";
  for (const std::string& path : paths) wanted += fmt::format("HEAD:{}{}\n", subfolder_, path);
  std::istringstream answer(git({"cat-file", "--batch"}, wanted).output);
  std::string id;
  const auto next_object = [&](std::string_view wanted_type) -> std::optional<std::string> {
    std::string type;
    std::size_t bytes = 0;
    if (!(answer >> id >> type >> bytes) || type != wanted_type || bytes > most::container_mb << 20)
      return {};
    std::string content(bytes, '\0');
    if (!answer.ignore().read(content.data(), static_cast<std::streamsize>(bytes))) return {};
    return content;
  };
  const std::string commit = next_object("commit").value_or("");
  const std::size_t before_date = commit.find("> ", commit.find("\ncommitter "));
  if (before_date == std::string::npos) return std::nullopt;
  Head head{.commit = {id, std::atoll(&commit[before_date + 2])}};
  while (const auto content = next_object("blob")) head.contents.push_back(*content);
  return head;
}

std::string lfs_object_of(std::string_view bytes) {
  constexpr std::string_view label = "oid sha256:";
  constexpr std::size_t longest_pointer = 1024, digits = 64;
  if (bytes.size() > longest_pointer || !bytes.starts_with("version https://git-lfs.github.com/spec/"))
    return {};
  const std::size_t start = bytes.find(label);
  const std::string_view id =
      start == std::string_view::npos ? "" : bytes.substr(start + label.size(), digits);
  if (id.size() != digits || id.find_first_not_of("0123456789abcdef") != std::string_view::npos) return {};
  return fmt::format("lfs/objects/{}/{}/{}", id.substr(0, 2), id.substr(2, 2), id);
}

bool can_read_repositories() { return confined_git().has_value(); }

std::optional<std::string> unified_diff(const FileSet& before, const FileSet& after) {
  if (!can_read_repositories()) return std::nullopt;
  const TemporaryFolder folder;
  write_files(folder.path() / "before", before);
  write_files(folder.path() / "after", after);
  sandbox::Outcome outcome =
      run_confined({*confined_git(), "-C", folder.path(), "--git-dir=/dev/null", "diff", "--no-index",
                    "--no-renames", "--text", "--ignore-space-at-eol", "before", "after"},
                   folder.path());
  // It exits with 1 where files differ.
  const bool found_changes =
      outcome.ending == sandbox::Ending::exited && outcome.exit_code == 1 && outcome.errors.empty();
  if (!outcome.succeeded() && !found_changes) return std::nullopt;
  return std::move(outcome.output);
}

bool is_url(const std::string& location) {
  // Either scheme://..., or ssh's user@host:path.
  const std::size_t colon = location.find(':');
  return colon < location.find('/') && (location.compare(colon, 3, "://") == 0 || location.find('@') < colon);
}

}  // namespace cugrade::submission
