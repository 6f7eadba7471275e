#pragma once

#include "support/files.hpp"

namespace cugrade::toolchain {

/// Where cugrade's own files are, in the build tree or below an installed prefix.
struct Installation {
  /// build/grader/guest/worker/cugrade-worker, or lib/cugrade/cugrade-worker.
  Path worker;
  /// build/grader/device/cugrade-device, or lib/cugrade/cugrade-device.
  Path device;
  /// Holds the emulated libcudart: build/grader/guest/cudart, or lib/cugrade/runtime.
  Path runtime_folder;
  /// Holds the test kit's library: build/grader/testkit, or lib/cugrade.
  Path testkit_folder;
  /// Holds cugrade/test.hpp: grader/testkit/include, or include.
  Path include_folder;
  /// The checkout, or share/cugrade/course.
  Path example_course;
};

const Installation& installation();

/// Changes when cugrade is built or installed again.
const std::string& installation_stamp();

}  // namespace cugrade::toolchain
