#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <set>
#include <string>

#include "checks/safety.hpp"
#include "feedback/facts.hpp"
#include "grading/loose_program.hpp"
#include "support/text.hpp"

namespace cugrade {

inline void PrintTo(const Finding& finding, std::ostream* out) {
  *out << finding.message << " " << finding.hint;
}

inline Path checkers_folder() { return Path(CUGRADE_SOURCE_DIR) / "tests/checkers"; }

/// One of the programs in cases/, built once.
inline const grading::LooseProgram& case_program(const std::string& name) {
  static std::map<std::string, grading::LooseProgram> built;
  if (!built.contains(name)) {
    built[name] = grading::build_loose_program({checkers_folder() / "cases" / (name + ".cu")},
                                               {.author = sandbox::Author::user});
    for (const Finding& error : built[name].build.findings) ADD_FAILURE() << error.message;
  }
  return built[name];
}

/// With every checker on.
inline runs::Execution run_cases(const std::string& program, const std::vector<std::string>& cases,
                                 std::uint64_t seed = 1) {
  return runs::run_program(case_program(program).build.library, {cases},
                           {.experiment = {.seed = seed,
                                           .instruction_budget = 100'000'000,
                                           .check_safety = true,
                                           .count_efficiency = true},
                            .limits = {.seconds = 60},
                            .author = sandbox::Author::user});
}

inline std::vector<std::string> cases_of(const std::string& program) {
  const std::string listed = run_cases(program, {}).outcome.output;
  const std::vector<std::string_view> names = lines_of(listed);
  return {names.begin(), names.end()};
}

inline std::vector<Finding> findings_of_case(const std::string& program, const std::string& name,
                                             std::uint64_t seed = 1) {
  std::vector<Finding> findings = checks::audit_safety(run_cases(program, {name}, seed)).findings;
  feedback::drop_notes_on_early_returns(findings, case_program(program).files);
  return findings;
}

/// Each as "finds race 12".
inline std::set<std::string> marks_for(const std::string& name, const std::string& source) {
  std::set<std::string> marks;
  int number = 0;
  for (const std::string_view line : lines_of(source)) {
    ++number;
    const std::string comment = std::string(line.substr(std::min(line.find("// "), line.size()))) + ",";
    for (const FindingKind kind : safety_kinds()) {
      for (const char* verb : {"finds", "notes"}) {
        if (comment.find(fmt::format("{} {} in {},", verb, name_of(kind), name)) == std::string::npos)
          continue;
        marks.insert(fmt::format("{} {} {}", verb, name_of(kind), number));
      }
    }
  }
  return marks;
}

inline void expect_marked_findings(const std::string& program, const std::string& name,
                                   const std::vector<Finding>& findings) {
  std::set<std::string> found;
  std::string messages;
  for (const Finding& finding : findings) {
    std::vector<SourceLine> lines = finding.related;
    lines.push_back(finding.where);
    for (const SourceLine& line : lines) {
      found.insert(
          fmt::format("{} {} {}", finding.advisory ? "notes" : "finds", name_of(finding.kind), line.line));
      EXPECT_EQ(line.file, program + ".cu") << name;
    }
    EXPECT_NE(finding.hint, "") << name;
    messages += "\n" + finding.message;
  }
  EXPECT_EQ(found, marks_for(name, case_program(program).files.at(program + ".cu"))) << name << messages;
  EXPECT_LE(findings.size(), 1) << name << messages;
}

}  // namespace cugrade
