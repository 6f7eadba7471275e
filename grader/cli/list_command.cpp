#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/shared_options.hpp"
#include "support/text.hpp"

namespace cugrade::cli {

Action list_command(CLI::App& command) {
  const auto options = std::make_shared<SharedOptions>();
  options->declare_course(command);
  return [options] {
    const Course course = options->course();
    const std::vector<std::string> names = course.assignment_names();
    std::size_t width = 0;
    for (const std::string& name : names) width = std::max(width, name.size());
    for (const std::string& name : names) {
      const Assignment assignment = course.load(name);
      std::vector<std::string> programs;
      programs.reserve(assignment.programs.size());
      for (const Assignment& program : assignment.programs) programs.push_back(program.program);
      fmt::print("{:<{}}  {}{}\n", printable(name), width, printable(assignment.title),
                 programs.empty() ? "" : printable(" (" + listed(programs, programs.size()) + ')'));
    }
    return exit_done;
  };
}

}  // namespace cugrade::cli
