#pragma once

// What is said of the files that were handed in, before anything is built.

#include <span>
#include <string>
#include <string_view>

#include "score/finding.hpp"

namespace cugrade::feedback::submissions {

// Reasons why nothing is graded.
Finding large_file(const std::string& path, std::size_t limit_mb, bool is_notebook);
Finding many_entries(std::size_t limit);
Finding large_expansion(const std::string& archive, std::size_t limit_mb);
Finding deep_archive(const std::string& archive, std::size_t limit);
Finding many_containers(std::size_t limit);
Finding damaged_archive(const std::string& archive, std::string_view damage);
Finding large_notebook(const std::string& notebook, std::size_t most_values);
Finding damaged_notebook(const std::string& notebook, std::string_view damage);
Finding large_includes(std::size_t most_files, std::size_t limit_mb);
Finding many_includes(std::size_t limit);
Finding two_candidates(const std::string& one, const std::string& other, const std::string& wanted);
Finding absent(const std::string& wanted, std::span<const std::string> paths);
Finding not_plain_text(const std::string& path);
Finding no_commits();
Finding no_commit_in_time();

// Advice.
Finding graded_as(const std::string& path, const std::string& name);
Finding included_neighbour(const std::string& name, const std::string& path, const std::string& includer);
Finding passed_over(const Finding& reason);

// Why some of the files that are not graded could not be read. Each completes a sentence.
constexpr const char* many_sources = "there are too many source files.";
std::string unread_format(const std::string& path);

}  // namespace cugrade::feedback::submissions
