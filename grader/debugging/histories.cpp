#include "debugging/histories.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "feedback/names.hpp"
#include "feedback/repeats.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::debugging {
namespace {

using Step = History::Step;
using Threads = protocol::Focus::Threads;
using trail::Access;
using trail::Cell;
using Timeline = std::vector<std::pair<trail::Moment, Step>>;

constexpr std::uint32_t lanes_in_a_warp = 32;

const char* verb_for(const Access& access) {
  return access.kind == fact::Access::read    ? "reads"
         : access.kind == fact::Access::write ? "writes"
                                              : "updates";
}

bool is_a_race(const protocol::Fact& fact) { return std::holds_alternative<fact::Race>(fact.what); }

/// Whether the checkers found a race between these two lines, and nothing parts these two accesses.
bool are_racing(const Access& one, const Access& other, const std::vector<protocol::Fact>& facts) {
  const bool is_one_block = one.block == other.block;
  if (one.block.launch != other.block.launch || (!one.writes() && !other.writes()) ||
      (is_one_block && (one.thread == other.thread || one.barriers != other.barriers)))
    return false;
  return std::ranges::any_of(facts, [&](const protocol::Fact& fact) {
    if (!is_a_race(fact)) return false;
    const auto& race = std::get<fact::Race>(fact.what);
    const auto fits = [&](const Access& first, const Access& second) {
      return first.where == fact.where && first.kind == race.access && second.where == race.other_line &&
             second.kind == race.other_access;
    };
    return fits(one, other) || fits(other, one);
  });
}

/// `all` has every access to its cell.
void remark_on(Step& step, const Access& access, const trail::Trail& all, const Following& following) {
  const Atlas& atlas = following.atlas;
  const Access *earlier = nullptr, *later = nullptr, *rival = nullptr;
  for (const Access& other : all.accesses) {
    if (!reaches(other, access.value.cell, access.block)) continue;
    if (rival == nullptr && are_racing(access, other, following.facts)) rival = &other;
    if (other.writes() && other.value.moment < access.value.moment) earlier = &other;
    if (other.writes() && other.value.moment > access.value.moment && later == nullptr) later = &other;
  }
  const auto overwrites_it = [&](const trail::Transfer& transfer) {
    return transfer.moment > earlier->value.moment && transfer.moment < access.value.moment &&
           access.value.cell.address - transfer.to < transfer.size;
  };
  if (rival != nullptr) {
    step.remark = fmt::format("race: {} {} it at {}", atlas.thread_name(*rival), verb_for(*rival),
                              line_name(rival->where));
    step.is_alarming = true;
  } else if (access.writes() || !all.has_all_accesses) {
    return;
  } else if (earlier != nullptr && earlier->contradicts(access.value)) {
    step.is_alarming = earlier->is_asynchronous;
    if (step.is_alarming)
      step.remark = fmt::format("the copy at {} has not arrived", line_name(earlier->where));
  } else if (earlier != nullptr && std::ranges::none_of(all.transfers, overwrites_it)) {
    const bool is_own = earlier->block == access.block && earlier->thread == access.thread;
    step.remark = fmt::format("{} wrote it at {}", is_own ? "this thread" : atlas.thread_name(*earlier),
                              line_name(earlier->where));
    if (earlier->block.launch != access.block.launch)
      step.remark += fmt::format(", in launch {}", earlier->block.launch + 1);
  } else if (access.value.is_garbage) {
    step.remark = later == nullptr ? "nothing writes it"
                                   : fmt::format("{} writes it later, at {}", atlas.thread_name(*later),
                                                 line_name(later->where));
  }
}

Step step_for(const Access& access, const trail::Trail& all, const Following& following) {
  const Atlas& atlas = following.atlas;
  const std::uint32_t launch = access.block.launch;
  Step step{.where = access.where,
            .deed = access.is_asynchronous ? "copy to"
                    : access.writes()      ? "write"
                                           : "read",
            .element = atlas.name_of(access.value.cell, launch),
            .value = "= " + atlas.text_of(access.value, launch),
            .is_alarming = access.value.is_garbage};
  if (access.kind == fact::Access::atomic) {
    step.deed = access.operation;
    step.value = "with " + atlas.operand_of(access);
    if (access.value.is_garbage) step.value += ", giving garbage";
  }
  if (const std::string sources = atlas.sources_of(access); !sources.empty()) step.remark = "from " + sources;
  if (const NamedArray* array = atlas.array_at(access.value.cell, launch);
      array == nullptr || !array->holds(access.value.cell)) {
    step.remark = array == nullptr
                      ? "outside every array"
                      : fmt::format("outside {}, which has {}", feedback::buffer_name(array->buffer),
                                    feedback::extent_of(array->buffer));
    step.is_alarming = true;
    return step;
  }
  remark_on(step, access, all, following);
  return step;
}

History in_order(std::string title, Timeline timeline, bool is_whole, std::size_t most_steps) {
  std::ranges::stable_sort(timeline, {}, &Timeline::value_type::first);
  History history{std::move(title), {}, !is_whole || timeline.size() > most_steps};
  timeline.resize(std::min(timeline.size(), most_steps));
  for (auto& [moment, step] : timeline) history.steps.push_back(std::move(step));
  return history;
}

struct Subscripted {
  std::string name;
  std::vector<std::uint64_t> indices;
};

Subscripted read_element(std::string_view spelling) {
  const std::string text = without_spaces(spelling);
  Subscripted element{text.substr(0, text.find('['))};
  const char* const end = text.data() + text.size();
  for (const char* at = text.data() + element.name.size(); at != end; ++at) {
    const auto [after, error] = std::from_chars(at + 1, end, element.indices.emplace_back());
    if (*at != '[' || error != std::errc() || after == end || *after != ']')
      throw InputError(fmt::format(
          "--element {}: write it as in 'out[2]' or 'tile[1][0]', with numbers from 0", spelling));
    at = after;
  }
  return element;
}

/// One index will do for a matrix too, as in the student's own code.
Cell cell_in(const NamedArray& array, const Subscripted& element, std::string_view spelling) {
  const fact::Declared& declared = array.buffer.declared;
  const bool is_flat = element.indices.size() <= 1;
  bool fits = is_flat || element.indices.size() == declared.dimensions.size();
  std::uint64_t index = 0;
  for (std::size_t i = 0; fits && i < element.indices.size(); ++i) {
    fits = element.indices[i] < (i == 0 ? array.buffer.size : declared.dimensions[i]);
    index = (i == 0 ? 0 : index * declared.dimensions[i]) + element.indices[i];
  }
  const Cell cell{array.is_shared, array.address + array.buffer.start + index * declared.element_size,
                  static_cast<std::uint32_t>(declared.element_size)};
  if (fits && cell.size > 0 && array.holds(cell)) return cell;
  throw InputError(
      fmt::format("--element {}: {} has {}", spelling, declared.name, feedback::extent_of(array.buffer)));
}

/// A buffer on the host stands for the device memory that it was copied from, or else to.
Cell on_the_device(Cell cell, const Following& following) {
  if (following.atlas.is_known_to_the_device(cell.address)) return cell;
  const trail::Trail& outline = following.replays.outline();
  std::optional<std::uint64_t> twin;
  for (const trail::Transfer& copy : outline.transfers) {
    if (copy.moment < outline.calls.back().moment) continue;
    if (cell.address - copy.to < copy.size) twin = copy.from + (cell.address - copy.to);
    if (cell.address - copy.from < copy.size && !twin) twin = copy.to + (cell.address - copy.from);
  }
  return {false, twin.value_or(cell.address), cell.size};
}

Cell find_element(const Following& following, std::string_view spelling, trail::BlockOfLaunch& block) {
  const Subscripted element = read_element(spelling);
  std::vector<std::string> known;
  const auto is_meant = [&](const NamedArray& array) {
    if (!array.buffer.declared.name.empty()) feedback::add_once(known, array.buffer.declared.name);
    return array.buffer.declared.name == element.name && !element.name.empty();
  };
  for (const auto& [index, array] : following.atlas.arguments()) {
    if (is_meant(array)) return on_the_device(cell_in(array, element, spelling), following);
  }
  const std::size_t launches = following.replays.outline().launches.size();
  for (std::size_t i = 0; i < std::min<std::size_t>(launches, 100); ++i) {
    const std::uint32_t launch = (block.launch + i) % launches;
    for (const NamedArray& array : following.atlas.arrays_of(launch)) {
      if (!is_meant(array)) continue;
      if (i > 0) block = {launch, 0};
      return cell_in(array, element, spelling);
    }
  }
  throw InputError(
      fmt::format("--element {}: no array in global or shared memory is called '{}'; there are: {}", spelling,
                  element.name, known.empty() ? "none" : listed(known, 12)));
}

void add_transfers(Timeline& timeline, const Cell& cell, const Following& following) {
  for (const trail::Transfer& transfer : following.replays.outline().transfers) {
    const bool is_target = cell.address - transfer.to < transfer.size;
    if (cell.is_shared || (!is_target && cell.address - transfer.from >= transfer.size)) continue;
    const char* const deeds[] = {"a copy writes it", "a memset writes it", "a library call writes it"};
    std::string deed = is_target ? deeds[static_cast<int>(transfer.kind)] : "a copy reads it";
    if (transfer.stack.empty()) deed = is_target ? "the test sets it" : "the test reads it";
    timeline.emplace_back(transfer.moment,
                          Step{.where = following.atlas.line_of(transfer.stack), .deed = deed});
  }
}

}  // namespace

