// The figures are those of the benchmarks pipe/ and latency/.

#include "model/opcodes.hpp"

#include <charconv>

namespace cugrade::model {
namespace {

// A multiprocessor has 64 integer lanes, 64 for doubles and 16 for special functions. ptxas moves some
// additions and shifts to the multiplier.
constexpr Cost logic{1, Limit::integer_unit, 0.5, 4.5};
constexpr Cost addition{1, Limit::integer_unit, 0.3, 4.5};
constexpr Cost special_function{1, Limit::special_unit, 2, 19};

Cost twice(Cost cost) { return {2 * cost.instructions, cost.unit, 2 * cost.unit_cycles, cost.latency + 2}; }

Cost cost_of_conversion(Opcode opcode) {
  if (!opcode.is_floating()) return opcode.is_wide() ? logic : no_cost;
  const bool rounds_to_an_integer = opcode.has("i.");
  return opcode.has("64") || rounds_to_an_integer ? special_function : logic;
}

Cost cost_of_double(Opcode opcode) {
  if (opcode.has(".approx") && opcode.has(".ftz")) return special_function;
  if (opcode.is("div", "rcp")) return {18, Limit::double_unit, 6.5, 110, true, 1};
  if (opcode.is("sqrt", "rsqrt")) return {18, Limit::double_unit, 6.5, 80, true, 1};
  return {1, Limit::double_unit, 0.5, 8, false, opcode.is("fma", "mad") ? 2.0 : opcode.is("setp") ? 0 : 1};
}

Cost cost_of_float(Opcode opcode) {
  if (opcode.is("neg", "abs")) return no_cost;
  if (opcode.has(".f64")) return cost_of_double(opcode);
  if (opcode.is("add", "sub", "mul")) return {.flops = 1};
  if (opcode.is("fma", "mad")) return {.flops = 2};
  if (opcode.is("sin", "cos", "tanh")) return {2, Limit::special_unit, 2, 23, false, 1};
  if (!opcode.is("div", "rcp", "sqrt", "rsqrt", "ex2", "lg2")) return logic;
  if (!opcode.has(".approx") && !opcode.has(".full"))
    return {11, Limit::special_unit, opcode.is("div") ? 4.0 : 2.0, 46, true, 1};
  // Unless it may flush them, it scales subnormal numbers first.
  return opcode.has(".ftz") ? special_function : Cost{4, Limit::special_unit, 2, 39, false, 1};
}

Cost cost_of_integer(Opcode opcode) {
  if (opcode.is("div", "rem")) return {opcode.is_wide() ? 28.0 : 20.0, Limit::special_unit, 6, 130};
  if (opcode.is("popc", "clz", "bfind", "brev")) return special_function;
  if (opcode.is("mul", "mad")) return opcode.has("64") ? Cost{4, Limit::issue, 0, 12} : Cost{};
  const Cost narrow = opcode.is("add", "sub", "shl") ? addition : logic;
  return opcode.has("64") ? twice(narrow) : narrow;
}

/// Of a shape such as ".m16n8k16".
double products_in(std::string_view text) {
  double products = 1;
  const char* at = text.data() + std::min(text.find(".m", 4) + 1, text.size());
  const char* const end = text.data() + text.size();
  for (int side = 0; side < 3 && at < end; ++side) {
    int length = 16;
    at = std::from_chars(at + 1, end, length).ptr;
    products *= length;
  }
  return products;
}

Cost cost_of_matrix_product(Opcode opcode) {
  constexpr double half_products_per_cycle = 1150;
  const double slowdown = opcode.has(".f64") ? 8 : opcode.has(".tf32") ? 2 : opcode.has(".s32") ? 0.5 : 1;
  const double products = products_in(opcode.text);
  return {2, Limit::tensor_cores, slowdown * products / half_products_per_cycle, 33, false, products / 16};
}

}  // namespace

bool Opcode::is_wide() const {
  if (is("cvt")) return text.find("64") == text.find_first_of("0123456789");
  return has("64") || has(".wide");
}

Cost cost_of(Opcode opcode) {
  if (opcode.text.empty() || opcode.is("mov", "cvta") || opcode.has(".param")) return no_cost;
  if (opcode.is("mma") || opcode.has(".mma")) return cost_of_matrix_product(opcode);
  if (opcode.is("tex", "tld4", "suld", "sust")) return {1, Limit::l1, 2, 100};
  if (opcode.is("ld", "ldu", "st", "atom", "red", "cp", "ldmatrix", "stmatrix", "wmma")) return {};
  if (opcode.is("shfl")) return {1, Limit::l1, 1, 25};
  if (opcode.is("redux")) return {2, Limit::l1, 2, 30};
  if (opcode.is("match")) return {1, Limit::l1, 16, 100};
  if (opcode.is("bar", "barrier")) return opcode.has(".warp") ? Cost{} : Cost{1, Limit::barriers, 2};
  if (opcode.is("membar", "fence")) return {2, Limit::issue, 0, opcode.has(".cta") ? 30.0 : 600.0, true};
  if (opcode.is("bra", "brx", "call", "ret", "exit")) return {};
  if (opcode.has(".pred") && !opcode.is("vote")) return no_cost;
  if (opcode.is("cvt")) return cost_of_conversion(opcode);
  if (opcode.is("selp")) return opcode.has("64") ? twice(logic) : logic;
  return opcode.is_floating() ? cost_of_float(opcode) : cost_of_integer(opcode);
}

}  // namespace cugrade::model
