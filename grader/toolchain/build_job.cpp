// nvcc runs its steps one after another, though the host's front end and the device's take about as long
// as each other and share nothing. So we ask it for the steps (--dryrun), and run those two side by side:
//
//   preprocess -> cudafe++ ---------+-> fatbinary -> host compiler -> link
//   preprocess -> cicc -> ptxas ----+   (twice, if the card needs another architecture than the emulator)
//
// The commands are nvcc's own, so the code is what plain nvcc builds. Each runs in the sandbox.

#include "toolchain/build_job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utime.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <future>

#include "feedback/endings.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/huge_pages.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/thread_budget.hpp"
#include "toolchain/binary_libraries.hpp"
#include "toolchain/elf_file.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/nvcc_steps.hpp"
#include "toolchain/precompiled_headers.hpp"
#include "toolchain/ptx_places.hpp"
#include "toolchain/resource_usage.hpp"
#include "toolchain/student_names.hpp"
#include "toolchain/supplied_library.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::toolchain {
namespace {

using Words = std::vector<std::string>;

// Tests call the student's functions by their addresses, and findings name lines by return addresses. So at
// any level of optimisation each function stays whole and in one place, and each call keeps a frame of its
// own. Stack probes make an oversized array fault at the stack's end, where the sandbox can name it. No
// temporary shares a variable's place, as a copy is checked against the size of the variable there.
constexpr const char* host_options =
    "-Xcompiler=-fPIC,-pipe,-g2,-fstack-clash-protection,-fvisibility=default,-fno-inline-functions,"
    "-fno-inline-small-functions,-fno-inline-functions-called-once,-fno-partial-inlining,-fno-ipa-cp,"
    "-fno-ipa-sra,-fno-ipa-icf,-fno-reorder-blocks-and-partition,-fno-optimize-sibling-calls,"
    "-fno-crossjumping,-fno-tree-tail-merge,-fstack-reuse=named_vars";

constexpr std::size_t most_sources_at_once = 4;

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

Words common_options(const CompileRequest& request, const Flags& flags) {
  Words words = {toolkit().nvcc, "-ccbin", toolkit().host_compiler, "-lineinfo", "-no-compress",
                 "-Xptxas=--verbose",
                 // Not -I: a student's own math.h must not stand in for the system's.
                 "-Xcompiler=-idirafter,.", fmt::format("-Xcompiler=-O{}", request.host_optimization)};
  append(words, flags.for_every_step());
  words.emplace_back(host_options);
  return words;
}

Words link_options(const Flags& flags) {
  // -Bsymbolic keeps a student's `int error` from binding to the C library's function of that name.
  Words words = {"-shared", "-cudart=shared",
                 "-Xlinker=-Bsymbolic,--no-undefined,--as-needed,--enable-new-dtags,-rpath=" +
                     toolkit().library_folder.string()};
  if (!flags.has_relocatable_device_code()) words.emplace_back("--no-device-link");
  return words;
}

/// Those that the flags name and the sandbox would hide.
std::vector<Path> outside_folders(const Flags& flags) {
  std::vector<Path> folders = flags.include_folders;
  folders.insert(folders.end(), flags.library_folders.begin(), flags.library_folders.end());
  std::erase_if(folders, [](const Path& folder) {
    std::error_code missing;
    const auto holds_it = [&](const Path& shown) { return is_within(folder, shown); };
    return folder.is_relative() || !is_directory(folder, missing) || holds_it("/usr/include") ||
           holds_it("/usr/lib") || std::ranges::any_of(toolkit().folders, holds_it);
  });
  return folders;
}

// nvcc puts its working folder's path into shell commands, into lists and into PTX, which is ASCII.
Path place_for_builds() {
  const std::string usual = canonical(temporary_root());
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("/._-+@").find(letter) != std::string_view::npos;
  };
  return std::ranges::all_of(usual, is_plain) ? usual : "/tmp";
}

/// What the steps so far have yielded.
struct Progress {
  std::string log;
  std::string device_code;
};

