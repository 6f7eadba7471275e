#include "classroom/pages/class_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "class.css.hpp"
#include "classroom/pages/class_summary.hpp"
#include "classroom/pages/student_table.hpp"
#include "student_table.js.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

using report::bar;
using report::Html;
using report::html;

constexpr std::size_t examples_per_cause = 4;
constexpr std::size_t most_names_unfolded = 8;
constexpr std::size_t distribution_bins = 10;

double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

Html table_section(std::string_view heading, const Html& header, const Html& rows) {
  if (rows.empty()) return {};
  return html(
      R"(<h2>{}</h2><div class="scrolls"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>)",
      heading, header, rows);
}

using Students = std::vector<const Dossier*>;

Html links_to(const Students& students) {
  Html links;
  for (const Dossier* one : students)
    links += html("{} ", link_to(staff_page_of(one->student()), "", Html(one->student().id)));
  return links;
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Html tile(const Html& figure, std::string_view label) {
  return html(R"(<div><p class="total">{}</p><p class="faint">{}</p></div>)", figure, label);
}

/// A held student counts with the points that they have so far.
Html average_tiles(const Classroom& classroom, const std::vector<Dossier>& dossiers) {
  std::vector<double> least, most;
  std::size_t with_pending = 0;
  for (const Dossier& dossier : dossiers) {
    const Standing& standing = *dossier.standing;
    if (standing.state != State::graded && !(standing.state == State::held && dossier.has_score)) continue;
    least.push_back(grade_with(0, standing, classroom));
    most.push_back(grade_with(standing.pending, standing, classroom));
    with_pending += standing.pending > 0 ? 1 : 0;
  }
  if (least.empty()) return {};
  const auto average_tile = [&](std::string_view name, const auto& average_of) {
    const double sure = average_of(least), possible = average_of(most);
    return tile(html("{:.4g} <small>of {:g}</small>", sure, grade_scale(classroom)),
                possible > sure ? fmt::format("{}, or up to {:.4g}", name, possible) : std::string(name));
  };
  return html("{}{}{}", average_tile("median", median_of), average_tile("mean", mean_of),
              with_pending > 0 ? tile(html("{}", with_pending), "with points pending") : Html());
}

Html figure_tiles(const Classroom& classroom, const std::vector<Dossier>& dossiers) {
  const auto count_in = [&](State state) {
    return html("{}",
                std::ranges::count(dossiers, state, [](const Dossier& one) { return one.standing->state; }));
  };
  return html(R"(<div class="tiles">{}{}{}{}</div>)",
              tile(html("{} <small>of {}</small>", count_in(State::graded), dossiers.size()), "graded"),
              average_tiles(classroom, dossiers), tile(count_in(State::held), "with no grade yet"),
              tile(count_in(State::missing), "missing"));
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

/// The students with one cause.
struct Group {
  FindingKind kind{};
  Students students;
  std::size_t as_first_cause = 0;
  /// By hint: messages differ from student to student, but one mistake has one hint.
  std::map<std::string, std::vector<const Finding*>> mistakes;
};

std::vector<Group> groups_in(const std::vector<Dossier>& dossiers) {
  std::vector<Group> groups;
  for (const Dossier& dossier : dossiers) {
    for (const Finding& cause : dossier.causes) {
      const auto known = std::ranges::find(groups, cause.kind, &Group::kind);
      Group& group = known != groups.end() ? *known : groups.emplace_back(Group{cause.kind});
      group.students.push_back(&dossier);
      group.as_first_cause += &cause == dossier.causes.data() ? 1 : 0;
      group.mistakes[cause.hint].push_back(&cause);
    }
  }
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.students.size(); });
  return groups;
}

Html group_card(const Group& group) {
  std::vector<std::vector<const Finding*>> mistakes;
  mistakes.reserve(group.mistakes.size());
  for (const auto& [hint, findings] : group.mistakes) mistakes.push_back(findings);
  std::ranges::stable_sort(mistakes, std::greater(), [](const auto& findings) { return findings.size(); });
  mistakes.resize(std::min(mistakes.size(), examples_per_cause));
  Html examples;
  for (const auto& findings : mistakes) {
    examples += html(R"(<p><b>{} like this:</b> {}<br><span class="faint">{}</span></p>)", findings.size(),
                     findings.front()->message, findings.front()->hint);
  }
  return html(R"(<div class="card failed"><details><summary><span class="badge">@{}</span> <b>{}</b>, )"
              R"(and the first cause for {}</summary><p>{}</p></details>{}</div>)",
              name_of(group.kind), counted(group.students.size(), "student"), group.as_first_cause,
              links_to(group.students), examples);
}

