#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checks/check.hpp"
#include "cli/commands.hpp"
#include "rubric/course.hpp"

namespace cugrade::cli {

/// The options that mean the same in every command. A command declares those that apply to it.
struct SharedOptions {
  std::string course_folder;
  std::string backend = "auto";
  std::optional<std::uint64_t> seed;
  std::string format = "text";

  void declare_course(CLI::App& command);
  /// With --jobs, unless the command has declared its own.
  void declare_backend(CLI::App& command);
  /// What any --jobs does.
  static void limit_threads(const std::string& jobs);
  void declare_seed(CLI::App& command);
  void declare_format(CLI::App& command, const std::vector<std::string>& formats = {"text", "yaml"});

  /// The one given, else the nearest upward, else the example.
  Course course() const;
  /// The card to use; none means the CPU back end.
  std::optional<toolchain::Card> card() const;
  /// For one submission at a time.
  checks::Settings settings(std::uint64_t default_seed) const;
  bool wants_yaml() const { return format == "yaml"; }
  bool wants_gcc() const { return format == "gcc"; }
};

}  // namespace cugrade::cli
