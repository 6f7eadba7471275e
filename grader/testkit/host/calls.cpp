// The functions of <cugrade/test.hpp> that reach the student's code.

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <cugrade/test.hpp>
#include <stdexcept>

#include "protocol/wire.hpp"
#include "support/errors.hpp"

#include "support/text.hpp"
#include "testkit/host/state.hpp"
#include "testkit/output_file.hpp"

namespace cugrade {
namespace testkit {

protocol::Type type_of(const detail::TypeFacts& facts) {
  using protocol::TypeClass;
  const TypeClass integer = facts.is_signed ? TypeClass::signed_integer : TypeClass::unsigned_integer;
  const TypeClass kind = facts.size == 0     ? TypeClass::nothing
                         : facts.is_floating ? TypeClass::floating
                         : facts.is_integer  ? integer
                                             : TypeClass::structure;
  const protocol::Type type{kind, facts.size};
  if (type.is_number() && facts.size > sizeof(double))
    throw std::invalid_argument("a number is wider than 64 bits");
  return {kind, facts.size, demangled_type(facts.mangled_name)};
}

namespace {

Answer await_answer() {
  const std::optional<protocol::Packet> packet = host_state().grader.receive();
  if (!packet) _exit(1);
  Answer answer = protocol::from_wire<Answer>(packet->bytes).value();
  host_state().shows_values = answer.wants_values;
  return answer;
}

protocol::Extent extent_of(const Dim& dim) {
  return {static_cast<std::uint32_t>(dim.x), static_cast<std::uint32_t>(dim.y),
          static_cast<std::uint32_t>(dim.z)};
}

std::uint64_t take_room(std::uint64_t& file_bytes, std::uint64_t bytes) {
  constexpr std::uint64_t alignment = 64;
  return std::exchange(file_bytes, file_bytes + (bytes + alignment - 1) / alignment * alignment);
}

void add_argument(protocol::Invocation& invocation, const detail::Elements& elements, bool on_device,
                  int inputs) {
  using detail::Role;
  protocol::Argument& argument = invocation.arguments.emplace_back();
  argument.type = type_of(elements.type);
  const std::string_view bytes(static_cast<const char*>(elements.data), elements.count * elements.type.size);
  if (elements.role == Role::value) {
    if (!invocation.is_launch && !argument.type.is_number()) {
      throw std::invalid_argument("only a kernel can take a struct by value");
    }
    argument.value = bytes;
    return;
  }
  argument.passing = on_device ? protocol::Passing::device_buffer : protocol::Passing::host_buffer;
  argument.count = elements.count;
  argument.is_input = elements.role != Role::output;
  argument.is_output = elements.role != Role::input;
  argument.is_fixed = elements.fixed;
  if (argument.is_output) argument.output_offset = take_room(invocation.output_file_bytes, bytes.size());
  if (!argument.is_input) return;
  argument.input_offset = take_room(invocation.input_file_bytes, bytes.size());
  checked(lseek(inputs, argument.input_offset, SEEK_SET), "place an input");
  write_all(inputs, bytes);
}

void keep_inputs(const protocol::Invocation& invocation, const Descriptor& file) {
  HostState& state = host_state();
  state.input_file = Mapping(invocation.input_file_bytes, PROT_READ, MAP_PRIVATE, file.get());
  state.inputs.clear();
  for (const protocol::Argument& argument : invocation.arguments) {
    if (argument.is_input)
      state.inputs.push_back(
          {argument.type, state.input_file.data() + argument.input_offset, argument.count});
  }
}

}  // namespace
}  // namespace testkit

void detail::invoke(const std::string& name, const LaunchShape* shape, bool all_on_device,
                    std::initializer_list<Elements> arguments, const Elements& result) {
  using namespace testkit;
  protocol::Invocation invocation{
      .name = name, .result = type_of(result.type), .is_launch = shape != nullptr};
  if (shape != nullptr) {
    invocation.grid = extent_of(shape->grid);
    invocation.block = extent_of(shape->block);
    invocation.shared_bytes = shape->shared_bytes;
  }
  HostState& state = host_state();
  state.argument_data.clear();
  const Descriptor inputs = memory_file();
  for (const Elements& elements : arguments) {
    add_argument(invocation, elements, all_on_device || elements.on_device, inputs.get());
    state.argument_data.push_back(invocation.arguments.back().is_output ? elements.data : nullptr);
  }
  seal_at_size(inputs, invocation.input_file_bytes, F_SEAL_WRITE);
  keep_inputs(invocation, inputs);
  const OutputFile outputs(invocation.output_file_bytes);
  tell(invocation, {inputs.get(), outputs.descriptor()});

  Answer answer = await_answer();
  const protocol::Argument* argument = invocation.arguments.data();
  for (const Elements& elements : arguments) {
    if (argument->is_output && elements.count > 0) {
      std::memcpy(const_cast<void*>(elements.data), outputs.data() + argument->output_offset,
                  argument->bytes());
    }
    ++argument;
  }
  answer.result.copy(static_cast<char*>(const_cast<void*>(result.data)), result.type.size);
  state.returned_value = result.type.size > 0;
  state.printed = std::move(answer.output);
}

const std::string& printed() { return testkit::host_state().printed; }

Run run(const Program& program) {
  testkit::host_state().inputs.clear();
  testkit::tell(testkit::RunProgram{{program.arguments, program.input, program.files}, program.may_fail});
  testkit::Answer answer = testkit::await_answer();
  return {answer.status, std::move(answer.output), std::move(answer.errors), std::move(answer.files),
          answer.launches};
}

// The grader may have no use for the test, so its inputs are made only when it says so.
void large_test() {
  testkit::tell(testkit::IsLarge{});
  testkit::await_answer();
}

void hint(const std::string& advice) { testkit::host_state().hint = advice; }

}  // namespace cugrade
