#include "submission/notebook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "submission/tree.hpp"
#include "support/decoding.hpp"
#include "support/text.hpp"

namespace cugrade::submission {
namespace {

/// A cell's first line, such as `%%writefile -a "my lab.cu"`.
class Magic {
 public:
  explicit Magic(std::string line) {
    std::replace(line.begin(), line.end(), '\'', '"');
    std::replace(line.begin(), line.end(), '=', ' ');
    std::istringstream text(line);
    for (std::string word; text >> std::quoted(word);) words_.push_back(word);
  }

  bool is(std::string_view name) const { return !words_.empty() && words_.front() == name; }

  bool has(std::string_view brief, std::string_view full) const { return find(brief, full) != words_.end(); }

  std::string value(std::string_view brief, std::string_view full) const {
    const auto option = find(brief, full);
    return option == words_.end() || option + 1 == words_.end() ? "" : option[1];
  }

  std::string operand() const {
    const auto word = std::find_if(words_.begin() + 1, words_.end(),
                                   [](const std::string& text) { return !text.starts_with('-'); });
    return word == words_.end() ? "" : *word;
  }

 private:
  std::vector<std::string>::const_iterator find(std::string_view brief, std::string_view full) const {
    return std::find_if(words_.begin(), words_.end(),
                        [&](const std::string& word) { return word == brief || word == full; });
  }

  std::vector<std::string> words_;
};

/// The file that the cell writes; empty if it writes none.
std::string file_written_by(const Magic& magic, std::size_t cell_number) {
  Path path;
  if (magic.is("%%writefile") || magic.is("%%file")) {
    path = magic.operand();
  } else if (magic.is("%%cuda_group_save")) {
    path = Path(magic.value("-g", "--group")) / magic.value("-n", "--name");
  } else if (magic.is("%%cuda") || magic.is("%%cu")) {
    // The old plugin's %%cuda took a name.
    path = magic.has("-n", "--name") ? magic.value("-n", "--name") : fmt::format("cell-{}.cu", cell_number);
  }
  path = path.lexically_normal();
  // /content/lab.cu and ../lab.cu are places on the notebook's own machine.
  if (is_ignored(path.native())) path = path.filename();
  return is_ignored(path.native()) ? "" : path;
}

std::string source_of(const nlohmann::json& cell) {
  const nlohmann::json& source = cell.at("source");
  if (source.is_string()) return source;
  std::string text;
  for (const nlohmann::json& line : source) text += line.get_ref<const std::string&>();
  return text;
}

FileSet run_cells(const nlohmann::json& cells) {
  FileSet files;
  std::size_t number = 0;
  for (const nlohmann::json& cell : cells) {
    ++number;
    if (cell.at("cell_type") != "code") continue;
    const std::string source = source_of(cell);
    const std::size_t start = std::min(start_of_magic(source), source.size());
    const std::size_t end = std::min(source.find('\n', start), source.size());
    const Magic magic(shortened(std::string_view(source).substr(start, end - start), 2000));
    const std::string path = file_written_by(magic, number);
    if (path.empty() && holds_gpu_code(source)) files[fmt::format("cell-{}.py", number)] = source;
    if (path.empty()) continue;
    const bool appends = (magic.is("%%writefile") || magic.is("%%file")) && magic.has("-a", "--append");
    std::string& content = files[path];
    if (!appends && !content.empty())
      files[fmt::format("before-cell-{}.txt", number)] = std::exchange(content, {});
    content.append(source, std::min(end + 1, source.size()));
    if (!content.ends_with('\n')) content += '\n';
  }
  return files;
}

}  // namespace

std::size_t start_of_magic(std::string_view cell) {
  for (std::string_view rest = cell; !rest.empty();) {
    const std::string_view line = trimmed(rest.substr(0, rest.find('\n')));
    const bool wraps_the_rest = line.starts_with("%%time") || line.starts_with("%%capture");
    if (line.starts_with("%%") && !wraps_the_rest) return line.data() - cell.data();
    const bool is_comment = line.starts_with('#') || line.starts_with("//");
    const bool is_form_field = line.find("@param") != std::string_view::npos;
    if (!line.empty() && !wraps_the_rest && !is_comment && !is_form_field) break;
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  }
  return std::string_view::npos;
}

bool holds_gpu_code(std::string_view text) {
  constexpr std::string_view signs[] = {"__global__", "cudaMalloc", "thrust::"};
  return std::ranges::any_of(signs, [&](auto sign) { return text.find(sign) != std::string_view::npos; });
}

FileSet files_in_notebook(std::string_view json, const std::string& name) {
  // Each value costs the parser tens of bytes, however short its text.
  constexpr std::ptrdiff_t most_values = 2'000'000;
  if (std::count_if(json.begin(), json.end(), [](char c) { return c == '[' || c == '{' || c == ','; }) >
      most_values) {
    throw RejectSubmission{feedback::submissions::large_notebook(name, most_values)};
  }
  try {
    return run_cells(nlohmann::json::parse(decoded_text(json)).at("cells"));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view reason = error.what();
    throw RejectSubmission{
        feedback::submissions::damaged_notebook(name, reason.substr(reason.find("] ") + 2))};
  }
}

}  // namespace cugrade::submission
