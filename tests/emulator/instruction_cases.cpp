// Turns each instruction form into a kernel, with operands.

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <iterator>
#include <map>
#include <random>
#include <sstream>

#include "emulator/execute/floats.hpp"
#include "emulator/instruction_forms.hpp"

namespace cugrade::emulator {
namespace {

using Words = std::vector<std::uint64_t>;

void replace_all(std::string& text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

void expand(const Form& form, int choice, std::vector<Form>& forms) {
  const std::size_t open = form.code.find('<'), close = form.code.find('>');
  if (open == std::string::npos) return forms.push_back(form);
  std::istringstream alternatives(form.code.substr(open + 1, close - open - 1) + "|");
  for (std::string alternative; std::getline(alternatives, alternative, '|');) {
    Form chosen = form;
    chosen.code.replace(open, close - open + 1, alternative);
    replace_all(chosen.code, "$" + std::to_string(choice), alternative);
    replace_all(chosen.types, "$" + std::to_string(choice), alternative);
    expand(chosen, choice + 1, forms);
  }
}

unsigned bits_of(const std::string& type) {
  return type.ends_with("64") ? 64 : type.ends_with("16") || type.ends_with("8") ? 16 : 32;
}

Words float_edges(unsigned bits, unsigned fraction) {
  const std::uint64_t sign = 1ULL << (bits - 1), unit = 1ULL << fraction, infinity = (sign - 1) / unit * unit;
  const std::uint64_t one = (infinity / unit / 2) * unit;
  const auto power = [=](unsigned exponent) { return std::min(one + exponent * unit, infinity - unit); };
  Words edges;
  for (const std::uint64_t magnitude :
       {std::uint64_t{0}, std::uint64_t{1}, unit - 1, unit, one - unit, one - 1, one, one + unit / 2,
        power(1) + unit / 4, power(31), power(63), infinity - 1, infinity}) {
    edges.insert(edges.end(), {magnitude, magnitude | sign});
  }
  edges.insert(edges.end(), {one + 1, power(32), power(64), infinity + unit / 2 + 5, sign | (infinity + 3),
                             power(16) - 1});
  return edges;
}

/// 32 awkward values of a type.
Words edges_of(const std::string& type) {
  if (type.starts_with("bf16")) return float_edges(16, 7);
  if (type.starts_with("f16")) return float_edges(16, 10);
  if (type.starts_with("f")) return type == "f32" ? float_edges(32, 23) : float_edges(64, 52);
  Words edges = {0,  1,  2,  3,   7,   8,   15,  16,  17,     31,       32,        33,
                 63, 64, 65, 127, 128, 255, 256, 257, 0x7fff, 0x800000, 0x1000001, 0x7fffffff};
  const std::uint64_t sign = 1ULL << (bits_of(type) - 1);
  edges.insert(edges.end(), {sign - 1, sign, sign + 1, -1ULL, -2ULL, -128ULL, -129ULL, -32769ULL});
  return edges;
}

std::uint64_t random_value(const std::string& type, std::mt19937_64& random) {
  const std::uint64_t bits = random(), choice = random();
  if (type == "count") return bits % 70;
  const bool is_plain = type.starts_with("plain");
  if (type != "f32" && type != "f64" && !is_plain)
    return choice % 2 == 0 || type.find('f') != type.npos ? bits : bits >> choice % 64;
  if (choice % 4 == 0 && !is_plain) return bits;
  const int scale = is_plain          ? 0
                    : choice % 4 == 1 ? static_cast<int>(choice / 4 % 70) - 20
                                      : static_cast<int>(choice / 4 % 8);
  const double value = std::ldexp(static_cast<double>(static_cast<std::int64_t>(bits)), scale - 63);
  return bits_of(type) == 64 ? std::bit_cast<std::uint64_t>(value)
                             : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

/// Four words a thread: first edges, in every pair where there is room, then random values.
Words operands_for(const std::vector<std::string>& types, std::size_t threads, float largest) {
  std::mt19937_64 random(1);
  Words words(4 * threads);
  for (std::size_t operand = 0; operand + 1 < types.size(); ++operand) {
    const std::string& type = types[operand + 1];
    const Words edges = edges_of(type);
    for (std::size_t thread = 0; thread < threads; ++thread) {
      const std::size_t edge = operand == 0                     ? thread
                               : operand == 1 && threads > 1024 ? thread / 32
                                                                : random();
      std::uint64_t& word = words[4 * thread + operand];
      word =
          thread < threads / 2 && !type.starts_with("plain") ? edges[edge % 32] : random_value(type, random);
      if (type.ends_with("x2")) word = (word & 0xffff) | random() << 16;
      const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(word));
      if (largest != 0 && std::abs(value) > largest)
        word = std::bit_cast<std::uint32_t>(std::fmod(value, largest));
    }
  }
  return words;
}

constexpr std::string_view kernel_text = R"(
.visible .entry {}(.param .u64 input, .param .u64 output) {{
  .shared .align 16 .b8 shared_words[4096];
  .local .align 16 .b8 local_words[16];
  .reg .b64 own_global, own_shared, own_local, %result, %word;
  .reg .b32 lane, %thread, %block, %width;
  .reg .pred p, q;
  mov.u32 %thread, %tid.x; mov.u32 %block, %ctaid.x; and.b32 lane, %thread, 31;
  mov.u64 own_shared, shared_words; mad.wide.u32 own_shared, %thread, 16, own_shared;
  mov.u64 own_local, local_words;
  mov.u32 %width, %ntid.x; mad.lo.u32 %thread, %block, %width, %thread;
  ld.param.u64 own_global, [input]; mad.wide.u32 own_global, %thread, 32, own_global;
  ld.param.u64 %result, [output]; mad.wide.u32 %result, %thread, 8, %result;
  {}
  {}
  {}
  ret;
}})";

std::string kernel_for(const std::string& name, const Form& form, const std::vector<std::string>& types) {
  const auto register_type = [](const std::string& type) {
    return type == "pred" ? type : "b" + std::to_string(bits_of(type));
  };
  std::string prologue = fmt::format(".reg .{} d, t, u;", register_type(types[0]));
  for (std::size_t i = 1; i < types.size(); ++i) {
    const auto load = types[i] == "pred" ? ".reg .pred {1}; ld.global.b64 %word, [own_global+{2}]; and.b64 "
                                           "%word, %word, 1; setp.ne.b64 {1}, %word, 0;"
                                         : ".reg .{0} {1}; ld.global.{0} {1}, [own_global+{2}];";
    prologue += fmt::format(fmt::runtime(load), register_type(types[i]), "abce"[i - 1], 8 * (i - 1));
  }
  const std::string epilogue = types[0] == "pred"
                                   ? "selp.b64 %word, 1, 0, d; st.global.b64 [%result], %word;"
                                   : fmt::format("st.global.{} [%result], d;", register_type(types[0]));
  return fmt::format(kernel_text, name, prologue, form.code, epilogue);
}

}  // namespace

std::vector<Case> instruction_cases() {
  std::vector<Form> forms;
  for (const Form& form : instruction_forms()) expand(form, 1, forms);
  for (const Form& form : newer_forms()) expand(form, 1, forms);
  std::map<int, std::shared_ptr<std::string>> modules;
  std::map<std::string, Words> operands;
  std::vector<Case> cases;
  for (const Form& form : forms) {
    std::shared_ptr<std::string>& ptx = modules[form.architecture];
    if (!ptx) ptx = empty_module(form.architecture);
    std::istringstream words(form.types);
    const std::vector<std::string> types{std::istream_iterator<std::string>(words), {}};
    const std::string kernel = "form_" + std::to_string(cases.size());
    *ptx += kernel_for(kernel, form, types);

    const std::uint32_t blocks = form.tolerance.bits == 0 ? 8 : 1, threads = 256 * blocks;
    Words& input =
        operands[fmt::format("{} {} {}", form.types.substr(types[0].size()), threads, form.largest)];
    if (input.empty()) input = operands_for(types, threads, form.largest);
    cases.push_back({form.code + " // " + form.types,
                     ptx,
                     kernel,
                     {blocks},
                     {256},
                     input,
                     threads,
                     form.tolerance,
                     form.architecture});
  }
  return cases;
}

}  // namespace cugrade::emulator
