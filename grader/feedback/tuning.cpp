#include "feedback/tuning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "feedback/names.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

using protocol::KernelProfile;
using protocol::Limit;
using protocol::LineProfile;
using protocol::Remedy;
using protocol::Requests;
namespace card = protocol::modelled_card;

constexpr double least_share_worth_a_change = 0.1;
constexpr std::size_t most_changes = 3;

/// With three digits, in the largest of `units` that is no larger. Each is a thousand times the one before.
std::string in_units(double amount, std::initializer_list<const char*> units) {
  const char* const* unit = units.begin();
  for (; amount >= 999.5 && unit + 1 != units.end(); ++unit) amount /= 1000;
  return amount >= 999.5 ? fmt::format("{:.0f} {}", amount, *unit) : fmt::format("{:.3g} {}", amount, *unit);
}

std::string averaged(double total, double count) {
  return fmt::format("{:g}", std::round(10 * total / count) / 10);
}

Requests more_wasteful(const Requests& one, const Requests& other) {
  return one.cost - one.least_cost >= other.cost - other.least_cost ? one : other;
}

std::string occupancy_of(const KernelProfile& kernel) {
  constexpr const char* causes[] = {"", ", as the grid has so few blocks", ", as it holds at most 32 blocks",
                                    ", for lack of registers", ", for lack of shared memory"};
  return fmt::format("A multiprocessor runs {} of its {} warps{}.", kernel.occupancy.warps,
                     card::warps_per_multiprocessor, causes[static_cast<int>(kernel.occupancy.cause)]);
}

/// Fragments and wide accesses need each row to stay aligned.
std::string padding_for(const LineProfile& line, const KernelProfile& kernel) {
  const bool has_fragments = kernel.busy_seconds[static_cast<std::size_t>(Limit::tensor_cores)] > 0;
  const std::uint32_t bytes = has_fragments ? 16 : line.shared_access ? line.shared_access->bytes : 0;
  return bytes > 4 ? fmt::format("{} bytes", bytes) : "one element";
}

Advice advice_on_memory(const protocol::Change& change, const LineProfile& line,
                        const KernelProfile& kernel) {
  const Requests& global = more_wasteful(line.global_loads, line.global_stores);
  const Requests& shared = more_wasteful(line.shared_loads, line.shared_stores);
  switch (change.remedy) {
    case Remedy::coalesce:
      return {
          change, "Coalesce global memory",
          fmt::format("Each request of a warp takes {} sectors of 32 bytes, where {} would hold its data.",
                      averaged(global.cost, global.count), averaged(global.least_cost, global.count)),
          "Let neighbouring threads (threadIdx.x) reach neighbouring elements, and give each field of a "
          "struct an array of its own. If the work forbids that, pass the data through shared memory.",
          line.global_access};
    case Remedy::avoid_bank_conflicts:
      return {change, "Avoid bank conflicts",
              fmt::format(
                  "Each request of a warp takes {} turns at the banks of shared memory, where {} would do.",
                  averaged(shared.cost, shared.count), averaged(shared.least_cost, shared.count)),
              fmt::format("Let neighbouring threads reach neighbouring elements, or make each row of the "
                          "array {} longer.",
                          padding_for(line, kernel)),
              line.shared_access};
    case Remedy::share_tiles:
      return {change, "Keep tiles in shared memory",
              "The same data is loaded from global memory again and again.",
              "Let each block load a tile into shared memory once, and work from there."};
    case Remedy::reuse_registers:
      return {
          change, "Do more with each value from shared memory",
          "The kernel spends its time loading from shared memory, and does little arithmetic for each load.",
          "Let each thread compute more results, so that a value that it has loaded serves several."};
    case Remedy::combine_atomics:
      return {
          change, "Make fewer atomics", "Atomics on the same or nearby addresses take turns.",
          "Combine the values first: in a register, then within the warp or in shared memory. Let each block "
          "update the result once."};
    case Remedy::avoid_local_memory:
      return {change, "Keep arrays out of local memory",
              "An array of the thread's own lies in local memory, which is as slow as global memory.",
              "Index it only with constants or in loops that can be unrolled, or put it in shared memory."};
    default:
      return {change, "Load more at once", "Warps wait for one load from memory before they start the next.",
              "Let each thread start several loads before it uses any: unroll the loop, or load a float4."};
  }
}

