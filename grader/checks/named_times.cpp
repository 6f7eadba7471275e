#include "checks/named_times.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

namespace cugrade::checks {
namespace {

// Each may cost runs of the program, and a loop can print thousands.
constexpr std::size_t most_times_examined = 8;

bool has_words(const std::string& words, const std::string& wanted) {
  return (' ' + words).find(' ' + wanted) != std::string::npos;
}

// 0 if the number is not this timer's. Higher is surer: inside a longer label, at its start, the whole label.
int label_fit(const PrintedNumber& number, const std::string& label, const TimerRule& rule,
              const FairTimingSpec& spec) {
  const std::string wanted = words_of(label), own = words_of(number.label);
  if (own == wanted) return 3;
  for (const TimerRule& other : spec.timers) {
    for (const std::string& others_label : other.labels) {
      const std::string rival = words_of(others_label);
      const bool is_shared = std::ranges::count(rule.labels, others_label) > 0;
      if (!is_shared && has_words(own, rival) && !has_words(wanted, rival)) return 0;
    }
  }
  if (own.starts_with(wanted) || number.words_before.starts_with(wanted)) return 2;
  return has_words(number.words_before, wanted) ? 1 : 0;
}

int best_label_fit(const PrintedNumber& number, const TimerRule& rule, const FairTimingSpec& spec) {
  int best = rule.labels.empty() ? 1 : 0;
  for (const std::string& label : rule.labels) best = std::max(best, label_fit(number, label, rule, spec));
  return best;
}

// The best label among the numbers that move with the clock. Of equals, the last line has the final result.
std::vector<const Reading*> by_label(const TimerRule& rule, const FairTimingSpec& spec,
                                     std::span<const Reading> readings) {
  std::vector<const Reading*> best;
  std::tuple<bool, int, bool, std::size_t> best_rank;
  for (const Reading& reading : readings) {
    const int fit = best_label_fit(reading.number, rule, spec);
    const std::tuple rank(!reading.phases().empty(), fit, reading.number.units_per_second.has_value(),
                          reading.number.line);
    if (fit == 0 || (!best.empty() && rank <= best_rank)) continue;
    best = {&reading};
    best_rank = rank;
  }
  return best;
}

/// Those that miss the fewest phases come first, and then those with the fewest too many.
std::vector<const Reading*> by_phases(const TimerRule& rule, std::vector<const Reading*> times) {
  std::ranges::reverse(times);
  std::ranges::stable_sort(times, {}, [&](const Reading* time) {
    const auto is_covered = [&](Phase phase) { return time->covers(phase); };
    return std::pair(-std::ranges::count_if(rule.covers, is_covered),
                     std::ranges::count_if(rule.excludes, is_covered));
  });
  times.resize(std::min(times.size(), most_times_examined));
  return times;
}

}  // namespace

std::vector<const Reading*> readings_for(const TimerRule& rule, const FairTimingSpec& spec,
                                         std::span<const Reading> readings) {
  if (!rule.position) return by_label(rule, spec, readings);
  std::vector<const Reading*> times;
  for (const Reading& reading : readings) {
    if (reading.is_a_time() && best_label_fit(reading.number, rule, spec) > 0) times.push_back(&reading);
  }
  if (*rule.position == TimerRule::any_position) return by_phases(rule, std::move(times));
  if (*rule.position < 0) std::ranges::reverse(times);
  const auto index = static_cast<std::size_t>(std::abs(*rule.position)) - 1;
  if (index >= times.size()) return {};
  return {times[index]};
}

}  // namespace cugrade::checks
