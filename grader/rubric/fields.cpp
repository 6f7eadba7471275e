#include "rubric/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include "support/decoding.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade {

struct Field::Source {
  YAML::Node node;
  std::string file;
  int line = 1;
  /// The key that this value stands under.
  std::string name;

  Field child(const YAML::Node& value, int value_line, const std::string& value_name) const {
    return Field(std::make_shared<Source>(Source{value, file, value_line, value_name}));
  }
};

namespace {

constexpr std::size_t largest_yaml_mb = 4;

std::string spelling(std::string_view word) {
  std::string plain = lowercase(trimmed(word));
  std::replace(plain.begin(), plain.end(), '_', '-');
  return plain;
}

// YAML takes these for an alias and for a list.
bool holds_a_bare_pattern(std::string_view line) {
  return std::ranges::any_of(std::array{" *", "[*", ",*", "/["},
                             [&](const char* mark) { return line.find(mark) != std::string_view::npos; });
}

// An empty value has no position of its own in yaml-cpp: it reports the next token's.
int line_of(const YAML::Node& node, int fallback) { return node.IsNull() ? fallback : node.Mark().line + 1; }

}  // namespace

Field Field::load(const Path& file) {
  return parse(decoded_text(read_users_file(file, largest_yaml_mb)), file.string());
}

Field Field::parse(const std::string& text, const std::string& file_name) {
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    while (!documents.empty() && documents.back().IsNull()) documents.pop_back();
    if (documents.size() > 1) {
      throw InputError(fmt::format("{}:{}: a line of --- above starts a second document; remove it",
                                   file_name, line_of(documents[1], 1)));
    }
    const YAML::Node root = documents.empty() ? YAML::Node() : documents.front();
    return Field(std::make_shared<Source>(Source{root, file_name, line_of(root, 1), "the file"}));
  } catch (const YAML::Exception& error) {
    const auto lines = lines_of(text);
    const std::size_t index = std::max(error.mark.line, 0);
    std::string cause = error.msg;
    if (index < lines.size() && holds_a_bare_pattern(lines[index]))
      cause += "; put quotes around a pattern, as in \"*.h\"";
    if (text.find("\u00a0") != std::string::npos)
      cause += "; the file has a no-break space, which is no space to YAML";
    if (lines.size() == 1 && lines[0].find('\r') != std::string_view::npos)
      cause = "its lines end in CR alone; save it with LF";
    if (index < lines.size() && lines[index].starts_with('\t')) cause = "indent with spaces, not tabs";
    if (index < lines.size() && lines[index].starts_with("```")) cause = "remove the lines of ``` around it";
    throw InputError(fmt::format("{}:{}: this is not valid YAML: {}", file_name, index + 1, cause));
  }
}

void Field::reject(std::string_view reason) const {
  throw InputError(fmt::format("{}:{}: {}", source_->file, source_->line, printable(reason)));
}

std::string Field::text() const {
  if (source_->node.IsNull()) reject(fmt::format("{} has no value", source_->name));
  if (!source_->node.IsScalar()) reject(fmt::format("{} must be a single value", source_->name));
  return source_->node.Scalar();
}

double Field::number() const {
  const std::string written = text();
  const std::string_view digits = trimmed(written);
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end() || !std::isfinite(value) || value < 0) {
    reject(fmt::format("{} must be a number such as 10 or 2.5, not '{}'", source_->name, written));
  }
  return value;
}

std::size_t Field::count() const {
  const double value = number();
  if (value != std::floor(value) || value > 0x1p53) {
    reject(fmt::format("{} must be a whole number, not '{}'", source_->name, text()));
  }
  return static_cast<std::size_t>(value);
}

bool Field::flag() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(YAML::Node(lowercase(text())), value)) {
    reject(fmt::format("{} must be true or false, not '{}'", source_->name, text()));
  }
  return value;
}

std::size_t Field::choice(Names names) const {
  const std::string word = spelling(text());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (spelling(names[i]) == word) return i;
  }
  reject(fmt::format("{} cannot be '{}'; did you mean '{}'? The choices are: {}", source_->name, text(),
                     nearest(word, names), fmt::join(names, ", ")));
}

std::vector<Field> Field::items() const {
  if (source_->node.IsNull()) return {};
  if (!source_->node.IsSequence()) return {*this};
  std::vector<Field> items;
  for (const YAML::Node& item : source_->node) {
    items.push_back(source_->child(item, line_of(item, source_->line), source_->name));
  }
  return items;
}

bool Field::is_mapping() const { return source_->node.IsMap(); }

std::vector<std::pair<Field, Field>> Field::entries() const {
  if (source_->node.IsNull()) return {};
  if (!is_mapping()) reject(fmt::format("{} must hold 'key: value' pairs", source_->name));
  std::vector<std::pair<Field, Field>> entries;
  std::set<std::string> seen;
  for (const auto& entry : source_->node) {
    const int line = line_of(entry.first, source_->line);
    const Field key = source_->child(entry.first, line, "a key");
    if (!seen.insert(key.text()).second) key.reject(fmt::format("'{}' is given twice", key.text()));
    entries.emplace_back(key,
                         source_->child(entry.second, line_of(entry.second, line), "'" + key.text() + "'"));
  }
  return entries;
}

Fields::Fields(const Field& mapping) : mapping_(mapping), entries_(mapping.entries()) {}

std::optional<Field> Fields::find(std::string_view key) {
  known_.emplace_back(key);
  std::optional<Field> found;
  for (const auto& [name, value] : entries_) {
    if (spelling(name.text()) != spelling(key)) continue;
    if (found) name.reject(fmt::format("'{}' is given twice", key));
    found = value;
  }
  return found;
}

Field Fields::require(std::string_view key) {
  if (auto found = find(key)) return *found;
  for (const auto& [name, value] : entries_) {
    if (!is_known(name) && edit_distance(name.text(), key) <= std::min<std::size_t>(2, key.size() / 2)) {
      name.reject(fmt::format("unknown key '{}'; did you mean '{}'?", name.text(), key));
    }
  }
  reject(fmt::format("the key '{}' is missing", key));
}

bool Fields::is_known(const Field& key) const {
  const std::string word = spelling(key.text());
  return std::any_of(known_.begin(), known_.end(),
                     [&](const auto& known) { return spelling(known) == word; });
}

void Fields::expect_format(std::size_t known) {
  if (const auto format = find("format"); format && format->count() != known)
    format->reject(fmt::format("this cugrade reads format {}, not {}", known, format->count()));
}

void Fields::finish() const {
  const std::vector<std::string_view> known(known_.begin(), known_.end());
  for (const auto& [name, value] : entries_) {
    if (is_known(name)) continue;
    name.reject(
        fmt::format("unknown key '{}'; did you mean '{}'?", name.text(), nearest(name.text(), known)));
  }
}

}  // namespace cugrade
