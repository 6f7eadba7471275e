#pragma once

// Says where a launch's time goes, and what each change would gain: the launch is priced again without the
// work that the change would save.

#include "model/launch_time.hpp"

namespace cugrade::model {

/// How many times a sample's work some launches come to, and how many times its bytes through DRAM.
struct Multiples {
  double of_work = 0;
  double of_dram = 0;
};

/// Adds `times` such launches to the kernel's profile. Its shape is that of the launch which is added first.
void explain(const Sample& sample, const Load& load, Multiples times, protocol::KernelProfile& profile);

}  // namespace cugrade::model
