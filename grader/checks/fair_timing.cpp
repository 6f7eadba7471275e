#include "checks/fair_timing.hpp"

#include <algorithm>
#include <cmath>

#include "checks/named_times.hpp"
#include "checks/timed_launches.hpp"
#include "checks/timer_probe.hpp"
#include "feedback/notes.hpp"
#include "feedback/repeats.hpp"
#include "feedback/timers.hpp"
#include "support/text.hpp"

namespace cugrade::checks {
namespace {

// Nine or eleven runs that are divided by ten are beyond these.
constexpr double least_for_one_run = 0.95;
constexpr double most_for_one_run = 1.05;

SourceLine innermost_own_line(const Assignment& assignment, const std::vector<SourceLine>& frames) {
  for (const SourceLine& frame : frames) {
    if (std::count(assignment.supplied.begin(), assignment.supplied.end(), frame.file) == 0) return frame;
  }
  return {};
}

class TimerExamination {
 public:
  TimerExamination(const Assignment& assignment, const TracedProgram& program, TimerProbe& probe,
                   const TimerRule& rule, const Reading& reading)
      : assignment_(assignment), program_(program), probe_(probe), rule_(rule), reading_(reading) {}

  std::vector<Finding> findings() {
    for (const Phase phase : rule_.covers) {
      if (reading_.covers(phase)) continue;
      if (drops_whole_seconds(phase)) return {feedback::drops_seconds(first_clock_read())};
      note_left_out(phase);
    }
    for (const Phase phase : rule_.excludes) {
      if (reading_.covers(phase) && !is_negligible(phase)) note_included(phase);
    }
    if (findings_.empty()) check_amounts();
    if (findings_.empty() && std::ranges::count(rule_.covers, Phase::kernel) > 0) check_size_of_launch();
    return findings_;
  }

 private:
  std::vector<SourceLine> lines_of_sites(Phase phase, bool covered) {
    std::vector<SourceLine> lines;
    for (const TimerProbe::Site& site : probe_.sites(reading_, phase)) {
      const SourceLine line = innermost_own_line(assignment_, program_.lines_of(*site.event));
      if (site.covered == covered) feedback::add_once(lines, line);
    }
    return lines;
  }

  SourceLine last_timed_line(Phase phase) {
    const std::vector<SourceLine> lines = lines_of_sites(phase, true);
    return lines.empty() ? SourceLine() : lines.back();
  }

  // The delays are whole seconds, so a clock's fraction alone shows none of them.
  bool drops_whole_seconds(Phase phase) const {
    return reading_.growth.contains(phase) && reading_.phases().empty() &&
           probe_.moves_with_a_short_delay(reading_, phase);
  }

  // Beside a copy over the bus, the end of a memset that was queued before the clock started is nothing.
  bool is_negligible(Phase phase) const {
    if (phase != Phase::fill || !(reading_.covers(Phase::h2d) || reading_.covers(Phase::d2h))) return false;
    return !reading_.moves_in(
        probe_.values_under({{.phase = phase, .seconds = 1, .holds_the_host = true}}).front());
  }

  SourceLine first_clock_read() const {
    const std::vector<protocol::Event>& events = program_.clean().report.events;
    const auto read = std::ranges::find(events, protocol::EventKind::clock_read, &protocol::Event::kind);
    return read == events.end() ? SourceLine() : innermost_own_line(assignment_, program_.lines_of(*read));
  }

  void check_size_of_launch() {
    if (const std::optional<SmallLaunch> small = small_launch_in(reading_, probe_)) {
      findings_.push_back(feedback::small_launch(
          small->share, innermost_own_line(assignment_, program_.lines_of(*small->timed))));
    }
  }

  // Warm-ups come first, so the last place left out is the one that was meant to be timed.
  void note_left_out(Phase phase) {
    const std::vector<SourceLine> lines = lines_of_sites(phase, false);
    findings_.push_back(lines.empty() ? feedback::partly_timed(phase)
                                      : feedback::left_out(phase, lines.back()));
  }

  void note_included(Phase phase) {
    std::vector<SourceLine> lines = lines_of_sites(phase, true);
    if (lines.empty()) lines.emplace_back();
    const auto already_blamed = [&](const Finding& finding) { return finding.where == lines.front(); };
    const bool is_first_use = phase == Phase::first_launch || phase == Phase::first_host_work;
    if (!is_first_use && lines.front().line > 0 &&
        std::any_of(findings_.begin(), findings_.end(), already_blamed))
      return;
    findings_.push_back(feedback::wrongly_timed(phase, lines));
  }

  // How many seconds of the timer each second of the phase makes: 1 for one run, or the bytes of a copy.
  template <class Predicate>
  std::optional<double> amount_unless(Phase phase, double unit, Predicate is_right) const {
    const double amount = probe_.gain(reading_, phase) / unit;
    if (is_right(amount) || is_right(probe_.gain_from_a_short_delay(reading_, phase) / unit))
      return std::nullopt;
    return amount;
  }

