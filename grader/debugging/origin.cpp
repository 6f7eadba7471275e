#include "debugging/origin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <limits>
#include <set>

#include "support/text.hpp"

namespace cugrade::debugging {
namespace {

using trail::Access;
using trail::Cell;
using trail::Moment;
using trail::Transfer;

/// How many writes by kernels, and how many copies, a value is followed back through.
constexpr int most_writes = 3;
constexpr int most_copies = 4;
constexpr Moment the_end = std::numeric_limits<Moment>::max();

std::string capitalised(std::string text) {
  text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

/// The last of those before `moment`.
const Access* last_before(const std::vector<Access>& writes, Moment moment) {
  const auto end =
      std::ranges::partition_point(writes, [&](const Access& write) { return write.value.moment < moment; });
  return end == writes.begin() ? nullptr : &*std::prev(end);
}

class Detective {
 public:
  Detective(Replays& replays, const Atlas& atlas) : replays_(replays), atlas_(atlas) {}

  Origin explain(const testkit::ShownComparison& shown) {
    const std::size_t field = shown.marks.find_first_not_of(testkit::mark::right);
    const std::size_t size = shown.field.size, element = field / shown.fields_per_element;
    std::memcpy(&found_, &shown.found[field * size], std::min(size, sizeof found_));
    if (!shown.argument) {
      if (shown.indices.empty()) explain_download(shown.found.size(), field * size, size);
      return origin_;
    }
    const auto argument = atlas_.arguments().find(*shown.argument);
    if (argument == atlas_.arguments().end()) {
      if (shown.is_scalar) explain_result(size);
      return origin_;
    }
    const NamedArray& array = argument->second;
    const std::size_t index = shown.indices.empty() ? element : shown.indices[element];
    const Cell cell{
        false, array.address + (index * shown.fields_per_element + field % shown.fields_per_element) * size,
        static_cast<std::uint32_t>(size)};
    name_ = name_in(array, {false, array.address + index * array.type.size, std::uint32_t(array.type.size)});
    if (atlas_.is_known_to_the_device(cell.address)) {
      explain_on_device(cell, the_end, most_copies);
    } else {
      explain_on_host(array, cell, shown.marks[field] == testkit::mark::unwritten);
    }
    return origin_;
  }

 private:
  template <class... Values>
  void say(fmt::format_string<Values...> pattern, Values&&... values) {
    origin_.sentences.push_back(fmt::format(pattern, std::forward<Values>(values)...));
  }

  std::string line_of(const Transfer& transfer) const { return line_name(atlas_.line_of(transfer.stack)); }
  Moment start_of_the_call() const {
    const std::vector<trail::Call>& calls = replays_.outline().calls;
    return calls.empty() ? 0 : calls.back().moment;
  }

  const Transfer* last_transfer(Moment after, Moment before, const auto& suits) const {
    const Transfer* last = nullptr;
    for (const Transfer& transfer : replays_.outline().transfers) {
      if (transfer.moment > after && transfer.moment < before && suits(transfer)) last = &transfer;
    }
    return last;
  }
  const Transfer* last_transfer_to(const Cell& cell, Moment after, Moment before) const {
    return last_transfer(
        after, before, [&](const Transfer& transfer) { return cell.address - transfer.to < transfer.size; });
  }

  // A returned number has no address, so it is known by its value.
  void explain_result(std::uint32_t size) {
    const Transfer* copy = last_transfer(start_of_the_call(), the_end, [&](const Transfer& transfer) {
      return transfer.size == size && transfer.bits == found_ && atlas_.is_known_to_the_device(transfer.from);
    });
    if (copy == nullptr) return;
    name_ = "it";
    say("{} copied that value from the device.", capitalised(line_of(*copy)));
    explain_on_device({false, copy->from, size}, copy->moment, most_copies);
  }

  // A program's result is known by its size, and among several of one size by the wrong value itself.
  void explain_download(std::size_t bytes, std::size_t offset, std::uint32_t size) {
    std::vector<const Transfer*> copies;
    for (const Transfer& copy : replays_.outline().transfers) {
      if (copy.size == bytes && atlas_.is_known_to_the_device(copy.from)) copies.push_back(&copy);
    }
    if (copies.size() > most_copies) copies.erase(copies.begin(), copies.end() - most_copies);
    if (copies.size() > 1) {
      std::erase_if(copies, [&](const Transfer* copy) {
        const Cell cell{false, copy->from + offset, size};
        const std::vector<Access> writes =
            replays_.writes_to(cell, std::nullopt).value_or(std::vector<Access>());
        const Access* write = last_before(writes, copy->moment);
        return write == nullptr || write->value.cell != cell || write->value.bits != found_;
      });
    }
    if (copies.size() != 1) return;
    name_ = "it";
    follow_copy(*copies.front(), {false, copies.front()->to + offset, size}, most_copies);
  }

  void explain_on_host(const NamedArray& array, const Cell& cell, bool is_unwritten) {
    const Transfer* copy = last_transfer_to(cell, start_of_the_call(), the_end);
    if (copy != nullptr) return follow_copy(*copy, cell, most_copies);
    const Transfer* partial = last_transfer(start_of_the_call(), the_end, [&](const Transfer& transfer) {
      return transfer.to - array.address < array.buffer.size;
    });
    if (!is_unwritten) {
      say("No copy from the device reached {}, so it holds what host code left there.", name_);
    } else if (partial == nullptr) {
      say("{} was never copied back: no copy has {} as its destination.", name_, array.buffer.declared.name);
    } else {
      say("{} was never copied back. The copy at {} moves {}, and {} has {}.", name_, line_of(*partial),
          counted(partial->size, "byte"), array.buffer.declared.name, array.buffer.size);
    }
  }

  void follow_copy(const Transfer& copy, const Cell& cell, int copies_left) {
    if (cell.address + cell.size > copy.to + copy.size)
      return say("The copy at {} ends inside {}: it moves {}.", line_of(copy), name_,
                 counted(copy.size, "byte"));
    if (!atlas_.is_known_to_the_device(copy.from))
      return say("No thread wrote {}. It holds what {} copied there from the host.", name_, line_of(copy));
    say("{} copied {} from the device.", capitalised(line_of(copy)), name_);
    name_ = "it";
    if (copies_left > 0)
      explain_on_device({false, copy.from + (cell.address - copy.to), cell.size}, copy.moment,
                        copies_left - 1);
  }

  void explain_on_device(const Cell& cell, Moment before, int copies_left) {
    const auto writes = replays_.writes_to(cell, std::nullopt);
    if (!writes) return say("Threads wrote {} more often than can be followed.", name_);
    const Access* write = last_before(*writes, before);
    const Transfer* transfer = last_transfer_to(cell, write != nullptr ? write->value.moment : 0, before);
    if (transfer != nullptr && !transfer->stack.empty()) {
      if (transfer->kind == Transfer::Kind::copy) return follow_copy(*transfer, cell, copies_left);
      if (transfer->kind == Transfer::Kind::library)
        return say("The library call at {} wrote {}.", line_of(*transfer), name_);
      return say("No thread wrote {} after the memset at {}.", name_, line_of(*transfer));
    }
    if (write != nullptr) return explain_last_write(*writes, *write, cell);
    if (!writes->empty()) {
      say("No thread had written it by then: {} does so only later, at {}.",
          atlas_.thread_name(writes->front()), line_name(writes->front().where));
    } else {
      say("No thread wrote {}{}.", name_, replays_.outline().launches.empty() ? ": no kernel ran" : "");
    }
  }

  /// The same write, from a replay that followed the values of its block.
  Access with_sources(const Access& write) {
    for (const Access& again :
         replays_.writes_to(write.value.cell, write.block).value_or(std::vector<Access>())) {
      if (again.value.moment == write.value.moment && again.thread == write.thread) return again;
    }
    return write;
  }

  void explain_last_write(const std::vector<Access>& writes, const Access& last, const Cell& cell) {
    const Access write = origin_.writer.emplace(with_sources(last));
    if (write.contradicts({cell, found_})) say("Host code changed {} after the kernel. Before that:", name_);
    std::set<std::pair<std::uint64_t, std::uint32_t>> threads;
    for (const Access& other : writes) {
      if (other.block.launch == write.block.launch && other.value.moment <= write.value.moment)
        threads.insert({other.block.index, other.thread});
    }
    if (threads.size() > 1) {
      say("{} threads {} {}, and this was the last:", threads.size(),
          write.kind == fact::Access::atomic ? "updated" : "wrote", name_);
    }
    const bool builds_on_garbage = writes.front().kind == fact::Access::atomic &&
                                   writes.front().value.is_garbage &&
                                   std::ranges::none_of(writes.front().sources, &trail::Value::is_garbage);
    explain_write(write, builds_on_garbage ? 0 : most_writes - 1);
    if (builds_on_garbage) say("Nothing had set it before the first {}.", writes.front().operation);
  }

  void explain_write(const Access& write, int writes_left) {
    const std::uint32_t launch = write.block.launch;
    const std::string sources = atlas_.sources_of(write), element = atlas_.name_of(write.value.cell, launch);
    const std::string deed =
        write.kind == fact::Access::atomic
            ? fmt::format("did {} of {} on {}", write.operation, atlas_.operand_of(write), element)
            : fmt::format("wrote {} to {}", atlas_.text_of(write.value, launch), element);
    const auto& launches = replays_.outline().launches;
    say("{}{} {} at {}{}.", capitalised(atlas_.thread_name(write)),
        launches.size() > 1 ? fmt::format(" in launch {}", launch + 1) : "", deed, line_name(write.where),
        sources.empty() ? "" : ", from " + sources);
    const auto garbage = std::ranges::find_if(write.sources, &trail::Value::is_garbage);
    if (writes_left > 0 && garbage != write.sources.end())
      return explain_source(*garbage, write, writes_left);
    if (writes_left > 0 && write.sources.size() == 1)
      explain_source(write.sources.front(), write, writes_left);
  }

  void explain_source(const trail::Value& read, const Access& reader, int writes_left) {
    const std::uint32_t launch = reader.block.launch;
    const std::string name = atlas_.name_of(read.cell, launch);
    const NamedArray* array = atlas_.array_at(read.cell, launch);
    if (array == nullptr || !array->holds(read.cell)) return say("{} is outside its array.", name);
    const auto writes = replays_.writes_to(read.cell, reader.block);
    if (!writes) return;
    const Access* write = last_before(*writes, read.moment);
    const Moment written = write != nullptr ? write->value.moment : 0;
    if (!read.cell.is_shared && last_transfer_to(read.cell, written, read.moment) != nullptr) return;
    if (write != nullptr && write->contradicts(read)) {
      if (write->is_asynchronous) say("The copy to {} at {} had not arrived.", name, line_name(write->where));
      return;
    }
    if (write != nullptr)
      return explain_write(write->block == reader.block ? *write : with_sources(*write), writes_left - 1);
    if (!read.is_garbage) return;
    if (writes->empty()) return say("Nothing wrote {} in this run.", name);
    say("Nothing had written {} yet: {} does so later, at {}.", name, atlas_.thread_name(writes->front()),
        line_name(writes->front().where));
  }

  Replays& replays_;
  const Atlas& atlas_;
  /// What the next sentence calls the wrong element.
  std::string name_;
  /// Its first eight bytes.
  std::uint64_t found_ = 0;
  Origin origin_;
};

}  // namespace

Origin origin_of_the_wrong_value(Replays& replays, const Atlas& atlas) {
  const std::vector<runs::Exchange>& exchanges = replays.transcript().exchanges;
  const trail::Trail& outline = replays.outline();
  if (exchanges.empty() || exchanges.back().comparisons.empty() || !outline.has_all_work) return {};
  const testkit::ShownComparison& last = exchanges.back().comparisons.back();
  const bool can_be_found = exchanges.back().call ? last.argument && !outline.calls.empty() : !last.argument;
  if (last.agrees || last.is_text || !can_be_found) return {};
  return Detective(replays, atlas).explain(last);
}

}  // namespace cugrade::debugging
