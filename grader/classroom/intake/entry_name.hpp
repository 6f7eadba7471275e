#pragma once

#include <optional>
#include <string>

#include "classroom/intake/record.hpp"

namespace cugrade::classroom {

/// What the name of one entry of a download says.
struct EntryName {
  Submitter submitter;
  /// D2L's second number.
  std::string other_id;
  /// The student's name for a loose file; empty for an entry that stands alone.
  std::string file;
  Attempt stamp;
  Path path;
};

/// Nothing unless D2L, Canvas, Moodle or Blackboard gave the name.
std::optional<EntryName> as_lms_entry(const Path& path);

/// What a file of Blackboard's was called before that renamed it, if its receipt says so; else empty.
std::string name_before_blackboard(const EntryName& entry);

/// Nothing for a file that is no submission.
std::optional<EntryName> read_entry_name(const Path& path);

}  // namespace cugrade::classroom
