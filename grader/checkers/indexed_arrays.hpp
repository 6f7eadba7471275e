#pragma once

#include "checkers/kernel_study.hpp"
#include "checkers/liveness.hpp"

namespace cugrade::emulator {

/// Fills in `study.arrays` for one function's accesses.
void find_indexed_arrays(const Program& program, const Function& function, const Liveness& liveness,
                         KernelStudy& study);

}  // namespace cugrade::emulator