Html mistakes_section(const std::vector<Group>& groups) {
  Html cards;
  for (const Group& group : groups) cards += group_card(group);
  if (cards.empty()) return cards;
  return html(
      R"(<h2>Mistakes by cause</h2><p class="faint">A row of staff.csv for a name such as @{} reaches all )"
      R"(of its students.</p><div id="mistakes">{}</div>)",
      name_of(groups.front().kind), cards);
}

Html concern_row(std::string_view why, const Html& who) {
  return html(R"(<tr><td class="wide">{}</td><td>{}</td></tr>)", why, who);
}

Html concern_row(std::string_view why, const Students& who) {
  if (who.size() <= most_names_unfolded) return concern_row(why, links_to(who));
  return concern_row(why,
                     html("<details><summary>{} students</summary>{}</details>", who.size(), links_to(who)));
}

/// Groups of students who are not partners, and whose files are the same to the byte.
Html identical_work_rows(const std::vector<Dossier>& dossiers) {
  std::map<std::string, Students> by_archive;
  for (const Dossier& dossier : dossiers) {
    const Handin& handin = *dossier.standing->handin;
    if (handin.is_own_work() && handin.original != nullptr && handin.original->has_work)
      by_archive[handin.original->archive].push_back(&dossier);
  }
  Html rows;
  for (const auto& [archive, group] : by_archive) {
    if (group.size() > 1) rows += concern_row("Their files are identical. Are they partners?", group);
  }
  return rows;
}

/// What holds a large part of the class back is said once.
Html concerns_section(const Classroom& classroom, const std::vector<Dossier>& dossiers,
                      const std::vector<Group>& groups) {
  std::map<std::string, Students> students_by_concern;
  for (const Dossier& dossier : dossiers) {
    for (const std::string& concern : dossier.concerns) students_by_concern[concern].push_back(&dossier);
  }
  Html rows;
  for (const Match* match : classroom.unmatched())
    rows += concern_row("Unmatched submission: " + match->doubt, Html(match->handle));
  for (const auto& [cause, decisions] : classroom.staff_on_causes()) {
    if (std::ranges::count(groups, cause, &Group::kind) == 0)
      rows += concern_row("staff.csv has a row for a cause that nobody has.", html("@{}", name_of(cause)));
  }
  for (const auto& [concern, students] : students_by_concern) rows += concern_row(concern, students);
  rows += identical_work_rows(dossiers);
  return table_section("Needs a look", html("<th>Why</th><th>Who</th>"), rows);
}

}  // namespace

std::string class_report(const Classroom& classroom, const std::vector<Dossier>& dossiers,
                         const std::vector<ScoreChange>& changes) {
  std::vector<const Standing*> scored;
  for (const Dossier& dossier : dossiers) {
    if (dossier.has_score && dossier.standing->state != State::excused) scored.push_back(dossier.standing);
  }
  Html changed;
  for (const ScoreChange& change : changes) {
    changed += html(R"(<tr><th scope="row">{}</th><td>{}</td></tr>)", change.student, change_text(change));
  }
  const std::vector<Group> groups = groups_in(dossiers);
  const auto due = classroom.settings().due;
  const std::string card = classroom.folder().card_model();
  Html body = html(R"(<h1>{}</h1><p class="faint">Class report, for staff only{}{}</p>)",
                   classroom.record().title, due ? ". Due " + classroom.settings().calendar.show(*due) : "",
                   card.empty() ? "" : ". Timed on " + card);
  body += figure_tiles(classroom, dossiers);
  body += student_table(classroom, dossiers);
  body += concerns_section(classroom, dossiers, groups);
  body += mistakes_section(groups);
  body += distribution_section(classroom, scored);
  body += checks_section(classroom, scored);
  body += table_section("Changed since the last run", html("<th>Student</th><th>Score</th>"), changed);
  return with_script(report::page(classroom.record().title + ": class report", body, embedded::class_css),
                     embedded::student_table_js);
}

}  // namespace cugrade::classroom
