#include "authoring/import/neighbours.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "rubric/patterns.hpp"
#include "rubric/supplies.hpp"
#include "submission/contents.hpp"
#include "support/include_lines.hpp"
#include "support/source_names.hpp"
#include "toolchain/include_graph.hpp"

namespace cugrade::authoring {
namespace {

bool leads_out(const Path& path) { return path.is_absolute() || (!path.empty() && *path.begin() == ".."); }

/// Wherever a course's own machines had it, the compiler finds these by itself.
bool is_of_the_toolkit(const Path& folder) {
  const std::string name = lowercase(folder.native());
  return folder.is_absolute() && (name == "/include" || name.starts_with("/usr/include") ||
                                  exists(folder / "cuda_runtime.h") || exists(folder / "thrust") ||
                                  (name.find("cuda") != std::string::npos && name.ends_with("/include")));
}

void add_include_folder(Target& target, const Path& folder) {
  if (!folder.empty() && folder != "." && std::ranges::count(target.flags.include_folders, folder) == 0)
    target.flags.include_folders.push_back(folder);
}

}  // namespace

void Neighbours::doubt(const std::string& sentence) { add_missing(doubts_, {sentence}); }

bool Neighbours::has_sources_in(const Path& folder) const {
  return std::ranges::any_of(code_, [&](const auto& file) {
    return is_compiled(file.first) && file.first.starts_with((folder / "").native());
  });
}

std::optional<Path> Neighbours::inner_name_of(const Path& folder) {
  if (!leads_out(folder)) return folder;
  // The course's own machines may have had it as /opt/libwb.
  const Path places[] = {place_ / folder, place_ / folder.filename(), place_ / ".." / folder.filename(),
                         place_ / "../.." / folder.filename()};
  const auto* const found = std::ranges::find_if(places, [](const Path& place) {
    std::error_code unreadable;
    return is_directory(place, unreadable);
  });
  if (found == std::end(places)) return std::nullopt;
  const Path real = canonical(*found);
  if (is_within(real, place_)) return real.lexically_relative(place_);
  FileSet files;
  // A folder above holds the solutions too, so only the headers at its top are taken.
  if (is_within(place_, real)) {
    for (const std::string& name : paths_matching(real, "*")) {
      if (is_header(name) && is_regular_file(real / name)) files[name] = read_file(real / name);
    }
  } else {
    files = files_worth_keeping(real);
  }
  for (const auto& [name, content] : files) {
    if (!is_source(name) && !ends_in(name, {"license", "license.txt"})) continue;
    starter_.try_emplace(real.filename() / name, content);
    if (is_source(name)) code_.try_emplace(real.filename() / name, submission::as_plain_text(name, content));
  }
  return real.filename();
}

void Neighbours::settle_include_folders(Target& target) {
  for (const Path& folder : std::exchange(target.flags.include_folders, {})) {
    if (is_of_the_toolkit(folder)) continue;
    if (const std::optional<Path> inner = inner_name_of(folder)) {
      add_include_folder(target, *inner);
    } else {
      doubt(
          fmt::format("The build looks for headers in {}, which is not on this machine. If they are needed, "
                      "put a folder of that name in or beside the homework, and import it again.",
                      folder.string()));
    }
  }
}

void Neighbours::settle_sources(Target& target) {
  for (const Path source : std::exchange(target.sources, {})) {
    const std::optional<Path> folder = inner_name_of(source.parent_path());
    const std::string inner = (folder.value_or("..") / source.filename()).lexically_normal();
    if (code_.contains(inner)) {
      add_missing(target.sources, {inner});
    } else {
      doubt(fmt::format("The build compiles {}, which was not found.", source.string()));
    }
  }
}

// Both "../common/a.h" and <a.h> are found through -Icommon.
void Neighbours::follow_include(const std::string& includer, const Path& name, Target& target) {
  const Path beside = (Path(includer).parent_path() / name).lexically_normal();
  const auto finds_it = [&](const Path& folder) {
    return code_.contains((folder / name).lexically_normal());
  };
  if (code_.contains(beside) || finds_it("") || std::ranges::any_of(target.flags.include_folders, finds_it))
    return;
  if (leads_out(beside)) {
    if (beside.is_absolute() || !is_regular_file(place_ / beside)) return;
    add_include_folder(target, inner_name_of(beside.parent_path()).value());
    if (std::ranges::none_of(target.flags.include_folders, finds_it))
      doubt(fmt::format("{} includes {}, which lies too far outside the homework.", includer, name.string()));
    return;
  }
  std::vector<std::string> folders;
  for (const auto& [path, text] : code_) {
    if (path.ends_with('/' + name.native()))
      folders.push_back(path.substr(0, path.size() - name.native().size() - 1));
  }
  if (folders.size() == 1 && !exists("/usr/include" / name)) add_include_folder(target, folders.front());
}

// A library whose sources are at hand is built from those.
void Neighbours::settle_libraries(Target& target) {
  const auto is_supplied = [&](const std::string& name) {
    return std::ranges::any_of(target.flags.include_folders, [&](const Path& folder) {
      const std::string top = *folder.begin();
      return (top == name || top.starts_with("lib" + name)) && has_sources_in(top);
    });
  };
  std::erase_if(target.flags.libraries, is_supplied);
  for (const Path binary : target.binaries) {
    const std::string stem = binary.stem();
    static const std::set<std::string> linked_anyway = {
        "cmake_device_link", "libgomp", "libpthread", "librt", "libdl", "libm"};
    if (stem.starts_with("libcuda") || linked_anyway.contains(stem) ||
        is_supplied(stem.starts_with("lib") ? stem.substr(3) : stem))
      continue;
    doubt(fmt::format(
        "{} links {}, which was left out. Put its sources in a folder of the starter, and name that "
        "under 'supplied'.",
        target.name, binary.string()));
  }
}

void Neighbours::bring_in(Target& target) {
  settle_include_folders(target);
  settle_sources(target);
  for (const std::string& includer : toolchain::IncludeGraph(code_).reached_from(target.sources)) {
    for (const IncludedName& name : include_lines_of(code_.at(includer)).names)
      follow_include(includer, name.spelling, target);
  }
  settle_libraries(target);
}

}  // namespace cugrade::authoring
