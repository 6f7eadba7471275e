// Even a dry run of make runs $(shell ...), and CMake runs whatever its lists say. So both work on a copy, in
// the sandbox. The copy has links to the homework's neighbours, which such a build often reads.

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <regex>
#include <sstream>
#include <utility>

#include "authoring/import/commands.hpp"
#include "feedback/endings.hpp"
#include "rubric/patterns.hpp"
#include "rubric/supplies.hpp"
#include "sandbox/process.hpp"
#include "support/environment.hpp"
#include "support/source_names.hpp"
#include "support/text.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::authoring {
namespace {

/// Where CMake builds, and so where the starter gets the headers that it writes.
constexpr const char* generated_folder = "generated";

/// `cuda_add_executable` runs nvcc from a script of CMake's, which sets these at its top.
std::string command_of_find_cuda(const std::string& script) {
  const auto words_of = [&](const std::string& variable, const std::string& option = "") {
    std::string words;
    for (const std::string_view line : lines_of(script)) {
      if (!line.starts_with("set(" + variable + ' ')) continue;
      std::string list(line.substr(0, line.find(") #")).substr(line.find(' ')));
      for (const char* mark : {"[==[", "]==]", "\""}) list = replaced(list, mark, "");
      std::istringstream items(list);
      for (std::string item; std::getline(items, item, ';');) {
        if (!trimmed(item).empty()) words += fmt::format(" {}{}", option, trimmed(item));
      }
      break;
    }
    return words;
  };
  return "nvcc" + words_of("format_flag") + words_of("source_file") + " -o" +
         words_of("generated_file_internal") + words_of("CUDA_NVCC_FLAGS") + words_of("nvcc_flags") +
         words_of("CUDA_NVCC_INCLUDE_DIRS", "-I") + words_of("CUDA_NVCC_COMPILE_DEFINITIONS", "-D");
}

/// The first goal may build only some programs, and another may run them.
std::vector<std::string> goals_in(const std::string& makefile) {
  static const std::regex rule(R"((\w[\w-]{0,60})[ \t]*:(?![:=]))");
  std::vector<std::string> goals;
  for (const std::string_view line : lines_of(makefile)) {
    std::cmatch parts;
    if (std::regex_search(line.begin(), line.end(), parts, rule, std::regex_constants::match_continuous))
      goals.push_back(parts[1]);
  }
  return goals;
}

bool is_a_makefile(const Path& path) {
  return lowercase(path.filename().native()) == "makefile" || path.filename() == "GNUmakefile";
}

/// The one at the top, or else each that lies one folder down.
std::vector<std::string> first_makefiles_among(const FileSet& files) {
  std::vector<std::string> below;
  for (const auto& [name, text] : files) {
    const Path path = name;
    if (!is_a_makefile(path)) continue;
    if (!path.has_parent_path()) return {name};
    if (!path.parent_path().has_parent_path()) below.push_back(name);
  }
  return below;
}

/// Those of the folder that a command runs in, or that it sends make to. A dry run follows only $(MAKE).
std::vector<std::string> makefiles_reached_by(const ShellCommand& command, const FileSet& files) {
  Path folder = command.folder;
  for (std::size_t i = 1; i < command.words.size() && command.words.front() == "make"; ++i) {
    if (command.words[i - 1] == "-C") folder /= command.words[i];
  }
  std::vector<std::string> reached;
  for (const char* name : {"GNUmakefile", "makefile", "Makefile"}) {
    const std::string path = (folder / name).lexically_normal();
    if (files.contains(path)) reached.push_back(path);
  }
  return reached;
}

/// pip's is a Python script, which the sandbox cannot run.
std::optional<Path> real_cmake() {
  const std::optional<Path> found = find_program("cmake");
  if (!found) return std::nullopt;
  const TemporaryFolder folder;
  write_files(folder.path(), {{"where.cmake", "message(\"${CMAKE_COMMAND}\")\n"}});
  const Path real = trimmed(
      sandbox::run_trusted({.arguments = {*found, "-P", "where.cmake"}, .folder = folder.path()}).errors);
  std::error_code absent;
  return is_regular_file(real, absent) ? real : found;
}

class StaffBuild {
 public:
  StaffBuild(const Homework& homework, const FileSet& files, Doubts& doubts) : doubts_(doubts) {
    constexpr int levels_above = 2;
    copy_ = top_ / "tree" / homework.place.relative_path();
    write_files(copy_, files);
    Path real = homework.place, mirror = copy_;
    for (int level = 0; level < levels_above && real.parent_path().has_relative_path(); ++level) {
      real = real.parent_path();
      mirror = mirror.parent_path();
      readable_.push_back(real);
      std::error_code taken;
      for (const auto& entry : std::filesystem::directory_iterator(real, taken))
        create_symlink(entry.path(), mirror / entry.path().filename(), taken);
    }
  }

