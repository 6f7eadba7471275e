#include "authoring/import/case_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <regex>
#include <set>
#include <utility>

#include "score/points.hpp"
#include "support/source_names.hpp"

namespace cugrade::authoring {
namespace {

using runs::Whose;

std::multiset<std::size_t> sizes_of(const std::vector<std::string>& copies) {
  std::multiset<std::size_t> sizes;
  for (const std::string& bytes : copies) sizes.insert(bytes.size());
  return sizes;
}

/// A line such as "The solution is correct".
std::string verdict_in(const std::string& output) {
  constexpr std::size_t longest = 60;
  static const std::regex verdict(R"([A-Za-z ]*(correct|success|passed)[a-z]*[.!]*)", std::regex::icase);
  std::string found;
  for (const std::string_view line : lines_of(output)) {
    if (line.size() <= longest && std::regex_match(line.begin(), line.end(), verdict)) found = line;
  }
  return found;
}

class CaseChooser {
 public:
  CaseChooser(std::size_t index, Draft& draft, const TrialCourse& trial, Doubts& doubts)
      : index_(index),
        program_(draft.programs[index]),
        starter_(draft.starter),
        trial_(trial),
        doubts_(doubts) {}

  CheckScore choose() {
    const std::vector<CaseDraft> scripted = program_.cases;
    for (const CaseDraft& draft : scripted) try_out(draft);
    if (small_.empty() && large_) {
      if (const std::optional<CaseDraft> smaller = with_a_smaller_size(*large_)) try_out(*smaller);
    }
    // Many programs print their usage and exit with 0. Their last arguments are often optional.
    for (CaseDraft guess = program_.guess.value_or(CaseDraft());
         !guess.arguments.empty() && std::ranges::all_of(probes_, &Probe::copied_nothing);
         guess.arguments.pop_back())
      try_out(guess);
    if (small_.empty() && large_) {
      large_->is_large = true;
      program_.cases = {*large_};
    }
    if (small_.empty()) return score();
    program_.cases = small_;
    if (const std::optional<CheckScore> with_arrays = replace_its_own_data()) return explained(*with_arrays);
    if (const std::string verdict = verdict_in(probes_.front().output); can_be_relied_on(verdict))
      program_.only_line = verdict;
    return explained(score());
  }

 private:
  CheckScore score() const { return trial_.score_in({index_}, Whose::reference); }

  void try_out(const CaseDraft& draft) {
    Probe probe = trial_.probe(index_, draft, Whose::reference);
    if (probe.end == Probe::End::too_large && !large_) large_ = draft;
    if (probe.end != Probe::End::well) return;
    if (draft.is_guessed && (large_ || !small_.empty()) && probe.copied_nothing()) return;
    if (!probe.copied_nothing() && std::ranges::all_of(probes_, &Probe::copied_nothing)) {
      small_.clear();
      probes_.clear();
    }
    small_.push_back(draft);
    probes_.push_back(std::move(probe));
  }

  /// Many programs end with "Success" whatever they found. A verdict counts if it is not the student's to
  /// write, or if the starter has it and does not print it.
  bool can_be_relied_on(const std::string& verdict) const {
    if (verdict.empty()) return false;
    const auto holder = std::ranges::find_if(starter_, [&](const auto& file) {
      return is_source(file.first) && file.second.find(verdict) != std::string::npos;
    });
    if (holder == starter_.end()) return false;
    if (std::ranges::count(program_.files, holder->first) == 0) return true;
    const Probe starters = trial_.probe(index_, small_.front(), Whose::submission);
    return !starters.output.empty() && verdict_in(starters.output) != verdict;
  }

  /// Arrays are known by their sizes. If the solution changed those, so may students.
  bool has_the_starters_sizes(const CaseDraft& draft, const Probe& solutions) const {
    const Probe starters = trial_.probe(index_, draft, Whose::submission);
    const auto keeps = [](const auto& copies, const auto& of_the_starter) {
      return std::ranges::includes(sizes_of(copies), sizes_of(of_the_starter));
    };
    return keeps(solutions.uploads, starters.uploads) && keeps(solutions.downloads, starters.downloads);
  }

  /// Equal uploads may be two inputs of ones, or one array that fills both buffers of an iteration.
  std::optional<CheckScore> replace_its_own_data() {
    if (program_.reads_data) return std::nullopt;
    std::vector<CaseDraft> tried = small_;
    for (const bool joins_equal_uploads : {false, true}) {
      draft_arrays(joins_equal_uploads);
      if (program_.cases == std::exchange(tried, program_.cases)) continue;
      if (CheckScore with_arrays = score(); with_arrays.status == CheckStatus::passed) return with_arrays;
    }
    program_.cases = small_;
    if (!probes_.front().downloads.empty() && small_.front().input.empty() &&
        small_.front().for_each.empty()) {
      doubts_.push_back(
          fmt::format("What {} downloads is not compared, so a mistake that its output does not show goes "
                      "unseen. To compare it, give the case uploads and downloads.",
                      program_.name));
    }
    return std::nullopt;
  }

