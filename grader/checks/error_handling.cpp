// One call site at a time does its work but reports failure, and the run is compared with the clean one. The
// program noticed if it says something new or stops. Since the work is still done, a program that ignores the
// failure behaves exactly as before. The error is a rare one, so a check for one likely code does not pass.

#include "checks/error_handling.hpp"

#include <algorithm>
#include <set>

#include "checks/printed_numbers.hpp"
#include "feedback/error_handling.hpp"
#include "feedback/notes.hpp"
#include "feedback/repeats.hpp"
#include "feedback/run_notes.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::checks {
namespace {

using feedback::Reaction;
using protocol::Event;

constexpr std::size_t most_sites = 400;
constexpr std::size_t most_sites_tried_again = 12;
constexpr std::size_t most_evaluations = 3;

/// Recognises what the program prints anyway.
class UsualOutput {
 public:
  // Lines that differ between two clean runs (a cycle counter, say) are compared without their numbers.
  UsualOutput(std::string_view first, std::string_view second) {
    for (const std::string_view line : lines_of(first)) lines_.insert(line);
    for (const std::string_view line : lines_of(second)) {
      if (!lines_.contains(line)) unsteady_.insert(without_numbers(line));
    }
  }

  /// Whether a line that starts within the first `bytes` of `output` is new, or comes more often than usual.
  bool has_news(std::string_view output, std::size_t bytes) const {
    std::map<std::string_view, std::size_t> uses;
    for (const std::string_view line : lines_of(output)) {
      const auto start = static_cast<std::size_t>(line.data() - output.data());
      if (start >= bytes) break;
      if (++uses[line] <= lines_.count(line) || unsteady_.contains(without_numbers(line))) continue;
      if (!starts_a_usual_line(line.substr(0, bytes - start)) || start + line.size() <= bytes) return true;
    }
    return false;
  }

 private:
  bool starts_a_usual_line(std::string_view text) const {
    const auto candidate = lines_.lower_bound(text);
    return candidate != lines_.end() && candidate->starts_with(text);
  }

