#include "cli/shared_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/thread_budget.hpp"
#include "toolchain/installation.hpp"

namespace cugrade::cli {
namespace {

// Each has processes and memory of its own, and a whole room may grade at once on one node.
constexpr std::size_t most_tests_at_once = 4;

}  // namespace

void SharedOptions::declare_course(CLI::App& command) {
  command.add_option("--course", course_folder, "The course (default: the nearest upward, else the example)")
      ->type_name("DIR");
}

void SharedOptions::declare_backend(CLI::App& command) {
  command.add_option("--backend", backend, "Where kernels run (default: auto, a GPU if there is one)")
      ->transform(CLI::IsMember({"auto", "gpu", "cpu"}, CLI::ignore_case));
  if (command.get_option_no_throw("--jobs") != nullptr) return;
  command.add_option("-j,--jobs", "Cores to use (default: by the idle or allocated cores)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""))
      ->each(limit_threads);
}

void SharedOptions::limit_threads(const std::string& jobs) {
  std::size_t threads = 0;
  if (CLI::detail::lexical_cast(jobs, threads) && threads > 0) set_thread_budget(threads);
}

void SharedOptions::declare_seed(CLI::App& command) {
  command.add_option("--seed", seed, "Decides the random inputs; a score records its own")
      ->check([](const std::string& text) { return text.starts_with('-') ? "it cannot be negative" : ""; });
}

void SharedOptions::declare_format(CLI::App& command, const std::vector<std::string>& formats) {
  std::string help = "What is printed (default: text)";
  if (std::ranges::count(formats, "yaml") > 0) help += ". With yaml, the document and nothing else";
  if (std::ranges::count(formats, "gcc") > 0) help += ". With gcc, lines that editors mark in the source";
  command.add_option("--format", format, help)->transform(CLI::IsMember(formats, CLI::ignore_case));
}

Course SharedOptions::course() const {
  if (!course_folder.empty()) return Course(course_folder);
  if (auto nearest = Course::nearest_to(present_folder())) return *nearest;
  const Path& example = toolchain::installation().example_course;
  fmt::print(stderr, "This folder is in no course, so the example course in {} is used.\n", example.string());
  return Course(example);
}

std::optional<toolchain::Card> SharedOptions::card() const {
  if (backend == "cpu") return std::nullopt;
  auto chosen = toolchain::least_busy_card();
  if (chosen || backend == "auto") return chosen;
  const auto& cards = toolchain::cards();
  throw GraderError(cards.empty() ? "no GPU is visible here; use a node that has one, or --backend cpu"
                                  : toolchain::why_unusable(cards.front()).value_or("no GPU is usable here"));
}

checks::Settings SharedOptions::settings(std::uint64_t default_seed) const {
  return {.card = card(),
          .seed = seed.value_or(default_seed),
          .threads = std::min(thread_budget(), most_tests_at_once)};
}

}  // namespace cugrade::cli
