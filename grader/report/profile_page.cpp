#include "report/profile_page.hpp"

#include <algorithm>
#include <numeric>

#include "profile.css.hpp"
#include "report/profile_pictures.hpp"
#include "report/profile_words.hpp"
#include "report/wording.hpp"

namespace cugrade::report {
namespace {

Html quoted_line(const SourceLine& where, const FileSet& sources) {
  const std::string text = source_at(where, sources);
  return text.empty() ? Html() : html("<pre>{}</pre>", text);
}

Html captioned(const protocol::WarpAccess& access) {
  return html("<figure><figcaption>{}</figcaption>{}</figure>", feedback::caption_of(access),
              picture_of(access));
}

Html advice_cards(const grading::Profile& profile) {
  if (profile.advice.empty())
    return html(R"(<div class="card passed"><p>{}</p></div>)", feedback::nothing_to_gain);
  Html cards;
  for (const feedback::Advice& advice : profile.advice) {
    cards += html(
        R"(<div class="card advisory"><p><span class="badge">{}</span> <b>{}</b></p>{}<p>{}</p>{}<p>{}</p></div>)",
        cards.empty() ? "change this first" : "or else", heading_of(advice),
        quoted_line(advice.change.where, profile.sources), advice.cause,
        advice.access ? captioned(*advice.access) : Html(), advice.remedy);
  }
  return cards;
}

Html figure_rows(const std::vector<grading::ProfileFigure>& figures) {
  Html rows;
  for (const grading::ProfileFigure& figure : figures) {
    const Cells cells = cells_of(figure);
    rows += html(
        R"(<tr class="{}"><td>{}</td><td class="number">{}</td><td class="number">{}</td><td class="number">{}</td><td>{}</td></tr>)",
        figure.misses_its_goal() ? "failed" : "passed", cells[0], cells[1], cells[2], cells[3],
        figure.goal ? html(R"(<span class="badge">{}</span>)", cells[4]) : Html());
  }
  return rows;
}

Html figure_table(const grading::Profile& profile) {
  Html rows = figure_rows(profile.figures);
  if (!profile.bounded.empty())
    rows += html(R"(<tr><th colspan="5">{}</th></tr>{})", bounded_heading, figure_rows(profile.bounded));
  return html(
      R"(<div class="scrolls"><table class="figures"><thead><tr><td></td><th class="number">this run</th>)"
      R"(<th class="number">last run</th><th class="number">goal</th><td></td></tr></thead>{}</table></div>)",
      rows);
}

Html limit_bars(const protocol::KernelProfile& kernel) {
  constexpr std::size_t limits_shown = 4;
  std::array<std::size_t, protocol::limit_count> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t limit) { return kernel.busy_seconds[limit]; });
  Html rows;
  for (std::size_t i = 0; i < limits_shown; ++i) {
    const double share = std::min(1.0, kernel.busy_seconds[order[i]] / kernel.seconds);
    rows += html(R"(<tr><th scope="row">{}</th><td>{}</td><td class="number">{:.0f}%</td></tr>)",
                 feedback::limit_name(static_cast<protocol::Limit>(order[i])),
                 bar(share, i == 0 ? "advisory" : "pending"), 100 * share);
  }
  return html(R"(<table class="limits">{}</table>)", rows);
}

Html line_table(const protocol::KernelProfile& kernel, const FileSet& sources) {
  Html headings, rows, pictures;
  for (const std::string& heading : line_headings) headings += html("<th>{}</th>", heading);
  for (const protocol::LineProfile* line : lines_worth_showing(kernel)) {
    const Cells cells = cells_of(*line, kernel, sources);
    rows += html(
        R"(<tr><td class="number">{}</td><td class="number">{}</td><td>{}</td><td>{}</td><td class="number">{}</td><td><code>{}</code></td></tr>)",
        cells[0], cells[1], cells[2], cells[3], cells[4], cells[5]);
    for (const auto& access : {line->global_access, line->shared_access}) {
      if (access)
        pictures += html("<details><summary>Line {}: {}</summary>{}</details>", cells[0],
                         feedback::caption_of(*access), picture_of(*access));
    }
  }
  return html(R"(<div class="scrolls"><table class="lines"><thead><tr>{}</tr></thead>{}</table></div>{})",
              headings, rows, pictures);
}

Html kernel_section(const protocol::KernelProfile& kernel, const FileSet& sources) {
  Html summary;
  for (const std::string& sentence : feedback::summary_of(kernel)) summary += html("<p>{}</p>", sentence);
  return html(R"(<h3><code>{}</code> <span class="faint">{} in {}</span></h3>{}{}{})", kernel.name,
              feedback::length_of_time(kernel.seconds), feedback::launches_of(kernel), summary,
              limit_bars(kernel), line_table(kernel, sources));
}

}  // namespace

std::string_view profile_style() { return embedded::profile_css; }

Html profile_section(const grading::Profile& profile, std::string_view heading) {
  if (!profile.estimate) return {};
  Html section = html(
      R"(<h2>{}</h2><p class="faint">{}. The times are estimates for an {}, and earn no points.</p>{}{})",
      heading, profile.title, protocol::modelled_card::name, advice_cards(profile), figure_table(profile));
  for (const protocol::KernelProfile& kernel : profile.estimate->kernels)
    section += kernel_section(kernel, profile.sources);
  if (const Html roofline = roofline_of(profile.estimate->kernels); !roofline.empty()) {
    section += html(
        "<h3>Roofline</h3><p>The dashed line shows how much faster a kernel could compute with the bytes "
        "that it moves.</p>{}",
        roofline);
  }
  return html(R"(<section class="profile">{}</section>)", section);
}

std::string for_html(const grading::Profile& profile, const Html& fault_pictures) {
  Html body = html("<h1>{}</h1>", profile.title);
  if (!profile.faults.empty()) body += html("<h2>Make it right first</h2>");
  for (const Finding& fault : profile.faults) {
    body += html(
        R"(<div class="card failed"><p><span class="badge">{}</span> <code>{}</code> {}</p>{}<p>{}</p></div>)",
        kind_of(fault), place_of(fault.where), fault.message, quoted_line(fault.where, profile.sources),
        fault.hint);
  }
  body += html(R"({}{}<footer class="faint">{}</footer>)", fault_pictures,
               profile_section(profile, "Where the time goes"), profile.note);
  return page(profile.title, body, profile_style());
}

}  // namespace cugrade::report