History history_of_a_thread(const Following& following, const trail::BlockOfLaunch& block,
                            std::uint32_t thread) {
  const auto most = static_cast<std::uint32_t>(following.most_steps + 1);
  const trail::Trail& own = following.replays.with({Threads::one, block, thread, {}, false, most});
  std::vector<Access> accesses;
  protocol::Focus others{.block = block,
                         .only_their_writes = std::ranges::none_of(following.facts, is_a_race),
                         .most_accesses = 100'000};
  for (const Access& access : own.accesses) {
    if (access.block != block || access.thread != thread || accesses.size() == most) continue;
    accesses.push_back(access);
    others.cells.push_back(access.value.cell);
  }
  const trail::Trail& all = accesses.empty() ? own : following.replays.with(others);
  Timeline timeline;
  for (const Access& access : accesses)
    timeline.emplace_back(access.value.moment, step_for(access, all, following));
  for (const trail::Arrival& arrival : own.arrivals) {
    if (arrival.block == block && arrival.warp == thread / lanes_in_a_warp &&
        (arrival.lanes >> thread % lanes_in_a_warp & 1) != 0)
      timeline.emplace_back(arrival.moment, Step{.where = arrival.where, .deed = "waits at the barrier"});
  }
  const std::vector<trail::Launch>& launches = following.replays.outline().launches;
  return in_order(
      fmt::format("What {} did in {}{}", feedback::thread_name(following.atlas.thread_of(block, thread)),
                  launches.at(block.launch).kernel,
                  launches.size() > 1 ? fmt::format(", launch {}", block.launch + 1) : ""),
      std::move(timeline), own.has_all_accesses, following.most_steps);
}

History history_of_an_element(const Following& following, std::string_view spelling,
                              trail::BlockOfLaunch block) {
  const Cell cell = find_element(following, spelling, block);
  const trail::Trail& all = following.replays.with({.block = block, .cells = {cell}});
  const std::vector<trail::Launch>& launches = following.replays.outline().launches;
  Timeline timeline;
  const Access* previous = nullptr;
  for (const Access& access : all.accesses) {
    if (!reaches(access, cell, block) || timeline.size() > following.most_steps) continue;
    const std::uint32_t launch = access.block.launch;
    if (launches.size() > 1 && (previous == nullptr || previous->block.launch != launch)) {
      timeline.emplace_back(
          launches[launch].moment,
          Step{.where = following.atlas.line_of(launches[launch].stack),
               .deed = fmt::format("launch {}, of {}", launch + 1, launches[launch].kernel)});
    } else if (previous != nullptr && previous->block == access.block &&
               previous->barriers != access.barriers) {
      timeline.emplace_back(access.value.moment, Step{.deed = "the block passes a barrier"});
    }
    timeline.emplace_back(access.value.moment, step_for(access, all, following)).second.actor =
        following.atlas.thread_name(access);
    previous = &access;
  }
  if (all.has_all_accesses) add_transfers(timeline, cell, following);
  return in_order(fmt::format("What happened to {}", without_spaces(spelling)), std::move(timeline),
                  all.has_all_accesses, following.most_steps);
}

}  // namespace cugrade::debugging