class BuildJob {
 public:
  BuildJob(const CompileRequest& request, const Targets& targets, const Cache& cache, bool warns)
      : request_(request),
        targets_(targets),
        cache_(cache),
        warns_(warns),
        flags_(read_flags(request.flags)),
        readable_(outside_folders(flags_)) {
    readable_.insert(readable_.end(), toolkit().folders.begin(), toolkit().folders.end());
    write_files(folder_.path(), request.files);
    // ptxas copies the sources' dates into its line tables.
    constexpr utimbuf same_date{};
    for (const auto& [name, content] : request.files) utime((folder_.path() / name).c_str(), &same_date);
  }

  BuiltLibrary build() {
    Progress progress;
    Words objects = compile_sources(progress);
    // After the answer, whose own errors say more than those that it causes in the library.
    const SuppliedLibrary library(request_, targets_, cache_);
    add_needed_objects(library, objects);
    try {
      return {link(objects, progress), progress.log, files_for_names(progress.device_code, request_.files)};
    } catch (StepFailed& failure) {
      failure.outcome.output.insert(0, library.errors_behind(failure.outcome.output));
      throw;
    }
  }

  std::string build_alone() {
    const std::string& source = request_.sources.at(0);
    // Its number must differ from that of every source that it is linked with.
    const std::uint32_t number = Digest().add(source).number() | 0x8000'0000U;
    Progress progress;
    return read_file(folder_.path() / compile_source(source, number, progress));
  }

 private:
  Words nvcc_command(const Words& rest) const {
    Words words = common_options(request_, flags_);
    if (!warns_) words.emplace_back("-w");
    append(words, gencode_options(targets_));
    append(words, rest);
    return words;
  }

  void require_success(const sandbox::Outcome& outcome, Stage stage, Progress& progress) const {
    spent_seconds_ += outcome.seconds;
    if (!outcome.succeeded()) throw StepFailed{outcome, stage};
    progress.log += outcome.output;
  }

  sandbox::Outcome run(Words arguments, std::map<std::string, std::string> environment = {},
                       const Path& other_folder = {}) const {
    environment.insert({{"PATH", toolkit().host_compiler.parent_path().string() + ":/usr/bin:/bin"},
                        {"SOURCE_DATE_EPOCH", "0"}});
    environment.insert(huge_page_variables().begin(), huge_page_variables().end());
    Limits limits = request_.limits;
    // Work in another folder is for every submission, and not charged to this one.
    if (other_folder.empty()) limits.seconds = std::max(0.0, limits.seconds - spent_seconds_);
    sandbox::Outcome outcome = sandbox::run(
        {.arguments = std::move(arguments),
         .environment = std::move(environment),
         .folder = other_folder.empty() ? folder_.path() : other_folder,
         .streams = sandbox::Streams::merged},
        {.limits = limits, .readable = readable_, .author = request_.author, .child_processes = true});
    outcome.limits = request_.limits;
    return outcome;
  }

  sandbox::Outcome run_steps(const Words& group, const NvccSteps& steps) const {
    if (group.empty()) return {};
    return run({"/bin/sh", "-c", fmt::format("{}", fmt::join(group, " && "))}, steps.environment);
  }

  NvccSteps ask_for_steps(const std::string& source, const std::string& scratch) const {
    Words command = nvcc_command({"--dryrun", "--keep", "--keep-dir", scratch,
                                  "-Xcompiler=-fdebug-prefix-map=" + folder_.path().string() + "=.", "-c",
                                  source, "-o", scratch + "/object.o"});
    if (!flags_.language.empty()) command.push_back("-x=" + flags_.language);
    const sandbox::Outcome outcome = run(command);
    if (outcome.succeeded()) return parse_dry_run(outcome.output);
    if (outcome.ending == sandbox::Ending::time_limit) throw StepFailed{outcome, Stage::host};
    const std::string message =
        fmt::format("nvcc {}: {}", feedback::describe(outcome), trimmed(outcome.output));
    if (outcome.ending == sandbox::Ending::exited && !request_.flags.empty()) throw InputError(message);
    throw GraderError(message);
  }

  sandbox::Outcome compile_for_host(const NvccSteps& steps) const {
    sandbox::Outcome outcome = run_steps(steps.host, steps);
    if (!outcome.succeeded() || steps.host_compiler.empty()) return outcome;
    const HostCompiler compiler{
        steps.host_compiler,
        toolkit().fingerprint + replaced(steps.host_compiler, folder_.path().string(), ""),
        [&](const std::string& command, const Path& folder) {
          return run({"/bin/sh", "-c", command}, steps.environment, folder).succeeded();
        }};
    use_precompiled_headers(folder_.path() / steps.host_file, compiler, cache_);
    return outcome;
  }