  std::vector<ShellCommand> of_make(const Path& makefile, bool is_called_by_another) {
    const Path folder = (copy_ / makefile).parent_path();
    const std::vector<std::string> dry_run = {
        "--dry-run", "--always-make", "--keep-going", "--print-directory", "-C", folder};
    const std::optional<Path> make = find_program("make");
    const sandbox::Outcome build = run("make", make, dry_run);
    // Such a one may need its caller's variables.
    if (!build.succeeded() && !is_called_by_another) doubt("The dry run of " + makefile.string(), build);
    std::vector<std::string> with_goals = dry_run;
    add_missing(with_goals, goals_in(read_file(copy_ / makefile)));
    for (const Path& included : files_read_by(make, folder))
      add_missing(with_goals, goals_in(read_file(included)));
    return from_the_homework(commands_in(build.output + run("make", make, with_goals).output, folder));
  }

  BuildCommands of_cmake() {
    const toolchain::Toolkit& toolkit = toolchain::toolkit();
    const Path build = copy_ / generated_folder;
    // The trial build would fail for an architecture that this toolkit has dropped.
    const sandbox::Outcome outcome =
        run("cmake", real_cmake(),
            {"-S", copy_, "-B", build, "-G", "Unix Makefiles", "-Wno-dev",
             "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_CUDA_COMPILER=" + toolkit.nvcc.string(),
             "-DCMAKE_CXX_COMPILER=" + toolkit.host_compiler.string(),
             "-DCMAKE_CUDA_HOST_COMPILER=" + toolkit.host_compiler.string(), "-DCMAKE_CUDA_COMPILER_WORKS=ON",
             "-DCMAKE_POLICY_VERSION_MINIMUM=3.5",
             "-DCUDA_TOOLKIT_ROOT_DIR=" + toolkit.nvcc.parent_path().parent_path().string()});
    if (!outcome.succeeded()) {
      doubt("CMake", outcome);
      return {};
    }
    std::vector<ShellCommand> commands;
    const auto add = [&](std::string_view script, const Path& folder) {
      for (ShellCommand& command : commands_in(script, folder))
        commands.push_back(with_option_files_read(std::move(command)));
    };
    const Path compiles = build / "compile_commands.json";
    for (const nlohmann::json& entry : nlohmann::json::parse(exists(compiles) ? read_file(compiles) : "[]"))
      add(entry.at("command").get<std::string>(), entry.at("directory").get<std::string>());
    FileSet headers;
    for (const std::string& name : files_at(copy_, generated_folder)) {
      const Path script = copy_ / name;
      if (is_header(name) && name.find("CMakeFiles") == std::string::npos) headers[name] = read_file(script);
      if (script.filename() == "link.txt")
        add(read_file(script), script.parent_path().parent_path().parent_path());
      if (name.ends_with(".o.cmake")) add(command_of_find_cuda(read_file(script)), build);
    }
    return {"CMakeLists.txt", from_the_homework(std::move(commands)), std::move(headers)};
  }

 private:
  /// A Makefile's goals may be in a file that it includes.
  std::vector<Path> files_read_by(const std::optional<Path>& make, const Path& folder) const {
    std::istringstream names(run("make", make,
                                 {"--dry-run", "--no-print-directory", "-C", folder,
                                  "--eval=.list-files:; $(MAKEFILE_LIST)", ".list-files"})
                                 .output);
    std::vector<Path> files;
    std::error_code absent;
    for (std::string name; names >> name;) {
      if (is_regular_file(folder / name, absent)) files.push_back(folder / name);
    }
    return files;
  }