  void draft_arrays(bool joins_equal_uploads) {
    for (std::size_t i = 0; i < small_.size(); ++i) {
      std::vector<std::string> uploads = probes_[i].uploads;
      if (joins_equal_uploads) uploads.erase(std::unique(uploads.begin(), uploads.end()), uploads.end());
      const ArrayDrafts arrays = arrays_behind(uploads, probes_[i].downloads, probes_[i].output);
      if (small_[i].input.empty() && small_[i].for_each.empty() && !arrays.uploads.empty() &&
          has_the_starters_sizes(small_[i], probes_[i]))
        program_.cases[i].arrays = arrays;
    }
  }

  /// Such as a run of the staff's own baseline.
  void drop_what_the_starter_passes() {
    const std::vector<CaseDraft> all = program_.cases;
    if (all.size() < 2) return;
    std::vector<CaseDraft> kept, dropped;
    for (const CaseDraft& draft : all) {
      program_.cases = {draft};
      const bool is_free = trial_.score_in({index_}, Whose::submission).status == CheckStatus::passed;
      (is_free ? dropped : kept).push_back(draft);
    }
    program_.cases = kept.empty() ? all : kept;
    if (kept.empty()) return;
    for (const CaseDraft& draft : dropped) {
      doubts_.push_back(fmt::format("The starter passes the run '{} {}', so that was left out.",
                                    program_.name, fmt::join(draft.arguments, " ")));
    }
  }

  CheckScore explained(CheckScore score) {
    if (score.status != CheckStatus::passed && !waits_for_a_card(score)) return score;
    drop_what_the_starter_passes();
    const CaseDraft& first = program_.cases.front();
    if (first.is_guessed) {
      doubts_.push_back(fmt::format("The arguments of {} are a guess: {}.", program_.name,
                                    fmt::join(first.arguments, " ")));
    }
    doubts_.push_back(what_is_compared(first));
    if (!first.arrays.uploads.empty()) add_doubts_about(first.arrays);
    return score;
  }

  void add_doubts_about(const ArrayDrafts& arrays) {
    const auto starter_copies = [&](const std::string& name) {
      return starter_.contains(name) && starter_.at(name).find("cudaMem") != std::string::npos;
    };
    if (!arrays.downloads.empty() && std::ranges::none_of(program_.files, starter_copies) &&
        std::ranges::none_of(program_.supplied, starter_copies)) {
      doubts_.push_back(fmt::format(
          "Students write the copies of {} themselves, and one who downloads only what it prints would fail. "
          "If you fix a function's signature, a test that calls it is fairer.",
          program_.name));
    }
    std::set<std::size_t> counts;
    for (const ArrayDraft& upload : arrays.uploads) counts.insert(upload.count);
    if (counts.size() < arrays.uploads.size()) {
      doubts_.push_back(fmt::format(
          "{} has uploads of one size, which cannot be told apart. An answer that mixes them up passes.",
          program_.name));
    }
  }

  std::string what_is_compared(const CaseDraft& first) const {
    if (!first.arrays.uploads.empty() && first.arrays.downloads.empty()) {
      return fmt::format(
          "{} makes its own input and finishes its result on the host, so its case replaces the input and "
          "compares what it prints. If answers may print more, name the result's line with only_lines.",
          program_.name);
    }
    if (!first.arrays.uploads.empty()) {
      return fmt::format(
          "{} makes its own input, so its case replaces that and compares what it downloads. Check the types "
          "and ranges, and tell students to keep those sizes.",
          program_.name);
    }
    if (!program_.only_line.empty()) {
      return fmt::format(
          "{} is judged by its own line \"{}\". For evidence that a student cannot print, compare a file "
          "that it writes, or write tests.",
          program_.name, program_.only_line);
    }
    return fmt::format(
        "{} must print all that the solution prints, but for times. If answers may differ there, name the "
        "lines that count with only_lines, or write tests.",
        program_.name);
  }

  std::size_t index_;
  ProgramDraft& program_;
  const FileSet& starter_;
  const TrialCourse& trial_;
  Doubts& doubts_;
  /// The cases that the emulator runs, and each one's run.
  std::vector<CaseDraft> small_;
  std::vector<Probe> probes_;
  /// The first that it does not.
  std::optional<CaseDraft> large_;
};

}  // namespace

CheckScore settle_cases(std::size_t program, Draft& draft, const TrialCourse& trial, Doubts& doubts) {
  return CaseChooser(program, draft, trial, doubts).choose();
}

bool waits_for_a_card(const CheckScore& check) {
  return check.figures.contains("needs_gpu") && !has_lost_points(check);
}

}  // namespace cugrade::authoring
