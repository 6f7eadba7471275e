#pragma once

// A draft, laid out as a course in a temporary folder, where its solution and its starter can be tried.

#include <string>
#include <vector>

#include "authoring/import/rubric_text.hpp"
#include "checks/check.hpp"

namespace cugrade::authoring {

/// One run of a program on the emulator.
struct Probe {
  enum class End { well, too_large, badly };

  End end = End::badly;
  std::string output;
  /// What each copy held.
  std::vector<std::string> uploads;
  std::vector<std::string> downloads;

  bool copied_nothing() const { return uploads.empty() && downloads.empty(); }
};

class TrialCourse {
 public:
  /// Later changes to the draft's programs count; those to its files do not.
  TrialCourse(const Draft& draft, std::string name, checks::Settings settings);

  /// A rubric that is refused earns nothing, and has the reason as its note.
  CheckScore score_in(const CheckDraft& check, runs::Whose whose) const;

  /// With the case's first match, if it has a pattern.
  Probe probe(std::size_t program, const CaseDraft& draft, runs::Whose whose) const;

 private:
  Assignment assignment_with(const Draft& draft, const std::vector<CheckDraft>& checks) const;

  const Draft& draft_;
  std::string name_;
  checks::Settings settings_;
  TemporaryFolder course_;
};

}  // namespace cugrade::authoring
