#include "classroom/pages/class_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "class.css.hpp"
#include "classroom/pages/class_summary.hpp"
#include "report/html.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

using report::bar;
using report::Html;
using report::html;

constexpr std::size_t mistakes_shown = 12;
constexpr std::size_t distribution_bins = 10;
constexpr std::size_t longest_example = 300;

double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

Html table_section(std::string_view heading, const Html& header, const Html& rows) {
  if (rows.empty()) return {};
  return html(
      R"(<h2>{}</h2><div class="scrolls"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>)",
      heading, header, rows);
}

Html student_link(const Standing& standing, const std::set<std::string>& with_feedback) {
  const std::string& id = standing.handin->student->id;
  return with_feedback.contains(standing.handin->owner) ? html(R"(<a href="feedback/{0}.html">{0}</a>)", id)
                                                        : Html(id);
}

Html figure_tiles(const Classroom& classroom, const std::vector<Standing>& standings,
                  const std::vector<double>& grades) {
  const auto tile = [](const Html& figure, std::string_view label) {
    return html(R"(<div><p class="total">{}</p><p class="faint">{}</p></div>)", figure, label);
  };
  const auto count_in = [&](State state) {
    return html("{}", std::count_if(standings.begin(), standings.end(),
                                    [&](const Standing& one) { return one.state == state; }));
  };
  Html tiles = tile(html("{} <small>of {}</small>", grades.size(), standings.size()), "graded");
  if (!grades.empty()) {
    const double median = (grades[(grades.size() - 1) / 2] + grades[grades.size() / 2]) / 2;
    const double mean =
        std::accumulate(grades.begin(), grades.end(), 0.0) / static_cast<double>(grades.size());
    tiles += tile(html("{:.4g} <small>of {:g}</small>", median, grade_scale(classroom)), "median");
    tiles += tile(html("{:.1f}", mean), "mean");
  }
  tiles += tile(count_in(State::held), "with no grade yet");
  tiles += tile(count_in(State::missing), "missing");
  return html(R"(<div class="tiles">{}</div>)", tiles);
}

/// Of raw scores, so that it says something while points are still pending.
Html distribution_section(const Classroom& classroom, const std::vector<const Standing*>& scored) {
  if (scored.empty()) return {};
  const double max_score = classroom.record().max_score();
  std::array<std::size_t, distribution_bins> counts{};
  for (const Standing* standing : scored) {
    const auto bin = static_cast<std::size_t>(share_of(standing->raw, max_score) * distribution_bins + 1e-9);
    ++counts[std::min(bin, distribution_bins - 1)];
  }
  const auto tallest = static_cast<double>(*std::max_element(counts.begin(), counts.end()));
  Html columns;
  for (std::size_t bin = 0; bin < distribution_bins; ++bin) {
    columns +=
        html(R"(<div><b>{}</b><div style="height:{:.2f}rem"></div><span class="faint">{:g}+</span></div>)",
             counts[bin], 8 * share_of(static_cast<double>(counts[bin]), tallest),
             max_score * static_cast<double>(bin) / distribution_bins);
  }
  const bool some_pending =
      std::any_of(scored.begin(), scored.end(), [](const Standing* one) { return one->pending > 0; });
  return html(R"(<h2>Distribution of raw scores{}</h2><div class="histogram">{}</div>)",
              some_pending ? ", without pending points" : "", columns);
}

Html checks_section(const Classroom& classroom, const std::vector<const Standing*>& scored) {
  Html rows;
  for (std::size_t i = 0; i < classroom.record().checks.size() && !scored.empty(); ++i) {
    const CheckOutline& outline = classroom.record().checks[i];
    double decided = 0, passed = 0, points = 0;
    for (const Standing* standing : scored) {
      const CheckTotal& check = standing->checks[i];
      if (check.status == CheckStatus::pending) continue;
      ++decided;
      passed += check.status == CheckStatus::passed ? 1 : 0;
      points += check.score;
    }
    const auto if_decided = [&](const Html& figure) { return decided > 0 ? figure : Html(); };
    rows += html(R"(<tr><th scope="row">{}</th><td class="number">{}</td><td class="wide">{}</td>)"
                 R"(<td class="number">{}</td><td class="number">{:g}</td></tr>)",
                 outline.id, if_decided(html("{:.0f}%", 100 * share_of(passed, decided))),
                 if_decided(bar(share_of(passed, decided), "passed")),
                 if_decided(html("{:.1f} / {:g}", share_of(points, decided), outline.max_score)),
                 static_cast<double>(scored.size()) - decided);
  }
  return table_section(
      "Checks",
      html(R"(<th>Check</th><th class="number">Pass rate</th><th></th><th class="number">Mean</th>)"
           R"(<th class="number">Pending</th>)"),
      rows);
}

