#include "authoring/import/commands.hpp"

#include <cctype>
#include <regex>
#include <utility>

#include "support/decoding.hpp"
#include "support/source_names.hpp"

namespace cugrade::authoring {
namespace {

/// Of a README's `<n>` or `[-v n]`, or of `$((2 ** i))`, at the start of the text; or 0. Each is one word.
std::size_t length_of_a_placeholder(std::string_view text) {
  constexpr std::size_t longest = 80;
  static const std::regex placeholder(R"(<\w(?:[\w -]*\w)?>|\$\(\([^|;]*?\)\)|\$?\[[^\]]*\])");
  text = text.substr(0, longest);
  std::cmatch match;
  return text.find_first_of("<$[") == 0 && std::regex_search(text.begin(), text.end(), match, placeholder,
                                                             std::regex_constants::match_continuous)
             ? match.length()
             : 0;
}

class LineSplitter {
 public:
  std::vector<ShellCommand> split(std::string_view line) {
    for (std::size_t at = 0; at < line.size(); ++at) {
      const char letter = line[at];
      if (letter == '\\' && quote_ != '\'' && at + 1 < line.size()) {
        word_ += line[++at];
      } else if (quote_ != 0 ? letter == quote_ : letter == '"' || letter == '\'') {
        quote_ = quote_ == 0 ? letter : '\0';
      } else if (quote_ != 0) {
        word_ += letter;
      } else if (letter == '#' && word_.empty()) {
        break;
      } else if (const std::size_t length = length_of_a_placeholder(line.substr(at)); length > 0) {
        if (letter == '<') word_ += '$';
        word_ += letter == '<' ? line.substr(at + 1, length - 2) : line.substr(at, length);
        at += length - 1;
      } else {
        take_unquoted(letter);
      }
    }
    end_word();
    std::erase_if(commands_, [](const ShellCommand& command) { return command.words.empty(); });
    return std::move(commands_);
  }

 private:
  void take_unquoted(char letter) {
    if (letter == '<' || letter == '>') {
      if (word_ == "1" || word_ == "2") word_.clear();
      end_word();
      redirection_ = letter;
    } else if (letter == ';' || letter == '|' || letter == '`' || (letter == '&' && redirection_ == 0)) {
      end_word();
      commands_.emplace_back();
    } else if (std::isspace(static_cast<unsigned char>(letter)) != 0) {
      end_word();
    } else {
      word_ += letter;
    }
  }

  void end_word() {
    if (word_.empty()) return;
    if (redirection_ == '<') commands_.back().input = word_;
    if (std::exchange(redirection_, 0) == 0) commands_.back().words.push_back(word_);
    word_.clear();
  }

  std::vector<ShellCommand> commands_{1};
  std::string word_;
  char quote_ = 0;
  char redirection_ = 0;
};

}  // namespace

std::vector<ShellCommand> commands_in(std::string_view script, const Path& folder) {
  static const std::regex of_make(R"(\S*make(?:\[\d+\])?: (Entering|Leaving) directory [`'](.*)')");
  constexpr std::size_t longest_line_of_make = 4096;
  const std::string joined = replaced(replaced(std::string(script), "\r\n", "\n"), "\\\n", " ");
  std::vector<ShellCommand> commands;
  std::vector<Path> folders = {folder};
  for (const std::string_view line : lines_of(joined)) {
    if (std::cmatch parts;
        line.size() < longest_line_of_make && std::regex_match(line.begin(), line.end(), parts, of_make)) {
      if (parts[1] == "Entering") folders.emplace_back(parts.str(2));
      if (parts[1] == "Leaving" && folders.size() > 1) folders.pop_back();
      continue;
    }
    Path here = folders.back();
    for (ShellCommand& command : LineSplitter().split(line)) {
      if (command.words.size() == 2 && command.words[0] == "cd") here /= command.words[1];
      command.folder = here;
      commands.push_back(std::move(command));
    }
  }
  return commands;
}

std::vector<ShellCommand> commands_of_scripts(const FileSet& files) {
  std::vector<ShellCommand> commands;
  for (const auto& [name, text] : files) {
    const bool is_a_script =
        text.starts_with("#!/bin/") || text.starts_with("#!/usr/bin/env bash") || text.starts_with("nvcc ") ||
        ends_in(name,
                {".sh", ".slurm", ".sbatch", ".sb", ".pbs", ".yml", ".yaml", ".md", "readme", "readme.txt"});
    if (!is_a_script) continue;
    for (ShellCommand& command : commands_in(decoded_text(text), "." / Path(name).parent_path()))
      commands.push_back(std::move(command));
  }
  return commands;
}

}  // namespace cugrade::authoring
