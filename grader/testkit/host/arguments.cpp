#include "testkit/host/arguments.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "support/errors.hpp"
#include "testkit/host/state.hpp"

namespace cugrade::testkit {
namespace {

using detail::Elements;
using detail::Role;
using protocol::Passing;

std::uint64_t take_room(std::uint64_t& file_bytes, std::uint64_t bytes) {
  constexpr std::uint64_t alignment = 64;
  return std::exchange(file_bytes, file_bytes + (bytes + alignment - 1) / alignment * alignment);
}

protocol::Form form_of(const Elements& elements) {
  switch (elements.form) {
    case detail::Form::enumerator:
      return protocol::Form::enumerator;
    case detail::Form::place_in_buffer:
      return protocol::Form::place_in_buffer;
    case detail::Form::pointers:
      return protocol::Form::pointers;
    case detail::Form::fields:
      return protocol::Form::fields;
    case detail::Form::plain:
      break;
  }
  return protocol::Form::plain;
}

class ArgumentList {
 public:
  ArgumentList(protocol::Invocation& invocation, int inputs) : invocation_(invocation), inputs_(inputs) {}

  /// `on_device` is for the buffers in it that say nothing of their own.
  std::uint32_t add(const Elements& elements, bool on_device) {
    const auto index = static_cast<std::uint32_t>(sources_.size());
    on_device = on_device || elements.on_device;
    sources_.push_back(&elements);
    parts_on_device_.push_back(on_device);
    protocol::Argument& argument = invocation_.arguments.emplace_back();
    argument.type = type_of(elements.type);
    argument.form = form_of(elements);
    argument.index = elements.index;
    const bool is_on_device =
        elements.is_callers_own ? elements.on_device || invocation_.is_launch : on_device;
    const Passing place = is_on_device ? Passing::device_buffer : Passing::host_buffer;
    const std::string_view bytes(static_cast<const char*>(elements.data),
                                 elements.count * elements.type.size);
    if (elements.role == Role::value) {
      argument.value = bytes;
      if (elements.form == detail::Form::pointers || elements.form == detail::Form::fields)
        argument.holder = place;
    } else {
      argument.passing = place;
      add_buffer(argument, elements, bytes);
      if (elements.count > 0) buffers_.try_emplace(elements.data, index);
    }
    return index;
  }

  /// A buffer that is among the arguments already is that very memory.
  void add_parts() {
    for (std::size_t whole = 0; whole < sources_.size(); ++whole) {
      for (const Elements& part : sources_[whole]->parts) {
        const auto known = part.role == Role::value ? buffers_.end() : buffers_.find(part.data);
        const std::uint32_t index =
            known != buffers_.end() ? known->second : add(part, parts_on_device_[whole]);
        invocation_.arguments[whole].parts.push_back(index);
      }
    }
  }

  const std::vector<const Elements*>& sources() const { return sources_; }

 private:
  void add_buffer(protocol::Argument& argument, const Elements& elements, std::string_view bytes) {
    if (elements.role == Role::uploaded) throw std::invalid_argument("only cugrade::run has uploads");
    argument.count = elements.count;
    argument.columns = elements.columns;
    argument.is_input = elements.role != Role::output;
    argument.is_output = elements.role != Role::input;
    argument.is_fixed = elements.fixed;
    argument.is_float_or_double = elements.type.is_floating && host_state().takes_float_or_double;
    if (argument.is_output) argument.output_offset = take_room(invocation_.output_file_bytes, bytes.size());
    if (!argument.is_input) return;
    argument.input_offset = take_room(invocation_.input_file_bytes, bytes.size());
    checked(lseek(inputs_, argument.input_offset, SEEK_SET), "place an input");
    write_all(inputs_, bytes);
  }

  protocol::Invocation& invocation_;
  int inputs_;
  std::vector<const Elements*> sources_;
  std::vector<bool> parts_on_device_;
  std::map<const void*, std::uint32_t> buffers_;
};

}  // namespace

std::vector<const Elements*> add_arguments(protocol::Invocation& invocation,
                                           std::initializer_list<Elements> arguments, bool all_on_device,
                                           int inputs) {
  ArgumentList list(invocation, inputs);
  for (const Elements& elements : arguments) list.add(elements, all_on_device);
  list.add_parts();
  invocation.part_count = invocation.arguments.size() - arguments.size();
  return list.sources();
}

}  // namespace cugrade::testkit

cugrade::detail::Elements cugrade::detail::place_in(Elements buffer, std::size_t index) {
  if (buffer.role == Role::value || index > buffer.count)
    throw std::invalid_argument("cugrade::at needs a buffer, and an index no greater than its length");
  return {.type = facts_of<Pointer>(),
          .form = Form::place_in_buffer,
          .parts = {std::move(buffer)},
          .index = index};
}
