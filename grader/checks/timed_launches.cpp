#include "checks/timed_launches.hpp"

#include <algorithm>

#include "feedback/repeats.hpp"

namespace cugrade::checks {
namespace {

using protocol::Event;
using protocol::SiteId;

constexpr std::size_t most_launches_probed = 8;
/// Of the real launch's traffic. Other shapes of grid for the same work come nowhere near it.
constexpr double least_timed_share = 0.6;

/// The first launch for each value of `key`.
std::vector<const Event*> distinct_launches(const TracedProgram& program, SiteId Event::*key) {
  std::vector<const Event*> launches;
  for (const Event& event : program.clean().report.events) {
    if (event.launch == 0 || launches.size() > most_launches_probed) continue;
    feedback::add_once(launches, &event,
                       [&](const Event* one, const Event* other) { return one->*key == other->*key; });
  }
  return launches;
}

bool has_a_word_from(const std::string& words, std::initializer_list<const char*> beginnings) {
  return std::ranges::any_of(beginnings, [&](const char* beginning) {
    return (' ' + words).find(std::string(" ") + beginning) != std::string::npos;
  });
}

bool is_meant_to_leave_kernels_out(const Reading& reading, const TimerProbe& probe) {
  const std::string& words = reading.number.words_before;
  if (has_a_word_from(words, {"launch", "overhead", "enqueu", "queu", "submi", "issu", "dispatch", "async",
                              "call", "api ", "without", "no sync", "unsync"})) {
    return true;
  }
  const auto covers_a_kernel = [](const Reading& other) { return other.covers(Phase::kernel); };
  return has_a_word_from(words, {"cpu ", "host "}) && std::ranges::any_of(probe.readings(), covers_a_kernel);
}

/// The line in the function that holds both the launch and the reading, so not one inside a helper.
SourceLine clock_read_after(const Event& launch, const TracedProgram& program) {
  const std::vector<Event>& events = program.clean().report.events;
  const auto read =
      std::find_if(events.begin() + (&launch - events.data()), events.end(), [](const Event& event) {
        return event.kind == protocol::EventKind::clock_read || event.name.starts_with("cudaEventRecord");
      });
  const std::vector<SourceLine> around = program.lines_of(launch);
  const std::vector<SourceLine> lines = read == events.end() ? around : program.lines_of(*read);
  if (lines.empty()) return {};
  return *std::mismatch(lines.rbegin(), lines.rend() - 1, around.rbegin(), around.rend()).first;
}

std::vector<SiteId> ids_of(const std::vector<const Event*>& launches) {
  std::vector<SiteId> ids;
  ids.reserve(launches.size());
  for (const Event* launch : launches) ids.push_back(launch->launch);
  return ids;
}

/// The sectors and atomics of each, from a run in which no other launch does anything.
std::vector<double> traffic_of(const std::vector<const Event*>& launches, const TracedProgram& program) {
  std::vector<protocol::Experiment> alone;
  for (const Event* launch : launches) {
    alone.push_back({.count_efficiency = true, .skipped_launches = ids_of(launches)});
    std::erase(alone.back().skipped_launches, launch->launch);
  }
  std::vector<double> traffic;
  for (const TracedRun& run : program.run(alone)) {
    double sum = 0;
    for (const protocol::LineCounts& line : run.report.counts)
      sum += line.ideal_sectors + line.global_atomics;
    const auto repeats =
        std::ranges::count(run.report.events, launches[traffic.size()]->launch, &Event::launch);
    traffic.push_back(sum / std::max<double>(repeats, 1));
  }
  return traffic;
}

bool make_the_results(const std::vector<const Event*>& launches, const TimerProbe& probe) {
  const TimerProbe::Values without =
      TimerProbe::values_in(probe.program().run({{.skipped_launches = ids_of(launches)}}).front());
  return std::ranges::any_of(probe.readings(), [&](const Reading& reading) {
    const auto other = without.find(reading.number.key);
    return other == without.end() || other->second != reading.number.value;
  });
}

}  // namespace

std::vector<UnawaitedLaunch> unawaited_launches(const TimerProbe& probe) {
  const TracedProgram& program = probe.program();
  const auto reads_a_clock = [](const Event& event) {
    return event.kind == protocol::EventKind::clock_read || event.name.starts_with("cudaEventElapsedTime");
  };
  if (std::ranges::none_of(program.clean().report.events, reads_a_clock)) return {};
  const std::vector<const Event*> launches = distinct_launches(program, &Event::site);
  std::vector<protocol::Delay> delays;
  delays.reserve(launches.size());
  for (const Event* launch : launches) delays.push_back({Phase::kernel, 1, launch->site, true});
  const std::vector<TimerProbe::Values> values = probe.values_under(delays);

  std::vector<UnawaitedLaunch> found;
  for (const Reading& reading : probe.readings()) {
    if (reading.covers(Phase::kernel) || is_meant_to_leave_kernels_out(reading, probe)) continue;
    for (std::size_t i = launches.size(); i-- > 0;) {
      const std::vector<SourceLine> lines = program.lines_of(*launches[i]);
      if (!reading.moves_in(values[i]) || lines.empty()) continue;
      // A rate that is worked out from the time adds nothing.
      feedback::add_once(found, {&reading, lines.front(), clock_read_after(*launches[i], program)},
                         [](const UnawaitedLaunch& one, const UnawaitedLaunch& other) {
                           return one.stopped_at == other.stopped_at;
                         });
      break;
    }
  }
  return found;
}

std::optional<SmallLaunch> small_launch_in(const Reading& reading, const TimerProbe& probe) {
  const std::vector<const Event*> launches = distinct_launches(probe.program(), &Event::launch);
  if (launches.size() < 2 || launches.size() > most_launches_probed) return std::nullopt;
  std::vector<protocol::Delay> delays;
  delays.reserve(launches.size());
  for (const Event* launch : launches) delays.push_back({Phase::kernel, 1, launch->launch});
  const std::vector<TimerProbe::Values> values = probe.values_under(delays);
  const auto is_timed = [&](const TimerProbe::Values& delayed) { return reading.moves_in(delayed); };
  if (std::ranges::all_of(values, is_timed) || std::ranges::none_of(values, is_timed)) return std::nullopt;

  const std::vector<double> traffic = traffic_of(launches, probe.program());
  const Event* timed = nullptr;
  double timed_traffic = 0, real_traffic = 0;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    if (!is_timed(values[i])) continue;
    timed = launches[i];
    timed_traffic += traffic[i];
  }
  std::vector<const Event*> larger;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    // Another kernel may rightly do more, as one that makes the inputs does.
    const bool is_comparable = launches[i]->name == timed->name || timed_traffic == 0;
    if (!is_comparable || timed_traffic >= least_timed_share * traffic[i]) continue;
    larger.push_back(launches[i]);
    real_traffic = std::max(real_traffic, traffic[i]);
  }
  // A warm-up may be of any size.
  if (larger.empty() || !make_the_results(larger, probe)) return std::nullopt;
  return SmallLaunch{timed, timed_traffic / real_traffic};
}

}  // namespace cugrade::checks
