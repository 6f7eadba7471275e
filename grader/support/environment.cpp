#include "support/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace cugrade {

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<Path> folders_in(std::string_view search_path) {
  std::vector<Path> folders;
  while (!search_path.empty()) {
    const std::string_view folder = search_path.substr(0, search_path.find(':'));
    // A relative entry would find a program among the student's files.
    if (folder.starts_with('/')) folders.emplace_back(folder);
    search_path.remove_prefix(std::min(folder.size() + 1, search_path.size()));
  }
  return folders;
}

std::optional<Path> find_program(std::string_view name, std::string_view search_path) {
  for (const Path& folder : folders_in(search_path)) {
    Path program = folder / name;
    if (access(program.c_str(), X_OK) == 0 && is_regular_file(program)) return program;
  }
  return std::nullopt;
}

std::optional<Path> find_program(std::string_view name) {
  return find_program(name, environment_variable("PATH") + ":/usr/bin:/bin");
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

}  // namespace cugrade