Html mistakes_section(const ClassReport::Mistakes& mistakes) {
  std::vector<const ClassReport::Mistakes::value_type*> ranked;
  for (const auto& entry : mistakes) ranked.push_back(&entry);
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto* left, const auto* right) {
    return left->second.students.size() > right->second.students.size();
  });
  ranked.resize(std::min(ranked.size(), mistakes_shown));
  Html cards;
  for (const auto* entry : ranked) {
    const auto& [check, kind, hint] = entry->first;
    const std::vector<std::string>& students = entry->second.students;
    cards += html(
        R"(<div class="card failed"><details><summary><b>{}</b> <span class="badge">{}</span> in {}</summary>)"
        R"(<p>{}</p></details><p>For example: {}</p><p class="faint">{}</p></div>)",
        counted(students.size(), "student"), name_of(kind), check,
        fmt::format("{}", fmt::join(students, ", ")), entry->second.example, hint);
  }
  return cards.empty() ? cards : html("<h2>Commonest mistakes</h2>{}", cards);
}

/// Groups of students who are not partners, and whose files are the same to the byte.
Html identical_work_rows(const std::vector<Standing>& standings, const std::set<std::string>& with_feedback) {
  std::map<std::string, std::vector<const Standing*>> by_archive;
  for (const Standing& standing : standings) {
    const Attempt* work = standing.handin->original;
    if (standing.handin->is_own_work() && work != nullptr && work->has_work) {
      by_archive[work->archive].push_back(&standing);
    }
  }
  Html rows;
  for (const auto& [archive, group] : by_archive) {
    if (group.size() < 2) continue;
    Html students;
    for (const Standing* standing : group) students += html("{} ", student_link(*standing, with_feedback));
    rows += html("<tr><td>Their files are identical. Are they partners?</td><td>{}</td></tr>", students);
  }
  return rows;
}

/// What holds a large part of the class back is said once.
Html concerns_section(const Classroom& classroom, const std::vector<Standing>& standings,
                      const ClassReport::Concerns& found_in_scores,
                      const std::set<std::string>& with_feedback) {
  std::map<std::string, Html> students_by_concern;
  for (const Standing& standing : standings) {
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
    if (const auto found = found_in_scores.find(handin.owner); found != found_in_scores.end()) {
      concerns.insert(concerns.end(), found->second.begin(), found->second.end());
    }
    for (const std::string& concern : concerns)
      students_by_concern[concern] += html("{} ", student_link(standing, with_feedback));
  }
  Html rows;
  for (const Match* match : classroom.unmatched()) {
    rows += html("<tr><td>Unmatched submission: {}</td><td>{}</td></tr>", match->doubt, match->handle);
  }
  for (const auto& [concern, students] : students_by_concern)
    rows += html("<tr><td>{}</td><td>{}</td></tr>", concern, students);
  rows += identical_work_rows(standings, with_feedback);
  return table_section("Needs a look", html("<th>Why</th><th>Who</th>"), rows);
}

