#include "rubric/assignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <regex>
#include <set>

#include "rubric/file_names.hpp"
#include "rubric/programs.hpp"
#include "rubric/supplies.hpp"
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

/// `which` says where the check must stand.
std::string read_check_id(const Field& field, const std::vector<Check>& earlier,
                          std::string_view which = "above this one") {
  std::vector<std::string_view> ids;
  ids.reserve(earlier.size());
  for (const Check& check : earlier) ids.emplace_back(check.id);
  for (const std::string_view id : ids) {
    if (lowercase(id) == lowercase(field.text())) return std::string(id);
  }
  field.reject(
      fmt::format("'{}' is not the id of a check {}{}", field.text(), which,
                  ids.empty() ? "" : fmt::format("; did you mean '{}'?", nearest(field.text(), ids))));
}

std::vector<Need> read_needs(const Field& field, const std::vector<Check>& earlier) {
  std::vector<Need> needs;
  for (const Field& item : field.items()) {
    if (!item.is_mapping()) {
      needs.push_back({read_check_id(item, earlier)});
      continue;
    }
    for (const auto& [id, share] : item.entries()) {
      if (share.number() > 1) share.reject("a threshold is a share of the check's points, from 0 to 1");
      needs.push_back({read_check_id(id, earlier), share.number()});
    }
  }
  return needs;
}

Check read_check(const Field& entry, const std::vector<Check>& earlier,
                 const std::vector<ProgramRules>& programs) {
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
  check.program = read_program_name(fields, programs, !std::holds_alternative<ManualSpec>(check.spec));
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

std::vector<std::string> joined_flags(std::vector<std::string> common, const std::vector<std::string>& own) {
  const auto is_the_architecture = [](const std::string& flag) {
    return flag.starts_with("-arch=") && flag.find(' ') == std::string::npos;
  };
  if (std::ranges::any_of(own, is_the_architecture)) std::erase_if(common, is_the_architecture);
  common.insert(common.end(), own.begin(), own.end());
  return common;
}

/// A program's flags and libraries follow the common ones; its other keys replace theirs.
BuildRules read_build_rules(const Field& mapping, BuildRules rules) {
  Fields fields(mapping);
  const BuildRules common = rules;
  rules.flags = rules.libraries = {};
  fields.read("flags", rules.flags);
  if (const auto architecture = fields.find("architecture"))
    rules.flags.push_back(read_architecture(*architecture));
  rules.flags = joined_flags(common.flags, rules.flags);
  fields.read("libraries", rules.libraries);
  add_missing(rules.libraries, common.libraries);
  fields.read("forbid", rules.forbid);
  read_limits(fields, rules.limits);
  fields.finish();
  return rules;
}

std::vector<std::string> read_file_names(const Field& list) {
  std::vector<std::string> names;
  for (const Field& name : list.items()) add_missing(names, {read_file_name(name)});
  return names;
}

/// Adds to `rules` the keys that the rubric and each of its programs can have.
void read_shared_keys(Fields& fields, ProgramRules& rules) {
  if (const auto supplied = fields.find("supplied")) {
    for (const Field& entry : supplied->items()) rules.supplied.push_back(entry);
  }
  if (const auto build = fields.find("build")) rules.build = read_build_rules(*build, rules.build);
  read_limits(fields, rules.limits);
}

void read_files(Fields& fields, ProgramRules& rules) {
  const Field files = fields.require("files");
  rules.files = read_file_names(files);
  if (rules.files.empty()) files.reject("'files' must name at least one file");
}

std::vector<ProgramRules> read_programs(Fields& fields, ProgramRules common) {
  const auto mapping = fields.find("programs");
  if (!mapping) {
    read_files(fields, common);
    return {common};
  }
  if (const auto files = fields.find("files"))
    files->reject("with 'programs', each program has its own 'files'");
  std::vector<ProgramRules> programs;
  std::set<std::string> spellings;
  for (const auto& [name, entry] : mapping->entries()) {
    ProgramRules& rules = programs.emplace_back(common);
    rules.name = trimmed(name.text());
    if (rules.name.empty() || !spellings.insert(replaced(lowercase(rules.name), "_", "-")).second)
      name.reject("each program needs a name of its own");
    if (!entry.is_mapping())
      entry.reject(fmt::format("write a program as '{}: {{files: [...]}}'", rules.name));
    Fields keys(entry);
    read_files(keys, rules);
    read_shared_keys(keys, rules);
    keys.finish();
  }
  if (programs.empty()) mapping->reject("'programs' must name at least one program");
  return programs;
}

}  // namespace

bool Assignment::is_advisory(FindingKind kind) const {
  return std::ranges::any_of(advisory, [&](FindingKind listed) { return covers(listed, kind); });
}

Assignment read_rubric(const Field& document, Assignment assignment) {
  Fields fields(document);
  fields.expect_format(rubric_format);
  fields.read("title", assignment.title);
  if (assignment.title.empty()) assignment.title = assignment.name;
  ProgramRules common;
  read_shared_keys(fields, common);
  assignment.build = common.build;
  assignment.limits = common.limits;
  const std::vector<ProgramRules> programs = read_programs(fields, common);
  if (const auto documents = fields.find("documents")) assignment.documents = read_file_names(*documents);
  fields.read("hidden_feedback", assignment.hidden_feedback);
  fields.read("advisory", assignment.advisory);
  const Field checks = fields.require("checks");
  for (const Field& entry : checks.items())
    assignment.checks.push_back(read_check(entry, assignment.checks, programs));
  if (assignment.checks.empty()) checks.reject("'checks' must list at least one check");
  const auto read_id = [&](const Field& id) {
    return read_check_id(id, assignment.checks, "in this rubric");
  };
  if (const auto steps = fields.find("steps")) assignment.steps = read_steps(*steps, read_id);
  fields.finish();
  add_programs(programs, assignment);
  return assignment;
}

}  // namespace cugrade
