#include "classroom/pages/dossier.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <tuple>

#include "classroom/gradebook/student_causes.hpp"
#include "classroom/intake/zip.hpp"
#include "report/wording.hpp"
#include "support/digest.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

constexpr std::size_t longest_message = 300;

std::vector<std::string> concerns_about(const Standing& standing) {
  const Handin& handin = *standing.handin;
  std::vector<std::string> concerns = handin.remarks;
  if (standing.state == State::held) {
    concerns.push_back("No grade yet: " + standing.reason +
                       (standing.awaits_release ? ". --release accepts it as it is." : ""));
  }
  for (const Question& question : handin.questions) {
    if (!standing.awaits_release && question.about == Question::About::better_work)
      concerns.push_back(question.text);
  }
  if (handin.timing.changed_after_deadline)
    concerns.emplace_back("It counts as on time, but changed after the deadline.");
  return concerns;
}

std::set<std::string> concerns_in(const Score& score) {
  std::set<std::string> concerns;
  for (const Finding& finding : report::findings_of(score)) {
    const bool is_misnamed_file =
        finding.kind == FindingKind::submission && finding.advisory && !finding.where.file.empty();
    if (finding.kind == FindingKind::compile_error && !finding.advisory)
      concerns.emplace("It does not compile.");
    if (finding.kind == FindingKind::suspicious ||
        (finding.kind == FindingKind::submission && !is_misnamed_file)) {
      concerns.insert(
          fmt::format("{}: {}", name_of(finding.kind), shortened(finding.message, longest_message)));
    }
  }
  return concerns;
}

}  // namespace

Dossier dossier_of(const Standing& standing, const Score* score, std::vector<HandedDocument> documents) {
  Dossier dossier{.standing = &standing,
                  .has_score = score != nullptr,
                  .concerns = concerns_about(standing),
                  .documents = std::move(documents)};
  if (standing.state == State::excused) return dossier;
  for (const HandedDocument& document : dossier.documents)
    std::ranges::copy(document.remarks, std::back_inserter(dossier.concerns));
  if (score == nullptr) return dossier;
  std::ranges::copy(concerns_in(*score), std::back_inserter(dossier.concerns));
  for (const Finding& cause : one_cause_of_each_kind(*score)) {
    dossier.causes.push_back({.kind = cause.kind,
                              .where = cause.where,
                              .message = shortened(cause.message, longest_message),
                              .hint = cause.hint});
  }
  return dossier;
}

std::vector<const Standing*> in_desk_order(const std::vector<Standing>& standings) {
  std::vector<const Standing*> order;
  order.reserve(standings.size());
  for (const Standing& standing : standings) order.push_back(&standing);
  // The shorter first, so that section 2 comes before section 10.
  std::ranges::stable_sort(order, {}, [](const Standing* standing) {
    const std::string& section = standing->handin->student->section;
    return std::tuple(section.size(), std::string_view(section));
  });
  return order;
}

Path staff_page_of(const Student& student) { return Path("staff") / (student.id + ".html"); }

report::Html link_to(const Path& file, std::string_view root, const report::Html& label) {
  std::string address(root);
  for (const unsigned char letter : portable_path(file)) {
    const bool is_plain = (letter < 0x80 && std::isalnum(letter) != 0) ||
                          std::string_view("/-_.").find(static_cast<char>(letter)) != std::string_view::npos;
    address += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return report::html(R"(<a href="{}">{}</a>)", address, label);
}

std::string with_script(std::string page, std::string_view script) {
  // No text on the page can know a digest of the page.
  const std::string nonce = Digest().add(page).hex();
  page.insert(page.rfind("</body>"), fmt::format("<script nonce=\"{}\">\n{}</script>\n", nonce, script));
  return page.insert(page.find("default-src"), fmt::format("script-src 'nonce-{}'; ", nonce));
}

report::Html state_badge(State state) {
  constexpr std::string_view tones[] = {"passed", "failed", "blocked", "pending"};
  return report::html(R"(<span class="badge {}">{}</span>)", tones[static_cast<std::size_t>(state)],
                      name_of(state));
}

std::string time_of(const Timing& timing, const Classroom& classroom) {
  constexpr std::size_t to_the_minute = 16;
  if (timing.submitted) return classroom.settings().calendar.show(*timing.submitted).substr(0, to_the_minute);
  return timing.late_by_unknown_days ? "late" : "";
}

}  // namespace cugrade::classroom
