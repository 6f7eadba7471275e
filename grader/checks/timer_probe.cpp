#include "checks/timer_probe.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "feedback/timers.hpp"

namespace cugrade::checks {
namespace {

// A first launch averaged over 10,000 runs still shows; the rounding of a float clock does not.
constexpr double least_share_of_largest_growth = 1e-4;
// With no real growth to compare with, rounding is told apart by the number's own size.
constexpr double least_share_of_value = 0.05;
constexpr double short_delay_share = 1.0 / 256;
constexpr std::size_t most_sites_probed = 24;

bool happens_at(Phase phase, const protocol::Event& event) {
  return std::find(event.phases.begin(), event.phases.end(), phase) != event.phases.end();
}

double growth_of(const PrintedNumber& number, const std::map<std::string, double>& values) {
  const auto delayed = values.find(number.key);
  return delayed == values.end() ? 0 : delayed->second - number.value;
}

double threshold_for(const Reading& reading) {
  double largest = 0;
  for (const auto& [phase, growth] : reading.growth) largest = std::max(largest, std::abs(growth));
  if (largest <= least_share_of_value * std::abs(reading.number.value)) return largest;
  // An overflow can grow by far more than the unit allows, and must not hide the other phases.
  return least_share_of_largest_growth *
         std::min(largest, 10 * reading.number.units_per_second.value_or(largest));
}

}  // namespace

bool Reading::covers(Phase phase) const {
  const auto found = growth.find(phase);
  return found != growth.end() && std::abs(found->second) > threshold;
}

std::vector<Phase> Reading::phases() const {
  std::vector<Phase> covered;
  for (const auto& [phase, amount] : growth) {
    if (covers(phase)) covered.push_back(phase);
  }
  return covered;
}

bool Reading::is_a_time() const {
  const std::vector<Phase> covered = phases();
  return number.units_per_second || (!covered.empty() && std::ranges::all_of(covered, [&](Phase phase) {
           return growth.at(phase) > 0;
         }));
}

bool Reading::moves_in(const std::map<std::string, double>& values) const {
  const double least = phases().empty() ? least_share_of_value * std::abs(number.value) : threshold;
  return std::abs(growth_of(number, values)) > least;
}

TimerProbe::TimerProbe(const TracedProgram& program) : program_(program) {
  const protocol::RuntimeReport& trace = program.clean().report;
  std::vector<protocol::Delay> delays;
  for (std::size_t i = 0; i < names_of(Phase()).size(); ++i) {
    const auto phase = static_cast<Phase>(i);
    const auto here = [&](const protocol::Event& event) { return happens_at(phase, event); };
    if (!trace.events_complete || std::any_of(trace.events.begin(), trace.events.end(), here)) {
      delays.push_back({phase, delay_for(phase)});
    }
  }
  const std::vector<Values> values = values_under(delays);
  for (PrintedNumber& number : numbers_in(program.clean().outcome.output)) {
    Reading& reading = readings_.emplace_back(Reading{std::move(number)});
    for (std::size_t i = 0; i < delays.size(); ++i) {
      reading.growth[delays[i].phase] = growth_of(reading.number, values[i]);
    }
    reading.threshold = threshold_for(reading);
  }
}

const std::vector<Reading>& TimerProbe::readings_of_standard_output() {
  if (of_standard_output_) return *of_standard_output_;
  const sandbox::Outcome& apart = program_.with_streams_apart().outcome;
  std::set<std::string> only_of_errors;
  for (const PrintedNumber& number : numbers_in(apart.errors)) only_of_errors.insert(number.key);
  for (const PrintedNumber& number : numbers_in(apart.output)) only_of_errors.erase(number.key);
  std::erase_if(of_standard_output_.emplace(readings_),
                [&](const Reading& reading) { return only_of_errors.contains(reading.number.key); });
  return *of_standard_output_;
}

double TimerProbe::delay_for(Phase phase) const {
  if (phase != Phase::h2d && phase != Phase::d2h) return 1;
  std::uint64_t largest_copy = 1;
  for (const protocol::Event& event : program_.clean().report.events) {
    if (happens_at(phase, event)) largest_copy = std::max(largest_copy, event.bytes);
  }
  return 1.0 / static_cast<double>(largest_copy);
}

std::vector<TimerProbe::Values> TimerProbe::values_under(const std::vector<protocol::Delay>& delays) const {
  std::vector<protocol::Experiment> experiments;
  experiments.reserve(delays.size());
  for (const protocol::Delay& delay : delays) experiments.push_back({.delay = delay});
  std::vector<Values> values;
  for (const TracedRun& run : program_.run(experiments)) values.push_back(values_in(run));
  return values;
}

TimerProbe::Values TimerProbe::values_in(const TracedRun& run) {
  Values values;
  for (const PrintedNumber& number : numbers_in(run.outcome.output)) values[number.key] = number.value;
  return values;
}

std::vector<Timer> TimerProbe::timers() const {
  std::vector<Timer> timers;
  for (const Reading& reading : readings_) {
    if (const std::vector<Phase> phases = reading.phases(); !phases.empty() && reading.is_a_time()) {
      timers.push_back({feedback::name_of_time(reading.number.label, reading.number.line), phases});
    }
  }
  return timers;
}

std::vector<TimerProbe::Site> TimerProbe::sites(const Reading& reading, Phase phase) {
  const std::vector<protocol::Event>& events = program_.clean().report.events;
  std::vector<Site> sites;
  std::set<protocol::SiteId> listed;
  for (auto event = events.rbegin(); event != events.rend() && sites.size() < most_sites_probed; ++event) {
    if (happens_at(phase, *event) && listed.insert(event->site).second) sites.push_back({&*event});
  }
  std::reverse(sites.begin(), sites.end());
  if (sites.size() == 1 || !reading.covers(phase)) {
    for (Site& site : sites) site.covered = reading.covers(phase);
    return sites;
  }
  std::vector<Values>& values = values_by_site_[phase];
  if (values.empty()) {
    std::vector<protocol::Delay> delays;
    delays.reserve(sites.size());
    for (const Site& site : sites) delays.push_back({phase, delay_for(phase), site.event->site});
    values = values_under(delays);
  }
  for (std::size_t i = 0; i < sites.size(); ++i) {
    sites[i].covered = reading.moves_in(values[i]);
  }
  return sites;
}

double TimerProbe::most_runs_of(Phase phase) const {
  constexpr double most_overlaps = 4;
  const protocol::RuntimeReport& trace = program_.clean().report;
  double runs = 0;
  for (const protocol::Event& event : trace.events) {
    if (event.name.starts_with("cudaGraphLaunch")) return HUGE_VAL;
    if (happens_at(phase, event)) ++runs;
  }
  return trace.events_complete ? most_overlaps * runs : HUGE_VAL;
}

double TimerProbe::gain(const Reading& reading, Phase phase) const {
  return reading.growth.at(phase) / delay_for(phase);
}

double TimerProbe::gain_from_a_short_delay(const Reading& reading, Phase phase) const {
  return gain_from(reading, phase, delay_for(phase) * short_delay_share);
}

bool TimerProbe::moves_with_a_short_delay(const Reading& reading, Phase phase) const {
  return reading.moves_in(values_under({{phase, delay_for(phase) * short_delay_share}}).front());
}

double TimerProbe::gain_from(const Reading& reading, Phase phase, double seconds) const {
  return growth_of(reading.number, values_under({{phase, seconds}}).front()) / seconds;
}

}  // namespace cugrade::checks
