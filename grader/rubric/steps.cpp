#include "rubric/steps.hpp"

#include "support/text.hpp"

namespace cugrade {
namespace {

std::string read_hint(const Field& field) {
  if (field.is_mapping()) field.reject("a hint that holds a colon and a space must be in quotes");
  return std::string(trimmed(field.text()));
}

}  // namespace

std::vector<TodoStep> read_steps(const Field& list,
                                 const std::function<std::string(const Field&)>& read_check_id) {
  std::vector<TodoStep> steps;
  for (const Field& entry : list.items()) {
    Fields fields(entry);
    TodoStep& step = steps.emplace_back();
    step.title = trimmed(fields.require("title").text());
    fields.read("todo", step.todos);
    const Field checks = fields.require("checks");
    for (const Field& id : checks.items()) step.checks.push_back(read_check_id(id));
    if (step.checks.empty()) checks.reject("'checks' must name the checks that show this step to be done");
    if (const auto hints = fields.find("hints")) {
      for (const Field& hint : hints->items()) step.hints.push_back(read_hint(hint));
    }
    fields.finish();
  }
  return steps;
}

}  // namespace cugrade
