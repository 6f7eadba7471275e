#include "device/ptx_mutations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <optional>

#include "emulator/module.hpp"
#include "support/text.hpp"

namespace cugrade::device {
namespace {

using protocol::Mutation;
using protocol::MutationKind;

/// An unrolled loop may compare with another constant in each round.
constexpr std::ptrdiff_t most_mutations_at_a_place = 8;

std::vector<std::string_view> pieces_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const std::string_view piece = trimmed(text.substr(0, end)); !piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

struct PtxInstruction {
  /// The whole line, in the module's text.
  std::string_view text;
  std::string_view guard;
  std::string_view opcode;
  /// The opcode, split at its dots.
  std::vector<std::string_view> parts;
  /// Each element of a vector is one.
  std::vector<std::string_view> operands;
  SourceLine where;
  int column = 0;
  /// From a header such as atomicAdd's, inlined at `where`.
  bool is_inlined = false;

  /// The first of these that the opcode has; empty if none.
  std::string_view one_of(std::initializer_list<std::string_view> wanted) const {
    const auto found = std::ranges::find_first_of(parts, wanted);
    return found == parts.end() ? "" : *found;
  }
  bool has(std::initializer_list<std::string_view> wanted) const { return !one_of(wanted).empty(); }
  std::string_view type() const { return parts.back(); }
  bool is_atomic() const { return parts[0] == "atom" || parts[0] == "red"; }
  /// Of a store or an atomic.
  std::size_t address_index() const { return parts[0] == "atom" ? 1 : 0; }
};

void take_apart(std::string_view line, PtxInstruction& instruction) {
  instruction.text = line;
  const auto take_word = [&] {
    line = trimmed(line);
    const std::string_view word = line.substr(0, line.find_first_of(" \t;"));
    line.remove_prefix(word.size());
    return word;
  };
  instruction.guard = trimmed(line).starts_with('@') ? take_word() : "";
  instruction.opcode = take_word();
  instruction.parts = pieces_of(instruction.opcode, ".");
  instruction.operands = pieces_of(line, ",{};");
}

bool is_template_library(std::string_view path) {
  return std::ranges::any_of(std::array{"/cub/", "/thrust/", "/cuda/std/", "/cuda/__"},
                             [&](const char* part) { return path.find(part) != std::string_view::npos; });
}

struct OwnCode {
  SourceLine first_line;
  std::vector<PtxInstruction> instructions;
};

OwnCode own_code_in(std::string_view body, const std::map<std::uint64_t, std::string>& files) {
  const auto path_of = [&](int file) { return files.contains(file) ? files.at(file) : "/"; };
  OwnCode code;
  PtxInstruction next;
  bool is_foreign = true, has_begun = false;
  for (const std::string_view line : lines_of(body)) {
    int file = 0, number = 0, column = 0;
    if (trimmed(line).starts_with(".loc") &&
        std::sscanf(std::string(line).c_str(), " .loc %d %d %d", &file, &number, &column) == 3) {
      next.is_inlined = emulator::is_library_file(path_of(file));
      is_foreign = next.is_inlined && is_template_library(path_of(file));
      if (const std::size_t at = line.find("inlined_at"); next.is_inlined && at != std::string_view::npos)
        std::sscanf(std::string(line.substr(at)).c_str(), "inlined_at %d %d %d", &file, &number, &column);
      if (number != 0 && !emulator::is_library_file(path_of(file))) {
        next.where = {path_of(file), number};
        next.column = column;
      }
      if (!std::exchange(has_begun, true)) code.first_line = next.where;
    } else if (!is_foreign && next.where.line != 0 && std::ranges::count(line, ';') == 1 &&
               trimmed(line).ends_with(';')) {
      take_apart(line, next);
      if (!next.parts.empty() && !next.operands.empty()) code.instructions.push_back(next);
    }
  }
  return code;
}

bool is_bound(const PtxInstruction& instruction) {
  return instruction.parts[0] == "setp" && !instruction.is_inlined && instruction.operands.size() >= 3 &&
         instruction.has({"lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"}) &&
         instruction.has({"s16", "u16", "s32", "u32", "s64", "u64"});
}

std::string_view plain_operation_of(const PtxInstruction& instruction) {
  const bool is_scalar = instruction.operands.size() == instruction.address_index() + 2 &&
                         instruction.has({"s32", "u32", "b32", "f32", "s64", "u64", "b64", "f64"});
  if (!instruction.is_atomic() || !is_scalar) return "";
  return instruction.one_of({"add", "min", "max", "and", "or", "xor", "inc"});
}

bool writes_a_float_result(const PtxInstruction& instruction) {
  return (instruction.parts[0] == "st" || instruction.is_atomic()) && instruction.has({"f32", "f64"}) &&
         !instruction.has({"shared", "local", "param"}) &&
         instruction.operands.size() >= instruction.address_index() + 2;
}

std::vector<Mutation> mutations_of(const PtxInstruction& instruction) {
  std::vector<Mutation> found;
  const auto add = [&](MutationKind kind, int amount = 0, std::string_view operand = "") {
    found.push_back({kind, instruction.where, instruction.column, std::string(operand), amount});
  };
  if ((instruction.parts[0] == "bar" || instruction.parts[0] == "barrier") && instruction.has({"sync"}))
    add(MutationKind::barrier_dropped);
  if (is_bound(instruction)) {
    for (const int step : {1, -1}) add(MutationKind::bound_off_by_one, step, instruction.operands[2]);
  }
  if (!plain_operation_of(instruction).empty()) add(MutationKind::atomic_made_plain);
  if (writes_a_float_result(instruction))
    add(MutationKind::precision_lowered, instruction.has({"f32"}) ? 32 : 64);
  return found;
}

std::string with_moved_bound(const PtxInstruction& comparison, int step) {
  std::vector<std::string_view> operands = comparison.operands;
  const std::string_view bound = std::exchange(operands[2], "%moved");
  return fmt::format("{{ .reg .{0} %moved; add.s{1} %moved, {2}, {3}; {4} {5} {6}; }}", comparison.type(),
                     comparison.type().substr(1), bound, step, comparison.guard, comparison.opcode,
                     fmt::join(operands, ", "));
}

std::string as_load_and_store(const PtxInstruction& atomic) {
  const std::string_view operation = plain_operation_of(atomic);
  const std::string_view address = atomic.operands[atomic.address_index()];
  const std::string_view space = atomic.has({"shared"}) ? ".shared" : atomic.has({"global"}) ? ".global" : "";
  const std::string change =
      operation == "inc"
          ? fmt::format(
                "add.u32 %new, %old, 1; setp.ge.u32 %wraps, %old, {}; selp.u32 %new, 0, %new, %wraps;",
                atomic.operands.back())
          : fmt::format("{}.{} %new, %old, {};", operation, atomic.type(), atomic.operands.back());
  const std::string result =
      atomic.address_index() == 0 || atomic.operands[0] == "_"
          ? ""
          : fmt::format("{} mov.{} {}, %old;", atomic.guard, atomic.type(), atomic.operands[0]);
  return fmt::format(
      "{{ .reg .pred %wraps; .reg .{0} %old, %new; {1} ld{2}.{0} %old, {3}; {4} {1} st{2}.{0} {3}, %new; {5} "
      "}}",
      atomic.type(), atomic.guard, space, address, change, result);
}

// Only results are cut short: rounding each step would wreck the inlined sinf and expf, which any test sees.
std::string with_fewer_digits(const PtxInstruction& write) {
  const auto values = write.operands.begin() + write.address_index() + 1;
  const std::string_view mask = write.has({"f32"}) ? "0xffffe000" : "0xffffffffe0000000";
  std::string steps;
  std::vector<std::string> names;
  for (auto value = values; value != write.operands.end(); ++value) {
    names.push_back(fmt::format("%short_{}", static_cast<char>('a' + names.size())));
    steps += fmt::format(".reg .b{0} {1}; mov.f{0} {1}, {2}; and.b{0} {1}, {1}, {3}; ",
                         write.type().substr(1), names.back(), *value, mask);
  }
  const std::string list = names.size() == 1 ? names[0] : fmt::format("{{{}}}", fmt::join(names, ", "));
  return fmt::format("{{ {}{} {} {}, {}; }}", steps, write.guard, write.opcode,
                     fmt::join(write.operands.begin(), values, ", "), list);
}

std::string replacement_for(const PtxInstruction& instruction, const Mutation& mutation) {
  if (mutation.kind == MutationKind::bound_off_by_one) return with_moved_bound(instruction, mutation.amount);
  if (mutation.kind == MutationKind::atomic_made_plain) return as_load_and_store(instruction);
  if (mutation.kind == MutationKind::precision_lowered) return with_fewer_digits(instruction);
  return "";
}

void add_mutations(const OwnCode& code, std::vector<Mutation>& known) {
  for (const PtxInstruction& instruction : code.instructions) {
    for (Mutation& mutation : mutations_of(instruction)) {
      const auto neighbours = std::ranges::count_if(known, [&](const Mutation& other) {
        return other.kind == mutation.kind && other.where == mutation.where &&
               other.column == mutation.column;
      });
      if (neighbours < most_mutations_at_a_place && std::ranges::count(known, mutation) == 0)
        known.push_back(std::move(mutation));
    }
  }
}

}  // namespace

std::map<std::string, MutableKernel> mutable_kernels_in(std::string_view ptx) {
  const emulator::Outline outline = emulator::read_outline(ptx);
  std::string helpers;
  std::vector<Mutation> in_helpers;
  for (const auto& [name, function] : outline.functions) {
    if (function.is_kernel) continue;
    helpers += function.body;
    add_mutations(own_code_in(function.body, outline.files), in_helpers);
  }
  std::map<std::string, MutableKernel> kernels;
  for (const auto& [name, function] : outline.functions) {
    if (!function.is_kernel) continue;
    const OwnCode code = own_code_in(function.body, outline.files);
    MutableKernel& kernel = kernels[std::string(name)] = {code.first_line, {}, in_helpers};
    add_mutations(code, kernel.mutations);
    const auto reads = [&, body = function.body](const std::string& special) {
      return body.find(special) != std::string_view::npos || helpers.find(special) != std::string::npos;
    };
    for (int axis = 0; axis < 3; ++axis) {
      const char letter = "xyz"[axis];
      kernel.needs_every_block[axis] =
          reads(fmt::format("%ctaid.{}", letter)) && !reads(fmt::format("%nctaid.{}", letter));
    }
  }
  return kernels;
}

std::string mutated(std::string_view ptx, const Mutation& mutation) {
  const emulator::Outline outline = emulator::read_outline(ptx);
  std::map<const char*, PtxInstruction> changed;
  for (const auto& [name, function] : outline.functions) {
    for (const PtxInstruction& instruction : own_code_in(function.body, outline.files).instructions) {
      if (instruction.where == mutation.where && std::ranges::count(mutations_of(instruction), mutation) > 0)
        changed[instruction.text.data()] = instruction;
    }
  }
  std::string text;
  const char* rest = ptx.data();
  for (const auto& [start, instruction] : changed) {
    text.append(rest, start).append(replacement_for(instruction, mutation));
    rest = start + instruction.text.size();
  }
  return text.append(rest, ptx.data() + ptx.size());
}

}  // namespace cugrade::device
