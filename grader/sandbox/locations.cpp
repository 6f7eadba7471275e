#include "sandbox/locations.hpp"

#include <link.h>
#include <unistd.h>

#include <algorithm>

#include "support/environment.hpp"

namespace cugrade::sandbox {
namespace {

constexpr std::string_view installed_warden = "lib/cugrade/cugrade-warden";

std::optional<Path> find_install_prefix() {
  if (std::string told = environment_variable("CUGRADE_PREFIX"); !told.empty()) return told;
  std::error_code error;
  Path prefix = std::filesystem::read_symlink("/proc/self/exe", error).parent_path().parent_path();
  if (!error && exists(prefix / installed_warden, error)) return prefix;
  return std::nullopt;
}

bool holds_libraries(const Path& folder) {
  return folder.filename() == "lib" || folder.filename() == "lib64";
}

// With conda or modules, the C++ library that cugrade's programs need is not the system's.
void add_own_library_folders(std::vector<std::string>& paths) {
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* data) {
        auto& known = *static_cast<std::vector<std::string>*>(data);
        const Path folder = Path(library->dlpi_name).parent_path();
        if (holds_libraries(folder) && std::count(known.begin(), known.end(), folder) == 0)
          known.push_back(folder);
        return 0;
      },
      &paths);
}

}  // namespace

const std::optional<Path>& install_prefix() {
  static const std::optional<Path> prefix = find_install_prefix();
  return prefix;
}

Path warden_program() {
  return install_prefix() ? *install_prefix() / installed_warden : CUGRADE_BUILT_WARDEN;
}

const std::vector<std::string>& system_paths() {
  static const std::vector<std::string> paths = [] {
    std::vector<std::string> all = {"/usr/bin",
                                    "/usr/lib",
                                    "/usr/lib64",
                                    "/usr/libexec",
                                    "/usr/include",
                                    "/usr/local/lib",
                                    "/usr/share/zoneinfo",
                                    "/bin",
                                    "/lib",
                                    "/lib64",
                                    "/etc/alternatives",
                                    "/etc/ld.so.cache",
                                    "/proc/cpuinfo",
                                    "/proc/meminfo",
                                    "/sys/devices/system/cpu",
                                    "/sys/kernel/mm/transparent_hugepage"};
    for (const std::string& folder : module_library_folders()) all.push_back(folder);
    add_own_library_folders(all);
    return all;
  }();
  return paths;
}

std::vector<std::string> module_library_folders() {
  std::vector<std::string> folders;
  for (const Path& entry : folders_in(environment_variable("LD_LIBRARY_PATH"))) {
    const Path folder = entry.has_filename() ? entry : entry.parent_path();
    if (holds_libraries(folder)) folders.push_back(folder);
  }
  return folders;
}

std::vector<std::string> driver_library_folders() {
  std::vector<std::string> folders;
  for (const Path& folder : folders_in(environment_variable("LD_LIBRARY_PATH"))) {
    if (access((folder / "libcuda.so.1").c_str(), R_OK) == 0) folders.push_back(folder);
  }
  return folders;
}

std::vector<std::string> driver_paths() {
  std::vector<std::string> paths = driver_library_folders();
  paths.insert(paths.end(),
               {"/usr/local/nvidia", "/usr/lib64-nvidia", "/usr/local/cuda/compat", "/usr/share/nvidia",
                "/proc/driver/nvidia", "/proc/driver/nvidia-caps", "/proc/devices", "/proc/modules",
                "/proc/filesystems", "/proc/sys/vm", "/sys/devices", "/sys/bus/pci", "/sys/module"});
  return paths;
}

std::vector<std::string> device_paths(bool gpu) {
  std::vector<std::string> paths = {"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"};
  if (!gpu) return paths;
  for (const auto& entry : std::filesystem::directory_iterator("/dev")) {
    const std::string name = entry.path().filename();
    if (name.starts_with("nvidia") || name == "dxg") paths.push_back(entry.path());
  }
  return paths;
}

}  // namespace cugrade::sandbox
