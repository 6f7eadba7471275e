// nvcc runs its steps one after another, though the host's front end and the device's take about as long
// as each other and share nothing. So we ask it for the steps (--dryrun), and run those two side by side:
//
//   preprocess -> cudafe++ ------------------------+-> host compiler -> link
//   preprocess -> cicc -> ptxas -> fatbinary ------+
//
// The commands are nvcc's own, so the code is what plain nvcc builds. Each runs in the sandbox.

#include "toolchain/build_job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utime.h>

#include <algorithm>
#include <cctype>

#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "toolchain/nvcc_steps.hpp"
#include "toolchain/ptx_places.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::toolchain {
namespace {

using Words = std::vector<std::string>;

// The emulator sees the same PTX on every host. With no card, ptxas still runs, for the errors that only it
// finds.
constexpr int common_architecture = 80;

struct LibraryByPrefix {
  std::string_view symbol_prefix;
  std::string_view library;
};

// Linked only when a first link misses them, which spares all other builds their cost. OpenMP's pragmas are
// ignored, as by plain nvcc, unless the flags ask for them.
constexpr LibraryByPrefix libraries_by_prefix[] = {
    {"cublasLt", "cublasLt"}, {"cublas", "cublas"},     {"curand", "curand"}, {"cufft", "cufft"},
    {"cusparse", "cusparse"}, {"cusolver", "cusolver"}, {"cudnn", "cudnn"},   {"nvrtc", "nvrtc"},
    {"cuInit", "cuda"},       {"cuDevice", "cuda"},     {"cuCtx", "cuda"},    {"cuMem", "cuda"},
    {"omp_", "gomp"}};

int architecture_of(const CompileRequest& request) {
  return request.card ? request.card->compute_capability : common_architecture;
}

Words nvcc_command(const CompileRequest& request, int architecture, const Words& rest) {
  Words words = {
      toolkit().nvcc, "-ccbin", toolkit().host_compiler, "-w", "-lineinfo", "-no-compress",
      // Not -I: a student's own math.h must not stand in for the system's.
      "-Xcompiler=-idirafter,.",
      fmt::format("-gencode=arch=compute_{0},code=[compute_{0},sm_{1}]",
                  std::min(architecture, common_architecture), architecture),
      // Stack probes make an oversized array fault at the stack's end, where the sandbox can name it.
      fmt::format("-Xcompiler=-fPIC,-pipe,-O{},-g2,-fstack-clash-protection", request.host_optimization)};
  words.insert(words.end(), request.flags.begin(), request.flags.end());
  words.insert(words.end(), rest.begin(), rest.end());
  return words;
}

Words link_options(const CompileRequest& request) {
  // -Bsymbolic keeps a student's `int error` from binding to the C library's function of that name.
  Words words = {"-shared", "-cudart=shared",
                 "-Xlinker=-Bsymbolic,--no-undefined,--as-needed,--enable-new-dtags,-rpath=" +
                     toolkit().library_folder.string()};
  const bool relocatable =
      std::any_of(request.flags.begin(), request.flags.end(), [](const std::string& flag) {
        return flag.starts_with("-rdc") || flag.starts_with("--relocatable-device-code");
      });
  if (!relocatable) words.emplace_back("--no-device-link");
  return words;
}

// nvcc puts its working folder's path into shell commands, into lists and into PTX, which is ASCII.
Path place_for_builds() {
  const std::string usual = canonical(temporary_root());
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("/._-+@").find(letter) != std::string_view::npos;
  };
  return std::ranges::all_of(usual, is_plain) ? usual : "/tmp";
}

class BuildJob {
 public:
  explicit BuildJob(const CompileRequest& request)
      : request_(request), architecture_(architecture_of(request)) {
    write_files(folder_.path(), request.files);
    // ptxas copies the sources' dates into its line tables.
    constexpr utimbuf same_date{};
    for (const auto& [name, content] : request.files) utime((folder_.path() / name).c_str(), &same_date);
  }

  std::string build() {
    Words objects;
    for (const std::string& source : request_.sources)
      objects.push_back(compile_source(source, objects.size()));
    return link(objects);
  }

 private:
  sandbox::Outcome run(Words arguments, std::map<std::string, std::string> environment = {}) const {
    environment.insert({{"PATH", toolkit().host_compiler.parent_path().string() + ":/usr/bin:/bin"},
                        {"SOURCE_DATE_EPOCH", "0"}});
    Limits limits = request_.limits;
    limits.seconds -= spent_seconds_;
    sandbox::Outcome outcome = sandbox::run({.arguments = std::move(arguments),
                                             .environment = std::move(environment),
                                             .folder = folder_.path(),
                                             .streams = sandbox::Streams::merged},
                                            {.limits = limits,
                                             .readable = toolkit().folders,
                                             .author = request_.author,
                                             .child_processes = true});
    outcome.limits = request_.limits;
    return outcome;
  }

