#pragma once

// The words for CUDA calls whose failure the program does not handle.

#include "protocol/experiment.hpp"

namespace cugrade::feedback {

/// What a program did when a call was made to fail.
enum class Reaction { in_time, carried_on, silent, claimed_success, late, to_one_code, none };

/// `at_once` is the rubric's: the check had to come before any more work on the card.
Finding unchecked_call(const protocol::Event& failed, Reaction reaction, bool at_once);
Finding no_calls_to_check();

}  // namespace cugrade::feedback