  std::multiset<std::string_view> lines_;
  std::set<std::string> unsteady_;
};

std::size_t calls_in(const TracedRun& run) {
  return std::count_if(run.report.events.begin(), run.report.events.end(),
                       [](const Event& event) { return event.call_class.has_value(); });
}

bool has_stopped(const TracedRun& run, const TracedRun& clean) {
  const sandbox::Outcome& ending = run.outcome;
  if (ending.ending == sandbox::Ending::signalled) return true;
  if (ending.ending != sandbox::Ending::exited || run.report.stop != protocol::Stop::none) return false;
  if (ending.exit_code != clean.outcome.exit_code || calls_in(run) < calls_in(clean)) return true;
  // A message can take the place of the last line, so lines are not just counted.
  const std::vector<std::string_view> usual = lines_of(clean.outcome.output);
  const auto is_the_last = [&](std::string_view line) {
    return without_numbers(line).ends_with(without_numbers(usual.back()));
  };
  return !usual.empty() && std::ranges::count_if(lines_of(ending.output), is_the_last) <
                               std::ranges::count_if(usual, is_the_last);
}

// Clean-up may come before the message, and so may a repeat of the call by a macro that evaluates it twice.
bool is_too_late(const Event& later, const Event& failed, bool at_once) {
  if (!later.call_class) return false;
  if (failed.call_class == CallClass::launch) {
    return at_once && later.call_class != CallClass::wait && later.call_class != CallClass::event &&
           later.call_class != CallClass::free;
  }
  if (later.call_class == CallClass::launch) return true;
  return at_once && later.name != failed.name && later.call_class != CallClass::free;
}

Reaction reaction_to(const Event& failed, const TracedRun& run, const TracedRun& clean,
                     const UsualOutput& usual, const ErrorHandlingSpec& spec) {
  const std::vector<Event>& events = run.report.events;
  const auto first = std::find_if(events.begin(), events.end(),
                                  [&](const Event& event) { return event.site == failed.site; });
  if (first == events.end()) throw GraderError(feedback::clauses::unsteady_calls);
  const auto deadline = std::find_if(
      first + 1, events.end(), [&](const Event& event) { return is_too_late(event, failed, spec.at_once); });
  const std::string& output = run.outcome.output;
  const bool stopped = has_stopped(run, clean);
  if (!stopped && !usual.has_news(output, output.size())) return Reaction::none;
  if (deadline != events.end() && !usual.has_news(output, deadline->output_bytes)) return Reaction::late;
  // After the program's very last step, going on is the same as stopping.
  const bool was_last = clean.report.events.back().site == failed.site;
  if (spec.must_stop && ((!stopped && !was_last) || deadline != events.end())) return Reaction::carried_on;
  if (spec.must_report && !usual.has_news(output, output.size())) return Reaction::silent;
  return spec.must_report && run.outcome.succeeded() ? Reaction::claimed_success : Reaction::in_time;
}

bool is_among(const auto& values, const auto& value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

struct CallSite {
  const Event* event = nullptr;
  CallClass call_class = CallClass::allocation;
  std::vector<SourceLine> lines;
};

std::vector<CallSite> sites_to_fail(const TracedProgram& program, const ErrorHandlingSpec& spec,
                                    const std::vector<std::string>& supplied) {
  std::vector<CallSite> sites;
  std::set<protocol::SiteId> seen;
  for (const Event& event : program.clean().report.events) {
    if (!event.call_class || !is_among(spec.classes, *event.call_class) || !seen.insert(event.site).second)
      continue;
    std::vector<SourceLine> lines = program.lines_of(event);
    // A call that fails anyway, such as a query that finds work unfinished, cannot show a difference.
    if (event.result != 0 || lines.empty() || is_among(supplied, lines.front().file) ||
        program.is_in_a_library(event)) {
      continue;
    }
    sites.push_back({&event, *event.call_class, std::move(lines)});
  }
  if (sites.size() > most_sites || !program.clean().report.events_complete) {
    throw GraderError(feedback::clauses::too_many_calls);
  }
  return sites;
}

// A macro that evaluates its call again after a failure would meet a real failure again.
void fail_repeats_too(const TracedProgram& program, const Event& failed, protocol::Experiment& experiment,
                      TracedRun& run) {
  const auto is_usual = [&](const Event& event) {
    return std::ranges::count(program.clean().report.events, event.site, &Event::site) > 0;
  };
  while (experiment.failing_sites.size() < most_evaluations) {
    const std::vector<Event>& events = run.report.events;
    const auto last = std::ranges::find(events, experiment.failing_sites.back(), &Event::site);
    if (last == events.end()) return;
    const auto next =
        std::find_if(last + 1, events.end(), [](const Event& event) { return event.call_class.has_value(); });
    if (next == events.end() || next->name != failed.name || is_usual(*next)) return;
    experiment.failing_sites.push_back(next->site);
    run = program.run({experiment}).front();
  }
}

/// Tells a check for one code from no check at all. It changes only the words, so a few sites are enough.
void try_the_usual_errors(const TracedProgram& program, const std::vector<CallSite>& sites,
                          const UsualOutput& usual, const ErrorHandlingSpec& spec,
                          std::vector<Reaction>& reactions) {
  std::vector<std::size_t> missed;
  std::vector<protocol::Experiment> experiments;
  for (std::size_t i = 0; i < sites.size() && missed.size() < most_sites_tried_again; ++i) {
    if (reactions[i] != Reaction::none && reactions[i] != Reaction::late) continue;
    missed.push_back(i);
    experiments.push_back({.failing_sites = {sites[i].event->site}});
  }
  const std::vector<TracedRun> runs = program.run(experiments);
  for (std::size_t i = 0; i < missed.size(); ++i) {
    if (reaction_to(*sites[missed[i]].event, runs[i], program.clean(), usual, spec) == Reaction::in_time)
      reactions[missed[i]] = Reaction::to_one_code;
  }
}

// A helper that hands its error back is right where some caller checks it; then the other callers are at
// fault.
SourceLine line_to_blame(const CallSite& site, const std::vector<const CallSite*>& checked_sites) {
  std::size_t depth = 0;
  for (const CallSite* other : checked_sites) {
    if (other->event->name != site.event->name) continue;
    const auto shared =
        std::mismatch(site.lines.begin(), site.lines.end() - 1, other->lines.begin(), other->lines.end());
    depth = std::max<std::size_t>(depth, shared.first - site.lines.begin());
  }
  return site.lines[depth];
}

}  // namespace

ErrorAudit audit_error_handling(const TracedProgram& program, const ErrorHandlingSpec& spec,
                                const std::vector<std::string>& supplied) {
  const std::vector<CallSite> sites = sites_to_fail(program, spec, supplied);
  std::vector<protocol::Experiment> experiments(sites.size() + 1);
  for (std::size_t i = 0; i < sites.size(); ++i)
    experiments[i] = {.failing_sites = {sites[i].event->site}, .fails_unusually = true};
  std::vector<TracedRun> runs = program.run(experiments);
  for (std::size_t i = 0; i < sites.size(); ++i)
    fail_repeats_too(program, *sites[i].event, experiments[i], runs[i]);
  const UsualOutput usual(program.clean().outcome.output, runs.back().outcome.output);

  ErrorAudit audit;
  std::vector<Reaction> reactions;
  std::vector<const CallSite*> checked_sites;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    reactions.push_back(reaction_to(*sites[i].event, runs[i], program.clean(), usual, spec));
    if (reactions[i] == Reaction::in_time) checked_sites.push_back(&sites[i]);
    audit.noticed.try_emplace(sites[i].call_class, true).first->second &= reactions[i] == Reaction::in_time;
  }
  try_the_usual_errors(program, sites, usual, spec, reactions);
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (reactions[i] == Reaction::in_time) continue;
    Finding finding = feedback::unchecked_call(*sites[i].event, reactions[i], spec.at_once);
    finding.where = line_to_blame(sites[i], checked_sites);
    feedback::add_once(audit.findings, finding);
  }
  return audit;
}

Verdict judge(const ErrorHandlingSpec& spec, const Context& context) {
  const Assignment& assignment = context.assignment;
  const TracedProgram program(context, spec.run);
  if (auto verdict = program.verdict_if_unusable()) return *verdict;
  ErrorAudit audit = audit_error_handling(program, spec, assignment.supplied);
  if (audit.noticed.empty()) return {.findings = {feedback::no_calls_to_check()}};
  std::vector<std::string_view> lost;
  for (const auto& [call_class, noticed] : audit.noticed) {
    const auto kind =
        call_class == CallClass::launch ? FindingKind::unchecked_launch : FindingKind::unchecked_call;
    if (!noticed && !assignment.is_advisory(kind)) lost.push_back(name_of(call_class));
  }
  return {.earned = 1 - static_cast<double>(lost.size()) / static_cast<double>(audit.noticed.size()),
          .note = feedback::notes::unchecked(lost),
          .findings = std::move(audit.findings)};
}

}  // namespace cugrade::checks
