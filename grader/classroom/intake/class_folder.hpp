#pragma once

// The folder that `cugrade class --out` fills. Every file in it appears whole, by a rename, and an attempt's
// archive is there before the record names it. So the folder is consistent wherever a run stops.

#include <string>

#include "classroom/intake/record.hpp"
#include "submission/snapshot.hpp"
#include "support/descriptor.hpp"

namespace cugrade::classroom {

class ClassFolder {
 public:
  explicit ClassFolder(const Path& root);

  const Path& root() const { return root_; }
  Path staff_sheet() const { return root_ / "staff.csv"; }
  /// `course.yaml` as it was at the last run, for when the course is gone.
  Path settings_copy() const { return root_ / "course-copy.yaml"; }
  Path score_of(const std::string& student) const { return root_ / "scores" / (student + ".yaml"); }

  /// Makes it, readable by its owner alone. Refuses a folder that holds other things.
  void create() const;
  /// Lets the folder's group use what this process writes, as far as it may use the folder.
  void share_as_the_folder_is() const;
  bool has_record() const;
  ClassRecord load() const;
  void save(const ClassRecord& record) const;

  /// Keeps other runs out while the descriptor is open. Empty if one is in.
  Descriptor try_lock() const;

  /// Removes the drafts that a killed run left. Nothing else may be writing.
  void sweep() const;

  /// Keeps the files, and returns the digest that finds them again.
  std::string store(const FileSet& files) const;
  Path archive_of(const std::string& digest) const { return root_ / "attempts" / (digest + ".zip"); }
  FileSet stored_files(const std::string& digest) const;
  submission::Snapshot snapshot_of(const Attempt& attempt) const;

  /// The model of card that the class's speed points come from; empty until one is claimed.
  std::string card_model() const;
  /// Returns the class's model, which is `model` unless a process on any node claimed another first.
  std::string claim_card_model(const std::string& model) const;
  void forget_card_model() const;

 private:
  Path root_;
};

/// Like `write_atomically`, but spares the disk if the file already holds `content`.
void write_if_changed(const Path& file, std::string_view content);

}  // namespace cugrade::classroom
