#include "report/walkthrough_page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report.css.hpp"
#include "report/walkthrough_pictures.hpp"
#include "report/walkthrough_words.hpp"
#include "report/wording.hpp"
#include "walkthrough.css.hpp"

namespace cugrade::report {
namespace {

using debugging::Walkthrough;

Html titled(std::string_view title, const Html& content) {
  return content.empty() ? content : html("<h2>{}</h2>{}", title, content);
}

template <class Thing>
Html gallery_of(const std::vector<Thing>& things) {
  Html pictures;
  for (const Thing& thing : things) pictures += picture_of(thing);
  return pictures.empty() ? pictures : html(R"(<div class="gallery">{}</div>)", pictures);
}

Html calls_and_launches(const Walkthrough& walk) {
  Html lines;
  for (const std::string& call : walk.calls) lines += html("<p><code>{}</code></p>", call);
  for (const std::string& launch : walk.launches) lines += html(R"(<p class="faint">{}</p>)", launch);
  return lines;
}

Html values_and_maps(const Walkthrough& walk) {
  std::vector<debugging::WrongMap> maps = walk.maps;
  std::erase_if(maps, [](const debugging::WrongMap& map) { return map.is_small; });
  return html("{}{}", gallery_of(walk.grids), gallery_of(maps));
}

Html account_card(const Walkthrough& walk) {
  if (!walk.wrong_result) return {};
  Html card = html("<p>{}</p>", account_of(walk));
  if (!walk.wrong_result->detail.empty()) card += html("<pre>{}</pre>", walk.wrong_result->detail);
  for (const std::string& sentence : walk.origin) card += html("<p>{}</p>", sentence);
  if (!walk.wrong_result->hint.empty()) card += html(R"(<p class="hint">{}</p>)", walk.wrong_result->hint);
  return html(R"(<div class="card failed">{}</div>)", card);
}

Html history_table(const debugging::History& history) {
  Html rows;
  for (const debugging::History::Step& step : history.steps) {
    rows +=
        html(R"(<tr class="{}"><td>{}</td><td>{}</td><td>{}</td><td><code>{} {}</code></td><td>{}</td></tr>)",
             step.is_alarming       ? "alarming"
             : step.element.empty() ? "faint"
                                    : "",
             line_label(step.where), step.actor, step.deed, step.element, step.value, step.remark);
  }
  const std::string_view note = history.is_cut ? cut_history_note : rows.empty() ? empty_history_note : "";
  return titled(history.title,
                html(R"(<div class="scrolls"><table class="history">{}</table></div><p class="faint">{}</p>)",
                     rows, note));
}

Html frames_section(const Walkthrough& walk) {
  if (walk.frames.empty()) return {};
  Html frames = html(
      R"(<p class="faint">A filled cell was written, and an outlined one read, by the thread under its value. )"
      "Each thread has its colour. Point at a cell to see the line.</p>");
  for (const debugging::Frame& frame : walk.frames)
    frames += html(R"(<section class="frame"><h3>{}</h3>{}</section>)", frame.title, gallery_of(frame.grids));
  return titled(walk.frames_title, frames);
}

Html printing_of(const Walkthrough& walk) {
  if (walk.printed.empty() && walk.more_printed == 0) return {};
  return html(R"(<pre class="printed">{}</pre><p class="faint">{}</p>)",
              fmt::format("{}", fmt::join(walk.printed, "\n")), rest_of_the_printing(walk));
}

std::string_view tone_for(Walkthrough::Outcome outcome) {
  if (outcome == Walkthrough::Outcome::passed) return "passed";
  return outcome == Walkthrough::Outcome::undecided ? "pending" : "failed";
}

}  // namespace

std::string for_html(const Walkthrough& walk, const FileSet& sources) {
  std::vector<Finding> findings = walk.faults;
  findings.insert(findings.end(), walk.warnings.begin(), walk.warnings.end());
  const std::vector<feedback::Cause> causes = feedback::causes_of(findings);
  Html body = html(R"(<h1>{} <span class="badge {}">{}</span></h1>{})", walk.test, tone_for(walk.outcome),
                   headline_of(walk.outcome), calls_and_launches(walk));
  for (const std::string& note : walk.notes) body += html("<p>{}</p>", note);
  body += html("{}{}", cause_cards(causes, sources), gallery_of(walk.races));
  body += titled("Values", html("{}{}", values_and_maps(walk), account_card(walk)));
  for (const debugging::History& history : walk.histories) body += history_table(history);
  body += html("{}{}", titled("What your code printed", printing_of(walk)), frames_section(walk));
  for (const auto& [name, text] : sources) body += annotated_source(name, sources, causes);
  return page(fmt::format("{} {}", headline_of(walk.outcome), walk.test), body,
              fmt::format("{}{}", embedded::report_css, embedded::walkthrough_css));
}

PageExtras pictures_of(const std::vector<Walkthrough>& walks) {
  PageExtras extras{.style = embedded::walkthrough_css};
  for (const Walkthrough& walk : walks) {
    extras.pictures += titled(walk.test, html("{}{}{}{}", calls_and_launches(walk), gallery_of(walk.races),
                                              values_and_maps(walk), account_card(walk)));
  }
  return extras;
}

}  // namespace cugrade::report
