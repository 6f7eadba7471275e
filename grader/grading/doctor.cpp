#include "grading/doctor.hpp"

#include <fmt/core.h>

#include "doctor_program.cu.hpp"
#include "feedback/endings.hpp"
#include "runs/early_end.hpp"
#include "sandbox/mechanism.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/compile.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::grading {
namespace {

std::string first_line_of(const std::string& text) { return text.substr(0, text.find('\n')); }

Diagnosis examine_toolkit() {
  const toolchain::Toolkit& toolkit = toolchain::toolkit();
  return {.finding = fmt::format("CUDA {}, {}", toolkit.version, toolkit.nvcc.string())};
}

Diagnosis examine_host_compiler() {
  const Path& compiler = toolchain::toolkit().host_compiler;
  const sandbox::Outcome outcome = sandbox::run_trusted({.arguments = {compiler, "--version"}});
  if (!outcome.succeeded())
    throw GraderError(fmt::format("{} {}", compiler.string(), feedback::describe(outcome)));
  return {.finding = first_line_of(outcome.output)};
}

Diagnosis examine_cache() {
  const toolchain::Cache cache;
  create_directories(cache.folder().parent_path());
  const TemporaryFolder trial(exists(cache.folder()) ? cache.folder() : cache.folder().parent_path());
  write_atomically(trial.path() / "file", std::string(1 << 20, 'x'));
  return {.finding = cache.folder()};
}

Diagnosis examine_sandbox() {
  const TemporaryFolder outside;
  write_files(outside.path(), {{"hidden", "secret"}});
  const bool has_none = sandbox::mechanism() == sandbox::Mechanism::none;
  const sandbox::Outcome outcome =
      sandbox::run({.arguments = {"cat", "-", outside.path() / "hidden"}, .input = "ran"},
                   {.author = has_none ? sandbox::Author::user : sandbox::Author::someone_else});
  if (!outcome.output.starts_with("ran"))
    throw GraderError("a confined program " + feedback::describe(outcome));
  if (has_none) {
    return {.health = Health::limited,
            .finding = "none: your own code runs, other people's is refused",
            .remedy =
                "To grade others, use a machine with Landlock (Linux 5.13 or later), or install bubblewrap "
                "and allow user namespaces."};
  }
  if (outcome.output != "ran") throw GraderError("a confined program could read a hidden file");
  const int abi = sandbox::landlock_abi();
  return {.finding =
              (abi > 0 ? fmt::format("Landlock ABI {}", abi) : std::string(name_of(sandbox::mechanism()))) +
              " and seccomp"};
}

Diagnosis examine_driver(bool needs_gpu) {
  const int version = toolchain::driver_cuda_version();
  const std::string runs = fmt::format("runs CUDA up to {}.{}", version / 1000, version % 1000 / 10);
  if (!toolchain::cards().empty()) return {.finding = runs};
  const bool hidden = version != 0 && std::getenv("CUDA_VISIBLE_DEVICES") != nullptr;
  return {.health = needs_gpu ? Health::faulty : Health::limited,
          .finding = (version == 0 ? "no NVIDIA driver" : runs + ", but shows no card") +
                     ": speed and large tests stay pending",
          .remedy =
              hidden
                  ? "Check CUDA_VISIBLE_DEVICES, or unset it."
                  : "On a cluster, use a GPU development node or ask Slurm for a GPU. In Colab, choose a GPU "
                    "under Runtime > Change runtime type."};
}

Diagnosis examine_card(const toolchain::Card& card, bool is_needed) {
  Diagnosis diagnosis{.finding = fmt::format("{}, compute capability {:.1f}, {} MB", card.name,
                                             card.compute_capability / 10.0, card.memory_mb)};
  if (const auto load = toolchain::load_of(card)) {
    diagnosis.finding += fmt::format("; {} MB free, {}% busy", load->free_memory_mb, load->busy_percent);
    if (load->busy_percent > 50 || load->free_memory_mb < 1024) {
      diagnosis.health = Health::limited;
      diagnosis.remedy = "Others are using this card, so points may be pending. Try another node, or later.";
    }
  }
  if (const auto why = toolchain::why_exclusive(card)) {
    diagnosis.health = Health::limited;
    diagnosis.remedy = *why;
  }
  if (const auto why = toolchain::why_unusable(card)) {
    diagnosis.health = is_needed ? Health::faulty : Health::limited;
    diagnosis.remedy = *why;
  }
  return diagnosis;
}

// A fresh cache, so that the compilers really run.
Path compile_test_program(const std::optional<toolchain::Card>& card, const TemporaryFolder& cache) {
  const toolchain::Build build =
      toolchain::compile({.files = {{"doctor.cu", std::string(embedded::doctor_program_cu)}},
                          .sources = {"doctor.cu"},
                          .card = card,
                          .author = sandbox::Author::user},
                         toolchain::Cache(cache.path()));
  if (!build.succeeded())
    throw GraderError("a correct program does not compile: " + build.findings.front().message);
  return build.library;
}

Diagnosis run_test_program(const Path& library, const std::optional<toolchain::Card>& card) {
  protocol::ProgramInput input;
  if (card) input.arguments = {"--copies"};
  const runs::Execution execution =
      runs::run_program(library, input, {.card = card, .author = sandbox::Author::user});
  if (const auto early_end = runs::early_end_of(execution)) {
    throw GraderError(early_end->is_pending() ? early_end->pending
                                              : early_end->finding.value_or(Finding{}).message);
  }
  if (!execution.outcome.succeeded())
    throw GraderError("the test kernel failed: " + execution.outcome.output + execution.outcome.errors);
  return {.finding = "a test kernel gives the right result" + execution.outcome.output};
}

}  // namespace

