#pragma once

// What the machine code for one PTX instruction costs, before ptxas merges it with its neighbours.

#include <string_view>

#include "model/demand.hpp"

namespace cugrade::model {

struct Opcode {
  /// With its modifiers: "ld.global.f32".
  std::string_view text;

  std::string_view name() const { return text.substr(0, text.find('.')); }
  bool has(std::string_view modifier) const { return text.find(modifier) != std::string_view::npos; }
  template <class... Names>
  bool is(Names... names) const {
    return ((name() == names) || ...);
  }
  bool is_floating() const { return has(".f16") || has(".bf16") || has(".f32") || has(".f64"); }
  /// Its result takes two registers.
  bool is_wide() const;
  bool loads_a_parameter() const { return is("ld") && has(".param"); }
};

struct Cost {
  /// Machine instructions.
  double instructions = 1;
  /// The unit that it also needs, and for how many of a multiprocessor's cycles.
  Limit unit = Limit::issue;
  double unit_cycles = 0;
  double latency = 4;
  /// It holds a branch, so nothing is moved across it.
  bool branches = false;
  /// For each lane.
  double flops = 0;
};

constexpr Cost no_cost{.instructions = 0, .latency = 0};

Cost cost_of(Opcode opcode);

}  // namespace cugrade::model
