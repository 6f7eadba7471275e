#pragma once

// The files and folders that must not outlive this process, for whoever cleans up after a signal.

#include <functional>
#include <vector>

#include "support/files.hpp"

namespace cugrade {

/// Lists the path that `make` returns. No clean-up can come between its making and its listing.
Path list_scratch_path(const std::function<Path()>& make);
void unlist_scratch_path(const Path& path);

/// Those that are listed. From then on, a thread that would change the list waits for good.
std::vector<Path> freeze_scratch_paths();

}  // namespace cugrade