Html student_row(const Standing& standing, const Classroom& classroom,
                 const std::set<std::string>& with_feedback) {
  constexpr std::string_view tones[] = {"passed", "failed", "blocked", "pending"};
  const Timing& timing = standing.handin->timing;
  const auto unless_zero = [](double points) { return points != 0 ? html("{:+g}", points) : Html(); };
  const bool has_work = standing.handin->attempt != nullptr;
  Html raw = has_work || standing.state == State::graded ? html("{:g}", standing.raw) : Html();
  if (standing.pending > 0) raw += html(R"( <span class="faint">+{:g}?</span>)", standing.pending);
  const std::string time = timing.submitted
                               ? classroom.settings().calendar.show(*timing.submitted).substr(0, 16)
                           : timing.late_by_unknown_days ? "late"
                                                         : "";
  return html(
      R"(<tr><th scope="row">{}</th><td>{}</td><td><span class="badge {}">{}</span></td>)"
      R"(<td class="number">{}</td><td class="number">{}</td><td class="number">{}</td>)"
      R"(<td class="number"><b>{}</b></td><td class="time">{} <span class="faint">{}</span></td></tr>)",
      student_link(standing, with_feedback), standing.handin->student->name,
      tones[static_cast<std::size_t>(standing.state)], name_of(standing.state), raw,
      unless_zero(-standing.late_penalty), unless_zero(standing.adjustment),
      standing.grade ? html("{:g}", *standing.grade) : Html(), time, has_work ? name_of(timing.source) : "");
}

}  // namespace

void ClassReport::add(const std::string& student, const Score& score) {
  for (const CheckScore& check : score.checks) {
    for (const Finding& finding : check.findings) {
      if (finding.advisory) continue;
      Mistake& mistake = mistakes_[{check.id, finding.kind, finding.hint}];
      if (mistake.students.empty()) mistake.example = shortened(finding.message, longest_example);
      if (mistake.students.empty() || mistake.students.back() != student) mistake.students.push_back(student);
    }
  }
  std::set<std::string> concerns;
  for (const Finding& finding : report::findings_of(score)) {
    const bool is_misnamed_file =
        finding.kind == FindingKind::submission && finding.advisory && !finding.where.file.empty();
    if (finding.kind == FindingKind::compile_error && !finding.advisory)
      concerns.emplace("It does not compile.");
    if (finding.kind == FindingKind::suspicious ||
        (finding.kind == FindingKind::submission && !is_misnamed_file)) {
      concerns.insert(
          fmt::format("{}: {}", name_of(finding.kind), shortened(finding.message, longest_example)));
    }
  }
  concerns_[student].assign(concerns.begin(), concerns.end());
}

std::string ClassReport::html_page(const Classroom& classroom, const std::vector<Standing>& standings,
                                   const std::vector<ScoreChange>& changes) const {
  std::set<std::string> with_feedback;
  for (const auto& [student, concerns] : concerns_) with_feedback.insert(student);
  std::vector<const Standing*> scored;
  std::vector<double> grades;
  Html students, changed;
  for (const Standing& standing : standings) {
    if (standing.state != State::excused && with_feedback.contains(standing.handin->owner))
      scored.push_back(&standing);
    if (standing.state == State::graded) grades.push_back(standing.grade.value());
    students += student_row(standing, classroom, with_feedback);
  }
  std::sort(grades.begin(), grades.end());
  for (const ScoreChange& change : changes) {
    changed += html(R"(<tr><th scope="row">{}</th><td>{}</td></tr>)", change.student, change_text(change));
  }
  const auto due = classroom.settings().due;
  const std::string card = classroom.folder().card_model();
  Html body = html(R"(<h1>{}</h1><p class="faint">Class report, for staff only{}{}</p>)",
                   classroom.record().title, due ? ". Due " + classroom.settings().calendar.show(*due) : "",
                   card.empty() ? "" : ". Timed on " + card);
  body += figure_tiles(classroom, standings, grades);
  body += concerns_section(classroom, standings, concerns_, with_feedback);
  body += distribution_section(classroom, scored);
  body += checks_section(classroom, scored);
  body += mistakes_section(mistakes_);
  body += table_section("Changed since the last run", html("<th>Student</th><th>Score</th>"), changed);
  body += table_section("Students",
                        html(R"(<th>Student</th><th>Name</th><th>Status</th><th class="number">Raw</th>)"
                             R"(<th class="number">Late</th><th class="number">Adjusted</th>)"
                             R"(<th class="number">Grade</th><th>Submitted, and on whose word</th>)"),
                        students);
  return report::page(classroom.record().title + ": class report", body, embedded::class_css);
}

}  // namespace cugrade::classroom
