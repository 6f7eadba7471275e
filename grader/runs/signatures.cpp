#include "runs/signatures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "feedback/calls.hpp"
#include "runs/fitting.hpp"
#include "support/text.hpp"

namespace cugrade::runs {

namespace {

using protocol::Invocation;

std::string_view before_template_arguments(std::string_view name) { return name.substr(0, name.find('<')); }

/// "lab::" of "lab::scale<a::b>".
std::string_view scope_in(std::string_view name) {
  const std::size_t last = before_template_arguments(name).rfind("::");
  return name.substr(0, last == std::string::npos ? 0 : last + 2);
}

std::string comparable_name(std::string_view name) {
  return without_spaces(name.substr(scope_in(name).size()));
}

bool converts_numbers(const Invocation& invocation, const Function& function) {
  const auto is_same = [](const protocol::Argument& argument, const Parameter& parameter) {
    return argument.type.kind == parameter.type.kind && argument.type.size == parameter.type.size;
  };
  return !std::ranges::equal(invocation.parameters(), function.parameters, is_same);
}

std::string declaration(bool is_kernel, const std::string& result, const std::string& name,
                        const std::vector<std::string>& parameters) {
  return fmt::format("{}{} {}({})", is_kernel ? "__global__ " : "", result, name,
                     fmt::join(parameters, ", "));
}

std::string spelling_for(const protocol::Argument& argument, const Invocation& invocation) {
  using protocol::Form;
  std::vector<std::string> parts;
  parts.reserve(argument.parts.size());
  for (const std::uint32_t part : argument.parts)
    parts.push_back(spelling_for(invocation.arguments.at(part), invocation));
  switch (argument.form) {
    case Form::enumerator:
      return "an enum with " + argument.value;
    case Form::place_in_buffer:
      return parts.at(0);
    case Form::pointers:
      return (parts.empty() ? "void*" : parts.front()) + "*";
    case Form::fields:
      return fmt::format("struct {{{}}}", fmt::join(parts, ", "));
    case Form::plain:
      break;
  }
  if (argument.passing == protocol::Passing::value) return argument.type.name;
  return (argument.is_output ? "" : "const ") + argument.type.name + "*";
}

std::string declaration_for(const Invocation& invocation) {
  std::vector<std::string> parameters;
  for (const protocol::Argument& argument : invocation.parameters())
    parameters.push_back(spelling_for(argument, invocation));
  return declaration(invocation.is_launch, invocation.result.name, invocation.name, parameters);
}

}  // namespace

SourceLine Signatures::line_of(const Function& function) const {
  const std::uint64_t inside[] = {function.address + 1};
  const std::vector<SourceLine> frames = lines_.student_frames(inside);
  return frames.empty() ? SourceLine() : frames.front();
}

// nvcc gives each kernel a helper whose name holds the kernel's mangled one, and which takes structs by
// reference.
bool Signatures::is_kernel(const Function& function) const {
  const std::string_view name = before_template_arguments(function.name);
  const std::string mangled = fmt::format("{}{}", name.size(), name);
  const auto alike = [](const Parameter& own, const Parameter& helpers) {
    return own.indirections == helpers.indirections &&
           (own.type.kind == protocol::TypeClass::structure ||
            (own.type.kind == helpers.type.kind && own.type.size == helpers.type.size));
  };
  const bool is_template = name.size() < function.name.size();
  return std::ranges::any_of(functions_, [&](const Function& helper) {
    if (!helper.name.starts_with("__device_stub_")) return false;
    const std::size_t at = helper.name.find(mangled);
    return at != std::string::npos && (helper.name[at + mangled.size()] == 'I') == is_template &&
           std::ranges::equal(function.parameters, helper.parameters, alike);
  });
}

std::vector<const Function*> Signatures::candidates_for(const std::string& name) const {
  const std::string wanted = comparable_name(name);
  std::vector<const Function*> exact, instances;
  for (const Function& function : functions_) {
    if (before_template_arguments(function.name) != before_template_arguments(wanted)) continue;
    if (line_of(function).line == 0 && !is_kernel(function)) continue;
    if (comparable_name(function.name) == wanted) {
      exact.push_back(&function);
    } else if (wanted.find('<') == std::string::npos) {
      instances.push_back(&function);
    }
  }
  exact.insert(exact.end(), instances.begin(), instances.end());
  return exact;
}

Binding Signatures::bind(const Invocation& invocation) const {
  const std::vector<const Function*> candidates = candidates_for(invocation.name);
  if (invocation.errand != protocol::Errand::none)
    return {{invocation}, candidates.empty() ? SourceLine() : line_of(*candidates.front())};
  std::optional<Binding> best;
  std::pair<bool, bool> least_stretch;
  for (const Function* function : candidates) {
    if (is_kernel(*function) != invocation.is_launch) continue;
    std::optional<Invocation> call = fitted(invocation, *function);
    if (!call) continue;
    // Another namespace or type of number will do, but a CPU version of the same name may differ by just
    // that.
    const std::pair stretch(function->scope != scope_in(invocation.name),
                            converts_numbers(invocation, *function));
    if (best && stretch >= least_stretch) continue;
    best = {{std::move(*call), function->address}, line_of(*function)};
    least_stretch = stretch;
  }
  if (best) return *best;
  const Finding finding = misfit(invocation, candidates);
  throw EndTest{{finding, finding.message, invocation.name}};
}

Finding Signatures::misfit(const Invocation& invocation,
                           const std::vector<const Function*>& candidates) const {
  const std::string wanted = declaration_for(invocation);
  if (candidates.empty()) {
    const auto similar = std::ranges::find_if(functions_, [&](const Function& other) {
      return other.name.size() <= 100 && edit_distance(other.name, invocation.name) <= 2 &&
             line_of(other).line != 0;
    });
    if (similar == functions_.end()) return feedback::missing_function(wanted, {});
    return feedback::missing_function(wanted, {similar->name, line_of(*similar)});
  }
  const Function& found = *candidates.front();
  std::vector<std::string> parameters;
  parameters.reserve(found.parameters.size());
  for (const Parameter& parameter : found.parameters) parameters.push_back(parameter.spelling);
  return feedback::wrong_signature(
      wanted, {declaration(is_kernel(found), found.result.spelling, found.name, parameters), line_of(found)});
}

}  // namespace cugrade::runs
