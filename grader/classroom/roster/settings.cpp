#include "classroom/roster/settings.hpp"

#include <fmt/core.h>

#include "classroom/roster/spelling.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

constexpr std::size_t settings_format = 1;

/// Calls `use` with the field's text, and gives its complaint the field's place.
void use_text(const Field& field, const auto& use) {
  const std::string text(trimmed(field.text()));
  try {
    use(text);
  } catch (const InputError& error) {
    field.reject(error.what());
  }
}

void read_above_zero(Fields& fields, std::string_view key, auto& into) {
  const auto field = fields.find(key);
  if (!field) return;
  if (field->number() <= 0) field->reject(fmt::format("'{}' must be above 0", key));
  field->read(into);
}

void read_late_rules(const Field& mapping, LateRules& late) {
  Fields fields(mapping);
  if (const auto percent = fields.find("percent_per_day")) {
    percent->read(late.percent_per_day);
    if (late.percent_per_day > 100) percent->reject("'percent_per_day' must be from 0 to 100");
  }
  fields.read("of", late.of);
  fields.read("grace_minutes", late.grace_minutes);
  fields.read("zero_after_days", late.zero_after_days);
  fields.finish();
}

SlurmSettings read_slurm_settings(const Field& mapping) {
  Fields fields(mapping);
  SlurmSettings slurm;
  if (const auto options = fields.find("options")) {
    for (const Field& option : options->items()) {
      const std::string text(trimmed(option.text()));
      if (!text.starts_with("--") || text.find(' ') < text.find('=') ||
          text.find(" --") != std::string::npos) {
        option.reject(fmt::format("give one sbatch option per item, as --name=value, not '{}'", text));
      }
      slurm.options.push_back(text);
    }
  }
  fields.read("modules", slurm.modules);
  read_above_zero(fields, "students_per_task", slurm.students_per_task);
  read_above_zero(fields, "max_tasks", slurm.max_tasks);
  read_above_zero(fields, "running_tasks", slurm.running_tasks);
  fields.finish();
  return slurm;
}

/// The keys that stand for the whole course, and that an assignment may set again.
void read_policy(Fields& fields, CourseSettings& settings) {
  fields.read("missing", settings.missing);
  fields.read("resubmission", settings.resubmission);
  read_above_zero(fields, "out_of", settings.out_of);
  if (const auto late = fields.find("late")) read_late_rules(*late, settings.late);
}

CourseSettings with_assignment(const Field& mapping, CourseSettings settings) {
  Fields fields(mapping);
  read_policy(fields, settings);
  if (const auto due = fields.find("due")) {
    use_text(*due, [&](const std::string& text) { settings.due = settings.calendar.read_deadline(text); });
  }
  fields.read("grade_item", settings.grade_item);
  fields.read("repository_prefix", settings.repository_prefix);
  fields.finish();
  return settings;
}

}  // namespace

CourseSettings read_course_settings(const Field& document, const std::string& assignment,
                                    const std::vector<std::string>& assignment_names) {
  Fields fields(document);
  fields.expect_format(settings_format);
  CourseSettings shared;
  if (const auto zone = fields.find("time_zone")) {
    use_text(*zone, [&](const std::string& name) { shared.calendar.set_zone(name); });
  }
  if (const auto field = fields.find("date_order")) {
    DateOrder order{};
    field->read(order);
    shared.calendar.set_date_order(order);
  }
  fields.read("roster", shared.roster);
  fields.read("email_domain", shared.email_domain);
  if (const auto slurm = fields.find("slurm")) shared.slurm = read_slurm_settings(*slurm);
  read_policy(fields, shared);
  const auto assignments = fields.find("assignments");
  fields.finish();
  if (!assignments) return shared;

  const std::vector<std::string_view> names(assignment_names.begin(), assignment_names.end());
  CourseSettings settings = shared;
  for (const auto& [key, mapping] : assignments->entries()) {
    const std::string name(names.empty() ? key.text() : names[key.choice(names)]);
    const CourseSettings own = with_assignment(mapping, shared);
    if (names.empty() ? letters_of(name) == letters_of(assignment) : name == assignment) settings = own;
  }
  return settings;
}

}  // namespace cugrade
