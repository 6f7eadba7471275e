#include "classroom/pages/student_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "report/wording.hpp"

namespace cugrade::classroom {
namespace {

using report::Html;
using report::html;

/// A cell with no `key` sorts last, in either direction.
Html number_cell(std::optional<double> key, const Html& content, std::string_view look = {}) {
  return html(R"(<td class="number {}" data-key="{}">{}</td>)", look, key ? fmt::format("{:g}", *key) : "",
              content);
}

Html with_pending(double points, double pending, double most) {
  if (pending == 0) return html("{:g}", points);
  return html(R"({}<span class="open">{:g}?</span>)", pending < most ? html("{:g}+", points) : Html(),
              pending);
}

Html points_cell(const CheckTotal& check, const CheckOutline& outline) {
  const bool is_decided = check.status != CheckStatus::pending;
  Html content = with_pending(check.score, check.pending, outline.max_score);
  if (check.status == CheckStatus::blocked) content = Html("\u2013");
  if (outline.max_score == 0 && check.status != CheckStatus::blocked)
    content = Html(!is_decided ? "?" : check.status == CheckStatus::passed ? "yes" : "no");
  const double key = outline.max_score == 0 && check.status == CheckStatus::passed ? 1 : check.score;
  return number_cell(key, content, name_of(check.status));
}

Html cause_cell(const Dossier& dossier) {
  if (dossier.causes.empty()) return html(R"(<td data-key=""></td>)");
  const Finding& cause = dossier.causes.front();
  return html(
      R"(<td class="cause" data-key="{0}" title="{1} {3}"><b>{0}</b> {2}<span class="faint">{3}</span></td>)",
      name_of(cause.kind), report::place_of(cause.where),
      cause.where.line > 0 ? fmt::format("line {} ", cause.where.line) : "", cause.message);
}

Html documents_cell(const Dossier& dossier) {
  Html links;
  for (std::size_t i = 0; i < dossier.documents.size(); ++i) {
    const HandedDocument& document = dossier.documents[i];
    const Path& file = dossier.document_links[i];
    links += file.empty() ? html(R"(<span class="badge failed">no {}</span> )", document.name)
                          : html("{}{} ", link_to(file, "", Html(document.name)), document.advice ? "?" : "");
  }
  return html(R"(<td class="time">{}</td>)", links);
}

std::vector<std::string> statuses_of(const Dossier& dossier) {
  std::vector<std::string> statuses = {std::string(name_of(dossier.standing->state))};
  if (dossier.standing->handin->timing.is_late()) statuses.emplace_back("late");
  if (std::ranges::count(dossier.document_links, Path()) > 0) statuses.emplace_back("document missing");
  return statuses;
}

class StudentTable {
 public:
  StudentTable(const Classroom& classroom, const std::vector<Dossier>& dossiers)
      : classroom_(classroom), dossiers_(dossiers) {
    for (const Dossier& dossier : dossiers) {
      const std::string& section = dossier.student().section;
      if (!section.empty() && (sections_.empty() || sections_.back() != section))
        sections_.push_back(section);
      for (const Finding& cause : dossier.causes) causes_.emplace(name_of(cause.kind));
      for (const std::string& status : statuses_of(dossier)) statuses_.insert(status);
      has_documents_ |= !dossier.documents.empty();
      has_penalties_ |= dossier.standing->late_penalty != 0;
      has_adjustments_ |= dossier.standing->adjustment != 0;
    }
  }

  Html whole() const {
    Html rows;
    for (const Dossier& dossier : dossiers_) rows += row(dossier);
    return html(
        R"(<form id="filters" hidden>{}{}{}<label>Find <input type="search" name="find"></label>)"
        R"(<output class="faint"></output></form><div class="scrolls sheet"><table id="students"><thead><tr>{}</tr></thead>)"
        R"(<tbody>{}</tbody></table></div><p class="faint">Points with a ? are pending. A dash is a check that )"
        R"(another one blocked.</p>)",
        menu("Section", "section", sections_), menu("Status", "status", statuses_),
        menu("Cause", "cause", causes_), header(), rows);
  }

