#include "device/record.hpp"

#include <bit>
#include <utility>

#include "device/faults.hpp"
#include "protocol/wire.hpp"
#include "support/descriptor.hpp"

namespace cugrade::device {
namespace {

constexpr std::size_t most_facts = 200;
constexpr std::size_t kernels_per_part = 1000;

// Names come from the program's PTX, so they can be of any length.
template <class Value>
void cut_texts_in(Value& value) {
  constexpr std::size_t longest_text = 4000;
  if constexpr (std::is_same_v<Value, std::string>) {
    value.resize(std::min(value.size(), longest_text));
  } else if constexpr (std::is_same_v<Value, SourceLine>) {
    cut_texts_in(value.file);
  } else if constexpr (std::is_same_v<Value, protocol::Fact::What>) {
    std::visit([](auto& what) { cut_texts_in(what); }, value);
  } else if constexpr (protocol::Record<Value>) {
    std::apply([](auto&... member) { (cut_texts_in(member), ...); }, Value::members(value));
  }
}

protocol::Fact cut_short(protocol::Fact fact) {
  cut_texts_in(fact);
  return fact;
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

void Record::add_once(const protocol::Fact& fact) {
  if (causes_.size() < most_facts &&
      causes_.is_first(fact.kind, fact.where.file, fact.where.line, fact.stack, fact.is_doubtful))
    add({.facts = {cut_short(fact)}});
}

void Record::add_fault(const protocol::Fact& fact) { add({.facts = {cut_short(fact)}}); }

void Record::add_stray_write(const protocol::Fact& fact) {
  has_a_stray_write_ = true;
  add({.stray_write = cut_short(fact)});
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
  protocol::RuntimeReport part{.stop = last.reason,
                               .stopped_launch_instructions = last.launch_instructions,
                               .stopped_share_of_blocks = last.share_of_blocks,
                               .is_whole = true};
  if (last.reason != protocol::Stop::none) part.facts = {cut_short(last.fact)};
  write(protocol::encode(part));
}

}  // namespace cugrade::device
