#include "authoring/handout_editor.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "Dockerfile.hpp"
#include "devcontainer.json.hpp"
#include "gitattributes.hpp"
#include "rubric/programs.hpp"
#include "support/text.hpp"
#include "tasks.json.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::authoring {
namespace {

/// For the lines of `--format gcc`. Two tasks need it, and tasks.json cannot name one.
constexpr const char* problem_matcher = R"json("owner": "cugrade", "source": "cugrade",
        "fileLocation": ["autoDetect", "${workspaceFolder}"],
        "pattern": {
          "regexp": "^(.+?):(\\d+):(\\d+): (error|warning|note): (.*) \\[([a-z-]+)\\]$",
          "file": 1, "line": 2, "column": 3, "severity": 4, "message": 5, "code": 6
        })json";

std::string clangd_settings(const Assignment& assignment) {
  std::vector<std::string> options = {"-xcuda", "--cuda-host-only", "-nocudalib", "--no-cuda-version-check",
                                      "-std=c++17",
                                      // From CUDA 13 on, only nvcc knows that Thrust and CUB are here.
                                      "-isystem/usr/local/cuda/include/cccl"};
  const toolchain::Flags flags = toolchain::read_flags(programs_of(assignment).front().build.flags);
  for (const Path& folder : flags.include_folders) options.push_back("-I" + folder.string());
  for (const std::string& flag : flags.others) {
    if (flag.size() > 2 && (flag.starts_with("-D") || flag.starts_with("-std="))) options.push_back(flag);
  }
  return fmt::format(
      "# clangd reads the code as clang would. Where the two disagree, nvcc and cugrade decide.\n"
      "CompileFlags:\n"
      "  Add: {}\n",
      nlohmann::json(options).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace

FileSet editor_files(const Assignment& assignment) {
  const char* const image = toolchain::toolkit().major == 12 ? "12.9.1" : "13.0.0";
  return {{".clangd", clangd_settings(assignment)},
          {".devcontainer/Dockerfile", filled_in(embedded::Dockerfile, {{"CUDA_IMAGE", image}})},
          {".devcontainer/devcontainer.json", std::string(embedded::devcontainer_json)},
          {".gitattributes", std::string(embedded::gitattributes)},
          {".vscode/tasks.json", filled_in(embedded::tasks_json, {{"MATCHER", problem_matcher}})}};
}

}  // namespace cugrade::authoring
