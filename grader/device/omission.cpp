#include "device/omission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "emulator/ptx/outline.hpp"

namespace cugrade::device {
namespace {

/// Of a technique that is a kind of memory; empty for any other.
std::string_view space_of(Technique technique) {
  return technique == Technique::shared_memory     ? ".shared"
         : technique == Technique::constant_memory ? ".const"
                                                   : "";
}

bool may_point_to(Technique technique, std::string_view opcode) {
  const auto is_named = [&](std::string_view space) { return opcode.find(space) != std::string_view::npos; };
  return std::ranges::none_of(std::array{".global", ".shared", ".local", ".const", ".param"}, is_named) &&
         !belongs_to(technique, opcode) &&
         belongs_to(technique, fmt::format("{}{}", opcode, space_of(technique)));
}

/// Runs the instruction only in lanes whose pointer leads elsewhere. `guard` is its own, as in "!%p1".
std::string unless_it_points_to(Technique technique, std::string_view guard, std::string_view instruction) {
  const std::string_view address = instruction.substr(instruction.find('[') + 1);
  const std::string_view pointer = address.substr(0, address.find_first_of("+]"));
  return fmt::format(
      "{{ .reg .pred %elsewhere; isspacep{} %elsewhere, {}; not.pred %elsewhere, %elsewhere; {}"
      "@%elsewhere {} }}",
      space_of(technique), pointer,
      guard.empty() ? "" : fmt::format("and.pred %elsewhere, %elsewhere, {}; ", guard), instruction);
}

}  // namespace

bool belongs_to(Technique technique, std::string_view opcode) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> beginnings) {
    return std::ranges::any_of(beginnings, [&](std::string_view name) { return opcode.starts_with(name); });
  };
  const auto has = [&](std::string_view part) { return opcode.find(part) != std::string_view::npos; };
  if (technique == Technique::shared_memory)
    return is_one_of({"ldmatrix."}) || (is_one_of({"ld.", "wmma.load.", "atom."}) && has(".shared"));
  if (technique == Technique::constant_memory) return is_one_of({"ld."}) && has(".const");
  if (technique == Technique::textures) return is_one_of({"tex.", "tld4.", "suld."});
  if (technique == Technique::atomics) return is_one_of({"atom.", "red."});
  if (technique == Technique::shuffles) return is_one_of({"shfl.", "redux."});
  return technique == Technique::tensor_cores && is_one_of({"mma.", "wmma.mma."});
}

bool can_be_left_out(Technique technique, std::string_view opcode) {
  return belongs_to(technique, opcode) || may_point_to(technique, opcode);
}

std::string without(Technique technique, std::string_view ptx) {
  using Kind = emulator::Lexer::Kind;
  const auto offset_of = [&](std::string_view token) {
    return static_cast<std::size_t>(token.data() - ptx.data());
  };
  // By where each statement starts: its end, and what takes its place on as many lines.
  std::map<std::size_t, std::pair<std::size_t, std::string>> edits;
  for (const auto& [name, function] : emulator::read_outline(ptx).functions) {
    if (!function.has_body) continue;
    for (emulator::Lexer lexer(ptx, function.body); lexer.kind() != Kind::end; lexer.next()) {
      const std::size_t start = offset_of(lexer.peek());
      std::string guard;
      if (lexer.accept("@")) {
        if (lexer.accept("!")) guard = "!";
        guard += lexer.peek();
        lexer.next();
      }
      if (lexer.kind() != Kind::word) continue;
      const std::size_t first = offset_of(lexer.peek());
      const std::string_view opcode = ptx.substr(first, ptx.find_first_of(" \t\n;", first) - first);
      if (!can_be_left_out(technique, opcode)) continue;
      const std::size_t end = std::min(ptx.find(';', first), ptx.size() - 1) + 1;
      const std::string_view instruction = ptx.substr(first, end - first);
      edits[start] = {end, belongs_to(technique, opcode)
                               ? std::string(std::ranges::count(instruction, '\n'), '\n')
                               : unless_it_points_to(technique, guard, instruction)};
    }
  }
  std::string edited;
  std::size_t done = 0;
  for (const auto& [start, edit] : edits) {
    if (start < done) continue;
    edited.append(ptx.substr(done, start - done)).append(edit.second);
    done = edit.first;
  }
  return edited.append(ptx.substr(done));
}

}  // namespace cugrade::device
