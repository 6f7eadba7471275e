#include "rubric/programs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "rubric/case_files.hpp"
#include "rubric/supplies.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

void require_starter_files(const Assignment& assignment) {
  for (const std::string& file : assignment.files) {
    if (is_regular_file(assignment.starter_folder / file)) continue;
    throw InputError(fmt::format("{} names {}, which {} does not have",
                                 (assignment.folder / "assignment.yaml").string(), file,
                                 assignment.starter_folder.string()));
  }
}

Assignment program_in(const Assignment& whole, const ProgramRules& rules) {
  Assignment program = whole;
  program.program = rules.name;
  program.files = rules.files;
  program.build = rules.build;
  program.limits = rules.limits;
  program.supplied = program.library = program.data = {};
  add_supplies(rules.supplied, whole.files, program);
  const std::set<std::string> public_data(whole.data.begin(), whole.data.end());
  std::erase_if(program.data, [&](const std::string& name) { return !public_data.contains(name); });
  std::erase_if(program.checks, [&](const Check& check) { return check.program != rules.name; });
  return program;
}

}  // namespace

std::span<const Assignment> programs_of(const Assignment& assignment) {
  if (assignment.programs.empty()) return {&assignment, 1};
  return assignment.programs;
}

const Assignment& program_of(const Assignment& assignment, const Check& check) {
  return check.program.empty() ? programs_of(assignment).front() : program_named(assignment, check.program);
}

const Assignment& program_named(const Assignment& assignment, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Assignment& program : programs_of(assignment)) {
    if (lowercase(program.program) == lowercase(name)) return program;
    if (!program.program.empty()) names.emplace_back(program.program);
  }
  throw InputError(
      fmt::format("{} has no program '{}'{}", assignment.name, printable(name),
                  names.empty() ? "" : fmt::format("; did you mean '{}'?", nearest(name, names))));
}

std::string read_program_name(Fields& check, const std::vector<ProgramRules>& programs, bool is_required) {
  std::vector<std::string_view> names;
  names.reserve(programs.size());
  for (const ProgramRules& program : programs) names.emplace_back(program.name);
  const auto field = check.find("program");
  if (field && names.front().empty()) field->reject("'program' needs the rubric to have 'programs'");
  if (field) return programs[field->choice(names)].name;
  if (names.size() == 1) return programs.front().name;
  if (is_required)
    check.reject(fmt::format("say which program this check is for, as 'program: {}'", names.front()));
  return "";
}

void add_programs(const std::vector<ProgramRules>& programs, Assignment& assignment) {
  for (const ProgramRules& rules : programs) add_missing(assignment.files, rules.files);
  for (const ProgramRules& rules : programs) add_supplies(rules.supplied, assignment.files, assignment);
  if (!assignment.starter_folder.empty()) {
    require_starter_files(assignment);
    find_case_files(assignment);
  }
  std::vector<Assignment> parts;
  for (const ProgramRules& rules : programs) {
    if (!rules.name.empty()) parts.push_back(program_in(assignment, rules));
  }
  assignment.programs = std::move(parts);
}

}  // namespace cugrade
