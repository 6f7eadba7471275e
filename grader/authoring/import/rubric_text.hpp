#pragma once

#include <string>
#include <vector>

#include "authoring/import/draft.hpp"

namespace cugrade::authoring {

enum class Proposal { results, safety, errors, efficiency, review };

struct CheckDraft {
  /// Its place among the draft's programs.
  std::size_t program = 0;
  Proposal proposal = Proposal::results;
  int points = 1;
  bool needs_results = false;
};

std::string id_of(const CheckDraft& check, const Draft& draft);

/// assignment.yaml, as a person would write it. Documents get a manual check of `points_for_documents`.
std::string rubric_text(const Draft& draft, const std::vector<CheckDraft>& checks, int points_for_documents);

/// A text as YAML's flow style takes it.
std::string yaml_word(const std::string& text);
std::string yaml_list(const std::vector<std::string>& texts);

}  // namespace cugrade::authoring
