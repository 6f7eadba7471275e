#include "classroom/gradebook/score_store.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/gradebook/student_causes.hpp"
#include "classroom/grader_version.hpp"
#include "classroom/intake/stored_json.hpp"
#include "score/points.hpp"
#include "score/yaml.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"

namespace cugrade::classroom {

CUGRADE_STORED_KEYS(CheckTotal, id, status, score, pending, note, needs_gpu, needs_met_by_staff)
CUGRADE_STORED_KEYS(Totals, file_digest, inputs, error, backend, device, checks, causes)

namespace {

constexpr std::string_view inputs_key = "\nclass_inputs: \"";

Path totals_file(const ClassFolder& folder) { return folder.root() / "totals.json"; }

std::map<std::string, Totals> load_remembered(const ClassFolder& folder) {
  std::map<std::string, Totals> remembered;
  if (!exists(totals_file(folder))) return remembered;
  const std::string text = read_file(totals_file(folder));
  try {
    stored::Json::parse(text).get_to(remembered);
  } catch (const std::exception&) {
    remembered.clear();
  }
  return remembered;
}

/// Nothing for a file that someone has damaged: its student is graded again.
std::optional<Totals> totals_in(const std::string& text) {
  const std::size_t key = text.rfind(inputs_key);
  if (key == std::string::npos) return std::nullopt;
  const std::size_t start = key + inputs_key.size();
  try {
    return totals_of(score_from_yaml(text, ""), text.substr(start, text.find('"', start) - start));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool waits_for_a_card(const CheckScore& check, Backend backend) {
  const auto is_unsupported = [](const Finding& finding) { return finding.kind == FindingKind::unsupported; };
  return backend == Backend::cpu && check.status == CheckStatus::pending &&
         (check.figures.contains("needs_gpu") ||
          std::any_of(check.findings.begin(), check.findings.end(), is_unsupported));
}

void reopen_speed_checks(Totals& totals, const std::vector<CheckOutline>& checks) {
  for (std::size_t i = 0; i < checks.size(); ++i) {
    if (checks[i].kind != "speed" || totals.checks[i].status == CheckStatus::blocked) continue;
    totals.checks[i] = {
        .id = checks[i].id,
        .pending = checks[i].max_score,
        .note = fmt::format("It was timed on {}, which is not the class's card.", totals.device),
        .needs_gpu = true};
  }
}

bool follows_rubric(const Totals& totals, const std::vector<CheckOutline>& checks) {
  return std::equal(totals.checks.begin(), totals.checks.end(), checks.begin(), checks.end(),
                    [](const CheckTotal& total, const CheckOutline& check) { return total.id == check.id; });
}

double sum_of(const std::vector<CheckTotal>& checks, double CheckTotal::*points) {
  double sum = 0;
  for (const CheckTotal& check : checks) sum += check.*points;
  return in_hundredths(sum);
}

}  // namespace

double Totals::score() const { return sum_of(checks, &CheckTotal::score); }

double Totals::pending() const { return sum_of(checks, &CheckTotal::pending); }

Totals totals_of(const Score& score, const std::string& inputs) {
  Totals totals{.inputs = inputs,
                .error = score.error,
                .backend = score.environment.backend,
                .device = score.environment.device};
  for (const CheckScore& check : score.checks) {
    totals.checks.push_back({check.id, check.status, check.score, check.pending,
                             check.status == CheckStatus::pending ? check.note : "",
                             waits_for_a_card(check, totals.backend)});
    for (const auto& [figure, value] : check.figures) {
      if (figure.starts_with(met_by_staff_figure))
        totals.checks.back().needs_met_by_staff.push_back(figure.substr(met_by_staff_figure.size()));
    }
  }
  for (const Finding& cause : one_cause_of_each_kind(score)) totals.causes.push_back(cause.kind);
  return totals;
}

void save_score(const ClassFolder& folder, const Handin& handin, const Score& score) {
  std::string text = to_yaml(score);
  while (text.ends_with('\n')) text.pop_back();
  write_atomically(folder.score_of(handin.owner), fmt::format("{}{}{}\"\n", text, inputs_key, handin.inputs));
}

Score load_score(const ClassFolder& folder, const Handin& handin) {
  const Path file = folder.score_of(handin.owner);
  return score_from_yaml(read_file(file), file.string());
}

ScoreStore::ScoreStore(const Classroom& classroom)
    : classroom_(classroom), remembered_(load_remembered(classroom.folder())) {
  const std::string card_model = classroom.folder().card_model();
  for (const Handin& handin : classroom.handins()) {
    const Path file = classroom.folder().score_of(handin.owner);
    if (!handin.is_own_work() || !exists(file)) continue;
    const std::string text = read_file(file);
    // Another version may find other causes in the same score.
    const std::string digest = Digest().add(text).add(grader_version()).hex();
    const auto known = remembered_.find(handin.owner);
    auto totals =
        known != remembered_.end() && known->second.file_digest == digest ? known->second : totals_in(text);
    if (!totals) continue;
    totals->file_digest = digest;
    on_disk_[handin.owner] = *totals;
    if (totals->inputs != handin.inputs || !follows_rubric(*totals, classroom.record().checks)) continue;
    if (totals->backend == Backend::gpu && totals->device != card_model) {
      reopen_speed_checks(*totals, classroom.record().checks);
    }
    current_[handin.owner] = std::move(*totals);
  }
}

const Totals* ScoreStore::current(const Handin& handin) const {
  const auto found = current_.find(handin.owner);
  return handin.attempt == nullptr || found == current_.end() ? nullptr : &found->second;
}

std::vector<ScoreChange> ScoreStore::changes() const {
  std::vector<ScoreChange> changes;
  for (const auto& [student, after] : on_disk_) {
    const auto before = remembered_.find(student);
    if (before == remembered_.end() || !before->second.error.empty()) continue;
    if (before->second.score() == after.score() && before->second.pending() == after.pending()) continue;
    changes.push_back({student, before->second, after});
  }
  return changes;
}

void ScoreStore::remember() const {
  write_if_changed(totals_file(classroom_.folder()), stored::text_of(on_disk_));
}

}  // namespace cugrade::classroom