Advice advice_on_a_kernel(const protocol::Change& change, const KernelProfile& kernel) {
  const auto found = std::ranges::find(kernel.lines, change.where, &LineProfile::where);
  const LineProfile line = found == kernel.lines.end() ? LineProfile() : *found;
  switch (change.remedy) {
    case Remedy::use_floats:
      return {change, "Compute in float", "This line computes in double, or converts to it.",
              "If float is precise enough, write constants as 0.5f and call sqrtf or powf. pow(x, 2) is in "
              "double too: write x * x."};
    case Remedy::simplify_arithmetic:
      return {change, "Avoid divisions and roots",
              "An exact division, remainder or root takes 10 to 30 instructions.",
              "Move it out of the loop, multiply by a reciprocal, use rsqrtf, or divide by a constant."};
    case Remedy::fill_warps:
      return {change, "Keep whole warps busy",
              fmt::format("Only {} of a warp's 32 lanes work here, and it takes as long as if all did.",
                          averaged(line.active_lanes, std::max(line.instructions, 1.0))),
              "Let neighbouring threads take the same branch, and give a block a multiple of 32 threads."};
    case Remedy::more_blocks:
      return {change, "Launch more threads",
              fmt::format("{} has {} of {}, and the card's {} multiprocessors hold {} threads each.",
                          kernel.name, counted(kernel.blocks, "block"), counted(kernel.threads, "thread"),
                          card::multiprocessors, 32 * card::warps_per_multiprocessor),
              "Share the work among more blocks, each with less to do."};
    case Remedy::longer_blocks:
      return {change, "Give each block more to do",
              fmt::format("{} has {} blocks, and each does little but start and wait for its loads.",
                          kernel.name, kernel.blocks),
              kernel.threads < 128
                  ? "Use blocks of 128 to 512 threads, and let each thread handle several elements."
                  : "Let each thread handle four or more elements, and load them all first."};
    case Remedy::raise_occupancy:
      return {change, "Let more warps run at once",
              fmt::format("In {}: {}", kernel.name, occupancy_of(kernel)),
              kernel.occupancy.cause == protocol::Occupancy::Cause::registers
                  ? "Keep fewer values in each thread, or cap its registers with __launch_bounds__."
                  : "Use less shared memory for each thread."};
    default:
      return advice_on_memory(change, line, kernel);
  }
}

std::vector<Advice> advice_on_the_host(const protocol::Estimate& estimate, bool is_a_whole_program) {
  std::vector<Advice> all;
  constexpr std::uint64_t few_launches = 8;
  if (estimate.launches > few_launches) {
    // The host launches while the card works, so only the longer of the two counts.
    double busy = 0;
    for (const KernelProfile& kernel : estimate.kernels) busy += std::ranges::max(kernel.busy_seconds);
    all.push_back(
        {{Remedy::fewer_launches, {}, std::min(estimate.launching_seconds, estimate.seconds - busy)},
         "Launch less often",
         fmt::format("There are {} launches, and each takes the host several microseconds.",
                     estimate.launches),
         "Let one launch cover the work of many, and wait only when the host needs a result."});
  }
  if (is_a_whole_program) return all;
  all.push_back({{Remedy::fewer_copies, {}, estimate.copying_seconds},
                 "Copy less",
                 "Copies and memsets are part of the timed call.",
                 "Keep the data on the card, and finish the work there."});
  all.push_back({{Remedy::fewer_allocations,
                  {},
                  std::min(estimate.allocating_seconds, estimate.seconds - estimate.kernel_seconds)},
                 "Allocate nothing",
                 "Allocating and freeing are part of the timed call, and take longer than most kernels.",
                 "Use a __device__ array, or allocate once and keep the buffer."});
  return all;
}

}  // namespace

std::string length_of_time(double seconds) { return in_units(seconds * 1e6, {"us", "ms", "s"}); }

std::string amount_of_bytes(double bytes) { return in_units(bytes, {"bytes", "kB", "MB", "GB", "TB"}); }

std::string_view limit_name(Limit limit) {
  constexpr std::string_view names[protocol::limit_count] = {"issuing instructions",
                                                             "integer arithmetic",
                                                             "special functions",
                                                             "arithmetic in double",
                                                             "tensor cores",
                                                             "shared memory and L1",
                                                             "barriers",
                                                             "the link to L2",
                                                             "the L2 cache",
                                                             "DRAM",
                                                             "atomics that take turns",
                                                             "starting blocks",
                                                             "latency"};
  return names[static_cast<std::size_t>(limit)];
}

Limit tightest_limit(const KernelProfile& kernel) {
  return static_cast<Limit>(std::ranges::max_element(kernel.busy_seconds) - kernel.busy_seconds.begin());
}

std::string launches_of(const KernelProfile& kernel) {
  return fmt::format(
      "{} of {} of {}",
      kernel.launches == 1 ? "1 launch" : fmt::format("{} launches, the longest", kernel.launches),
      counted(kernel.blocks, "block"), counted(kernel.threads, "thread"));
}

