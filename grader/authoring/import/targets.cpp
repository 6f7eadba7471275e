#include "authoring/import/targets.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <regex>
#include <set>
#include <utility>

#include "grading/tested_functions.hpp"
#include "rubric/supplies.hpp"
#include "support/errors.hpp"
#include "support/source_names.hpp"
#include "toolchain/include_graph.hpp"

namespace cugrade::authoring {
namespace {

using Words = std::vector<std::string>;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

template <class Item>
void add_new(std::vector<Item>& items, const std::vector<Item>& more) {
  for (const Item& item : more) {
    if (std::ranges::count(items, item) == 0) items.push_back(item);
  }
}

/// Of "-std=c++17". nvcc knows none before 2003.
std::string_view year_of(std::string_view standard) {
  const std::string_view year = standard.substr(standard.size() - 2);
  return year == "98" ? "03" : year;
}

/// One build has one set of flags, so the newest standard and the first level of optimisation stand for all.
void merge_into(Target& target, const Target& part) {
  add_new(target.sources, part.sources);
  add_new(target.binaries, part.binaries);
  toolchain::Flags& flags = target.flags;
  for (const std::string& flag : part.flags.others) {
    const auto settles_it = [&](const std::string& other) {
      return other == flag || (flag.starts_with("-std") && other.starts_with("-std")) ||
             (flag.starts_with("-O") && other.starts_with("-O"));
    };
    const auto settled = std::ranges::find_if(flags.others, settles_it);
    if (settled == flags.others.end()) {
      flags.others.push_back(flag);
    } else if (flag.starts_with("-std") && year_of(flag) > year_of(*settled)) {
      *settled = flag;
    }
  }
  add_new(flags.architectures, part.flags.architectures);
  add_new(flags.include_folders, part.flags.include_folders);
  add_new(flags.forced_includes, part.flags.forced_includes);
  add_new(flags.libraries, part.flags.libraries);
  if (flags.language.empty()) flags.language = part.flags.language;
}

/// A command's words with each option joined to its value, and apart from them its inputs and output.
struct Step {
  Words options;
  Words inputs;
  std::string output;

  bool has(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(options, [&](const std::string& option) { return is_among(option, names); });
  }
};

Step step_of(const Words& words, std::size_t first) {
  Step step;
  for (std::size_t i = first; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool has_next = i + 1 < words.size();
    const bool next_is_a_file =
        has_next && (is_compiled(words[i + 1]) || ends_in(words[i + 1], {".o", ".a", ".so"}));
    const bool takes_next =
        has_next && (word.starts_with("-X") || word.ends_with("-options") || is_among(word, {"-MF", "-MT"}) ||
                     (!words[i + 1].starts_with('-') && !next_is_a_file));
    if (is_among(word, {"-o", "--output-file"}) && has_next) {
      step.output = words[++i];
    } else if (!word.starts_with('-')) {
      step.inputs.push_back(word);
    } else if (takes_next && word.find('=') == std::string::npos &&
               (word.size() == 2 || word.find_first_of("DILlO") != 1)) {
      step.options.push_back(word + (word.size() == 2 && word != "-x" ? "" : "=") + words[++i]);
    } else {
      step.options.push_back(word);
    }
  }
  return step;
}

/// Of a host compiler's options, those that nvcc needs too. Debugging and reports change nothing that is
/// graded.
Words options_that_matter(const Step& step, bool is_nvcc) {
  Words kept;
  for (const std::string& option : step.options) {
    const bool is_for_all = option.find_first_of("DUIlO") == 1 || option.starts_with("-std=c++") ||
                            option.starts_with("-isystem") || option.starts_with("-include");
    const bool is_idle = is_among(option, {"-g",
                                           "-G",
                                           "-m64",
                                           "-shared",
                                           "--shared",
                                           "-lib",
                                           "--lib",
                                           "-Xptxas=-v",
                                           "--ptxas-options=-v",
                                           "-Xcompiler=-fPIC",
                                           "-lm",
                                           "-lrt",
                                           "-ldl",
                                           "-lpthread",
                                           "-lcudadevrt",
                                           "-lstdc++",
                                           "-res-usage",
                                           "--resource-usage",
                                           "-run",
                                           "--run"}) ||
                         option.starts_with("-L") || option.find("-rpath") != std::string::npos;
    if (!is_nvcc && option == "-fopenmp") kept.emplace_back("-Xcompiler=-fopenmp");
    if ((is_nvcc || is_for_all) && !is_idle) kept.push_back(option);
  }
  return kept;
}

class TargetFinder {
 public:
  explicit TargetFinder(const FileSet& files) : files_(files) {}

  void read(const ShellCommand& command) {
    static const std::regex tool(
        R"((?:.*-)?(nvcc|gcc|g\+\+|cc|c\+\+|clang|clang\+\+|mpicc|mpicxx|mpic\+\+|ar)(?:-\d+)?)");
    constexpr std::size_t most_words_before = 2, longest_name = 255;
    for (std::size_t i = 0; i < command.words.size() && i <= most_words_before; ++i) {
      const std::string name = Path(command.words[i]).filename();
      std::smatch parts;
      if (name == "echo") return;
      if (name.size() > longest_name || !std::regex_match(name, parts, tool)) continue;
      return parts[1] == "ar" ? read_archive(command, i) : read_compile(command, i, parts[1] == "nvcc");
    }
  }

