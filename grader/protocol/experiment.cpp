#include "protocol/experiment.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

#include "protocol/wire.hpp"
#include "support/errors.hpp"

namespace cugrade::protocol {
namespace {

/// Returns false if not all of `more` fitted.
template <class Item>
bool append(std::vector<Item>& all, std::vector<Item>& more) {
  const std::size_t taken = std::min(more.size(), longest_list - all.size());
  std::move(more.begin(), more.begin() + taken, std::back_inserter(all));
  return taken == more.size();
}

void add_without_wrapping(std::uint64_t& total, std::uint64_t more) {
  total += std::min(more, std::numeric_limits<std::uint64_t>::max() - total);
}

void join(RuntimeReport& report, RuntimeReport& part) {
  if (!append(report.events, part.events) || !part.events_complete) report.events_complete = false;
  append(report.facts, part.facts);
  append(report.suspicions, part.suspicions);
  append(report.uses, part.uses);
  append(report.counts, part.counts);
  append(report.survey, part.survey);
  report.trail += part.trail;
  if (part.estimate) report.estimate = std::move(part.estimate);
  if (part.stray_write) report.stray_write = std::move(part.stray_write);
  if (!part.output_digest.empty()) report.output_digest = part.output_digest;
  add_without_wrapping(report.warp_instructions, part.warp_instructions);
  add_without_wrapping(report.launches, part.launches);
  add_without_wrapping(report.stopped_launch_instructions, part.stopped_launch_instructions);
  if (part.stopped_share_of_blocks > 0) report.stopped_share_of_blocks = part.stopped_share_of_blocks;
  for (const auto& [name, count] : part.kernels) add_without_wrapping(report.kernels[name], count);
  if (part.stop != Stop::none) report.stop = part.stop;
}

}  // namespace

std::string encode(const Experiment& experiment) { return to_wire(experiment); }

Experiment decode_experiment(std::string_view bytes) {
  const std::optional<Experiment> experiment = from_wire<Experiment>(bytes);
  if (!experiment) throw GraderError("the experiment is not one that the grader wrote");
  return *experiment;
}

// As a string, so that one part's lists are bounded by its own size.
std::string encode(const RuntimeReport& part) { return to_wire(to_wire(part)); }

RuntimeReport decode_report(std::string_view parts) {
  RuntimeReport report;
  while (const std::optional<std::string> bytes = take_from_wire<std::string>(parts)) {
    if (bytes->size() > longest_record) break;
    std::optional<RuntimeReport> part = from_wire<RuntimeReport>(*bytes);
    if (!part) break;
    join(report, *part);
    report.is_whole = part->is_whole && parts.empty();
  }
  return report;
}

}  // namespace cugrade::protocol
