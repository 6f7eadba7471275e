#include "runs/fitting.hpp"

#include <algorithm>

#include "testkit/numbers.hpp"

namespace cugrade::runs {
namespace {

using protocol::Argument;
using protocol::Form;
using protocol::Passing;
using protocol::Type;
using protocol::TypeClass;

constexpr std::uint64_t word_bytes = 8;
// Four doubles, on ARM.
constexpr std::uint64_t most_bytes_in_registers = 32;
// It comes back in a reply.
constexpr std::uint64_t largest_result = 1024;

bool same_family(const Type& one, const Type& other) {
  return one.kind == other.kind || (one.is_integer() && other.is_integer());
}

bool is_a_plain_value(const Parameter& parameter) {
  return parameter.indirections == 0 && !parameter.is_reference;
}

bool travels_by_address(const Parameter& parameter) {
  return parameter.indirections == 0 && parameter.details && parameter.details->travels_by_address;
}

/// Calls `visit(offset, type)` for each number and pointer within.
void for_each_scalar(const Parameter& whole, std::uint64_t offset, const auto& visit) {
  if (!is_a_plain_value(whole)) return visit(offset, protocol::pointer_type());
  if (whole.type.kind != TypeClass::structure || !whole.details) return visit(offset, whole.type);
  for (const Parameter& field : whole.details->fields) for_each_scalar(field, offset + field.offset, visit);
}

/// Numbers that a calling convention treats as it does this struct.
protocol::Layout layout_of(const Parameter& structure) {
  const Type whole_word{TypeClass::unsigned_integer, word_bytes},
      floating_word{TypeClass::floating, word_bytes};
  const std::uint64_t size = structure.type.size;
  protocol::Layout layout{.alignment = structure.details ? structure.details->alignment : 1};
  layout.words.assign((size + word_bytes - 1) / word_bytes,
                      size > most_bytes_in_registers ? whole_word : floating_word);
  if (size > most_bytes_in_registers) return layout;
  bool is_all_floats = true;
  for_each_scalar(structure, 0, [&](std::uint64_t offset, const Type& type) {
    if (type.kind != TypeClass::floating && offset < size) layout.words[offset / word_bytes] = whole_word;
    is_all_floats = is_all_floats && type.kind == TypeClass::floating && type.size == sizeof(float);
  });
  if (is_all_floats) layout.words.assign(size / sizeof(float), {TypeClass::floating, sizeof(float)});
  return layout;
}

class Fitter {
 public:
  explicit Fitter(protocol::Invocation& invocation) : invocation_(invocation) {}

  bool fit_parameter(Argument& argument, Parameter parameter) {
    const Passing callers_memory = invocation_.is_launch ? Passing::device_buffer : Passing::host_buffer;
    const bool is_reference = std::exchange(parameter.is_reference, false);
    if (is_reference && argument.passing != Passing::value) {
      ++parameter.indirections;
      argument.passing = callers_memory;
      return fit(argument, parameter);
    }
    if (!fit(argument, parameter)) return false;
    const bool is_by_value = argument.passing == Passing::value && argument.holder == Passing::value;
    if (is_reference || (!invocation_.is_launch && travels_by_address(parameter))) {
      argument.holder = callers_memory;
    } else if (is_by_value && argument.type.kind == TypeClass::structure) {
      argument.layout = layout_of(parameter);
    }
    return is_by_value || !is_reference;
  }

 private:
  bool fit(Argument& argument, const Parameter& parameter) {
    if (parameter.is_reference) return false;
    switch (std::exchange(argument.form, Form::plain)) {
      case Form::enumerator:
        return fit_enumerator(argument, parameter);
      case Form::place_in_buffer:
        return fit_place(argument, parameter);
      case Form::pointers:
        return fit_pointers(argument, parameter);
      case Form::fields:
        return fit_fields(argument, parameter);
      case Form::plain:
        break;
    }
    return argument.passing == Passing::value ? fit_value(argument, parameter)
                                              : fit_buffer(argument, parameter);
  }

  static bool fit_value(Argument& argument, const Parameter& parameter) {
    if (argument.type.kind == TypeClass::pointer) return parameter.indirections > 0;
    if (parameter.indirections > 0 || !same_family(argument.type, parameter.type)) return false;
    if (!argument.type.is_number()) return argument.type.size == parameter.type.size;
    const long double number = testkit::number_at(argument.type, argument.value.data());
    argument.type = parameter.type;
    argument.value = testkit::number_as(parameter.type, number);
    return !parameter.type.is_integer() ||
           testkit::number_at(parameter.type, argument.value.data()) == number;
  }

