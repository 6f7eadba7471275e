#pragma once

// The mechanism for root in a container that has neither Landlock nor namespaces. Each working folder, and
// each companion, gets a user id that nothing else has, and files' modes do the rest. So it hides only what
// is closed to other users, and is sound only while no folder is open for all to write. Both are checked.
//
// The user's own code, such as the tests, must read the closed course. It stays root.

#include <sys/types.h>

#include <string>
#include <vector>

#include "support/files.hpp"

namespace cugrade::sandbox {

/// Why this mechanism cannot be used here; empty if it can.
std::string obstacle_to_user_ids();

/// Those of the usual places, such as /tmp, that any user can write in.
std::vector<Path> open_shared_folders();

/// Whether any user can open this file, or those in this folder.
bool is_open_to_all(const Path& path);

uid_t fresh_user_id();

/// Gives a folder and all in it to its own user id, which is fresh the first time, and returns that. A link
/// may lead through closed folders, so the file itself takes its place, and stays ours.
uid_t hand_over(const Path& folder);

/// Throws a GraderError if another user cannot open one of these, which would pass for the program's fault.
void require_open(const std::vector<std::string>& paths);

}  // namespace cugrade::sandbox