void examine_machine(bool needs_gpu, const std::function<void(const Diagnosis&)>& tell) {
  // Tells one result, and whether what depends on it can be examined.
  const auto examine = [&](const std::string& subject, const std::string& remedy,
                           const std::function<Diagnosis()>& look) {
    Diagnosis diagnosis;
    try {
      diagnosis = look();
    } catch (const std::runtime_error& error) {
      diagnosis = {.health = Health::faulty, .finding = printable(error.what()), .remedy = remedy};
    }
    diagnosis.subject = subject;
    tell(diagnosis);
    return diagnosis.health != Health::faulty;
  };
  if (!examine("scratch", "", [] { return Diagnosis{.finding = TemporaryFolder().path().parent_path()}; }))
    return;
  const bool has_compilers =
      examine("toolkit", "", examine_toolkit) &&
      examine("host compiler", "Install g++, or set CUGRADE_CXX.", examine_host_compiler);
  const bool confines =
      examine("sandbox", "Grade on another machine, or outside this container.", examine_sandbox);
  const bool caches = examine(
      "cache", "Free some space, or set XDG_CACHE_HOME to a folder that you can write.", examine_cache);
  if (!caches || !examine("driver", "", [&] { return examine_driver(needs_gpu); }) || !has_compilers ||
      !confines)
    return;

  const TemporaryFolder cache;
  Path library;
  const bool compiles = examine(
      "compiling", "The toolkit must support this GCC: load a matching module, or set CUGRADE_CXX.", [&] {
        library = compile_test_program(std::nullopt, cache);
        return Diagnosis{.finding = "the toolkit and the host compiler work together"};
      });
  if (!compiles) return;
  examine("CPU back end", "Build or install cugrade again.",
          [&] { return run_test_program(library, std::nullopt); });

  const bool none_usable = !toolchain::least_busy_card();
  std::size_t number = 0;
  for (const toolchain::Card& card : toolchain::cards()) {
    const std::string subject = fmt::format("card {}", number++);
    examine(subject, "", [&] { return examine_card(card, none_usable); });
    if (toolchain::why_unusable(card)) continue;
    examine(subject, "Look at nvidia-smi, try another node, or grade with --backend cpu.",
            [&] { return run_test_program(compile_test_program(card, cache), card); });
  }
}

}  // namespace cugrade::grading