  static bool fit_buffer(Argument& argument, const Parameter& parameter) {
    if (argument.type.kind == TypeClass::pointer) return parameter.indirections > 1;
    if (parameter.indirections != 1) return false;
    if (parameter.type.kind == TypeClass::nothing) return true;
    if (!same_family(argument.type, parameter.type)) return false;
    if (argument.is_float_or_double) argument.declared_size = parameter.type.size;
    return argument.size_in_memory() == parameter.type.size;
  }

  static bool fit_enumerator(Argument& argument, const Parameter& parameter) {
    if (parameter.indirections > 0 || !parameter.details) return false;
    const auto found = parameter.details->enumerators.find(argument.value);
    if (found == parameter.details->enumerators.end()) return false;
    argument.type = parameter.type;
    argument.value = testkit::number_as(parameter.type, found->second);
    return true;
  }

  bool fit_place(Argument& argument, const Parameter& parameter) {
    Argument& buffer = invocation_.arguments.at(argument.parts.at(0));
    if (!fit_buffer(buffer, parameter)) return false;
    argument.value.assign(word_bytes, '\0');
    argument.links = {{0, argument.parts[0], argument.index * buffer.size_in_memory()}};
    return true;
  }

  bool fit_pointers(Argument& table, Parameter parameter) {
    if (--parameter.indirections < 1) return false;
    table.value.assign(table.parts.size() * word_bytes, '\0');
    parameter.offset = 0;
    for (const std::uint32_t part : table.parts) {
      if (!embed(table, part, parameter)) return false;
      parameter.offset += word_bytes;
    }
    return true;
  }

  bool fit_fields(Argument& whole, const Parameter& parameter) {
    constexpr std::uint64_t largest_struct = 1 << 16;
    if (parameter.indirections > 1 || parameter.type.kind != TypeClass::structure || !parameter.details ||
        parameter.details->shares_bytes || parameter.details->fields.size() != whole.parts.size() ||
        parameter.type.size > largest_struct)
      return false;
    if (parameter.indirections == 0) whole.holder = Passing::value;
    whole.type = parameter.type;
    whole.value.assign(parameter.type.size, '\0');
    for (std::size_t i = 0; i < whole.parts.size(); ++i) {
      if (!embed(whole, whole.parts[i], parameter.details->fields[i])) return false;
    }
    return true;
  }

  /// Puts a part, or its address, in its field of `whole`.
  bool embed(Argument& whole, std::uint32_t index, const Parameter& field) {
    Argument& part = invocation_.arguments.at(index);
    if (!fit(part, field)) return false;
    const bool is_elsewhere = part.passing != Passing::value || part.holder != Passing::value;
    if (field.offset + (is_elsewhere ? word_bytes : part.value.size()) > whole.value.size()) return false;
    if (is_elsewhere) {
      whole.links.push_back({field.offset, index});
      return true;
    }
    whole.value.replace(field.offset, part.value.size(), part.value);
    for (const protocol::AddressLink& link : part.links)
      whole.links.push_back({field.offset + link.at, link.target, link.offset});
    return true;
  }

  protocol::Invocation& invocation_;
};

bool fit_result(protocol::Invocation& invocation, const Parameter& result) {
  const bool is_wanted = invocation.result.size > 0;
  // One that nobody wants does no harm, if it comes back in a register.
  if (!is_a_plain_value(result))
    return !is_wanted || (invocation.result.kind == TypeClass::pointer && !result.is_reference);
  if (is_wanted && !same_family(invocation.result, result.type)) return false;
  if (result.type.kind != TypeClass::structure) {
    if (is_wanted) invocation.result = result.type;
    return result.type.kind != TypeClass::other;
  }
  if (is_wanted && invocation.result.size != result.type.size) return false;
  invocation.result = result.type;
  invocation.result_layout = layout_of(result);
  return !travels_by_address(result) && result.type.size <= largest_result;
}

}  // namespace

std::optional<protocol::Invocation> fitted(protocol::Invocation invocation, const Function& function) {
  if (invocation.parameters().size() != function.parameters.size()) return std::nullopt;
  Fitter fitter(invocation);
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    if (!fitter.fit_parameter(invocation.arguments[i], function.parameters[i])) return std::nullopt;
  }
  if (!fit_result(invocation, function.result)) return std::nullopt;
  return invocation;
}

}  // namespace cugrade::runs
