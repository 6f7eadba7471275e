#include "classroom/pages/staff_page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "class.css.hpp"
#include "classroom/gradebook/staff_points.hpp"
#include "comment_form.js.hpp"
#include "neighbours.js.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

using report::Html;
using report::html;

std::string full_name_of(const Student& student) {
  return student.name.empty() ? student.id : fmt::format("{} ({})", student.name, student.id);
}

Html navigation(const Dossier& dossier, Neighbours neighbours) {
  const auto step_to = [](const Student* student, std::string_view before, std::string_view after) {
    if (student == nullptr) return Html();
    return link_to(staff_page_of(*student), "../", html("{}<span>{}</span>{}", before, student->id, after));
  };
  const Student& student = dossier.student();
  return html(
      R"(<nav><span id="previous">{}</span><span><b>{}</b>{} {}</span><span id="next">{}</span></nav>)",
      step_to(neighbours.previous, "\u2190 ", ""), full_name_of(student),
      student.section.empty() ? "" : ", section " + student.section, state_badge(dossier.standing->state),
      step_to(neighbours.next, "", " \u2192"));
}

Html contents_line(const Dossier& dossier, const Classroom& classroom, bool has_sources) {
  Html line = html("For staff only \u00b7 <span id=\"class\">{}</span>",
                   link_to("report.html", "../", Html("The class")));
  if (dossier.has_score) {
    line += html(" \u00b7 {}", link_to(Path("feedback") / (dossier.student().id + ".html"), "../",
                                       Html("What the student sees")));
  }
  if (has_sources) line += html(" \u00b7 <a href=\"#change\">Change from the starter</a>");
  const std::string time = time_of(dossier.standing->handin->timing, classroom);
  return html(R"(<p class="faint contents">{}{}</p>)", line, time.empty() ? "" : " \u00b7 Submitted " + time);
}

Html private_card(const Dossier& dossier, const Classroom& classroom) {
  Html lines;
  for (const std::string& concern : dossier.concerns) lines += html("<p>{}</p>", concern);
  std::vector<const StaffDecisions*> all = decisions_on_work(classroom, *dossier.standing->handin);
  if (dossier.standing->state == State::excused) all = {&classroom.decisions_on(dossier.student().id)};
  for (const Finding& cause : dossier.causes) all.push_back(&classroom.decisions_on(cause.kind));
  for (const StaffDecisions* decisions : all) {
    for (const StaffComment& note : decisions->notes)
      lines += html("<p><b>Note</b> <code>{}</code> {}</p>", report::place_of(note.where), note.text);
  }
  return lines.empty() ? lines : html(R"(<div class="card advisory" id="concerns">{}</div>)", lines);
}

/// From the stored archive, which holds what was graded even if that was staff's corrected copy.
Html replay_section(const Handin& handin, const Classroom& classroom) {
  const ClassRecord& record = classroom.record();
  const std::string command = fmt::format(
      "cugrade grade {} {} --course {} --seed {} --staff -o /dev/null", shell_quoted(record.assignment),
      shell_quoted(classroom.folder().archive_of(handin.attempt->archive).string()),
      shell_quoted(record.course), record.common_seed.value_or(record.seats.at(handin.owner).seed));
  return html(
      R"(<h2>Replay</h2><p>This grades the same files on the same inputs.</p><pre id="replay">{}</pre>)",
      command);
}

Html option(std::string_view value, std::string_view label) {
  return html(R"(<option value="{}">{}</option>)", value, label);
}

Html comment_form(const Dossier& dossier, const Classroom& classroom, const FileSet& sources) {
  Html files, checks, groups;
  for (const auto& [name, text] : sources) files += option(name, name);
  for (const CheckOutline& check : classroom.record().checks)
    checks += html(R"(<option value="{0}" data-most="{2:g}">for {1}, of {2:g}</option>)",
                   check_cell(check.id), check.id, check.max_score);
  for (const Finding& cause : dossier.causes) {
    const std::string group = fmt::format("@{}", name_of(cause.kind));
    groups += option(group, "everyone with " + group);
  }
  const SheetLayout& layout = classroom.staff_layout();
  return html(
      R"(<form id="comment" hidden data-columns="{}" data-separator="{}">)"
      R"(<input name="reason" aria-label="Comment" placeholder="Comment, or click a line to comment there">)"
      R"(<label>at <select name="file">{}</select></label><label>line <input name="line" type="number" min="1"></label>)"
      R"(<label>points <input name="points" type="number" step="any"></label>)"
      R"(<select name="counts" aria-label="What the points are for"><option value="">as an adjustment</option>{}</select>)"
      R"(<label>to <select name="student">{}{}</select></label>)"
      R"(<span><button>Add the row</button> <button name="take" type="button">Copy for staff.csv</button></span>)"
      R"(<textarea name="rows" aria-label="Rows" readonly hidden></textarea><output class="faint"></output></form>)",
      fmt::format("{}", fmt::join(layout.columns, ",")), std::string(1, layout.separator), files, checks,
      option(dossier.student().id, dossier.student().id), groups);
}

}  // namespace

report::PageExtras staff_extras(const Dossier& dossier, Neighbours neighbours, const Classroom& classroom,
                                const StaffSections& sections, const FileSet& files) {
  const bool has_work = dossier.standing->handin->attempt != nullptr;
  Html below;
  if (has_work) {
    below = html(R"(<h2 id="change">Change from the starter</h2>{}{})", sections.change_from_starter,
                 replay_section(*dossier.standing->handin, classroom));
  }
  return {.title = fmt::format("{}: {}", full_name_of(dossier.student()), classroom.record().title),
          .above = html("{}{}", navigation(dossier, neighbours), contents_line(dossier, classroom, has_work)),
          .notice = html("{}{}", private_card(dossier, classroom), sections.documents),
          .below = html("{}{}", below, comment_form(dossier, classroom, files)),
          .style = embedded::class_css};
}

std::string staff_page(const Score* score, const Assignment& assignment, const FileSet& sources,
                       const report::PageExtras& extras) {
  const Html bare = html("{}<h1>No score</h1>{}{}", extras.above, extras.notice, extras.below);
  return with_script(score != nullptr ? report::for_html(*score, assignment, sources, extras)
                                      : report::page(extras.title, bare, extras.style),
                     fmt::format("{}{}", embedded::neighbours_js, embedded::comment_form_js));
}

}  // namespace cugrade::classroom
