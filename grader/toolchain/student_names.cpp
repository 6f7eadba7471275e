#include "toolchain/student_names.hpp"

#include <algorithm>
#include <numeric>

#include "toolchain/call_text.hpp"
#include "toolchain/device_code.hpp"
#include "toolchain/host_variables.hpp"

namespace cugrade::toolchain {
namespace {

constexpr const char* device_code_name = "device-code.c";
constexpr const char* sources_folder = "sources";

using Local = DeviceCode::Local;

std::string text_if_any(const Path& file) {
  std::error_code error;
  return is_regular_file(file, error) ? read_file(file) : "";
}

/// Empty unless all that suit have one name. A template has a copy of its variables for each instance.
const Local* only_one_of(const DeviceCode& code, const std::vector<std::size_t>& candidates, auto suits) {
  const Local* found = nullptr;
  for (const std::size_t index : candidates) {
    const Local& local = code.locals[index];
    if (!suits(local)) continue;
    if (found != nullptr && found->declared.name != local.declared.name) return nullptr;
    found = &local;
  }
  return found;
}

std::vector<std::size_t> locals_used_at(const DeviceCode& code, const SourceLine& line) {
  constexpr int longest_statement = 8;
  auto statement = code.uses.upper_bound({line.file, line.line});
  if (statement == code.uses.begin()) return {};
  const DeviceCode::Line& start = (--statement)->first;
  const bool holds_the_line = start.first == line.file && line.line - start.second < longest_statement;
  return holds_the_line ? statement->second : std::vector<std::size_t>();
}

/// PTX has one block for all local arrays, so the device knows at most the size, with the gap that follows.
const Local* local_behind(const DeviceCode& code, const fact::Element& element, const SourceLine& line) {
  constexpr std::uint64_t widest_gap = 16;
  const std::uint64_t room = element.buffer.size;
  const bool is_register = element.size == 0;
  const auto suits = [&](const Local& local) {
    if (is_register) return !local.is_initialised;
    return !local.declared.dimensions.empty() && (room == 0 || room - local.size < widest_gap);
  };
  if (const Local* named = only_one_of(code, locals_used_at(code, line), suits);
      named != nullptr || (room == 0 && !is_register))
    return named;
  // The line may reach it through a pointer or a parameter.
  std::vector<std::size_t> all(code.locals.size());
  std::iota(all.begin(), all.end(), 0);
  return only_one_of(code, all, suits);
}

}  // namespace

struct StudentNames::Tables {
  Path library;
  DeviceCode code;

  CallOperands operands_of_call_at(const SourceLine& line) const {
    const Path folder = library.parent_path();
    // The name comes from the submission's line tables, which `#line` can fill with any path.
    const Path file = (folder / sources_folder / line.file).lexically_normal();
    return is_within(file, folder / sources_folder) ? operands_at(text_if_any(file), line.line)
                                                    : CallOperands();
  }
};

FileSet files_for_names(const std::string& device_code, const FileSet& sources) {
  FileSet files{{device_code_name, device_code}};
  for (const auto& [name, text] : sources) {
    if (text.find("cuda") != std::string::npos) files[Path(sources_folder) / name] = text;
  }
  return files;
}

StudentNames::StudentNames(const Path& library)
    : tables_(std::make_shared<Tables>(
          Tables{library, read_device_code(text_if_any(library.parent_path() / device_code_name))})) {}

std::vector<fact::Declared> StudentNames::parameters_of(const std::string& kernel) const {
  const auto found = tables_->code.kernel_parameters.find(kernel);
  return found == tables_->code.kernel_parameters.end() ? std::vector<fact::Declared>() : found->second;
}

void StudentNames::declare(fact::Element& element, const SourceLine& line) const {
  const DeviceCode& code = tables_->code;
  fact::Buffer& buffer = element.buffer;
  buffer.declared = {};
  if (buffer.kind == fact::Buffer::Kind::local) {
    const Local* local = local_behind(code, element, line);
    if (local == nullptr) return;
    buffer.declared = local->declared;
    if (buffer.size != 0) buffer.size = local->size;
  } else if (buffer.argument != 0) {
    const std::vector<fact::Declared> parameters = parameters_of(buffer.symbol);
    // A struct that holds just a pointer looks like one to the device.
    if (buffer.argument <= parameters.size() && !parameters[buffer.argument - 1].dimensions.empty())
      buffer.declared = parameters[buffer.argument - 1];
  } else if (const auto variable = code.variables.find(buffer.symbol); variable != code.variables.end()) {
    buffer.declared = variable->second;
  }
}

void StudentNames::declare(protocol::Fact& fact) const {
  std::visit(
      [&](auto& what) {
        if constexpr (requires { what.element.buffer; }) declare(what.element, fact.where);
      },
      fact.what);
  const CallOperands here = tables_->operands_of_call_at(fact.where);
  fact.destination = host_declaration(tables_->library, fact.stack, here.destination);
  fact.source = host_declaration(tables_->library, fact.stack, here.source);
  fact.allocated = fact.allocated_at.line == 0
                       ? fact::Declared{here.allocated}
                       : host_declaration(tables_->library, fact.allocation_stack,
                                          tables_->operands_of_call_at(fact.allocated_at).allocated);
  // A quarter of a buffer of floats has as many bytes as the whole has elements.
  auto* short_copy = std::get_if<fact::ElementsForBytes>(&fact.what);
  if (short_copy != nullptr && here.counts_bytes) short_copy->element_size = 0;
}

}  // namespace cugrade::toolchain
