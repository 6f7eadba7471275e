#include "grading/blame.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "checks/judge.hpp"
#include "feedback/course_faults.hpp"
#include "grading/build.hpp"
#include "grading/tested_functions.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/library_facts.hpp"

namespace cugrade::grading {
namespace {

double share_lost_in(const checks::Verdict& verdict) {
  constexpr double rounding = 1e-9;
  const double lost = 1 - verdict.earned - verdict.pending;
  return lost > rounding ? lost : 0;
}

bool is_supplied(const SourceLine& where, const Assignment& assignment) {
  return std::ranges::count(assignment.supplied, where.file) > 0;
}

/// The reference is the measure of speed, and has no reason to cheat.
bool could_be_the_courses(const Finding& finding) {
  return !finding.advisory && finding.kind != FindingKind::too_slow &&
         finding.kind != FindingKind::suspicious;
}

/// For findings that name no test.
bool is_the_same_fault(const Finding& students, const Finding& references, const Check& check,
                       const Assignment& assignment) {
  return students.message == references.message || std::holds_alternative<EfficiencySpec>(check.spec) ||
         (is_supplied(students.where, assignment) && students.where == references.where);
}

/// Whether the crash is in the function that makes this call, and just after it.
bool follows_call(const Finding& crash, std::string_view text, const std::string& name) {
  constexpr int reach = 10;
  const std::vector<std::string_view> lines = lines_of(text);
  for (int line = std::min<int>(crash.where.line, lines.size()); line > 0 && line > crash.where.line - reach;
       --line) {
    if (line != crash.where.line && lines[line - 1].starts_with('}')) break;
    if (holds_call(lines[line - 1], name)) return true;
  }
  return false;
}

std::optional<checks::Verdict> verdict_on_the_reference(const checks::Verdict& students, const Check& check,
                                                        checks::Context context) {
  context.await_needs();
  context.whose = runs::Whose::reference;
  const bool names_its_tests =
      std::ranges::none_of(students.findings, [](const Finding& finding) { return finding.tests.empty(); });
  if (names_its_tests && !std::holds_alternative<EfficiencySpec>(check.spec)) {
    for (const Finding& finding : students.findings)
      context.only_tests.insert(finding.tests.begin(), finding.tests.end());
  }
  try {
    if (context.runs.runner().has_reference()) return checks::judge(check, context);
  } catch (const InputError&) {
    // A reference that does not build says nothing about a submission that does.
  }
  return std::nullopt;
}

void spare(checks::Verdict& verdict, double share, const std::string& reason) {
  verdict.pending += std::min(share, share_lost_in(verdict));
  verdict.note = trimmed(verdict.note + " " + reason);
  verdict.figures.erase("needs_gpu");
}

void excuse(Finding& finding) {
  finding.advisory = true;
  finding.hint = feedback::course_faults::costs_nothing;
}

/// A supplied source that includes nothing of the student's compiles, or fails to, whatever they wrote.
bool stands_alone(const std::string& name, const Assignment& assignment) {
  const FileSet supplied = supplied_files(assignment);
  return is_compiled(name) && std::ranges::none_of(assignment.files, [&](const std::string& file) {
           return toolchain::is_included(file, supplied);
         });
}

[[noreturn]] void blame_the_course(const Finding& error, const Assignment& assignment,
                                   std::string_view evidence) {
  throw InputError(
      fmt::format("the course is at fault, not the submission: {}:{}: {} ({}). Staff must mend {}",
                  error.where.file, error.where.line, error.message, evidence, assignment.name));
}

}  // namespace

void require_a_sound_course(const toolchain::Build& failed, const Assignment& assignment,
                            const checks::Settings& settings) {
  const bool has_reference = is_directory(assignment.reference_folder);
  // A starter may lack definitions and hold errors on purpose.
  const auto starter_can_tell = [&](const Finding& error) {
    const bool is_of_the_link =
        error.message.starts_with("undefined reference") || error.message.starts_with("multiple definition");
    return is_supplied(error.where, assignment) && !is_of_the_link &&
           stands_alone(error.where.file, assignment);
  };
  if (!has_reference && std::ranges::none_of(failed.findings, starter_can_tell)) return;
  const Path& control_folder = has_reference ? assignment.reference_folder : assignment.starter_folder;
  checks::Settings trusted = settings;
  trusted.author = sandbox::Author::user;
  const toolchain::Build control =
      build_answer(assignment, answer_files(assignment, control_folder), trusted);
  if (control.succeeded()) return;
  for (const Finding& error : failed.findings) {
    const bool is_shared = std::ranges::count(control.findings, error.message, &Finding::message) > 0;
    if (is_shared && (has_reference || starter_can_tell(error)))
      blame_the_course(error, assignment,
                       has_reference ? "the reference fails in the same way" : "so does the starter");
  }
}

checks::Verdict spare_what_the_reference_suffers(checks::Verdict verdict, const Check& check,
                                                 const checks::Context& context) {
  if (share_lost_in(verdict) == 0 || std::ranges::none_of(verdict.findings, could_be_the_courses))
    return verdict;
  const std::optional<checks::Verdict> control = verdict_on_the_reference(verdict, check, context);
  if (!control || share_lost_in(*control) == 0) return verdict;
  std::set<std::string> shared_tests;
  bool is_shared = false;
  for (Finding& finding : verdict.findings) {
    std::vector<std::string> own_tests = finding.tests;
    for (const Finding& other : control->findings) {
      if (!could_be_the_courses(finding) || other.advisory || other.kind != finding.kind) continue;
      if (finding.kind == FindingKind::compile_error && finding.message != other.message) continue;
      for (const std::string& test : other.tests) {
        if (std::erase(own_tests, test) > 0) shared_tests.insert(test);
      }
      const bool is_whole = finding.tests.empty()
                                ? is_the_same_fault(finding, other, check, context.assignment)
                                : own_tests.empty();
      // Hidden tests that are only counted cannot be told apart.
      is_shared =
          is_shared || is_whole || (finding.tests.empty() && finding.kind == FindingKind::wrong_result);
      if (is_whole) excuse(finding);
    }
    if (!finding.advisory) finding.tests = own_tests;
  }
  if (!is_shared && shared_tests.empty()) return verdict;
  const auto* tests = std::get_if<TestsSpec>(&check.spec);
  const bool is_all_or_nothing =
      tests != nullptr ? !tests->partial_credit : std::holds_alternative<SafetySpec>(check.spec);
  if (std::ranges::all_of(verdict.findings, &Finding::advisory)) {
    spare(verdict, 1, feedback::course_faults::reference_fails);
  } else if (!is_all_or_nothing) {
    spare(verdict, share_lost_in(*control), feedback::course_faults::reference_fails_a_part);
  }
  return verdict;
}

checks::Verdict spare_crashes_in_supplied_code(checks::Verdict verdict, const checks::Context& context,
                                               const Path& library) {
  const Assignment& assignment = context.assignment;
  for (Finding& finding : verdict.findings) {
    if (finding.kind != FindingKind::crash || !is_supplied(finding.where, assignment)) continue;
    const std::string text = read_file(assignment.starter_folder / finding.where.file);
    const std::set<std::string> refused = toolchain::facts_about(library).refused_calls;
    const bool lacks_a_control = !context.settings.public_only && !is_directory(assignment.reference_folder);
    // A failed system("pause") harms nothing, so alone it excuses nothing.
    const auto call = std::ranges::find_if(refused, [&](const std::string& name) {
      return finding.advisory ? holds_call(text, name)
                              : name != "system" && follows_call(finding, text, name);
    });
    if (call == refused.end() && (finding.advisory || !lacks_a_control)) continue;
    spare(verdict, finding.advisory ? 0 : 1,
          call != refused.end() ? feedback::course_faults::refused_call(finding.where.file, *call)
                                : feedback::course_faults::crash_with_no_reference(finding.where.file));
    excuse(finding);
    break;
  }
  return verdict;
}

}  // namespace cugrade::grading
