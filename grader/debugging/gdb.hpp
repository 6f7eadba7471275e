#pragma once

// Runs a test's calls under gdb, on the emulator and outside the sandbox.
//
// The grader takes no part. A folder holds the calls as the test made them, and for each `run` gdb starts
// cugrade again as its exec-wrapper. That starts a device, queues the calls on the worker's socket, and
// becomes the worker. So the program can be restarted, and no limit on time runs while it is stopped.

#include <string>
#include <vector>

#include "score/source_line.hpp"
#include "support/files.hpp"

namespace cugrade::runs {
struct Transcript;
}

namespace cugrade::debugging {

class Bench;

struct GdbSession {
  /// What the folder is to hold.
  FileSet files;
  /// Of the function that the test calls last, or of `main`.
  SourceLine first_stop;
};

/// An InputError if the test only launches kernels.
GdbSession gdb_session_for(const Bench& bench, const runs::Transcript& transcript);

/// Replaces this process. `arguments` follow our own on gdb's command line.
[[noreturn]] void become_gdb(const GdbSession& session, const std::vector<std::string>& arguments);

/// The exec-wrapper's part.
[[noreturn]] void become_the_worker(const Path& folder);

}  // namespace cugrade::debugging