  sandbox::Outcome compile_for_device(const DeviceSteps& device, const NvccSteps& steps) const {
    sandbox::Outcome to_ptx = run_steps(device.to_ptx, steps);
    const Path ptx_file = folder_.path() / device.ptx_file;
    if (!to_ptx.succeeded() || !is_regular_file(ptx_file)) return to_ptx;
    const std::string ptx = with_relative_paths(read_file(ptx_file), folder_.path());
    write_files(ptx_file.parent_path(), {{ptx_file.filename(), ptx}});
    sandbox::Outcome from_ptx = run_steps(device.from_ptx, steps);
    from_ptx.seconds += to_ptx.seconds;
    write_files(
        ptx_file.parent_path(),
        {{ptx_file.filename(), ptx + notes_for_the_device(from_ptx.output, targets_.emulated_capability)}});
    from_ptx.output = to_ptx.output + with_source_places(without_resource_usage(from_ptx.output), ptx);
    return from_ptx;
  }

  void run_front_ends(const NvccSteps& steps, Progress& progress) const {
    std::vector<sandbox::Outcome> outcomes(1 + steps.devices.size());
    parallel_for(outcomes.size(), usable_cores(), [&](std::size_t i) {
      outcomes[i] = i == 0 ? compile_for_host(steps) : compile_for_device(steps.devices[i - 1], steps);
    });
    // Every front end reports most errors, so the device's count only if the host's found none.
    require_success(outcomes[0], Stage::host, progress);
    for (const Stage stage : {Stage::device, Stage::card_alone}) {
      for (std::size_t i = 1; i < outcomes.size(); ++i) {
        const bool is_emulated = steps.devices[i - 1].architecture == targets_.emulated.name();
        if (is_emulated != (stage == Stage::device)) continue;
        outcomes[i].seconds = std::max(0.0, outcomes[i].seconds - outcomes[0].seconds);
        require_success(outcomes[i], stage, progress);
      }
    }
  }

  void keep_device_code(const NvccSteps& steps, Progress& progress) const {
    for (const DeviceSteps& device : steps.devices) {
      const Path file = folder_.path() / device.c_file;
      if (device.architecture == targets_.emulated.name() && is_regular_file(file))
        progress.device_code += replaced(read_file(file), folder_.path().string() + "/", "");
    }
  }

  std::string compile_source(const std::string& source, std::size_t index, Progress& progress) const {
    const std::string scratch = fmt::format("{}{}", intermediates_folder, index);
    create_directories(folder_.path() / scratch);
    const NvccSteps steps = ask_for_steps(source, scratch);
    if (!steps.module_id_file.empty()) {
      // It goes into the names of a file's private kernels and variables, and need only differ by file.
      write_files(folder_.path(),
                  {{steps.module_id_file, fmt::format("_{:08x}_9_source_cu_cugrade", index)}});
      run_front_ends(steps, progress);
      keep_device_code(steps, progress);
    }
    require_success(run_steps(steps.last, steps), Stage::host, progress);
    return scratch + "/object.o";
  }

