#include "rubric/efficiency_spec.hpp"

namespace cugrade {
namespace {

Bound read_bound(const Field& name, const Field& limit) {
  Bound bound;
  name.read(bound.metric);
  if (limit.is_mapping()) {
    Fields fields(limit);
    const Field factor = fields.require("times_reference");
    fields.finish();
    bound.at_most = factor.number();
    bound.relative = true;
    if (bound.at_most < 1)
      factor.reject("'times_reference' must be at least 1, or the reference itself fails");
    return bound;
  }
  bound.at_most = limit.number();
  if (bound.metric == Metric::idle_lanes && bound.at_most >= 1) {
    limit.reject("'idle_lanes' is a share of the lanes, from 0 to below 1");
  }
  if (bound.metric == Metric::sectors_per_request && bound.at_most < 1) {
    limit.reject("every request takes at least 1 sector; 32 consecutive floats take 4");
  }
  return bound;
}

}  // namespace

EfficiencySpec read_efficiency_spec(Fields& fields) {
  EfficiencySpec spec{.workload = read_workload(fields)};
  const Field bounds = fields.require("bounds");
  for (const auto& [name, limit] : bounds.entries()) {
    const Bound bound = read_bound(name, limit);
    for (const Bound& earlier : spec.bounds) {
      if (earlier.metric == bound.metric) name.reject("'" + name.text() + "' is given twice");
    }
    spec.bounds.push_back(bound);
  }
  if (spec.bounds.empty()) bounds.reject("'bounds' must hold at least one bound");
  return spec;
}

}  // namespace cugrade
