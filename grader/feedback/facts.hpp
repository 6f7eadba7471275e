#pragma once

#include "protocol/facts.hpp"
#include "support/files.hpp"

namespace cugrade::feedback {

/// The fact in words, short and printable whatever the record held. It is never advisory: a check decides
/// that.
Finding finding_for(const protocol::Fact& fact);

/// `if (i >= n) return;` before a barrier is everyday code, and compiles just as a barrier inside `if (i <
/// n)` does. Only the text tells them apart, so it decides whether a note is shown, and never a point.
void drop_notes_on_early_returns(std::vector<Finding>& findings, const FileSet& sources);

}  // namespace cugrade::feedback
