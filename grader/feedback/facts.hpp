#pragma once

#include "protocol/facts.hpp"

namespace cugrade::feedback {

/// The fact in words, short and printable whatever the record held. It is never advisory: a check decides
/// that.
Finding finding_for(const protocol::Fact& fact);

}  // namespace cugrade::feedback
