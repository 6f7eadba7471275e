#pragma once

// Inline SVG, styled by profile.css.

#include <vector>

#include "protocol/estimate.hpp"
#include "report/html.hpp"

namespace cugrade::report {

/// A warp's lanes, each joined to the sector or the bank that it reaches.
Html picture_of(const protocol::WarpAccess& access);

/// Each kernel under the card's two roofs. Empty if none both computes in floating point and uses DRAM.
Html roofline_of(const std::vector<protocol::KernelProfile>& kernels);

}  // namespace cugrade::report
