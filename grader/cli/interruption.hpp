#pragma once

namespace cugrade::cli {

/// From now on Ctrl-C, SIGTERM and a hang-up end the command as usual, but only once its processes and
/// temporary files are gone. Call it before any thread starts. It does not return in the
/// process that does that cleaning.
void clean_up_when_interrupted(int argc, char** argv);

/// For what the cleaning cannot undo. It runs on another thread, and replaces any earlier one.
void call_when_interrupted(void (*undo)());

}  // namespace cugrade::cli
