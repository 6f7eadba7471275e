#include "report/html_charts.hpp"

#include <algorithm>
#include <optional>

namespace cugrade::report {
namespace {

struct Stage {
  Phase phase;
  std::string_view title;
};

constexpr Stage stages[] = {
    {Phase::context, "Card start-up"},
    {Phase::allocation, "Allocation"},
    {Phase::host_setup, "CPU set-up"},
    {Phase::fill, "Memset"},
    {Phase::h2d, "Upload"},
    {Phase::first_launch, "First launch"},
    {Phase::kernel, "Kernel"},
    {Phase::d2h, "Download"},
    {Phase::first_touch, "Page faults"},
    {Phase::first_host_work, "First CPU call"},
    {Phase::host_work, "CPU work"},
    {Phase::printing, "Printing"},
};

TimerRule rule_for(const Timer& timer, const CheckScore& score, const Assignment& assignment) {
  for (const Check& check : assignment.checks) {
    const auto* spec = std::get_if<FairTimingSpec>(&check.spec);
    if (check.id != score.id || spec == nullptr) continue;
    for (const TimerRule& rule : spec->timers) {
      if (rule.label == timer.label) return rule;
    }
  }
  return {};
}

// Words, not only colours, tell the three apart.
Html stage_cell(Phase phase, const Timer& timer, const TimerRule& rule) {
  const auto is_among = [&](const std::vector<Phase>& phases) {
    return std::count(phases.begin(), phases.end(), phase) > 0;
  };
  if (is_among(timer.covers)) {
    return is_among(rule.excludes) ? html(R"(<td><div class="span failed">unfair</div></td>)")
                                   : html(R"(<td><div class="span passed">timed</div></td>)");
  }
  return is_among(rule.covers) ? html(R"(<td><div class="span gap failed">missed</div></td>)")
                               : html("<td></td>");
}

std::optional<double> figure(const CheckScore& check, const std::string& name) {
  const auto found = check.figures.find(name);
  return found == check.figures.end() ? std::nullopt : std::optional(found->second);
}

Html chart_row(std::string_view label, const Html& filled_bar, const Html& value) {
  return html(R"(<tr><th scope="row">{}</th><td>{}</td><td class="number">{}</td></tr>)", label, filled_bar,
              value);
}

}  // namespace

Html timeline_of(const CheckScore& check, const Assignment& assignment) {
  if (check.timers.empty()) return {};
  Html titles, rows;
  for (const Stage& stage : stages) titles += html(R"(<th scope="col">{}</th>)", stage.title);
  for (const Timer& timer : check.timers) {
    const TimerRule rule = rule_for(timer, check, assignment);
    Html cells;
    for (const Stage& stage : stages) cells += stage_cell(stage.phase, timer, rule);
    rows += html(R"(<tr><th scope="row">{}</th>{}</tr>)", timer.label, cells);
  }
  return html(R"(<h3>What each printed time covered</h3><div class="scrolls"><table class="timeline">)"
              "<thead><tr><td></td>{}</tr></thead><tbody>{}</tbody></table></div>",
              titles, rows);
}

Html speed_chart_of(const CheckScore& check) {
  constexpr std::string_view time_key = "time_ms";
  Html charts;
  for (const auto& [name, time] : check.figures) {
    if (!name.ends_with(time_key)) continue;
    // Of several tests, all but the first have their name and a dot before their figures.
    const std::string prefix = name.substr(0, name.size() - time_key.size());
    const auto reference = figure(check, prefix + "reference_ms");
    const double longest = std::max(time, reference.value_or(0));
    Html rows = chart_row("Your time", bar(time / longest, name_of(check.status)), html("{:.4g} ms", time));
    if (reference)
      rows += chart_row("The reference", bar(*reference / longest, "blocked"), html("{:.4g} ms", *reference));
    if (const auto share = figure(check, prefix + "peak_share")) {
      rows += chart_row("Share of the card's peak", bar(*share), html("{:.0f}%", 100 * *share));
    }
    const Html table = html(R"(<table class="chart">{}</table>)", rows);
    charts = prefix.empty() ? html("{}{}", table, charts)
                            : html("{}<h3>{}</h3>{}", charts, prefix.substr(0, prefix.size() - 1), table);
  }
  return charts;
}

}  // namespace cugrade::report
