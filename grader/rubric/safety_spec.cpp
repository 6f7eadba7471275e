#include "rubric/safety_spec.hpp"

#include <algorithm>

#include "rubric/tests_spec.hpp"

namespace cugrade {

std::vector<FindingKind> safety_kinds() {
  return {FindingKind::out_of_bounds,      FindingKind::misaligned,
          FindingKind::use_after_free,     FindingKind::host_pointer,
          FindingKind::uninitialized_read, FindingKind::race,
          FindingKind::barrier_divergence, FindingKind::leak,
          FindingKind::missing_wait,       FindingKind::wrong_free,
          FindingKind::overlapping_copy,   FindingKind::memset_value};
}

bool covers(FindingKind listed, FindingKind found) {
  using enum FindingKind;
  if (found == missing_wait || found == overlapping_copy) return listed == found || listed == race;
  if (found == wrong_free) return listed == found || listed == host_pointer || listed == leak;
  return listed == found || (found == memset_value && listed == uninitialized_read);
}

Workload read_workload(Fields& fields) {
  Workload workload;
  const auto tests = fields.find("tests");
  if (tests) workload.filter = filter_in(*tests);
  fields.read("withheld", workload.withheld);
  if (workload.filter.empty() && workload.withheld == 0) tests->reject("'tests' cannot be empty");
  bool runs_main = false;
  for (const auto* key : {"arguments", "input", "files"}) runs_main |= fields.find(key).has_value();
  if (tests && runs_main)
    tests->reject("give either 'tests', or 'arguments', 'input' and 'files' for a run of main");
  if (runs_main) workload.main = read_small_run(fields);
  return workload;
}

SafetySpec read_safety_spec(Fields& fields) {
  SafetySpec spec{.workload = read_workload(fields)};
  fields.read("strict_barriers", spec.strict_barriers);
  const auto chosen = fields.find("kinds");
  if (!chosen) return spec;
  const std::vector<FindingKind> kinds = safety_kinds();
  std::vector<std::string_view> names;
  names.reserve(kinds.size());
  for (const FindingKind kind : kinds) names.push_back(name_of(kind));
  spec.kinds.clear();
  for (const Field& item : chosen->items()) {
    const FindingKind listed = kinds[item.choice(names)];
    for (const FindingKind kind : kinds) {
      if (covers(listed, kind)) spec.kinds.push_back(kind);
    }
  }
  if (spec.kinds.empty()) chosen->reject("'kinds' must name at least one kind of finding");
  if (spec.strict_barriers && std::ranges::count(spec.kinds, FindingKind::barrier_divergence) == 0)
    chosen->reject("'strict_barriers' needs barrier-divergence among the 'kinds'");
  return spec;
}

}  // namespace cugrade