  sandbox::Outcome run_steps(const Words& group, const NvccSteps& steps) const {
    if (group.empty()) return {};
    return run({"/bin/sh", "-c", fmt::format("{}", fmt::join(group, " && "))}, steps.environment);
  }

  void require_success(const sandbox::Outcome& outcome) {
    spent_seconds_ += outcome.seconds;
    if (!outcome.succeeded()) throw StepFailed{outcome};
  }

  NvccSteps ask_for_steps(const std::string& source, const std::string& scratch) {
    const sandbox::Outcome outcome =
        run(nvcc_command(request_, architecture_,
                         {"--dryrun", "--keep", "--keep-dir", scratch,
                          "-Xcompiler=-fdebug-prefix-map=" + folder_.path().string() + "=.", "-c", source,
                          "-o", scratch + "/object.o"}));
    if (outcome.succeeded()) return parse_dry_run(outcome.output);
    // The driver compiles the PTX itself for a card that is newer than the toolkit.
    if (outcome.output.find("Unsupported gpu architecture") != std::string::npos &&
        architecture_ > common_architecture) {
      architecture_ = common_architecture;
      return ask_for_steps(source, scratch);
    }
    const std::string message = fmt::format("nvcc {}: {}", describe(outcome), trimmed(outcome.output));
    if (outcome.ending == sandbox::Ending::exited && !request_.flags.empty()) throw InputError(message);
    throw GraderError(message);
  }

  sandbox::Outcome compile_for_device(const NvccSteps& steps, const Path& ptx_file) const {
    sandbox::Outcome to_ptx = run_steps(steps.device_to_ptx, steps);
    if (!to_ptx.succeeded() || !exists(ptx_file)) return to_ptx;
    const std::string ptx = with_relative_paths(read_file(ptx_file), folder_.path());
    write_files(ptx_file.parent_path(), {{ptx_file.filename(), ptx}});
    sandbox::Outcome from_ptx = run_steps(steps.device_from_ptx, steps);
    from_ptx.seconds += to_ptx.seconds;
    if (!from_ptx.succeeded()) from_ptx.output = with_source_places(from_ptx.output, ptx);
    return from_ptx;
  }

  std::string compile_source(const std::string& source, std::size_t index) {
    const std::string scratch = fmt::format("{}{}", intermediates_folder, index);
    create_directories(folder_.path() / scratch);
    const NvccSteps steps = ask_for_steps(source, scratch);
    if (!steps.module_id_file.empty()) {
      // It goes into the names of a file's private kernels and variables, and need only differ by file.
      write_files(folder_.path(),
                  {{steps.module_id_file, fmt::format("_{:08x}_9_source_cu_cugrade", index)}});
      const Path ptx_file = (folder_.path() / steps.module_id_file).replace_extension(".ptx");
      sandbox::Outcome halves[2];
      parallel_for(2, usable_cores(), [&](std::size_t half) {
        halves[half] = half == 0 ? run_steps(steps.host, steps) : compile_for_device(steps, ptx_file);
      });
      // Both front ends report most errors, so the device's count only if the host's found none.
      halves[1].seconds = std::max(0.0, halves[1].seconds - halves[0].seconds);
      for (const sandbox::Outcome& half : halves) require_success(half);
    }
    require_success(run_steps(steps.last, steps));
    return scratch + "/object.o";
  }

  std::string link(const Words& objects) {
    const std::string library = fmt::format("{}submission.so", intermediates_folder);
    Words command = nvcc_command(request_, architecture_, link_options(request_));
    command.insert(command.end(), objects.begin(), objects.end());
    command.insert(command.end(), {"-o", library});
    // Plain nvcc links these, which before glibc 2.34 are libraries of their own.
    command.insert(command.end(), {"-ldl", "-lpthread", "-lrt"});
    for (const std::string& name : request_.libraries) command.push_back("-l" + name);
    sandbox::Outcome outcome = run(command);
    const std::size_t first_try = command.size();
    for (const auto& [prefix, name] : libraries_by_prefix) {
      if (outcome.output.find(fmt::format("undefined reference to `{}", prefix)) != std::string::npos) {
        command.push_back(fmt::format("-l{}", name));
      }
    }
    if (command.size() > first_try) outcome = run(command);
    require_success(outcome);
    return read_file(folder_.path() / library);
  }

  const CompileRequest& request_;
  int architecture_;
  TemporaryFolder folder_{place_for_builds()};
  double spent_seconds_ = 0;
};

}  // namespace

std::string recipe_of(const CompileRequest& request) {
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", CUGRADE_VERSION, toolkit().fingerprint,
                     fmt::join(nvcc_command(request, architecture_of(request), {}), "\t"),
                     fmt::join(link_options(request), "\t"), fmt::join(request.sources, "\t"),
                     fmt::join(request.libraries, "\t"));
}

std::string build_library(const CompileRequest& request) { return BuildJob(request).build(); }

}  // namespace cugrade::toolchain
