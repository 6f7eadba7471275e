#include "device/omission.hpp"

#include <algorithm>

#include "emulator/ptx/outline.hpp"

namespace cugrade::device {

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

std::string without(Technique technique, std::string ptx) {
  using Kind = emulator::Lexer::Kind;
  const std::string whole = ptx;
  const auto offset_of = [&](std::string_view token) { return token.data() - whole.data(); };
  for (const auto& [name, function] : emulator::read_outline(whole).functions) {
    if (!function.has_body) continue;
    for (emulator::Lexer lexer(whole, function.body); lexer.kind() != Kind::end;) {
      const auto start = offset_of(lexer.peek());
      if (lexer.accept("@")) {
        lexer.accept("!");
        lexer.next();
      }
      const std::string_view rest = std::string_view(whole).substr(offset_of(lexer.peek()));
      if (lexer.kind() == Kind::word && belongs_to(technique, rest.substr(0, rest.find_first_of(" \t\n;")))) {
        const auto end = std::min(whole.find(';', start), whole.size() - 1) + 1;
        std::replace_if(
            ptx.begin() + start, ptx.begin() + end, [](char letter) { return letter != '\n'; }, ' ');
      }
      lexer.next();
    }
  }
  return ptx;
}

}  // namespace cugrade::device
