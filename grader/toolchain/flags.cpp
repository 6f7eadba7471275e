#include "toolchain/flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <regex>
#include <sstream>
#include <utility>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::toolchain {
namespace {

using Words = std::vector<std::string>;

/// As a shell would split it. A macro's value keeps its double quotes, as it does in a list of flags.
Words shell_words_of(const std::string& text) {
  Words words(1);
  char quote = 0;
  for (const char letter : text) {
    const bool is_a_mark = quote == 0 ? letter == '"' || letter == '\'' : letter == quote;
    if (is_a_mark) quote = quote == 0 ? letter : '\0';
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      words.emplace_back();
    } else if (!is_a_mark || (letter == '"' && words.back().starts_with("-D"))) {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

bool passes_options_on(std::string_view word) {
  constexpr std::string_view names[] = {"-Xcompiler", "--compiler-options", "-Xptxas",  "--ptxas-options",
                                        "-Xlinker",   "--linker-options",   "-Xcudafe", "-Xnvlink"};
  return std::ranges::count(names, word.substr(0, word.find('='))) > 0;
}

/// Within one text, a path may hold spaces, and -Xcompiler takes the options after it that only GCC knows.
bool continues(const std::string& previous, const std::string& word) {
  const bool has_value =
      previous.find('=') != std::string::npos || (previous.size() > 2 && previous.find_first_of("DIL") == 1);
  if (!has_value || !previous.starts_with('-')) return false;
  if (!word.starts_with('-')) return true;
  static const std::regex only_for_gcc(
      "-(W(?!error$|no-deprecated-gpu)|f(?!tz|mad|orward)|m(?!axrreg|64)|p(edantic|thread)).*");
  return passes_options_on(previous) && std::regex_match(word, only_for_gcc);
}

Words words_of(const Words& texts) {
  Words words;
  for (const std::string& text : texts) {
    const bool is_a_value =
        !words.empty() && passes_options_on(words.back()) && words.back().find('=') == std::string::npos;
    const bool is_one_macro = text.starts_with("-D") && text.find(" -") == std::string::npos;
    bool is_first = true;
    for (const std::string& word : is_a_value || is_one_macro ? Words{text} : shell_words_of(text)) {
      if (!words.empty() && passes_options_on(words.back()) && words.back().find('=') == std::string::npos) {
        words.back() += '=' + word;
      } else if (!std::exchange(is_first, false) && continues(words.back(), word)) {
        words.back() += ' ' + word;
      } else {
        words.push_back(word);
      }
    }
  }
  return words;
}

Words items_of(const std::string& list) {
  Words items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

class FlagReader {
 public:
  explicit FlagReader(const Words& texts) : words_(words_of(texts)) {}

  Flags read() {
    for (; at_ < words_.size(); ++at_) read_one();
    return std::move(flags_);
  }

 private:
  /// The value if the word in hand is this option. One of a single letter may touch its value.
  std::optional<std::string> value_of(std::string_view short_name, std::string_view long_name) {
    const std::string& word = words_[at_];
    for (const std::string_view name : {short_name, long_name}) {
      if (!word.starts_with(name)) continue;
      if (word == name) {
        if (at_ + 1 == words_.size()) throw InputError(fmt::format("nvcc's option {} needs a value", name));
        return words_[++at_];
      }
      if (word[name.size()] == '=') return word.substr(name.size() + 1);
      if (name == "-I" || name == "-L" || name == "-l") return word.substr(2);
    }
    return std::nullopt;
  }

  void add_architecture(const std::string& text) {
    if (text == "native" || text.starts_with("all")) return flags_.architectures.push_back("native");
    const std::size_t start = text.find('_', text.starts_with("code") ? text.find("arch=") : 0);
    if (start == std::string::npos || std::isdigit(text[start + 1]) == 0) {
      throw InputError(fmt::format("'{}' names no architecture; write it as sm_80", printable(text)));
    }
    flags_.architectures.push_back(text.substr(start + 1, text.find_first_of(",\"'", start) - start - 1));
  }

  template <class Item>
  bool read_list(std::string_view short_name, std::string_view long_name, std::vector<Item>& into) {
    const auto list = value_of(short_name, long_name);
    for (const std::string& item : items_of(list.value_or(""))) into.emplace_back(item);
    return list.has_value();
  }

  bool is_one_of(std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, words_[at_]) > 0;
  }

  void read_one() {
    if (is_one_of({"-c", "--compile", "-link", "--link", "-lineinfo", "--generate-line-info"})) return;
    if (is_one_of({"-dc", "--device-c"})) return flags_.others.push_back("-rdc=true");
    if (is_one_of({"-MD", "-MMD", "-MP", "-lcudart", "-lcudart_static"}) ||
        value_of("-MF", "--dependency-output") || value_of("-MT", "--dependency-target-name")) {
      return;
    }
    if (const auto language = value_of("-x", "--x")) {
      flags_.language = *language;
      return;
    }
    if (value_of("-o", "--output-file") || value_of("-cudart", "--cudart") ||
        value_of("-code", "--gpu-code") || value_of("-ccbin", "--compiler-bindir")) {
      return;
    }
    if (const auto name = value_of("-arch", "--gpu-architecture")) return add_architecture(*name);
    if (const auto pair = value_of("-gencode", "--generate-code")) return add_architecture(*pair);
    if (read_list("-I", "--include-path", flags_.include_folders) ||
        read_list("-isystem", "--system-include", flags_.include_folders) ||
        read_list("-L", "--library-path", flags_.library_folders) ||
        read_list("-include", "--pre-include", flags_.forced_includes)) {
      return;
    }
    const bool only_begins_like_a_library = is_one_of({"-lib", "-lto"}) || words_[at_].starts_with("-ldir");
    if (only_begins_like_a_library || !read_list("-l", "--library", flags_.libraries))
      flags_.others.push_back(words_[at_]);
  }

  Words words_;
  std::size_t at_ = 0;
  Flags flags_;
};

}  // namespace

std::vector<std::string> Flags::for_every_step() const {
  Words words = others;
  for (const Path& folder : include_folders) words.push_back("-I" + folder.string());
  for (const Path& folder : library_folders) words.push_back("-L" + folder.string());
  for (const std::string& file : forced_includes) words.push_back("-include=" + file);
  return words;
}

std::vector<std::string> Flags::all() const {
  Words words = for_every_step();
  if (!language.empty()) words.push_back("-x=" + language);
  for (const std::string& name : architectures)
    words.push_back(name == "native" ? "-arch=native" : "-arch=sm_" + name);
  for (const std::string& name : libraries) words.push_back("-l" + name);
  return words;
}

bool Flags::has_relocatable_device_code() const {
  return std::ranges::any_of(others, [](const std::string& flag) {
    return (flag.starts_with("-rdc") || flag.starts_with("--relocatable-device-code")) &&
           !flag.ends_with("false");
  });
}

Flags read_flags(const std::vector<std::string>& texts) { return FlagReader(texts).read(); }

}  // namespace cugrade::toolchain
