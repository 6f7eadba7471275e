#pragma once

// Reads the names in a folder of submissions: plain folders and clones, or an LMS's download.

#include <map>
#include <string>
#include <vector>

#include "classroom/intake/record.hpp"

namespace cugrade::classroom {

/// What someone handed in at one time.
struct Upload {
  /// A folder, file or URL that holds all of it; or else, or as well,
  std::string location;
  /// loose files, by the names that the student gave them.
  std::map<std::string, Path> files;
  /// Only its `feedback_name` and `lms_` fields are set.
  Attempt stamp;
};

struct Delivery {
  /// Without attempts.
  Submitter submitter;
  /// Oldest first.
  std::vector<Upload> uploads;
};

/// Leaves out `class_folder`, should it be there. `wanted_files` undoes Canvas's renaming of a file.
std::vector<Delivery> deliveries_in(const Path& folder, const std::vector<std::string>& wanted_files,
                                    const Path& class_folder);

/// Whose each entry of a download is, by the entry's name.
class Entries {
 public:
  /// They must outlive it.
  explicit Entries(const std::vector<Delivery>& deliveries);

  /// Whether all that was collected under this name is here, and is now read as another name's.
  bool supersede(const Submitter& submitter) const;

 private:
  bool has_anothers(const std::string& prefix, const Submitter& submitter) const;

  std::map<std::string, const Submitter*> owners_;
};

/// One for each student who has a repository. Paths count from `roster_folder`.
std::vector<Delivery> deliveries_from(const std::vector<Student>& students, const Path& roster_folder);

/// `folder`, or the one inside it that a download or `gh classroom clone` wraps the submissions in.
Path without_wrapper(const Path& folder, bool was_archive);

}  // namespace cugrade::classroom
