#include "toolchain/installation.hpp"

#include "sandbox/locations.hpp"

namespace cugrade::toolchain {
namespace {

Installation installed_below(const Path& prefix) {
  return {.worker = prefix / "lib/cugrade/cugrade-worker",
          .device = prefix / "lib/cugrade/cugrade-device",
          .runtime_folder = prefix / "lib/cugrade/runtime",
          .testkit_folder = prefix / "lib/cugrade",
          .include_folder = prefix / "include",
          .example_course = prefix / "share/cugrade/course"};
}

Installation in_build_tree(const Path& build, const Path& checkout) {
  return {.worker = build / "grader/guest/worker/cugrade-worker",
          .device = build / "grader/device/cugrade-device",
          .runtime_folder = build / "grader/guest/cudart",
          .testkit_folder = build / "grader/testkit",
          .include_folder = checkout / "grader/testkit/include",
          .example_course = checkout};
}

}  // namespace

const Installation& installation() {
  static const Installation found = sandbox::install_prefix()
                                        ? installed_below(*sandbox::install_prefix())
                                        : in_build_tree(CUGRADE_BUILD_ROOT, CUGRADE_SOURCE_ROOT);
  return found;
}

const std::string& installation_stamp() {
  static const std::string stamp = stamp_of(installation().worker) + stamp_of(installation().device) +
                                   stamp_of(installation().testkit_folder / "cugrade-test-host") +
                                   stamp_of("/proc/self/exe");
  return stamp;
}

}  // namespace cugrade::toolchain
