#pragma once

#include "runs/suite.hpp"

namespace cugrade::runs {

/// A public test that is small enough to work by hand. It is for `cugrade test`, so no check need select it.
inline bool is_an_example(const Test& test) { return !test.hidden && test.name.starts_with("Example."); }

}  // namespace cugrade::runs
