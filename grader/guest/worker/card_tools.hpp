#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "guest/worker/card_kernels.hpp"
#include "protocol/worker_messages.hpp"

namespace cugrade::guest {

const CardKernels& card_kernels();

/// Runs a known-good kernel. Throws a GraderError if the card cannot.
protocol::CardState check_card();

}  // namespace cugrade::guest