std::vector<std::string> summary_of(const KernelProfile& kernel) {
  const Limit limit = tightest_limit(kernel);
  const double share = std::min(1.0, std::ranges::max(kernel.busy_seconds) / kernel.seconds);
  return {fmt::format("Limited most by {}, which alone would take {:.0f}% of this time.", limit_name(limit),
                      100 * share),
          fmt::format("{} A thread has {} registers, and a block {} of shared memory.", occupancy_of(kernel),
                      kernel.registers, amount_of_bytes(static_cast<double>(kernel.shared_bytes))),
          fmt::format(
              "It moves {} through DRAM at {:.0f}% of the card's rate, and computes at {:.0f}% of its peak "
              "for plain floats.",
              amount_of_bytes(kernel.dram_bytes),
              100 * kernel.dram_bytes / kernel.seconds / card::dram_bytes_per_second,
              100 * kernel.flops / kernel.seconds / card::flops)};
}

std::string per_request(const Requests& loads, const Requests& stores) {
  std::string text;
  for (const auto& [name, requests] : {std::pair{"load", loads}, std::pair{"store", stores}}) {
    if (requests.count == 0) continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, averaged(requests.cost, requests.count));
    if (requests.cost > 1.3 * requests.least_cost)
      text += fmt::format(" ({} would do)", averaged(requests.least_cost, requests.count));
  }
  return text;
}

std::string caption_of(const protocol::WarpAccess& access) {
  const auto [x, y, z] = access.block;
  const std::string cost =
      access.is_shared ? counted(access.cost, "turn") + " at the banks" : counted(access.cost, "sector");
  return fmt::format("Warp {} of block ({}, {}{}) {} {} in {}, {}.", access.warp, x, y,
                     z == 0 ? "" : fmt::format(", {}", z), access.is_store ? "writes" : "reads",
                     buffer_name(access.buffer), cost,
                     access.cost > access.least_cost ? fmt::format("where {} would do", access.least_cost)
                                                     : "which is the fewest");
}

std::string place_of_lane(const protocol::WarpAccess& access, unsigned lane) {
  const fact::Element element{
      access.buffer, static_cast<std::int64_t>(access.offsets.at(lane)),
      std::min(access.bytes, static_cast<std::uint32_t>(access.buffer.declared.element_size))};
  return indices_of(element).empty() ? fmt::format("byte {}", element.offset) : element_name(element);
}

std::vector<Advice> advice_on(const protocol::Estimate& estimate, bool is_a_whole_program) {
  std::vector<Advice> all = advice_on_the_host(estimate, is_a_whole_program);
  for (const KernelProfile& kernel : estimate.kernels) {
    for (const protocol::Change& change : kernel.changes) all.push_back(advice_on_a_kernel(change, kernel));
  }
  const double whole = is_a_whole_program ? estimate.kernel_seconds : estimate.seconds;
  std::erase_if(all, [&](const Advice& advice) {
    return !(advice.change.seconds_saved >= least_share_worth_a_change * whole);
  });
  std::ranges::stable_sort(all, std::greater(),
                           [](const Advice& advice) { return advice.change.seconds_saved; });
  // What gains far less than the first change is better looked at after it.
  const double best = all.empty() ? 0 : all.front().change.seconds_saved;
  std::erase_if(all, [&](const Advice& advice) { return advice.change.seconds_saved < best / 2; });
  all.resize(std::min(all.size(), most_changes));
  return all;
}

std::string caveats_of(const protocol::Estimate& estimate, bool is_a_whole_program) {
  std::string text;
  if (estimate.launches == 0) return "No kernel was launched, so there is nothing to estimate.";
  if (estimate.is_rough)
    text += "Some of the work could not be sampled, as a library's cannot, so its time is a guess. ";
  if (is_a_whole_program && estimate.launches_cut_short > 0) {
    text += fmt::format(
        "{} of the launches {} only sampled, so the program's own results are wrong. --whole runs all of it.",
        estimate.launches_cut_short,
        estimate.launches_cut_short == 1 ? "was long and was" : "were long and were");
  }
  return std::string(trimmed(text));
}

std::string estimated_speed(double seconds, std::optional<double> ratio, double full_marks_ratio) {
  if (!ratio) return fmt::format("An {} would take about {}.", card::name, length_of_time(seconds));
  return fmt::format("The estimate is {:.2f} times the reference's time, and full marks need {:g}.{}", *ratio,
                     full_marks_ratio, *ratio > full_marks_ratio ? " 'cugrade profile' says why." : "");
}

}  // namespace cugrade::feedback
