#include "device/record.hpp"

#include <bit>
#include <utility>

#include "device/faults.hpp"
#include "support/descriptor.hpp"

namespace cugrade::device {
namespace {

constexpr std::size_t most_observations = 200;
constexpr std::size_t kernels_per_part = 1000;

// Names and messages come from the program's PTX, so they can be of any length.
protocol::Observation cut_short(protocol::Observation observation) {
  constexpr std::size_t longest_text = 4000;
  Finding& finding = observation.finding;
  for (std::string* text : {&finding.message, &finding.detail, &finding.where.file})
    text->resize(std::min(text->size(), longest_text));
  return observation;
}

}  // namespace

void Record::write(const std::string& part) {
  bytes_ += part.size();
  write_all(file_, part);
}

void Record::add(const protocol::RuntimeReport& part) {
  const std::string bytes = protocol::encode(part);
  // Room is kept for the last part.
  has_overflowed_ |= bytes.size() > protocol::longest_record ||
                     bytes_ + bytes.size() + protocol::longest_record > protocol::longest_report;
  if (!has_overflowed_) write(bytes);
}

void Record::observe(const protocol::Observation& observation) {
  const Finding& finding = observation.finding;
  if (observed_.size() >= most_observations) return;
  if (observed_
          .emplace(finding.kind, finding.where.file, finding.where.line, observation.stack,
                   observation.is_doubtful)
          .second) {
    add({.observations = {cut_short(observation)}});
  }
}

void Record::add_fault(const protocol::Observation& observation) {
  add({.observations = {cut_short(observation)}});
}

// Ever more rarely, so that a run which is killed has some, and a million launches make a short record.
void Record::count_launch(const std::string& listed_name) {
  ++totals_.launches;
  ++totals_.kernels[listed_name];
  if (std::has_single_bit(++launches_) || totals_.kernels.size() >= kernels_per_part) add_totals();
}

void Record::add_totals() { add(std::exchange(totals_, {})); }

void Record::close(const Stopped& stopped) {
  add_totals();
  const Stopped last = has_overflowed_ ? breach_of("its record is too long") : stopped;
  protocol::RuntimeReport part{
      .stop = last.reason, .stopped_launch_instructions = last.launch_instructions, .is_whole = true};
  if (last.reason != protocol::Stop::none) part.observations = {cut_short(last.observation)};
  write(protocol::encode(part));
}

}  // namespace cugrade::device
