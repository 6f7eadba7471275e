#include "report/html_report.hpp"

#include <algorithm>
#include <map>

#include "report.css.hpp"
#include "report/html_charts.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

// Past this, a file is not one that anybody reads in a report.
constexpr std::size_t lines_listed = 5000;

std::string_view tone_of(const Finding& finding) { return finding.advisory ? "advisory" : "failed"; }

// A file goes by its rank, so that a student's file name never becomes part of an address.
std::string line_anchor(const SourceLine& where, const FileSet& sources) {
  return fmt::format("file-{}-line-{}", std::distance(sources.begin(), sources.find(where.file)), where.line);
}

Html place_link(const SourceLine& where, const FileSet& sources) {
  const bool is_listed =
      sources.contains(where.file) && where.line > 0 && std::size_t(where.line) <= lines_listed;
  if (!is_listed) return html("<code>{}</code>", place_of(where));
  return html(R"(<a href="#{}"><code>{}</code></a>)", line_anchor(where, sources), place_of(where));
}

Html hint_of(const Finding& finding) {
  return finding.hint.empty() ? Html() : html(R"(<p class="hint">{}</p>)", finding.hint);
}

Html finding_entry(const Finding& finding, const FileSet& sources) {
  Html entry = html("<p>{} {}</p>", place_link(finding.where, sources), finding.message);
  for (const std::string& quoted : {finding.source, finding.detail}) {
    if (!quoted.empty()) entry += html("<pre>{}</pre>", quoted);
  }
  if (!finding.staff_detail.empty()) entry += html("<p>For staff:</p><pre>{}</pre>", finding.staff_detail);
  const std::string circumstances = circumstances_of(finding);
  return circumstances.empty() ? entry : html(R"({}<p class="faint">{}</p>)", entry, circumstances);
}

Html folded_effects(const feedback::Cause& cause) {
  Html items;
  for (const Finding& effect : cause.effects) {
    items +=
        html("<li>{}{}</li>", effect_of(effect),
             effect.staff_detail.empty() ? Html() : html("<pre>For staff: {}</pre>", effect.staff_detail));
  }
  return items.empty()
             ? items
             : html(
                   R"(<details class="faint"><summary>This probably also explains {}</summary><ul>{}</ul></details>)",
                   counted(cause.effects.size(), "other finding"), items);
}

Html cause_card(const feedback::Cause& cause, std::size_t number, const FileSet& sources) {
  const Finding& finding = cause.finding;
  Html body = finding_entry(finding, sources);
  if (lists_repeats_briefly(cause)) {
    for (const std::string& repeat : brief_repeats_of(cause))
      body += html(R"(<p class="faint">Also {}</p>)", repeat);
  } else {
    for (const Finding& repeat : cause.repeats) body += finding_entry(repeat, sources);
  }
  body += html("{}{}", hint_of(finding), folded_effects(cause));
  if (!finding.printed.empty()) body += html("<p>{}</p><pre>{}</pre>", printed_heading, finding.printed);
  if (const std::string command = replay_command_of(finding); !command.empty())
    body += html("<p>To see this test, run <code>{}</code></p>", command);
  return html(R"(<div id="cause-{}" class="card finding {}"><span class="badge">{}</span>{}</div>)", number,
              tone_of(finding), kind_of(finding), body);
}

/// It leads to the check's own section, or else to the first cause that it met.
Html check_link(const CheckScore& check, std::size_t number, bool has_section,
                const std::vector<feedback::Cause>& causes) {
  if (has_section) return html(R"(<a href="#check-{}">{}</a>)", number, check.id);
  const auto met = std::ranges::find_if(
      causes, [&](const auto& cause) { return std::ranges::count(cause.checks, check.id) > 0; });
  return met == causes.end() ? Html(check.id)
                             : html(R"(<a href="#cause-{}">{}</a>)", met - causes.begin(), check.id);
}

// The table of points, and then a section for each check that has a chart.
Html check_sections(const Score& score, const Assignment& assignment,
                    const std::vector<feedback::Cause>& causes) {
  Html rows, sections;
  for (std::size_t i = 0; i < score.checks.size(); ++i) {
    const CheckScore& check = score.checks[i];
    const Html details = html("{}{}", speed_chart_of(check), timeline_of(check, assignment));
    const double maximum = shown_maximum(check, score);
    const Html points = html("{:g} / {:g}", check.score, maximum);
    rows +=
        html(R"(<tr class="{0}"><th scope="row">{1}</th><td><span class="badge">{0}</span></td>)"
             R"(<td class="number">{2}</td><td class="wide-only">{3}</td><td class="faint">{4}</td></tr>)",
             name_of(shown_status(check, score)), check_link(check, i, !details.empty(), causes), points,
             bar(maximum > 0 ? check.score / maximum : 0), check.note);
    if (details.empty()) continue;
    sections +=
        html(R"(<h2 id="check-{}">{} <small class="faint">{}</small></h2>{})", i, check.id, points, details);
  }
  return html(R"(<h2>Points</h2><div class="scrolls"><table class="checks">{}</table></div>{})", rows,
              sections);
}

struct LineMarks {
  std::map<int, Html> notes;
  std::map<int, std::string_view> tones;
};

LineMarks marks_in(const std::string& name, const std::vector<feedback::Cause>& causes,
                   const std::vector<LineComment>& comments) {
  LineMarks marks;
  const auto mark = [&](const Finding& finding) {
    for (const SourceLine& other : finding.related) {
      if (other.file == name) marks.tones.emplace(other.line, "advisory");
    }
    if (finding.where.file != name) return;
    Html& notes = marks.notes[finding.where.line];
    if (notes.empty()) marks.tones[finding.where.line] = tone_of(finding);
    notes += html(R"(<div class="card {}"><p><span class="badge">{}</span> {}</p>{}</div>)", tone_of(finding),
                  kind_of(finding), finding.message, hint_of(finding));
  };
  for (const feedback::Cause& cause : causes) {
    mark(cause.finding);
    std::ranges::for_each(cause.repeats, mark);
  }
  for (const LineComment& comment : comments) {
    if (comment.where.file != name) continue;
    marks.notes[comment.where.line] +=
        html(R"(<div class="card comment"><p><span class="badge">Comment from staff</span> {}</p></div>)",
             comment.text);
  }
  return marks;
}

Html total_block(const Score& score) {
  if (score.status == ScoreStatus::error)
    return html(R"(<div class="card error"><p>{}</p></div>)", total_of(score));
  if (const std::string later = checked_later(score); !later.empty()) {
    return html(R"(<p class="total">{:g} <small>{}</small></p><p class="faint">{}</p>)", score.score,
                beside_the_points(score), later);
  }
  const Html rest = score.pending > 0 ? html("and {:g} pending", score.pending) : Html();
  return html(R"(<p class="total">{:g} / {:g} <small>{}</small></p>)", score.score, score.max_score, rest);
}

Html provenance_of(const Score& score) {
  const std::string& commit = score.submission.commit;
  return html(R"(<footer class="faint">{}nvcc {}{}</footer>)",
              commit.empty() ? Html() : html("Commit {}, ", commit), score.environment.nvcc,
              score.environment.seed == 0 ? Html() : html(", seed {}", score.environment.seed));
}

}  // namespace

Html cause_cards(const std::vector<feedback::Cause>& causes, const FileSet& sources) {
  Html cards;
  for (std::size_t i = 0; i < causes.size(); ++i) cards += cause_card(causes[i], i, sources);
  const bool costs_points =
      std::ranges::any_of(causes, [](const auto& cause) { return !cause.finding.advisory; });
  return cards.empty() ? cards
                       : html("<h2>{}</h2>{}", costs_points ? "What to fix, in order" : "Notes", cards);
}

Html annotated_source(const std::string& name, const FileSet& sources,
                      const std::vector<feedback::Cause>& causes, const std::vector<LineComment>& comments) {
  LineMarks marks = marks_in(name, causes, comments);
  Html listing;
  const std::vector<std::string_view> lines = lines_of(sources.at(name));
  for (int number = 1; std::size_t(number) <= std::min(lines.size(), lines_listed); ++number) {
    listing += html("<div id=\"{}\" class=\"line {}\" data-number=\"{}\"><code>{}</code></div>{}\n",
                    line_anchor({name, number}, sources), marks.tones[number], number, lines[number - 1],
                    marks.notes[number]);
  }
  if (lines.size() > lines_listed)
    listing += html(R"(<p class="card">And {} more lines.</p>)", lines.size() - lines_listed);
  return html(R"(<h2><code>{0}</code></h2><div class="source" data-file="{0}">{1}</div>)", name, listing);
}

std::string for_html(const Score& score, const Assignment& assignment, const FileSet& sources,
                     const PageExtras& extras) {
  const std::vector<feedback::Cause> causes = feedback::causes_of(score);
  Html body = html(R"({}<h1>{}</h1><p class="faint">{}</p>{}{}{}{}{})", extras.above, assignment.title,
                   heading_of(score), total_block(score), extras.notice, cause_cards(causes, sources),
                   extras.pictures, check_sections(score, assignment, causes));
  Html included;
  for (const auto& [name, text] : sources) {
    (std::ranges::count(assignment.files, name) > 0 ? body : included) +=
        annotated_source(name, sources, causes, extras.comments);
  }
  body += html("{}{}{}", included, extras.below, provenance_of(score));
  return page(extras.title.empty() ? assignment.title : extras.title, body,
              fmt::format("{}{}", embedded::report_css, extras.style));
}

}  // namespace cugrade::report
