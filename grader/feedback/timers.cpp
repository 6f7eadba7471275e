#include "feedback/timers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

constexpr std::size_t most_lines_shown = 12;

struct PhaseWords {
  std::string_view thing;
  std::string_view if_included;
  std::string_view if_left_out;
};

PhaseWords phase_words(Phase phase) {
  constexpr std::string_view enclose = "Start the clock before this line, and stop it after.";
  switch (phase) {
    case Phase::context:
      return {"the card's start-up, which happens in this call", "Start the clock after this call.", enclose};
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
    case Phase::fill:
      return {"this cudaMemset", "Fill the buffer, and wait for the card, before the clock starts.", enclose};
    case Phase::host_setup:
      return {"this other work on the CPU",
              "Make the inputs before the clock starts, and check results after it stops.", enclose};
    case Phase::first_touch:
      return {"the page faults of a new host buffer, which this line is the first to write",
              "Write to this same buffer once before the clock starts: let the warm-up use it too.", enclose};
    case Phase::first_host_work:
      break;
  }
  return {"the CPU's first pass, with its page faults",
          "Do the same work once, at its full size, before the clock starts.", enclose};
}

Finding unfair(const SourceLine& where, const std::string& complaint, std::string_view hint) {
  return {.kind = FindingKind::unfair_timer, .where = where, .message = complaint, .hint = std::string(hint)};
}

}  // namespace

Finding missing_time(const std::vector<std::string>& labels, std::optional<int> position,
                     std::span<const std::string_view> printed) {
  std::string detail;
  for (const std::string& label : labels)
    detail += fmt::format("{} {}: <number> ms\n", detail.empty() ? "expected:" : "or:      ", label);
  for (const std::string_view line : printed.last(std::min(printed.size(), most_lines_shown)))
    detail += fmt::format("found:    {}\n", shortened(line, 120));
  Finding finding =
      position
          ? unfair({}, "is not printed", "Print each time that the handout asks for, in its order.")
          : unfair({}, "must be printed, with a number after it", "Keep the starter's labels as they are.");
  finding.detail = detail;
  return finding;
}

Finding left_out(Phase phase, const SourceLine& where) {
  const PhaseWords words = phase_words(phase);
  return unfair(where, fmt::format("must include {}", words.thing), words.if_left_out);
}

Finding partly_timed(Phase phase) {
  return unfair({}, fmt::format("must cover all of the phase '{}'", name_of(phase)),
                "The handout says what this time is to contain.");
}

Finding wrongly_timed(Phase phase, const std::vector<SourceLine>& lines) {
  const PhaseWords words = phase_words(phase);
  Finding finding = unfair(lines.front(), fmt::format("must not include {}", words.thing), words.if_included);
  finding.related = {lines.begin() + 1, lines.end()};
  return finding;
}

Finding too_coarse(double resolution_ms, const SourceLine& where) {
  return unfair(
      where, fmt::format("must be exact to {:g} ms, or this line's time is lost in rounding", resolution_ms),
      "Keep the time in a double, as duration<double, std::milli> does, and print its decimals.");
}

Finding wrong_scale(double runs, const SourceLine& where) {
  return unfair(where, fmt::format("must be the time of one run of this line, not {:.4g} times that", runs),
                runs < 0 ? "Subtract the start from the end."
                         : "Check the unit that you print, and divide a loop's time by its repeats.");
}

Finding drops_seconds(const SourceLine& clock_read) {
  return unfair(clock_read, "must count whole seconds too, or it is wrong whenever a new second begins",
                "Use both parts of the clock's reading, as in t.tv_sec * 1e3 + t.tv_nsec / 1e6.");
}

Finding small_launch(double share, const SourceLine& where) {
  return unfair(
      where,
      fmt::format("must time the real work, but the launch that it times here moves {:.0f}% as much "
                  "data as the one that makes the results",
                  100 * share),
      "Time a launch with the full grid and the full length. Only the warm-up may be smaller.");
}

Finding stopped_too_early(const SourceLine& clock_read, const SourceLine& launch) {
  Finding finding = unfair(
      clock_read, fmt::format("stops here before the kernel launched at line {} has run", launch.line),
      "A launch returns at once. Call cudaDeviceSynchronize() before you read the clock, or record events in "
      "the kernel's own stream.");
  finding.related = {launch};
  return finding;
}

std::string name_of_time(const std::string& label, std::size_t line) {
  return label.empty() ? fmt::format("output line {}", line + 1) : label;
}

Finding with_labels(const TimerFinding& shared) {
  Finding finding = shared.finding;
  finding.message = fmt::format("\"{}\" {}", fmt::join(shared.labels, "\" and \""), finding.message);
  return finding;
}

}  // namespace cugrade::feedback
