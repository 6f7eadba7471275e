#pragma once

// To runs and checks, each of a rubric's `programs` is an assignment of its own.

#include <span>
#include <string>
#include <vector>

#include "rubric/assignment.hpp"

namespace cugrade {

/// The assignment's programs in the rubric's order, or itself if it has just `files`.
std::span<const Assignment> programs_of(const Assignment& assignment);

/// The program that a check judges. For a manual check that names none, the first.
const Assignment& program_of(const Assignment& assignment, const Check& check);

/// In any letter case. An unknown name is an InputError.
const Assignment& program_named(const Assignment& assignment, std::string_view name);

/// What the rubric says of one program, with what all of them have in common.
struct ProgramRules {
  std::string name;
  std::vector<std::string> files;
  std::vector<Field> supplied;
  BuildRules build;
  Limits limits;
};

/// The name in a check's `program`, as `programs` spells it. It may be left out where there is no choice.
std::string read_program_name(Fields& check, const std::vector<ProgramRules>& programs, bool is_required);

/// Gives an assignment whose checks are read its files and its programs. One with no name is the assignment.
void add_programs(const std::vector<ProgramRules>& programs, Assignment& assignment);

}  // namespace cugrade