 private:
  static Html menu(std::string_view label, std::string_view name, const auto& choices) {
    Html options;
    for (const std::string& choice : choices) options += html(R"(<option value="{0}">{0}</option>)", choice);
    return html(R"(<label{}>{} <select name="{}"><option value="">all</option>{}</select></label>)",
                options.empty() ? " hidden" : "", label, name, options);
  }

  Html header() const {
    const auto text = [](std::string_view label) { return html("<th><button>{}</button></th>", label); };
    const auto number = [](std::string_view label, const Html& below = {}) {
      return html(R"(<th class="number"><button>{}</button>{}</th>)", label, below);
    };
    const auto out_of = [](double points) { return html("<small>of {:g}</small>", points); };
    Html cells = text("Student");
    if (!sections_.empty()) cells += text("Section");
    for (const CheckOutline& check : classroom_.record().checks)
      cells += number(check.id, out_of(check.max_score));
    cells += number("Total", out_of(classroom_.record().max_score()));
    if (has_penalties_) cells += number("Late");
    if (has_adjustments_) cells += number("Adjusted");
    cells += number("Grade", out_of(grade_scale(classroom_)));
    cells += text("First cause");
    if (has_documents_) cells += text("Documents");
    return cells += text("Submitted");
  }

  Html score_cells(const Standing& standing) const {
    const bool has_points = standing.state != State::excused &&
                            (standing.handin->attempt != nullptr || standing.state == State::graded);
    const std::vector<CheckOutline>& outlines = classroom_.record().checks;
    Html cells;
    for (std::size_t i = 0; i < outlines.size(); ++i)
      cells += has_points ? points_cell(standing.checks[i], outlines[i]) : number_cell({}, {});
    cells += has_points ? number_cell(standing.raw, with_pending(standing.raw, standing.pending,
                                                                 classroom_.record().max_score()))
                        : number_cell({}, {});
    const auto change = [](double points) {
      return number_cell(points, points != 0 ? html("{:+g}", points) : Html());
    };
    if (has_penalties_) cells += change(-standing.late_penalty);
    if (has_adjustments_) cells += change(standing.adjustment);
    const Html badge = standing.state == State::graded ? Html() : html("{} ", state_badge(standing.state));
    return cells += number_cell(standing.grade,
                                standing.grade ? html("{}<b>{:g}</b>", badge, *standing.grade) : badge);
  }

  Html row(const Dossier& dossier) const {
    const Student& student = dossier.student();
    const Handin& handin = *dossier.standing->handin;
    std::vector<std::string_view> causes;
    causes.reserve(dossier.causes.size());
    for (const Finding& cause : dossier.causes) causes.push_back(name_of(cause.kind));
    Html cells = html(R"(<th scope="row">{} <span class="faint">{}</span></th>)",
                      link_to(staff_page_of(student), "", Html(student.id)), student.name);
    if (!sections_.empty()) cells += html("<td>{}</td>", student.section);
    cells += html("{}{}", score_cells(*dossier.standing), cause_cell(dossier));
    if (has_documents_) cells += documents_cell(dossier);
    cells +=
        html(R"(<td class="time">{} <span class="faint">{}</span></td>)", time_of(handin.timing, classroom_),
             handin.attempt != nullptr ? name_of(handin.timing.source) : "");
    return html("<tr data-section=\"{}\" data-statuses=\"{}\" data-causes=\"{}\">{}</tr>\n", student.section,
                fmt::format("{}", fmt::join(statuses_of(dossier), ",")),
                fmt::format("{}", fmt::join(causes, ",")), cells);
  }

  const Classroom& classroom_;
  const std::vector<Dossier>& dossiers_;
  std::vector<std::string> sections_;
  std::set<std::string> statuses_, causes_;
  bool has_documents_ = false, has_penalties_ = false, has_adjustments_ = false;
};

}  // namespace

Html student_table(const Classroom& classroom, const std::vector<Dossier>& dossiers) {
  return StudentTable(classroom, dossiers).whole();
}

}  // namespace cugrade::classroom