  /// Commands can come in any order, so what a link takes is looked up last.
  std::vector<Target> targets() const {
    std::vector<Target> targets;
    for (const std::string& output : executables_) {
      Target target{Path(output).filename()};
      std::set<std::string> seen;
      gather(output, target, seen);
      if (!target.sources.empty()) targets.push_back(std::move(target));
    }
    return targets;
  }

 private:
  Words paths_of(const Words& words, const Path& folder) const {
    Words paths;
    for (const std::string& word : words) {
      const std::string path = (folder / word).lexically_normal();
      const std::size_t before = paths.size();
      for (const auto& file : files_) {
        if (fnmatch(path.c_str(), file.first.c_str(), FNM_PATHNAME) == 0) paths.push_back(file.first);
      }
      // A job script is often run from another folder than its own.
      const std::string bare = Path(word).filename();
      if (paths.size() == before) paths.push_back(is_compiled(bare) && files_.contains(bare) ? bare : path);
    }
    return paths;
  }

  void read_archive(const ShellCommand& command, std::size_t at) {
    if (command.words.size() < at + 4) return;
    const Words paths = paths_of({command.words.begin() + at + 2, command.words.end()}, command.folder);
    add_new(products_[paths.front()].binaries, {paths.begin() + 1, paths.end()});
  }

  void read_compile(const ShellCommand& command, std::size_t at, bool is_nvcc) {
    const Step step = step_of(command.words, at + 1);
    if (step.has({"-E", "-M", "-MM", "-ptx", "--ptx", "-cubin", "--cubin", "-fatbin", "--fatbin", "-S"}))
      return;
    Target made;
    try {
      made.flags = toolchain::read_flags(options_that_matter(step, is_nvcc));
    } catch (const InputError&) {
      // A README's `-arch=sm_XX` is no command.
      return;
    }
    for (Path& folder : made.flags.include_folders)
      folder = (command.folder / folder / "").lexically_normal().parent_path();
    for (const std::string& path : paths_of(step.inputs, command.folder)) {
      if (is_compiled(path)) made.sources.push_back(path);
      if (ends_in(path, {".o", ".a", ".so"})) made.binaries.push_back(path);
    }
    if (made.flags.language == "cu" && std::ranges::all_of(made.sources, is_cuda_source))
      made.flags.language.clear();
    const auto named = [&](const Path& name) { return (command.folder / name).lexically_normal().string(); };
    const bool only_compiles = step.has({"-c", "--compile", "-dc", "--device-c"});
    if (only_compiles && step.output.empty()) {
      for (const std::string& source : made.sources)
        products_[named(Path(source).filename().replace_extension(".o"))] = {.sources = {source},
                                                                             .flags = made.flags};
      return;
    }
    if (step.has({"-dlink", "--device-link"})) made = {};
    const std::string output = named(!step.output.empty()   ? step.output
                                     : made.sources.empty() ? "a.out"
                                                            : Path(made.sources.front()).stem().string());
    if (!only_compiles && !step.has({"-shared", "--shared", "-lib", "--lib", "-dlink", "--device-link"}))
      add_missing(executables_, {output});
    products_.try_emplace(output, std::move(made));
  }

  std::string product_for_library(const std::string& name) const {
    for (const auto& product : products_) {
      const Path path = product.first;
      if (path.stem() == "lib" + name && path.extension() != ".o") return path;
    }
    return "";
  }

  /// CUDA sources come first, as their flags are the ones that count.
  void gather(const std::string& output, Target& target, std::set<std::string>& seen) const {
    if (!seen.insert(output).second) return;
    const auto product = products_.find(output);
    if (product == products_.end()) return target.binaries.push_back(output);
    Target own = product->second;
    Words inputs = std::exchange(own.binaries, {});
    std::erase_if(own.flags.libraries, [&](const std::string& name) {
      const std::string built = product_for_library(name);
      if (!built.empty()) inputs.push_back(built);
      return !built.empty();
    });
    std::ranges::stable_partition(inputs, [&](const std::string& input) {
      return products_.contains(input) && std::ranges::any_of(products_.at(input).sources, is_cuda_source);
    });
    for (const std::string& input : inputs) gather(input, target, seen);
    merge_into(target, own);
  }

  const FileSet& files_;
  /// What each file is made from. Its `binaries` are the objects and libraries that go into it.
  std::map<std::string, Target> products_;
  Words executables_;
};

}  // namespace

std::vector<Target> targets_of(const std::vector<ShellCommand>& commands, const FileSet& files) {
  TargetFinder finder(files);
  for (const ShellCommand& command : commands) finder.read(command);
  return finder.targets();
}

std::vector<Target> targets_by_guess(const FileSet& files) {
  const toolchain::IncludeGraph graph(files);
  Words mains, parts;
  for (const auto& [name, text] : files) {
    if (is_compiled(name) && !graph.is_included(name))
      (grading::holds_call(text, "main") ? mains : parts).push_back(name);
  }
  if (mains.empty() && !parts.empty()) return {{Path(parts.front()).stem(), parts}};
  std::vector<Target> targets;
  for (const std::string& main : mains) {
    Target& target = targets.emplace_back(Target{Path(main).stem(), {main}});
    // With several programs, matmul.cu goes with those that include matmul.cuh.
    for (std::size_t known = 0; std::exchange(known, target.sources.size()) < target.sources.size();) {
      std::set<Path> stems;
      for (const std::string& name : graph.reached_from(target.sources)) stems.insert(Path(name).stem());
      for (const std::string& part : parts) {
        if (mains.size() == 1 || stems.contains(Path(part).stem())) add_missing(target.sources, {part});
      }
    }
  }
  return targets;
}

}  // namespace cugrade::authoring
