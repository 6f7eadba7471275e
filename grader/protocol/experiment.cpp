// Each record is one line of JSON. Fields at their defaults are left out, which keeps a long trace small.

#include "protocol/experiment.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

#include "support/errors.hpp"
#include "support/json_keys.hpp"
#include "support/text.hpp"

namespace cugrade::protocol {
namespace experiment_codec {

using json::Json;

struct Format {
  static constexpr bool omits_defaults = true;
};

void visit_keys(auto& keys, Is<Delay> auto& delay) {
  keys("phase", delay.phase);
  keys("seconds", delay.seconds);
  keys("site", delay.site);
}

void visit_keys(auto& keys, Is<Experiment> auto& experiment) {
  keys("seed", experiment.seed);
  keys("instruction_budget", experiment.instruction_budget);
  keys("device_memory_mb", experiment.device_memory_mb);
  keys("check_safety", experiment.check_safety);
  keys("count_efficiency", experiment.count_efficiency);
  keys("skip_kernels", experiment.skip_kernels);
  keys("as_another_card", experiment.as_another_card);
  keys("made_up_seconds", experiment.made_up_seconds);
  keys("trace", experiment.trace);
  keys("failing_sites", experiment.failing_sites);
  keys("delay", experiment.delay);
}

void visit_keys(auto& keys, Is<Event> auto& event) {
  keys("kind", event.kind);
  keys("name", event.name);
  keys("class", event.call_class);
  keys("site", event.site);
  keys("stack", event.stack);
  keys("phases", event.phases);
  keys("output", event.output_bytes);
  keys("result", event.result);
  keys("bytes", event.bytes);
}

void visit_keys(auto& keys, Is<SourceLine> auto& where) {
  keys("file", where.file);
  keys("line", where.line);
}

// The student's process has no say in the rest of a finding, such as whether it is advisory.
void visit_keys(auto& keys, Is<Observation> auto& observation) {
  keys("kind", observation.finding.kind);
  keys("where", observation.finding.where);
  keys("message", observation.finding.message);
  keys("hint", observation.finding.hint);
  keys("detail", observation.finding.detail);
  keys("related", observation.finding.related);
  keys("stack", observation.stack);
  keys("allocation_stack", observation.allocation_stack);
  keys("earlier_stack", observation.earlier_stack);
  keys("is_doubtful", observation.is_doubtful);
}

void visit_keys(auto& keys, Is<LineCounts> auto& counts) {
  keys("kernel", counts.kernel);
  keys("where", counts.where);
  keys("warp_instructions", counts.warp_instructions);
  keys("active_lanes", counts.active_lanes);
  keys("global_load_requests", counts.global_load_requests);
  keys("global_load_sectors", counts.global_load_sectors);
  keys("global_store_requests", counts.global_store_requests);
  keys("global_store_sectors", counts.global_store_sectors);
  keys("ideal_sectors", counts.ideal_sectors);
  keys("shared_requests", counts.shared_requests);
  keys("bank_conflicts", counts.bank_conflicts);
  keys("global_atomics", counts.global_atomics);
  keys("shared_atomics", counts.shared_atomics);
}

void visit_keys(auto& keys, Is<RuntimeReport> auto& report) {
  keys("events", report.events);
  keys("events_complete", report.events_complete);
  keys("observations", report.observations);
  keys("counts", report.counts);
  keys("warp_instructions", report.warp_instructions);
  keys("launches", report.launches);
  keys("stop", report.stop);
  keys("is_whole", report.is_whole);
  keys("stopped_launch_instructions", report.stopped_launch_instructions);
}

template <class Record>
std::string to_line(const Record& record) {
  return json::Writer<Format>::encode(record).dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

template <class Record>
std::optional<Record> from_line(std::string_view line) {
  // Bounds the memory that one forged line can cost its reader.
  if (line.size() > longest_record || !line.starts_with('{')) return std::nullopt;
  const Json parsed = Json::parse(line, nullptr, false);
  if (parsed.is_discarded()) return std::nullopt;
  try {
    Record record;
    json::Reader<Format>::decode(parsed, record);
    return record;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

/// Returns false if not all of `more` fitted.
template <class Item>
bool append(std::vector<Item>& all, std::vector<Item>& more) {
  const std::size_t taken = std::min(more.size(), longest_list - all.size());
  std::move(more.begin(), more.begin() + taken, std::back_inserter(all));
  return taken == more.size();
}

static void add_without_wrapping(std::uint64_t& total, std::uint64_t more) {
  total += std::min(more, std::numeric_limits<std::uint64_t>::max() - total);
}

}  // namespace experiment_codec

std::string encode(const Experiment& experiment) { return experiment_codec::to_line(experiment); }

Experiment decode_experiment(std::string_view text) {
  const std::optional<Experiment> experiment = experiment_codec::from_line<Experiment>(text);
  if (!experiment) throw GraderError("the experiment is not one that the grader wrote");
  return *experiment;
}

std::string encode(const RuntimeReport& part) { return experiment_codec::to_line(part); }

RuntimeReport decode_report(std::string_view records) {
  using namespace experiment_codec;
  RuntimeReport report;
  for (const std::string_view line : lines_of(records)) {
    std::optional<RuntimeReport> part = from_line<RuntimeReport>(line);
    if (!part) continue;
    if (!append(report.events, part->events) || !part->events_complete) report.events_complete = false;
    append(report.observations, part->observations);
    append(report.counts, part->counts);
    add_without_wrapping(report.warp_instructions, part->warp_instructions);
    add_without_wrapping(report.launches, part->launches);
    add_without_wrapping(report.stopped_launch_instructions, part->stopped_launch_instructions);
    if (part->stop != Stop::none) report.stop = part->stop;
    report.is_whole |= part->is_whole;
  }
  return report;
}

}  // namespace cugrade::protocol
