#include "rubric/assignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <regex>

#include "rubric/file_names.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

constexpr std::size_t rubric_format = 1;

struct CheckKind {
  std::string_view name;
  CheckSpec (*read)(Fields&);
};

template <auto Read>
CheckSpec read_as_spec(Fields& fields) {
  return Read(fields);
}

constexpr CheckKind check_kinds[] = {
    {"tests", read_as_spec<read_tests_spec>},
    {"error-handling", read_as_spec<read_error_handling_spec>},
    {"fair-timing", read_as_spec<read_fair_timing_spec>},
    {"safety", read_as_spec<read_safety_spec>},
    {"efficiency", read_as_spec<read_efficiency_spec>},
    {"uses", read_as_spec<read_uses_spec>},
    {"speed", read_as_spec<read_speed_spec>},
    {"manual", [](Fields& /*none*/) { return CheckSpec(ManualSpec()); }},
};

const CheckKind& read_check_kind(const Field& field) {
  std::vector<std::string_view> names;
  for (const CheckKind& kind : check_kinds) names.push_back(kind.name);
  return check_kinds[field.choice(names)];
}

std::string read_earlier_id(const Field& field, const std::vector<Check>& earlier) {
  std::vector<std::string_view> ids;
  ids.reserve(earlier.size());
  for (const Check& check : earlier) ids.emplace_back(check.id);
  for (const std::string_view id : ids) {
    if (lowercase(id) == lowercase(field.text())) return std::string(id);
  }
  field.reject(
      fmt::format("'{}' is not the id of a check above this one{}", field.text(),
                  ids.empty() ? "" : fmt::format("; did you mean '{}'?", nearest(field.text(), ids))));
}

std::vector<Need> read_needs(const Field& field, const std::vector<Check>& earlier) {
  std::vector<Need> needs;
  for (const Field& item : field.items()) {
    if (!item.is_mapping()) {
      needs.push_back({read_earlier_id(item, earlier)});
      continue;
    }
    for (const auto& [id, share] : item.entries()) {
      if (share.number() > 1) share.reject("a threshold is a share of the check's points, from 0 to 1");
      needs.push_back({read_earlier_id(id, earlier), share.number()});
    }
  }
  return needs;
}

Check read_check(const Field& entry, const std::vector<Check>& earlier) {
  Fields fields(entry);
  Check check;
  const Field id = fields.require("id");
  check.id = trimmed(id.text());
  if (check.id.empty()) id.reject("a check's id cannot be empty");
  for (const Check& other : earlier) {
    if (lowercase(other.id) == lowercase(check.id))
      id.reject(fmt::format("two checks have the id '{}'", check.id));
  }
  const CheckKind& kind = read_check_kind(fields.require("kind"));
  check.kind = kind.name;
  check.points = fields.require("points").number();
  if (const auto needs = fields.find("needs")) check.needs = read_needs(*needs, earlier);
  check.spec = kind.read(fields);
  fields.finish();
  return check;
}

void read_limits(Fields& parent, Limits& limits) {
  const auto mapping = parent.find("limits");
  if (!mapping) return;
  Fields fields(*mapping);
  const auto read_positive = [&](std::string_view key, auto& limit) {
    const auto field = fields.find(key);
    if (!field) return;
    field->read(limit);
    if (limit <= 0 || limit > 1'000'000)
      field->reject(fmt::format("'{}' must be above 0 and at most 1000000", key));
  };
  read_positive("seconds", limits.seconds);
  read_positive("memory_mb", limits.memory_mb);
  read_positive("stack_mb", limits.stack_mb);
  read_positive("processes", limits.processes);
  read_positive("files", limits.files);
  read_positive("disk_mb", limits.disk_mb);
  read_positive("output_kb", limits.output_kb);
  fields.finish();
}

/// "80", "8.0", "sm_80" and "compute_80" all become nvcc's option.
std::string read_architecture(const Field& field) {
  const std::string text = lowercase(trimmed(field.text()));
  if (text == "native") return "-arch=native";
  std::smatch parts;
  if (!std::regex_match(text, parts, std::regex(R"((?:sm|compute)?[_ -]?(\d{1,3})(?:[.,](\d))?([af]?))"))) {
    field.reject(
        fmt::format("'{}' is no architecture; write a compute capability, as 80 or 8.0", field.text()));
  }
  const bool lacks_minor = !parts[2].matched && std::stoi(parts[1]) < 20;
  return fmt::format("-arch=sm_{}{}{}", parts.str(1), lacks_minor ? "0" : parts.str(2), parts.str(3));
}

BuildRules read_build_rules(const Field& mapping) {
  Fields fields(mapping);
  BuildRules rules;
  fields.read("flags", rules.flags);
  if (const auto architecture = fields.find("architecture"))
    rules.flags.push_back(read_architecture(*architecture));
  fields.read("libraries", rules.libraries);
  fields.read("forbid", rules.forbid);
  read_limits(fields, rules.limits);
  fields.finish();
  return rules;
}

void read_file_lists(Fields& fields, Assignment& assignment) {
  const Field files = fields.require("files");
  for (const Field& name : files.items()) assignment.files.push_back(read_file_name(name));
  if (assignment.files.empty()) files.reject("'files' must name at least one file");
  const auto supplied = fields.find("supplied");
  if (!supplied) return;
  for (const Field& name : supplied->items()) {
    assignment.supplied.push_back(read_file_name(name));
    if (std::count(assignment.files.begin(), assignment.files.end(), assignment.supplied.back()) > 0) {
      name.reject(fmt::format("'{}' is in both 'files' and 'supplied'", name.text()));
    }
  }
}

}  // namespace

bool Assignment::is_advisory(FindingKind kind) const {
  return std::ranges::any_of(advisory, [&](FindingKind listed) { return covers(listed, kind); });
}

Assignment read_rubric(const Field& document) {
  Fields fields(document);
  fields.expect_format(rubric_format);
  Assignment assignment;
  fields.read("title", assignment.title);
  read_file_lists(fields, assignment);
  if (const auto build = fields.find("build")) assignment.build = read_build_rules(*build);
  read_limits(fields, assignment.limits);
  fields.read("hidden_feedback", assignment.hidden_feedback);
  fields.read("advisory", assignment.advisory);
  const Field checks = fields.require("checks");
  for (const Field& entry : checks.items()) assignment.checks.push_back(read_check(entry, assignment.checks));
  if (assignment.checks.empty()) checks.reject("'checks' must list at least one check");
  fields.finish();
  return assignment;
}

}  // namespace cugrade
