#include "authoring/handout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <cctype>
#include <fstream>
#include <set>

#include "action.yml.hpp"
#include "authoring/handout_course.hpp"
#include "authoring/handout_editor.hpp"
#include "authoring/handout_gradescope.hpp"
#include "authoring/handout_notebook.hpp"
#include "autograder.py.hpp"
#include "cugrade.sh.hpp"
#include "feedback.md.hpp"
#include "gitignore.hpp"
#include "grade-class.yml.hpp"
#include "grade.yml.hpp"
#include "rubric/programs.hpp"
#include "start.md.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::authoring {
namespace {

constexpr const char* tool_folder = ".cugrade";
constexpr const char* fetch_script = "cugrade.sh";

void add_below(const Path& folder, const FileSet& more, FileSet& files) {
  for (const auto& [name, content] : more) {
    if (files.emplace(folder / name, content).second) continue;
    throw InputError(fmt::format("a handout has its own {}, so the starter's needs another name", name));
  }
}

std::string slug_of(std::string name) {
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '_') letter = '-';
  }
  return name.starts_with('-') ? "lab" + name : name;
}

/// Those that the rubric links or the starter includes. Each is a large download.
std::set<std::string> cuda_libraries_for(const Assignment& assignment, Audience audience) {
  std::set<std::string> libraries;
  // An answer may include these and call nothing, and on Gradescope its author cannot install them.
  if (audience == Audience::gradescope) libraries = {"cublas", "curand"};
  for (const Assignment& program : programs_of(assignment)) {
    for (const std::string& library : program.build.libraries) {
      if (library.starts_with("cu") && !library.starts_with("cuda"))
        libraries.insert(replaced(lowercase(library), "cublaslt", "cublas"));
    }
  }
  for (const auto* names : {&assignment.files, &assignment.supplied}) {
    for (const std::string& name : *names) {
      const Path file = assignment.starter_folder / name;
      const std::string source = is_regular_file(file) ? read_file(file) : "";
      for (const std::string library : {"cublas", "cufft", "curand", "cusolver", "cusparse"}) {
        if (source.find('<' + library) != std::string::npos ||
            source.find('"' + library) != std::string::npos)
          libraries.insert(library);
      }
    }
  }
  return libraries;
}

std::string fetch_script_for(const Assignment& assignment, const HandoutOptions& options) {
  std::vector<std::string> packages;
  for (const std::string& library : cuda_libraries_for(assignment, options.audience))
    packages.push_back(shell_quoted("lib" + library + "-dev"));
  const std::string& version = toolchain::toolkit().version;
  return filled_in(embedded::cugrade_sh, {{"ARCHIVES", shell_quoted(options.archives)},
                                          {"CUDA_VERSION", version.substr(0, version.rfind('.'))},
                                          {"CUDA_LIBRARIES", fmt::to_string(fmt::join(packages, " "))}});
}

FileSet starter_files(const Assignment& assignment) {
  FileSet files;
  for (const std::string& name : files_worth_copying(assignment.starter_folder))
    files[name] = read_file(assignment.starter_folder / name);
  for (const std::string& name : assignment.hidden_data) files.erase(name);
  return files;
}

/// Below the title, so that the first command on the page is one that needs no GPU.
std::string with_first_command(const std::string& readme) {
  const std::size_t title_end = readme.starts_with("# ") ? std::min(readme.find('\n'), readme.size()) : 0;
  const std::string rest(trimmed(std::string_view(readme).substr(title_end)));
  return fmt::format("{}{}{}{}\n", readme.substr(0, title_end), title_end > 0 ? "\n\n" : "",
                     embedded::start_md, rest);
}

FileSet linked_files(const Assignment& assignment, const std::string& readme) {
  FileSet files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(assignment.folder)) {
    const std::string name = entry.path().lexically_relative(assignment.folder);
    const bool is_linked = readme.find("](" + name + ")") != std::string::npos;
    // The whole rubric holds the hidden cases.
    if (is_linked && entry.is_regular_file() && name != "assignment.yaml")
      files[name] = read_file(entry.path());
  }
  return files;
}