  sandbox::Outcome run(const std::string& tool, const std::optional<Path>& program,
                       std::vector<std::string> arguments) const {
    const toolchain::Toolkit& toolkit = toolchain::toolkit();
    if (!program) return {.exit_code = 127, .errors = tool + " is not installed"};
    const Path home = canonical(*program).parent_path().parent_path(),
               cuda = toolkit.nvcc.parent_path().parent_path();
    std::vector<Path> readable = readable_;
    readable.insert(readable.end(), toolkit.folders.begin(), toolkit.folders.end());
    readable.insert(readable.end(), {program->parent_path(), home / "bin", home / "lib", home / "share"});
    // make opens its output for appending, which the sandbox's own does not allow.
    arguments.insert(arguments.begin(), {"/bin/sh", "-c", R"(exec "$@" > output 2> errors)", "sh", *program});
    const std::string search_path =
        fmt::format("{}:{}:{}:/usr/bin:/bin", toolkit.nvcc.parent_path().string(),
                    toolkit.host_compiler.parent_path().string(), program->parent_path().string());
    sandbox::Outcome outcome = sandbox::run(
        {.arguments = std::move(arguments),
         .environment = {{"PATH", search_path}, {"LC_ALL", "C"}, {"CUDA_HOME", cuda}, {"CUDA_PATH", cuda}},
         .folder = top_},
        {.limits = default_compile_limits,
         .readable = readable,
         .author = sandbox::Author::user,
         .child_processes = true,
         .runs_build_tools = true});
    for (const auto& [name, text] : {std::pair{"output", &outcome.output}, {"errors", &outcome.errors}}) {
      if (is_regular_file(top_ / name)) *text += read_file(top_ / name);
    }
    return outcome;
  }

  void doubt(std::string_view what, const sandbox::Outcome& outcome) {
    doubts_.push_back(fmt::format("{} {}, so check the files and flags. It said: {}", what,
                                  feedback::describe(outcome),
                                  shortened(trimmed(replaced(outcome.errors, copy_.string(), ".")), 400)));
  }

  static ShellCommand with_option_files_read(ShellCommand command) {
    std::vector<std::string> written = std::exchange(command.words, {});
    for (std::size_t i = 0; i < written.size(); ++i) {
      if (written[i] == "--options-file" && i + 1 < written.size()) written[++i].insert(0, "@");
      const Path file = command.folder / written[i].substr(1);
      if (!written[i].starts_with('@') || !is_regular_file(file)) {
        command.words.push_back(written[i]);
        continue;
      }
      for (const ShellCommand& line : commands_in(read_file(file)))
        command.words.insert(command.words.end(), line.words.begin(), line.words.end());
    }
    return command;
  }

  /// Spells the copy's paths as the homework's.
  std::vector<ShellCommand> from_the_homework(std::vector<ShellCommand> commands) const {
    for (ShellCommand& command : commands) {
      for (std::string& word : command.words) {
        const std::size_t at = word.find(top_.native());
        if (at == std::string::npos) continue;
        const Path& base = word.starts_with("-D") ? copy_ : command.folder;
        word = word.substr(0, at) +
               Path(word.substr(at)).lexically_normal().lexically_relative(base.lexically_normal()).string();
      }
      command.folder = command.folder.lexically_normal().lexically_relative(copy_);
    }
    return commands;
  }

  Doubts& doubts_;
  TemporaryFolder folder_;
  Path top_ = canonical(folder_.path());
  Path copy_;
  std::vector<Path> readable_;
};

}  // namespace

BuildCommands commands_of_the_build(const Homework& homework, Doubts& doubts) {
  const FileSet files = homework.solved();
  if (files.contains("CMakeLists.txt")) {
    BuildCommands build = StaffBuild(homework, files, doubts).of_cmake();
    if (!build.commands.empty()) return build;
  }
  std::vector<std::string> makefiles = first_makefiles_among(files);
  if (makefiles.empty()) return {};
  StaffBuild copy(homework, files, doubts);
  BuildCommands build{listed(makefiles, 3)};
  // A Makefile that another one calls has goals of its own. The list grows as they are met.
  for (std::size_t i = 0, first_ones = makefiles.size(); i < makefiles.size(); ++i) {
    for (ShellCommand& command : copy.of_make(makefiles[i], i >= first_ones)) {
      add_missing(makefiles, makefiles_reached_by(command, files));
      build.commands.push_back(std::move(command));
    }
  }
  return build;
}

}  // namespace cugrade::authoring