  /// Side by side, but with the messages and the first failure that one after another would give.
  Words compile_sources(Progress& whole) const {
    const std::size_t count = request_.sources.size();
    std::vector<Progress> parts(count);
    std::vector<std::shared_future<std::string>> compiled;
    compiled.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
      compiled.push_back(std::async(std::launch::deferred,
                                    [&, i] { return compile_source(request_.sources[i], i, parts[i]); }));
    }
    try {
      // Each has two front ends.
      parallel_for(count, std::clamp<std::size_t>(share_of_thread_budget() / 2, 1, most_sources_at_once),
                   [&](std::size_t i) { compiled[i].get(); });
    } catch (const StepFailed&) {
      // An earlier source may have failed more slowly.
    }
    Words objects;
    for (std::size_t i = 0; i < count; ++i) {
      objects.push_back(compiled[i].get());
      whole.log += parts[i].log;
      whole.device_code += parts[i].device_code;
    }
    return objects;
  }

  void add_needed_objects(const SuppliedLibrary& library, Words& objects) const {
    std::vector<Path> own;
    for (const std::string& object : objects) own.push_back(folder_.path() / object);
    for (const Path& needed : library.needed_by(own)) {
      objects.push_back(fmt::format("{}{}.o", intermediates_folder, objects.size()));
      copy_file(needed, folder_.path() / objects.back());
    }
  }

  std::set<std::string> symbols_missing_from(const Words& objects) const {
    std::set<std::string> missing, defined;
    for (const std::string& object : objects) {
      const ElfFile file(folder_.path() / object);
      for (std::string& name : file.undefined_symbols()) missing.insert(std::move(name));
      for (std::string& name : file.defined_symbols()) defined.insert(std::move(name));
    }
    std::erase_if(missing, [&](const std::string& name) { return defined.contains(name); });
    return missing;
  }

  std::string link(const Words& objects, Progress& progress) const {
    const std::string library = fmt::format("{}submission.so", intermediates_folder);
    Words command = nvcc_command(link_options(flags_));
    append(command, objects);
    LibraryLinks links = links_for(symbols_missing_from(objects), targets_.card.has_value());
    if (!links.guarded.empty()) {
      command.push_back(fmt::format("{}guards.cpp", intermediates_folder));
      write_files(folder_.path(), {{command.back(), links.guards}});
      command.push_back(fmt::format("-Xlinker=--wrap={}", fmt::join(links.guarded, ",--wrap=")));
    }
    // Plain nvcc links the last three, which before glibc 2.34 are libraries of their own.
    for (const Words& names :
         {flags_.libraries, request_.libraries, Words(links.libraries.begin(), links.libraries.end()),
          Words{"dl", "pthread", "rt"}}) {
      for (const std::string& name : names) {
        if (name != "cuda" || targets_.card) command.push_back("-l" + name);
      }
    }
    append(command, {"-o", library});
    require_success(run(command), Stage::link, progress);
    return read_file(folder_.path() / library);
  }

  const CompileRequest& request_;
  const Targets& targets_;
  const Cache& cache_;
  bool warns_;
  Flags flags_;
  std::vector<Path> readable_;
  TemporaryFolder folder_{place_for_builds()};
  /// The sources share one time limit, also when they compile side by side.
  mutable std::atomic<double> spent_seconds_ = 0;
};

}  // namespace

std::string recipe_of(const CompileRequest& request) {
  const Flags flags = read_flags(request.flags);
  Words words = {CUGRADE_VERSION, "with names", toolkit().fingerprint,
                 std::to_string(request.card ? request.card->compute_capability : 0),
                 architectures_to_try(flags.architectures).front().name()};
  for (const Path& folder : outside_folders(flags)) words.push_back(stamp_of(folder));
  for (const LibrarySource& source : request.library) words.push_back(source.name);
  for (const Words& part :
       {common_options(request, flags), link_options(flags), flags.architectures, Words{flags.language},
        flags.libraries, request.sources, request.never_left_out, request.libraries}) {
    words.push_back(fmt::format("{}", fmt::join(part, "\t")));
  }
  return fmt::format("{}", fmt::join(words, "\n"));
}

// A warning must cost nothing, whether by -Werror, by filling the log, or by words that pass for an error's.
BuiltLibrary build_library(const CompileRequest& request, const Targets& targets, const Cache& cache) {
  const auto makes_errors_of_them = [](const std::string& flag) {
    return flag.find("Werror") != std::string::npos;
  };
  try {
    if (std::ranges::none_of(request.flags, makes_errors_of_them))
      return BuildJob(request, targets, cache, true).build();
  } catch (const StepFailed& failure) {
    const sandbox::Outcome& outcome = failure.outcome;
    if (outcome.ending == sandbox::Ending::time_limit || outcome.output.find("warning") == std::string::npos)
      throw;
  }
  return BuildJob(request, targets, cache, false).build();
}

std::string build_object(const CompileRequest& request, const Targets& targets, const Cache& cache) {
  return BuildJob(request, targets, cache, false).build_alone();
}

}  // namespace cugrade::toolchain
