#pragma once

#include "support/names.hpp"

namespace cugrade {

/// What a printed time can contain.
enum class Phase {
  context,
  allocation,
  h2d,
  first_launch,
  kernel,
  d2h,
  printing,
  host_work,
  first_host_work,
  fill,
  host_setup,
  first_touch
};

inline Names names_of(Phase /*tag*/) {
  static constexpr std::string_view names[] = {"context",         "allocation", "h2d",        "first-launch",
                                               "kernel",          "d2h",        "printing",   "host-work",
                                               "first-host-work", "fill",       "host-setup", "first-touch"};
  return names;
}

}  // namespace cugrade
