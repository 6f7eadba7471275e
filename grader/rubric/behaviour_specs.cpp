#include "rubric/behaviour_specs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "rubric/file_names.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

int read_position(const Field& field) {
  const std::string text = lowercase(trimmed(field.text()));
  if (text == "any") return TimerRule::any_position;
  int position = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), position);
  if (end != text.data() + text.size() || position == 0 || position < -1000 || position > 1000)
    field.reject("a timer's position counts the printed times from 1, or back from -1, or is 'any'");
  return position;
}

std::string name_by_position(const TimerRule& rule) {
  const int position = *rule.position;
  if (position == TimerRule::any_position) {
    std::vector<std::string_view> phases;
    phases.reserve(rule.covers.size());
    for (const Phase phase : rule.covers) phases.push_back(name_of(phase));
    return rule.labels.empty() ? fmt::format("{} time", fmt::join(phases, " + ")) : rule.labels.front();
  }
  return fmt::format("{} {}{}", rule.labels.empty() ? "time" : rule.labels.front(), std::abs(position),
                     position < 0 ? " from the end" : "");
}

void read_labels_and_position(Fields& fields, TimerRule& rule) {
  fields.read("label", rule.labels);
  for (std::string& label : rule.labels) {
    label = std::string(trimmed(label));
    if (label.empty()) fields.reject("a timer's label cannot be empty");
  }
  if (const auto position = fields.find("position")) rule.position = read_position(*position);
}

TimerRule read_timer_rule(const Field& entry) {
  Fields fields(entry);
  TimerRule rule;
  read_labels_and_position(fields, rule);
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
  if (rule.labels.empty() && !rule.position) entry.reject("a timer needs a 'label' or a 'position'");
  rule.label = rule.position ? name_by_position(rule) : rule.labels.front();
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
