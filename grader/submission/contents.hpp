#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "submission/archive.hpp"
#include "submission/tree.hpp"

namespace cugrade::submission {

/// Source code in UTF-8, with LF line ends and no byte-order mark. A data file stays as it is.
std::string as_plain_text(std::string_view path, std::string saved);

/// A submission's files as text. Once unpacked, its archives and notebooks are folders: `lab.zip/add.cu`.
class Contents {
 public:
  explicit Contents(std::unique_ptr<Tree> tree) : tree_(std::move(tree)) {}

  std::vector<std::string> paths();

  /// As `as_plain_text` gives it. Empty if there is no such regular file.
  std::optional<std::string> text(const std::string& path);

  /// One archive or notebook that cannot be opened does not hide the others: it becomes the `trouble`.
  void unpack();
  const std::optional<RejectSubmission>& trouble() const { return trouble_; }

  /// The file of the submission that holds `path`: itself, or its outermost archive or notebook.
  std::string outer_file(const std::string& path) const;

  /// As they were saved. Empty if there is no such regular file.
  std::optional<std::string> bytes(const std::string& path, std::size_t limit_mb = most::container_mb);

 private:
  void unpack(Tree& tree, const std::string& prefix, std::size_t depth);

  std::unique_ptr<Tree> tree_;
  /// By their paths, with a final slash.
  std::map<std::string, std::unique_ptr<Tree>> containers_;
  bool unpacked_ = false;
  std::size_t containers_opened_ = 0;
  Expansion expansion_;
  std::optional<RejectSubmission> trouble_;
};

}  // namespace cugrade::submission
