// The functions of <cugrade/test.hpp> that reach the student's code.

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <cugrade/test.hpp>
#include <stdexcept>

#include "protocol/wire.hpp"
#include "support/text.hpp"
#include "testkit/host/arguments.hpp"
#include "testkit/host/state.hpp"
#include "testkit/output_file.hpp"

namespace cugrade {
namespace testkit {

protocol::Type type_of(const detail::TypeFacts& facts) {
  using protocol::TypeClass;
  const TypeClass integer = facts.is_signed ? TypeClass::signed_integer : TypeClass::unsigned_integer;
  const TypeClass kind = facts.size == 0     ? TypeClass::nothing
                         : facts.is_pointer  ? TypeClass::pointer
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

void keep_inputs(const protocol::Invocation& invocation, const Descriptor& file) {
  HostState& state = host_state();
  state.input_file = Mapping(invocation.input_file_bytes, PROT_READ, MAP_PRIVATE, file.get());
  state.inputs.clear();
  for (const protocol::Argument& argument : invocation.arguments) {
    if (argument.is_input && argument.type.kind != protocol::TypeClass::pointer)
      state.inputs.push_back(
          {argument.type, state.input_file.data() + argument.input_offset, argument.count});
  }
}

void perform(protocol::Invocation invocation, bool all_on_device,
             std::initializer_list<detail::Elements> arguments, const detail::Elements& result) {
  HostState& state = host_state();
  const Descriptor inputs = memory_file();
  const auto sources = add_arguments(invocation, arguments, all_on_device, inputs.get());
  seal_at_size(inputs, invocation.input_file_bytes, F_SEAL_WRITE);
  if (invocation.errand == protocol::Errand::none) keep_inputs(invocation, inputs);
  const OutputFile outputs(invocation.output_file_bytes);
  tell(invocation, {inputs.get(), outputs.descriptor()});

  Answer answer = await_answer();
  state.argument_data.clear();
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const protocol::Argument& argument = invocation.arguments[i];
    state.argument_data.push_back(argument.is_output ? sources[i]->data : nullptr);
    if (argument.is_output && argument.count > 0)
      std::memcpy(const_cast<void*>(sources[i]->data), outputs.data() + argument.output_offset,
                  argument.bytes());
  }
  answer.result.copy(static_cast<char*>(const_cast<void*>(result.data)), result.type.size);
  state.returned_value = invocation.result.is_number();
  state.last_function = invocation.name;
  state.printed = std::move(answer.output);
}

/// Its messages name the call that came before.
void run_errand(protocol::Errand errand, std::initializer_list<detail::Elements> arguments) {
  perform({.name = host_state().last_function, .errand = errand}, false, arguments,
          {detail::facts_of<void>()});
}

/// Returns the test's memory behind each array that is added.
std::vector<void*> add_arrays(std::initializer_list<detail::Elements> buffers,
                              std::vector<protocol::ProgramArray>& arrays) {
  using detail::Role;
  using Use = protocol::ProgramArray::Use;
  std::vector<void*> places;
  for (const detail::Elements& buffer : buffers) {
    if (buffer.role == Role::value || buffer.is_callers_own)
      throw std::invalid_argument("after its program, cugrade::run takes only buffers");
    const auto add = [&](Use use) -> protocol::ProgramArray& {
      places.push_back(const_cast<void*>(buffer.data));
      arrays.push_back({use, type_of(buffer.type), buffer.count,
                        buffer.type.is_floating && host_state().takes_float_or_double,
                        buffer.role == Role::in_out});
      return arrays.back();
    };
    if (buffer.role == Role::input || buffer.role == Role::in_out)
      add(Use::replaces_upload)
          .content.assign(static_cast<const char*>(buffer.data), buffer.count * buffer.type.size);
    if (buffer.role != Role::input) add(buffer.role == Role::uploaded ? Use::sees_upload : Use::download);
  }
  return places;
}

std::vector<Copy> copies_of(std::vector<std::string>& contents) {
  std::vector<Copy> copies;
  copies.reserve(contents.size());
  for (std::string& content : contents) copies.push_back({std::move(content)});
  return copies;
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
  perform(std::move(invocation), all_on_device, arguments, result);
}

void detail::read_at(const Pointer& pointer, const Elements& output) {
  if (output.role != Role::output) throw std::invalid_argument("cugrade::read_at fills a cugrade::output");
  if (output.type.is_floating && testkit::host_state().takes_float_or_double)
    throw std::invalid_argument("cugrade::read_at cannot tell floats from doubles");
  testkit::run_errand(protocol::Errand::read, {elements_of(pointer), output});
}

void free_on_device(const Pointer& pointer) {
  testkit::run_errand(protocol::Errand::free, {detail::elements_of(pointer)});
}

const std::string& printed() { return testkit::host_state().printed; }

Run detail::run_with(const Program& program, std::initializer_list<Elements> arrays) {
  using namespace testkit;
  HostState& state = host_state();
  RunProgram request{{program.arguments, program.input, program.files}, program.may_fail};
  request.input.lists_copies = program.lists_copies;
  const std::vector<void*> places = add_arrays(arrays, request.input.arrays);
  tell(request);
  Answer answer = await_answer();
  state.inputs.clear();
  state.argument_data.clear();
  state.returned_value = false;
  state.program_arrays = std::move(request.input.arrays);
  for (std::size_t i = 0; i < places.size(); ++i) {
    protocol::ProgramArray& array = state.program_arrays[i];
    answer.arrays.at(i).copy(static_cast<char*>(places[i]), array.bytes());
    if (array.use == protocol::ProgramArray::Use::sees_upload) array.content = std::move(answer.arrays[i]);
    if (!array.content.empty()) state.inputs.push_back({array.type, array.content.data(), array.count});
  }
  return {answer.status,   std::move(answer.output),  std::move(answer.errors),   std::move(answer.files),
          answer.launches, copies_of(answer.uploads), copies_of(answer.downloads)};
}

void float_or_double() { testkit::host_state().takes_float_or_double = true; }

// The grader may have no use for the test, so its inputs are made only when it says so.
void large_test() {
  testkit::tell(testkit::IsLarge{});
  testkit::await_answer();
}

void hint(const std::string& advice) { testkit::host_state().hint = advice; }

}  // namespace cugrade
