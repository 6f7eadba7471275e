#include "rubric/uses_spec.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cugrade {

UsesSpec read_uses_spec(Fields& fields) {
  UsesSpec spec{.workload = read_workload(fields)};
  fields.read("forbid", spec.forbidden);
  if (!spec.forbidden.empty() && !fields.find("require")) return spec;
  const Field required = fields.require("require");
  for (const Field& item : required.items()) {
    std::vector<Technique>& choices = spec.required.emplace_back();
    for (const Field& name : item.items()) {
      name.read(choices.emplace_back());
      if (std::ranges::count(spec.forbidden, choices.back()) > 0)
        name.reject(fmt::format("'{}' is both required and forbidden", name.text()));
    }
    if (choices.empty()) item.reject("this must name a technique, or list several of which one will do");
  }
  if (spec.required.empty() && spec.forbidden.empty()) required.reject("'require' must name a technique");
  return spec;
}

}  // namespace cugrade
