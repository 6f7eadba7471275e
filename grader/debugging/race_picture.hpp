#pragma once

#include "debugging/walkthrough.hpp"
#include "protocol/facts.hpp"
#include "support/files.hpp"

namespace cugrade::debugging {

/// Empty unless the fact is a race between two threads. Its names must have been declared.
std::optional<RacePicture> race_picture_of(const protocol::Fact& fact, const FileSet& sources);

}  // namespace cugrade::debugging
