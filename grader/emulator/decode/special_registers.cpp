#include "emulator/decode/statement.hpp"

namespace cugrade::emulator {
namespace {

/// Reads a register that is the same in all of a warp's lanes. `axis` is 0 to 2 for .x to .z.
using Uniform = u32 (*)(const Warp& warp, unsigned axis);

u32 along(const Dim3& shape, unsigned axis) { return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z; }

u32 total_shared_size(const Warp& warp, unsigned) {
  return warp.run->kernel.static_shared_bytes + warp.run->launch.dynamic_shared_bytes;
}

constexpr std::pair<std::string_view, Uniform> uniform_registers[] = {
    {"%ctaid", [](const Warp& warp, unsigned axis) { return warp.block->coordinates[axis]; }},
    {"%ntid", [](const Warp& warp, unsigned axis) { return along(warp.run->launch.block, axis); }},
    {"%nctaid", [](const Warp& warp, unsigned axis) { return along(warp.run->launch.grid, axis); }},
    {"%warpid", [](const Warp& warp, unsigned) { return warp.index; }},
    {"%smid", [](const Warp& warp, unsigned) -> u32 { return warp.block->index % Device::multiprocessors; }},
    {"%dynamic_smem_size",
     [](const Warp& warp, unsigned) -> u32 { return warp.run->launch.dynamic_shared_bytes; }},
    {"%total_smem_size", total_shared_size},
    {"%envreg1", [](const Warp& warp, unsigned) -> u32 { return warp.run->grid_workspace >> 32; }},
    {"%envreg2", [](const Warp& warp, unsigned) -> u32 { return warp.run->grid_workspace; }},
};

constexpr std::pair<std::string_view, u32> constant_registers[] = {
    {"WARP_SZ", warp_size},
    {"%nwarpid", 64},
    {"%nsmid", Device::multiprocessors},
    // In a launch without clusters, each block is one.
    {"%cluster_ctaid", 0},
    {"%cluster_ctarank", 0},
    {"%cluster_nctaid", 1},
    {"%cluster_nctarank", 1}};

constexpr std::pair<std::string_view, u32 (*)(u32)> lane_registers[] = {
    {"%laneid", [](u32 lane) { return lane; }},
    {"%lanemask_eq", [](u32 lane) { return lane_bit(lane); }},
    {"%lanemask_lt", [](u32 lane) { return lane_bit(lane) - 1; }},
    {"%lanemask_le", [](u32 lane) { return 2 * lane_bit(lane) - 1; }},
    {"%lanemask_ge", [](u32 lane) { return ~(lane_bit(lane) - 1); }},
    {"%lanemask_gt", [](u32 lane) { return ~(2 * lane_bit(lane) - 1); }},
};

struct ReadUniform {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const u32 value = uniform_registers[instruction.immediate].second(warp, instruction.variant);
    write_row(warp.row<u32>(instruction.slots[0]), lanes, [=](unsigned) { return value; });
  }
};

struct ReadThreadIndex {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const Row& indices = warp.run->thread_indices[warp.index][instruction.variant];
    write_row(warp.row<u32>(instruction.slots[0]), lanes, [&](unsigned lane) { return indices.lanes[lane]; });
  }
};

void read_lane_register(Warp& warp, const Instruction& instruction, Lanes lanes) {
  static constexpr auto rows = [] {
    std::array<Row, std::size(lane_registers)> all;
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (unsigned lane = 0; lane < warp_size; ++lane) all[i].lanes[lane] = lane_registers[i].second(lane);
    }
    return all;
  }();
  const Row& values = rows[instruction.immediate];
  write_row(warp.row<u32>(instruction.slots[0]), lanes, [&](unsigned lane) { return values.lanes[lane]; });
}

/// A cycle is an instruction and a nanosecond. A warp that keeps looking sees time speed up, so that a delay
/// loop of a second does not take a second's instructions.
void read_clock(Warp& warp, const Instruction& instruction, Lanes lanes) {
  constexpr u64 exact_reads = 64;
  Run& run = *warp.run;
  run.require_order();
  run.device.cycles += std::max(++warp.clock_reads, exact_reads) - exact_reads + 1;
  run.device.cycles += run.device.cycles_per_clock_read;
  const u64 now = run.device.cycles + run.outcome.warp_instructions;
  write_row(warp.row<u64>(instruction.slots[0]), lanes,
            [shown = now >> instruction.immediate](unsigned /*lane*/) { return shown; });
}

std::uint8_t read_axis(Lexer& lexer) {
  if (lexer.accept(".y")) return 1;
  if (lexer.accept(".z")) return 2;
  lexer.accept(".x");
  return 0;
}

template <class Table>
std::optional<std::size_t> index_in(const Table& table, std::string_view name) {
  for (std::size_t i = 0; i < std::size(table); ++i) {
    if (table[i].first == name) return i;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Value> special_register(Statement& statement, std::string_view name) {
  const auto read = [&](const Operation& operation, std::uint64_t immediate) {
    const Value value = statement.apply(operation, {});
    statement.last_emitted().immediate = immediate;
    statement.last_emitted().variant = read_axis(statement.body().lexer);
    return value;
  };
  if (name == "%clusterid") name = "%ctaid";
  if (name == "%nclusterid") name = "%nctaid";
  if (name == "%is_explicit_cluster") return statement.constant(0, Width::predicate);
  if (name == "%reserved_smem_offset_1")
    return Value{statement.body().linker.reserved_shared_address(), Width::narrow};
  if (name == "%tid") return read({ForEachLevel<ReadThreadIndex>::handlers}, 0);
  if (const auto index = index_in(uniform_registers, name))
    return read({ForEachLevel<ReadUniform>::handlers}, *index);
  if (const auto index = index_in(lane_registers, name))
    return read({at_every_level(read_lane_register)}, *index);
  if (const auto index = index_in(constant_registers, name)) {
    read_axis(statement.body().lexer);
    return statement.constant(constant_registers[*index].second, Width::narrow);
  }
  if (!name.starts_with("%clock") && !name.starts_with("%globaltimer")) return std::nullopt;
  const Value now = read({at_every_level(read_clock), Width::wide}, name.ends_with("_hi") ? 32 : 0);
  statement.last_emitted().access = {.space = Space::shared, .polls = true};
  return now;
}

}  // namespace cugrade::emulator
