#include "toolchain/toolkit.hpp"

#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <future>

#include "sandbox/process.hpp"
#include "support/digest.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::toolchain {
namespace {

// The emulated runtime stands in for one major version's libcudart.
constexpr int built_for_major = CUDART_VERSION / 1000;

// Debian and Ubuntu keep only the compiler here: its headers and libraries are among the system's.
constexpr std::string_view debian_toolkit = "/usr/lib/nvidia-cuda-toolkit";

std::vector<Path> candidates(const char* variable, const Path& recorded, const char* name) {
  if (const std::string chosen = environment_variable(variable); !chosen.empty()) {
    const Path program = find_program(chosen).value_or(chosen);
    if (!is_regular_file(program))
      throw InputError(fmt::format("{} is '{}', which is no program", variable, chosen));
    return {absolute(program)};
  }
  std::vector<Path> found = {recorded, find_program(name).value_or(Path()), Path("/usr/bin") / name,
                             Path(fmt::format("/usr/local/cuda-{}/bin", built_for_major)) / name,
                             Path("/usr/local/cuda/bin") / name};
  std::erase_if(found, [](const Path& program) {
    std::error_code missing;
    // A compiler cache could not reach its files from inside the sandbox.
    return !is_regular_file(program, missing) || canonical(program).filename() == "ccache";
  });
  return found;
}

/// The rest of the line after `mark` in what the command prints; empty if it prints no such thing.
std::string printed_after(std::string_view mark, std::vector<std::string> command) {
  const std::string text =
      sandbox::run_trusted(
          {.arguments = std::move(command), .folder = "/", .streams = sandbox::Streams::merged})
          .output;
  const std::size_t at = text.find(mark);
  if (at == std::string::npos) return "";
  return text.substr(at + mark.size(), text.find('\n', at) - at - mark.size());
}

// Debian, containers and NVIDIA's HPC SDK put a launcher on the PATH. The real nvcc has its profile beside
// it, and when verbose says where that is.
Path nvcc_behind(const Path& launcher, const Path& host_compiler) {
  if (exists(launcher.parent_path() / "nvcc.profile")) return launcher;
  const Path folder =
      printed_after("#$ _HERE_=", {launcher, "--verbose", "-ccbin", host_compiler, "nothing"});
  return folder.is_absolute() && exists(folder / "nvcc") ? canonical(folder / "nvcc") : launcher;
}

// A script that starts g++ may add options that it needs, so it stays in use; the sandbox must show both.
Path compiler_behind(const Path& launcher) {
  const Path started = printed_after("COLLECT_GCC=", {launcher, "-v"});
  return canonical(started.is_absolute() && exists(started) ? started : launcher);
}

void find_nvcc(Toolkit& toolkit) {
  std::string others;
  for (const Path& candidate : candidates("CUGRADE_NVCC", CUGRADE_RECORDED_NVCC, "nvcc")) {
    toolkit.nvcc = nvcc_behind(canonical(candidate), toolkit.host_compiler);
    toolkit.version = printed_after(", V", {toolkit.nvcc, "--version"});
    toolkit.major = std::atoi(toolkit.version.c_str());
    if (toolkit.major == built_for_major) return;
    others = fmt::format(" ({} is version {})", candidate.string(),
                         toolkit.version.empty() ? "unknown" : toolkit.version);
  }
  throw GraderError(fmt::format(
      "this cugrade needs the CUDA {} toolkit and finds none{}. On a cluster, run `module load CUDA`; "
      "elsewhere install the toolkit, or set CUGRADE_NVCC to its nvcc",
      built_for_major, others));
}

Path folder_holding(const std::string& file, const std::vector<Path>& folders) {
  for (const Path& folder : folders) {
    if (exists(folder / file)) return folder;
  }
  throw GraderError(
      fmt::format("the CUDA toolkit is incomplete: {} is not in {}", file, folders.front().string()));
}

// Not the whole prefix: it may be a home folder, or hold a course under share/.
void add_program_folders(const Path& program, std::vector<Path>& folders) {
  const Path prefix = program.parent_path().parent_path();
  if (prefix == "/usr" || prefix == "/") return;
  std::vector<Path> wanted = {program.parent_path()};
  for (const char* name : {"lib", "lib64", "libexec", "include", "nvvm", "targets", "x86_64-conda-linux-gnu",
                           "aarch64-conda-linux-gnu"}) {
    wanted.push_back(prefix / name);
  }
  for (const Path& folder : wanted) {
    if (exists(folder) && std::count(folders.begin(), folders.end(), folder) == 0) folders.push_back(folder);
  }
}

Toolkit find_toolkit() {
  Toolkit toolkit;
  const std::vector<Path> compilers = candidates("CUGRADE_CXX", CUGRADE_RECORDED_CXX, "g++");
  if (compilers.empty()) throw GraderError("no C++ compiler was found. Install g++, or set CUGRADE_CXX");
  toolkit.host_compiler = compilers.front();
  // Each starts a program, and every command waits for both.
  auto real_compiler = std::async(compiler_behind, toolkit.host_compiler);
  find_nvcc(toolkit);

  utsname system{};
  uname(&system);
  const std::string target = std::string(system.machine) + "-linux";
  Path root = toolkit.nvcc.parent_path().parent_path();
  if (root == debian_toolkit) {
    root = "/usr";
    toolkit.folders.emplace_back("/etc/nvcc.profile");
  }
  // NVIDIA's toolkits for Arm servers, conda-forge's among them, have another name than those for Jetson.
  Path target_folder = root / "targets" / target;
  if (!exists(target_folder) && target == "aarch64-linux") target_folder.replace_filename("sbsa-linux");
  toolkit.include_folder = folder_holding("cuda_runtime.h", {target_folder / "include", root / "include"});
  toolkit.library_folder =
      folder_holding(fmt::format("libcudart.so.{}", toolkit.major),
                     {target_folder / "lib", root / "lib64", root / "lib" / (target + "-gnu"), root / "lib"});

  Digest fingerprint;
  for (const Path& program :
       {toolkit.nvcc, toolkit.host_compiler, canonical(toolkit.host_compiler), real_compiler.get()}) {
    add_program_folders(program, toolkit.folders);
    fingerprint.add(program.string())
        .add(fmt::format("{} {}", file_size(program), last_write_time(program).time_since_epoch().count()));
  }
  toolkit.fingerprint = fingerprint.add(toolkit.version).hex();
  return toolkit;
}

}  // namespace

const Toolkit& toolkit() {
  static const Toolkit found = find_toolkit();
  return found;
}

}  // namespace cugrade::toolchain
