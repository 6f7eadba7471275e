#include "checks/fair_timing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "checks/timer_probe.hpp"
#include "feedback/repeats.hpp"
#include "support/text.hpp"

namespace cugrade::checks {
namespace {

constexpr std::size_t most_lines_shown = 12;
// Eleven runs that are divided by ten are beyond it.
constexpr double most_for_one_run = 1.05;

struct PhaseWords {
  std::string_view thing;
  std::string_view if_included;
  std::string_view if_left_out;
};

PhaseWords words_for(Phase phase) {
  constexpr std::string_view enclose = "Start the clock before this line, and stop it after.";
  switch (phase) {
    case Phase::context:
      return {"the card's start-up, which this call sets off", "Start the clock after this call.", enclose};
    case Phase::allocation:
      return {"this allocation or free", "Allocate before the clock starts, and free after it stops.",
              enclose};
    case Phase::h2d:
      return {"this copy to the card", "Let the copy finish before the clock starts.",
              "Start the clock before this copy, and wait for the copy before you stop it."};
    case Phase::first_launch:
      return {"the kernel's first launch, which is slow",
              "Launch this same kernel once, and wait for it, before the clock starts.", enclose};
    case Phase::kernel:
      return {"the kernel launched here", "Wait for the card before the clock starts.",
              "A launch returns at once. Start the clock before it, and wait for the kernel "
              "(cudaDeviceSynchronize, or an event) before you stop the clock."};
    case Phase::d2h:
      return {"this copy from the card", "Keep the copy outside the timed lines.",
              "Stop the clock only when this copy has finished."};
    case Phase::printing:
      return {"this printing", "Print before the clock starts or after it stops.", enclose};
    case Phase::host_work:
      return {"this work on the CPU", "Keep the CPU's work outside the timed lines.", enclose};
    case Phase::first_host_work:
      break;
  }
  return {"the CPU's first pass, with its page faults",
          "Do the same work once, at its full size, before the clock starts.", enclose};
}

/// One thing wrong, which several timers can share.
struct Flaw {
  SourceLine where;
  /// Follows the timer's label.
  std::string complaint;
  std::string hint;
  std::string detail;
  std::vector<SourceLine> related;

  bool operator==(const Flaw&) const = default;
};

bool has_words(const std::string& words, const std::string& wanted) {
  return (' ' + words).find(' ' + wanted) != std::string::npos;
}

// 0 if the number is not this timer's. Higher is surer: inside a longer label, at its start, the whole label.
int label_fit(const PrintedNumber& number, const TimerRule& rule, const FairTimingSpec& spec) {
  const std::string wanted = words_of(rule.label), own = words_of(number.label);
  if (own == wanted) return 3;
  for (const TimerRule& other : spec.timers) {
    const std::string rival = words_of(other.label);
    if (has_words(own, rival) && !has_words(wanted, rival)) return 0;
  }
  if (own.starts_with(wanted) || number.words_before.starts_with(wanted)) return 2;
  return has_words(number.words_before, wanted) ? 1 : 0;
}

// The best label among the numbers that move with the clock. Of equals, the last line has the final result.
const Reading* reading_for(const TimerRule& rule, const FairTimingSpec& spec, const TimerProbe& probe) {
  const Reading* best = nullptr;
  std::tuple<bool, int, bool, std::size_t> best_rank;
  for (const Reading& reading : probe.readings()) {
    const int fit = label_fit(reading.number, rule, spec);
    const std::tuple rank(!reading.phases().empty(), fit, reading.number.units_per_second.has_value(),
                          reading.number.line);
    if (fit == 0 || (best != nullptr && rank <= best_rank)) continue;
    best = &reading;
    best_rank = rank;
  }
  return best;
}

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

