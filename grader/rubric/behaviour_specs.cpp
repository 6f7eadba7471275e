#include "rubric/behaviour_specs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "rubric/file_names.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

TimerRule read_timer_rule(const Field& entry) {
  Fields fields(entry);
  TimerRule rule;
  rule.label = trimmed(fields.require("label").text());
  if (rule.label.empty()) entry.reject("a timer's label cannot be empty");
  fields.require("covers").read(rule.covers);
  if (rule.covers.empty()) entry.reject("a timer must cover at least one phase");
  const auto is_covered = [&](Phase phase) {
    return std::count(rule.covers.begin(), rule.covers.end(), phase) > 0;
  };
  fields.read("excludes", rule.excludes);
  for (const Phase phase : rule.excludes) {
    if (is_covered(phase))
      entry.reject(fmt::format("'{}' is in both 'covers' and 'excludes'", name_of(phase)));
  }
  if (const auto bytes = fields.find("bytes")) {
    for (const auto& [name, amount] : bytes->entries()) {
      Phase phase{};
      name.read(phase);
      if ((phase != Phase::h2d && phase != Phase::d2h) || !is_covered(phase)) {
        name.reject("'bytes' applies to h2d and d2h, and only where the timer covers them");
      }
      rule.bytes[phase] = amount.count();
    }
  }
  fields.read("single", rule.single);
  fields.read("resolution_ms", rule.resolution_ms);
  fields.finish();
  return rule;
}

}  // namespace

SmallRun read_small_run(Fields& fields) {
  SmallRun run;
  fields.read("arguments", run.arguments);
  const auto read_text = [&](const Field& content, const std::string& name) {
    if (!content.is_mapping()) return content.text();
    Fields keys(content);
    run.sources[name] = read_file_name(keys.require("file"));
    keys.finish();
    return std::string();
  };
  if (const auto input = fields.find("input")) run.input = read_text(*input, "");
  if (const auto files = fields.find("files")) {
    for (const auto& [name, content] : files->entries())
      run.files[read_file_name(name)] = read_text(content, read_file_name(name));
  }
  return run;
}

ErrorHandlingSpec read_error_handling_spec(Fields& fields) {
  ErrorHandlingSpec spec{.run = read_small_run(fields)};
  fields.read("classes", spec.classes);
  if (spec.classes.empty()) fields.reject("'classes' must name at least one class of call");
  fields.read("at_once", spec.at_once);
  fields.read("must_stop", spec.must_stop);
  fields.read("must_report", spec.must_report);
  return spec;
}

FairTimingSpec read_fair_timing_spec(Fields& fields) {
  FairTimingSpec spec{.run = read_small_run(fields)};
  for (const Field& entry : fields.require("timers").items()) spec.timers.push_back(read_timer_rule(entry));
  if (spec.timers.empty()) fields.reject("'timers' must list at least one timer");
  return spec;
}

}  // namespace cugrade
