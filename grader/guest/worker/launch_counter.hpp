#pragma once

// Lists in the Notes which kernels the submission launches, so that a card's run can be compared with the
// emulator's record.

namespace cugrade::guest {

void count_launches_afresh();

}  // namespace cugrade::guest
