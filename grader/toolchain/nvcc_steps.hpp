#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cugrade::toolchain {

/// Where a build keeps its own files, beside the student's.
inline constexpr std::string_view intermediates_folder = ".cugrade/";

/// What builds the device code for one virtual architecture.
struct DeviceSteps {
  /// Such as "80" or "90a".
  std::string architecture;
  std::vector<std::string> to_ptx;
  std::string ptx_file;
  /// The same code as plain C.
  std::string c_file;
  std::vector<std::string> from_ptx;
};

/// The shell commands that nvcc would run for one source, in groups. The host's group and each device's need
/// nothing from one another; `last` needs them all.
struct NvccSteps {
  std::map<std::string, std::string> environment;
  std::vector<std::string> host;
  /// What the host's group writes, and the command in `last` that compiles it, up to this name.
  std::string host_file;
  std::string host_compiler;
  std::vector<DeviceSteps> devices;
  std::vector<std::string> last;
  /// Whichever front end runs first would write this file for the others. Here none does: the caller must.
  std::string module_id_file;
};

/// From what `nvcc --dryrun -c` prints. Steps of an unknown shape are all put in `last`, unchanged.
NvccSteps parse_dry_run(std::string_view text);

}  // namespace cugrade::toolchain
