#pragma once

#include <algorithm>
#include <cugrade/test.hpp>
#include <sstream>
#include <string>
#include <vector>

inline cugrade::Run run_with(int blocks, int threads, bool may_fail = false) {
  return cugrade::run({.arguments = {std::to_string(blocks), std::to_string(threads)}, .may_fail = may_fail});
}

/// The lines that begin with `word`, in a fixed order, since threads print in any. Other lines do no harm.
inline std::string sorted_lines(const char* word, const std::string& output) {
  std::vector<std::string> lines;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(word)) lines.push_back(line + '\n');
  }
  std::sort(lines.begin(), lines.end());
  std::string sorted;
  for (const std::string& line : lines) sorted += line;
  return sorted;
}

/// Returns how many launches it took.
inline std::size_t expect_one_greeting_each(int blocks, int threads) {
  std::ostringstream expected;
  for (int number = 0; number < blocks * threads; ++number) {
    expected << "Hello from block " << number / threads << ", thread " << number % threads
             << ", which is number " << number << " of " << blocks * threads << '\n';
  }
  const cugrade::Run run = run_with(blocks, threads);
  cugrade::hint("Each thread prints one line, worded as in the handout. Lines appear only if you wait.");
  EXPECT_THAT(sorted_lines("Hello", run.output), cugrade::HasLines(sorted_lines("Hello", expected.str())));
  return run.launches;
}

inline void expect_goodbye_last(int blocks, int threads) {
  const std::string output = run_with(blocks, threads).output;
  const std::size_t last_hello = std::min(output.rfind("Hello"), output.size());
  const std::size_t after_it = std::min(output.find('\n', last_hello), output.size());
  cugrade::hint("A launch returns at once. Call cudaDeviceSynchronize() between the launch and the goodbye.");
  if (!sorted_lines("Goodbye", output.substr(0, last_hello)).empty())
    FAIL() << "Goodbye is printed before the kernel's last Hello";
  cugrade::hint("After the last Hello, print the goodbye once, worded as in the starter.");
  EXPECT_THAT(sorted_lines("Goodbye", output.substr(after_it)), cugrade::HasLines("Goodbye from the CPU"));
}