  std::vector<Flaw> flaws() {
    for (const Phase phase : rule_.covers) {
      if (!reading_.covers(phase)) note_left_out(phase);
    }
    for (const Phase phase : rule_.excludes) {
      if (reading_.covers(phase)) note_included(phase);
    }
    if (flaws_.empty()) check_amounts();
    return flaws_;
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

  // Warm-ups come first, so the last place left out is the one that was meant to be timed.
  void note_left_out(Phase phase) {
    const PhaseWords words = words_for(phase);
    const std::vector<SourceLine> lines = lines_of_sites(phase, false);
    if (lines.empty()) {
      flaws_.push_back({{},
                        fmt::format("must cover all of the phase '{}'", name_of(phase)),
                        "The handout says what this time is to contain."});
    } else {
      flaws_.push_back(
          {lines.back(), fmt::format("must include {}", words.thing), std::string(words.if_left_out)});
    }
  }

  void note_included(Phase phase) {
    std::vector<SourceLine> lines = lines_of_sites(phase, true);
    if (lines.empty()) lines.emplace_back();
    const auto already_blamed = [&](const Flaw& flaw) { return flaw.where == lines.front(); };
    const bool is_first_use = phase == Phase::first_launch || phase == Phase::first_host_work;
    if (!is_first_use && lines.front().line > 0 && std::any_of(flaws_.begin(), flaws_.end(), already_blamed))
      return;
    const PhaseWords words = words_for(phase);
    flaws_.push_back({lines.front(),
                      fmt::format("must not include {}", words.thing),
                      std::string(words.if_included),
                      "",
                      {lines.begin() + 1, lines.end()}});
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
      if (!unit) unit = nearest_unit(probe_.gain(reading_, *work));
      const auto is_right = [&](double runs) {
        return runs > 0.8 && (runs < most_for_one_run || !rule_.single);
      };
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
    const std::vector<SourceLine> lines = lines_of_sites(phase, true);
    flaws_.push_back(
        {lines.empty() ? SourceLine() : lines.back(),
         fmt::format("must be exact to {:g} ms, or this line's time is lost in rounding",
                     rule_.resolution_ms),
         "Keep the time in a double, as duration<double, std::milli> does, and print its decimals."});
  }

  static double nearest_unit(double gain) {
    return std::pow(1000, std::clamp(std::round(std::log10(std::abs(gain)) / 3), 0.0, 3.0));
  }

  void note_wrong_scale(Phase phase, double runs) {
    const std::vector<SourceLine> lines = lines_of_sites(phase, true);
    flaws_.push_back({lines.empty() ? SourceLine() : lines.back(),
                      fmt::format("must be the time of one run of this line, not {:.4g} times that", runs),
                      runs < 0 ? "Subtract the start from the end."
                               : "Check the unit that you print, and divide a loop's time by its repeats."});
  }

  const Assignment& assignment_;
  const TracedProgram& program_;
  TimerProbe& probe_;
  const TimerRule& rule_;
  const Reading& reading_;
  std::vector<Flaw> flaws_;
};

Flaw missing_label(const TimerRule& rule, const TracedProgram& program, const TimerProbe& probe) {
  const auto output = lines_of(program.clean().outcome.output);
  std::vector<std::string_view> found;
  for (const Reading& reading : probe.readings()) {
    const std::string_view line = output[reading.number.line];
    if (!reading.phases().empty() && (found.empty() || found.back() != line)) found.push_back(line);
  }
  if (found.empty()) found = output;
  std::string detail = fmt::format("expected: {}: <number> ms\n", rule.label);
  for (std::size_t i = found.size() - std::min(found.size(), most_lines_shown); i < found.size(); ++i) {
    detail += fmt::format("found:    {}\n", shortened(found[i], 120));
  }
  return {{}, "must be printed, with a number after it", "Keep the starter's labels as they are.", detail};
}

std::vector<Flaw> flaws_of(const TimerRule& rule, const Reading* reading, const Assignment& assignment,
                           const TracedProgram& program, TimerProbe& probe) {
  if (reading == nullptr) return {missing_label(rule, program, probe)};
  return TimerExamination(assignment, program, probe, rule, *reading).flaws();
}

}  // namespace

Verdict judge(const FairTimingSpec& spec, const Context& context) {
  const TracedProgram program(context, spec.run);
  if (auto verdict = program.verdict_if_unusable()) return *verdict;
  TimerProbe probe(program);

  Verdict verdict;
  std::vector<std::pair<Flaw, std::vector<std::string>>> labels_by_flaw;
  std::size_t fair = 0;
  for (const TimerRule& rule : spec.timers) {
    const Reading* reading = reading_for(rule, spec, probe);
    if (reading != nullptr) verdict.timers.push_back({rule.label, reading->phases()});
    const std::vector<Flaw> flaws = flaws_of(rule, reading, context.assignment, program, probe);
    fair += flaws.empty() ? 1 : 0;
    for (const Flaw& flaw : flaws) {
      const std::string label = '"' + rule.label + '"';
      const auto is_same = [](const auto& one, const auto& other) { return one.first == other.first; };
      if (auto* first = feedback::add_once(labels_by_flaw, {flaw, {label}}, is_same))
        first->second.push_back(label);
    }
  }
  for (const auto& [flaw, labels] : labels_by_flaw) {
    verdict.findings.push_back({.kind = FindingKind::unfair_timer,
                                .where = flaw.where,
                                .message = fmt::format("{} {}", fmt::join(labels, " and "), flaw.complaint),
                                .hint = flaw.hint,
                                .detail = flaw.detail,
                                .related = flaw.related});
  }
  const bool waived = context.assignment.is_advisory(FindingKind::unfair_timer);
  verdict.earned = waived ? 1 : static_cast<double>(fair) / static_cast<double>(spec.timers.size());
  verdict.note = fmt::format("Fair times: {} of {}.", fair, spec.timers.size());
  return verdict;
}

}  // namespace cugrade::checks