FileSet template_repository(const Assignment& assignment, const FileSet& tools) {
  const Path readme_file = assignment.folder / "README.md";
  if (!is_regular_file(readme_file))
    throw InputError(fmt::format("a handout needs {}", readme_file.string()));
  const std::string readme = read_file(readme_file), slug = slug_of(assignment.name);
  std::vector<std::string> handed_in = assignment.files;
  handed_in.insert(handed_in.end(), assignment.documents.begin(), assignment.documents.end());
  const std::map<std::string, std::string> words = {
      {"SLUG", slug}, {"FILES", fmt::format("`{}`", fmt::join(handed_in, "`, `"))}};
  FileSet files = linked_files(assignment, readme);
  add_below("", starter_files(assignment), files);
  add_below(tool_folder, tools, files);
  const std::string notebook = handout_notebook(assignment.files, files, readme, words);
  add_below("", editor_files(assignment), files);
  add_below("",
            {{"README.md", with_first_command(readme) + filled_in(embedded::feedback_md, words)},
             {slug + ".ipynb", notebook},
             {".gitignore", filled_in(embedded::gitignore, words)},
             {".github/workflows/grade.yml", std::string(embedded::grade_yml)}},
            files);
  return files;
}

std::string class_workflow(const Assignment& assignment) {
  const auto yaml_text = [](const std::string& text) { return nlohmann::json(printable(text)).dump(); };
  return filled_in(embedded::grade_class_yml, {{"QUOTED_NAME", yaml_text(assignment.name)},
                                               {"QUOTED_PREFIX", yaml_text(slug_of(assignment.name) + "-")}});
}

void remove_earlier_course(const FileSet& files, const Path& folder) {
  for (const auto& [name, content] : files) {
    const Path home = (folder / name).parent_path();
    if (Path(name).filename() != fetch_script || !exists(home / fetch_script)) continue;
    for (const char* part : {"assignments", "starter"}) remove_all(home / part);
  }
}

}  // namespace

std::vector<std::string> files_worth_copying(const Path& folder) {
  namespace fs = std::filesystem;
  std::vector<std::string> names;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink), end;
       entry != end; ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.')) entry.disable_recursion_pending();
    const bool is_litter =
        name.starts_with('.') || name.ends_with('~') || name == "score.yaml" || name == "report.html";
    if (is_litter || !entry->is_regular_file()) continue;
    std::string start(4, '\0');
    std::ifstream(entry->path()).read(start.data(), std::ssize(start));
    if (start != "\177ELF") names.push_back(entry->path().lexically_relative(folder));
  }
  return names;
}

FileSet handout(const Assignment& assignment, const HandoutOptions& options,
                const checks::Settings& settings) {
  FileSet tools = is_public(options.audience) ? public_course(assignment, settings) : FileSet();
  tools[fetch_script] = fetch_script_for(assignment, options);
  FileSet files;
  switch (options.audience) {
    case Audience::students:
      files = template_repository(assignment, tools);
      break;
    case Audience::classroom50:
      add_below("cugrade", tools, files);
      files["autograder.py"] = embedded::autograder_py;
      return files;
    case Audience::gradescope:
      add_below("", gradescope_files(assignment, options.gradescope), tools);
      return tools;
    case Audience::staff:
      add_below(tool_folder, tools, files);
      files[".github/workflows/grade-class.yml"] = class_workflow(assignment);
      break;
  }
  files[Path(tool_folder) / "action.yml"] = embedded::action_yml;
  return files;
}

void write_handout(const FileSet& files, const Path& folder, bool overwrite) {
  if (overwrite) remove_earlier_course(files, folder);
  for (const auto& [name, content] : files) {
    const Path path = folder / name;
    if (overwrite || !exists(path) || (is_regular_file(path) && read_file(path) == content)) continue;
    throw InputError(fmt::format("{} exists and differs; nothing was written. Use --overwrite to replace it",
                                 path.string()));
  }
  for (const auto& [name, content] : files) {
    write_atomically(folder / name, content);
    using std::filesystem::perms;
    if (content.starts_with("#!"))
      permissions(folder / name, perms::owner_exec, std::filesystem::perm_options::add);
  }
}

bool is_from_a_handout(const Course& course) { return exists(course.root() / fetch_script); }

std::optional<Course> handout_course_nearest_to(const Path& folder) {
  for (Path top = std::filesystem::absolute(folder);; top = top.parent_path()) {
    struct stat facts {};
    if (stat((top / tool_folder / "assignments").c_str(), &facts) == 0) {
      // Docker shows a Windows folder as root's.
      if (facts.st_uid == geteuid() || facts.st_uid == 0) return Course(top / tool_folder);
      throw InputError(
          fmt::format("the handout in {} belongs to another user, whose tests would run with your rights. "
                      "Name a course that you trust with --course",
                      top.string()));
    }
    if (top == top.parent_path()) return std::nullopt;
  }
}

}  // namespace cugrade::authoring
