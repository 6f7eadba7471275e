#include "authoring/variants.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "feedback/causes.hpp"
#include "grading/build.hpp"
#include "score/points.hpp"
#include "support/text.hpp"

namespace cugrade::authoring {
namespace {

bool matches(const ExpectedFinding& expected, const Finding& finding) {
  return finding.kind == expected.kind && finding.source.find(expected.at) != std::string::npos;
}

std::string described(const ExpectedFinding& expected) {
  return fmt::format("of kind {}{}", name_of(expected.kind),
                     expected.at.empty() ? "" : fmt::format(" at '{}'", expected.at));
}

/// Empty if the first finding that costs points is the expected one.
std::string wrong_first_finding(const ExpectedFinding& expected, const Score& score) {
  for (const feedback::Cause& cause : feedback::causes_of(score)) {
    const Finding& first = cause.finding;
    if (first.advisory) continue;
    if (matches(expected, first)) return "";
    return fmt::format("the first finding should be {}, and is {}", described(expected),
                       described({first.kind, first.source}));
  }
  return fmt::format("the first finding should be {}, and there is none", described(expected));
}

std::size_t find_once(const std::string& source, const Field& wanted) {
  const std::string text = wanted.text();
  const std::size_t place = source.find(text);
  if (text.empty() || place == std::string::npos) wanted.reject("this text is not in the file");
  if (source.find(text, place + 1) != std::string::npos) {
    wanted.reject("this text is in the file more than once; give more of it, or add 'every: true'");
  }
  return place;
}

void replace_every(std::string& source, const Field& wanted, const std::string& replacement) {
  const std::string text = wanted.text();
  if (text.empty() || source.find(text) == std::string::npos) wanted.reject("this text is not in the file");
  source = replaced(source, text, replacement);
}

void apply_edit(const Field& edit, const Assignment& assignment, FileSet& files) {
  Fields fields(edit);
  std::string name = assignment.files.front();
  fields.read("file", name);
  if (!files.contains(name)) edit.reject(fmt::format("'{}' is not one of the assignment's files", name));
  std::string& source = files[name];
  const Field wanted = fields.require("replace");
  const auto through = fields.find("through");
  const std::string replacement = fields.require("with").text();
  bool every = false;
  fields.read("every", every);
  fields.finish();
  if (every && through) edit.reject("'every' and 'through' do not go together");
  if (every) return replace_every(source, wanted, replacement);

  const std::size_t start = find_once(source, wanted);
  std::size_t end = start + wanted.text().size();
  if (through) {
    end = source.find(through->text(), end);
    if (end == std::string::npos) through->reject("this text does not follow the text of 'replace'");
    end += through->text().size();
  }
  source.replace(start, end - start, replacement);
}

std::vector<std::string> read_check_ids(Fields& fields, std::string_view key, const Assignment& assignment) {
  std::vector<std::string_view> known;
  known.reserve(assignment.checks.size());
  for (const Check& check : assignment.checks) known.emplace_back(check.id);
  std::vector<std::string> ids;
  if (const auto list = fields.find(key)) {
    for (const Field& id : list->items()) ids.emplace_back(known[id.choice(known)]);
  }
  return ids;
}

ExpectedFinding read_finding(const Field& entry) {
  Fields keys(entry);
  ExpectedFinding finding;
  keys.require("kind").read(finding.kind);
  keys.read("at", finding.at);
  keys.finish();
  return finding;
}

Expectation read_expectation(Fields& fields, const Assignment& assignment) {
  Expectation expected{read_check_ids(fields, "loses", assignment),
                       read_check_ids(fields, "may_lose", assignment)};
  fields.read("score", expected.score);
  if (const auto findings = fields.find("findings")) {
    for (const Field& entry : findings->items()) expected.findings.push_back(read_finding(entry));
  }
  if (const auto cause = fields.find("cause")) expected.cause = read_finding(*cause);
  return expected;
}

/// `bases` holds what a variant can start from: the reference, the starter and the variants above it.
Variant read_variant(const Field& entry, const Assignment& assignment, const std::vector<Variant>& bases) {
  std::vector<std::string_view> names;
  names.reserve(bases.size());
  for (const Variant& base : bases) names.emplace_back(base.name);
  Fields fields(entry);
  const Field name = fields.require("name");
  if (std::count(names.begin(), names.end(), name.text()) > 0) {
    name.reject(fmt::format("the name '{}' is taken", name.text()));
  }
  const auto base = fields.find("from");
  Variant variant{name.text(), bases[base ? base->choice(names) : 0].files,
                  read_expectation(fields, assignment)};
  for (const Field& edit : fields.require("edits").items()) apply_edit(edit, assignment, variant.files);
  fields.finish();
  return variant;
}

Excuse read_excuse(const Field& entry, const FileSet& reference) {
  Fields fields(entry);
  Excuse excuse;
  fields.require("mutant").read(excuse.kind);
  const Field at = fields.require("at");
  excuse.at = trimmed(at.text());
  const auto holds_it = [&](const auto& file) { return file.second.find(excuse.at) != std::string::npos; };
  if (excuse.at.empty() || excuse.at.find('\n') != std::string::npos ||
      std::ranges::none_of(reference, holds_it))
    at.reject("no line of the reference holds this text");
  if (const Field reason = fields.require("because"); trimmed(reason.text()).empty())
    reason.reject("say why this mutant may keep full marks");
  fields.finish();
  return excuse;
}

bool was_found(const ExpectedFinding& expected, const Score& score) {
  for (const CheckScore& check : score.checks) {
    for (const Finding& finding : check.findings) {
      // A refused call is named in place of the crash or the wrong result that it leads to.
      const bool is_its_cause =
          finding.kind == FindingKind::api_error &&
          (expected.kind == FindingKind::crash || expected.kind == FindingKind::wrong_result);
      if (is_its_cause || matches(expected, finding)) return true;
    }
  }
  return false;
}

}  // namespace

std::string first_charge_in(const CheckScore& check) {
  for (const Finding& finding : check.findings) {
    if (finding.advisory) continue;
    if (finding.where.line == 0) return finding.message;
    return fmt::format("{}:{}: {}", finding.where.file, finding.where.line, finding.message);
  }
  return check.note;
}

Variants read_variants(const Assignment& assignment) {
  const Path file = assignment.reference_folder / "variants.yaml";
  if (!exists(file)) return {};
  Fields fields(Field::load(file));
  Variants variants;
  if (const auto starter = fields.find("starter")) {
    Fields keys(*starter);
    variants.starter = read_expectation(keys, assignment);
    keys.finish();
  }
  variants.answers = {{"reference", grading::answer_files(assignment, assignment.reference_folder)},
                      {"starter", grading::answer_files(assignment, assignment.starter_folder)}};
  if (const auto list = fields.find("variants")) {
    for (const Field& entry : list->items())
      variants.answers.push_back(read_variant(entry, assignment, variants.answers));
  }
  if (const auto list = fields.find("survivors")) {
    for (const Field& entry : list->items())
      variants.excuses.push_back(read_excuse(entry, variants.answers.front().files));
  }
  variants.answers.erase(variants.answers.begin(), variants.answers.begin() + 2);
  fields.finish();
  return variants;
}

std::vector<std::string> differences(const Expectation& expected, const Score& score) {
  // The points of several checks may each have been rounded.
  constexpr double rounding = 2 * points_rounding;
  std::vector<std::string> found;
  bool loss_is_undecided = false;
  for (const CheckScore& check : score.checks) {
    const auto is_in = [&](const auto& ids) { return std::count(ids.begin(), ids.end(), check.id) > 0; };
    const bool is_pending = check.status == CheckStatus::pending;
    const bool lost = has_lost_points(check);
    if (is_in(expected.loses)) {
      loss_is_undecided = loss_is_undecided || (is_pending && !lost);
      if (!lost && !is_pending)
        found.push_back(fmt::format("'{}' should cost points, and costs none", check.id));
    } else if (lost && check.status != CheckStatus::blocked && !is_in(expected.may_lose)) {
      found.push_back(fmt::format("'{}' should cost no points, as variants.yaml does not list it: {}",
                                  check.id, first_charge_in(check)));
    }
  }
  if (expected.score && (*expected.score < score.score - rounding ||
                         *expected.score > score.score + score.pending + rounding)) {
    found.push_back(fmt::format("the score should be {:g}, and is {:g}", *expected.score, score.score));
  }
  for (const ExpectedFinding& finding : expected.findings) {
    if (loss_is_undecided || was_found(finding, score)) continue;
    found.push_back("there should be a finding " + described(finding));
  }
  // While the points that it must lose are pending, the cause may not have been met yet.
  const bool is_too_early = loss_is_undecided && std::ranges::none_of(score.checks, has_lost_points);
  const std::string wrong_first =
      expected.cause && !is_too_early ? wrong_first_finding(*expected.cause, score) : "";
  if (!wrong_first.empty()) found.push_back(wrong_first);
  return found;
}

}  // namespace cugrade::authoring