  void check_amounts() {
    const auto work = std::find_if(rule_.covers.begin(), rule_.covers.end(), [](Phase phase) {
      return phase == Phase::kernel || phase == Phase::host_work;
    });
    std::optional<double> unit = reading_.number.units_per_second;
    if (work != rule_.covers.end()) {
      const double most_runs = rule_.single ? most_for_one_run : unit ? probe_.most_runs_of(*work) : HUGE_VAL;
      if (!unit) unit = likeliest_unit(probe_.gain(reading_, *work));
      const auto is_right = [&](double runs) { return runs > least_for_one_run && runs < most_runs; };
      if (const auto runs = amount_unless(*work, *unit, is_right)) return note_wrong_scale(*work, *runs);
      if (rule_.resolution_ms > 0) check_resolution(*work, *unit);
    }
    if (!unit) return;
    for (const auto& [phase, bytes] : rule_.bytes) {
      // Without a kernel or CPU work to count the runs by, the copies count them.
      const bool counts_runs = rule_.single && work == rule_.covers.end();
      const auto is_right = [&](double runs) {
        return runs >= 0.9 && (runs < most_for_one_run || !counts_runs);
      };
      const auto runs = amount_unless(phase, *unit * static_cast<double>(bytes), is_right);
      if (runs && *runs > 1) return note_wrong_scale(phase, *runs);
      if (runs) note_left_out(phase);
    }
  }

  // A delay of two and a half steps must show as two or three, for each run that the time holds.
  void check_resolution(Phase phase, double unit) {
    const double runs = rule_.single ? 1 : probe_.gain(reading_, phase) / unit;
    const double shown = probe_.gain_from(reading_, phase, 2.5e-3 * rule_.resolution_ms) / unit;
    if (shown > 0.5 * runs && shown < 1.5 * runs) return;
    findings_.push_back(feedback::too_coarse(rule_.resolution_ms, last_timed_line(phase)));
  }

  /// For a number that is printed with none. A total over a loop may be hundreds of runs.
  double likeliest_unit(double gain) const {
    const double thousands = std::log10(std::abs(gain) / (rule_.single ? 1 : least_for_one_run)) / 3;
    return std::pow(1000, std::clamp(rule_.single ? std::round(thousands) : std::floor(thousands), 0.0, 3.0));
  }

  void note_wrong_scale(Phase phase, double runs) {
    findings_.push_back(feedback::wrong_scale(runs, last_timed_line(phase)));
  }

  const Assignment& assignment_;
  const TracedProgram& program_;
  TimerProbe& probe_;
  const TimerRule& rule_;
  const Reading& reading_;
  std::vector<Finding> findings_;
};

Finding missing_label(const TimerRule& rule, const TracedProgram& program, const TimerProbe& probe) {
  const auto output = lines_of(program.clean().outcome.output);
  std::vector<std::string_view> found;
  for (const Reading& reading : probe.readings()) {
    const std::string_view line = output[reading.number.line];
    if (!reading.phases().empty() && (found.empty() || found.back() != line)) found.push_back(line);
  }
  return feedback::missing_time(rule.labels, rule.position, found.empty() ? output : found);
}

struct ExaminedTime {
  const Reading* reading = nullptr;
  std::vector<Finding> findings;
};

/// Of the times that the rule may mean, the one that is nearest to right.
ExaminedTime examined(const TimerRule& rule, const FairTimingSpec& spec, const Assignment& assignment,
                      TimerProbe& probe, std::span<const Reading> readings) {
  ExaminedTime best;
  for (const Reading* reading : readings_for(rule, spec, readings)) {
    std::vector<Finding> findings =
        TimerExamination(assignment, probe.program(), probe, rule, *reading).findings();
    if (best.reading == nullptr || findings.empty()) best = {reading, std::move(findings)};
    if (best.findings.empty()) break;
  }
  if (best.reading == nullptr) best.findings = {missing_label(rule, probe.program(), probe)};
  return best;
}

}  // namespace

Verdict judge(const FairTimingSpec& spec, const Context& context) {
  const bool minds_page_faults = std::ranges::any_of(spec.timers, [](const TimerRule& rule) {
    return std::ranges::count(rule.excludes, Phase::first_touch) > 0;
  });
  const TracedProgram program(
      context, spec.run,
      {.instruction_budget = budget_for_a_small_run, .marks_host_memory = minds_page_faults});
  if (auto verdict = program.verdict_if_unusable()) return *verdict;
  TimerProbe probe(program);

  Verdict verdict;
  std::vector<feedback::TimerFinding> found;
  std::size_t fair = 0;
  for (const TimerRule& rule : spec.timers) {
    ExaminedTime time = examined(rule, spec, context.assignment, probe, probe.readings());
    // A note on standard error must not take the place of a time that the handout asks for.
    if (rule.position && !time.findings.empty()) {
      ExaminedTime other =
          examined(rule, spec, context.assignment, probe, probe.readings_of_standard_output());
      if (other.findings.empty()) time = std::move(other);
    }
    const auto& [reading, findings] = time;
    if (reading != nullptr) verdict.timers.push_back({rule.label, reading->phases()});
    fair += findings.empty() ? 1 : 0;
    for (const Finding& finding : findings) feedback::add_fault_of_a_timer(found, {finding, {rule.label}});
  }
  for (const feedback::TimerFinding& shared : found)
    verdict.findings.push_back(feedback::with_labels(shared));
  const bool waived = context.assignment.is_advisory(FindingKind::unfair_timer);
  verdict.earned = waived ? 1 : static_cast<double>(fair) / static_cast<double>(spec.timers.size());
  verdict.note = feedback::notes::fair_times(fair, spec.timers.size());
  return verdict;
}

}  // namespace cugrade::checks
