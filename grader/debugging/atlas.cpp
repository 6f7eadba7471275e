#include "debugging/atlas.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "debugging/values.hpp"
#include "feedback/names.hpp"
#include "runs/dwarf_functions.hpp"
#include "support/text.hpp"

namespace cugrade::debugging {
namespace {

using protocol::TypeClass;
using BufferKind = fact::Buffer::Kind;

/// An address farther than this from every array is not taken for an overrun of one.
constexpr std::uint64_t farthest_overrun = 64 << 10;

/// Shared addresses have 32 bits, and a negative index wraps around.
std::int64_t offset_in(const NamedArray& array, const trail::Cell& cell) {
  const std::uint64_t offset = cell.address - array.address;
  return array.is_shared ? static_cast<std::int32_t>(offset) : static_cast<std::int64_t>(offset);
}

TypeClass class_of_type_named(std::string_view name) {
  if (name.starts_with("float") || name.starts_with("double")) return TypeClass::floating;
  if (name.starts_with('u') || name == "size_t") return TypeClass::unsigned_integer;
  const bool is_integer = name.starts_with("int") || name.starts_with("long") || name.starts_with("short") ||
                          name.starts_with("char") || name.starts_with("signed");
  return is_integer ? TypeClass::signed_integer : TypeClass::nothing;
}

NamedArray array_for(const protocol::Argument& argument, const std::string& name, std::uint64_t address) {
  NamedArray array{{BufferKind::allocated, argument.bytes()}, false, address, argument.type};
  array.buffer.declared = {name, argument.type.name, argument.type.size, {0}};
  if (argument.columns > 0) array.buffer.declared.dimensions.push_back(argument.columns);
  return array;
}

}  // namespace

Atlas::Atlas(const Bench& bench, const Replays& replays)
    : bench_(bench), outline_(replays.outline()), names_(bench.build().library) {
  const std::vector<runs::Exchange>& exchanges = replays.transcript().exchanges;
  if (exchanges.empty() || !exchanges.back().call || outline_.calls.empty()) return;
  const std::vector<protocol::Argument>& arguments = exchanges.back().call->invocation.arguments;
  const std::vector<std::uint64_t>& addresses = outline_.calls.back().addresses;
  const std::vector<std::string> names = parameter_names(exchanges.back());
  for (std::size_t i = 0; i < std::min(arguments.size(), addresses.size()); ++i) {
    if (addresses[i] != 0) arguments_[i] = array_for(arguments[i], names[i], addresses[i]);
  }
}

// nvcc renames a kernel's parameters in the host code, so those come from the device code.
std::vector<std::string> Atlas::parameter_names(const runs::Exchange& exchange) const {
  const protocol::Invocation& invocation = exchange.call->invocation;
  std::vector<std::string> names;
  if (!invocation.is_launch) {
    for (const runs::Function& function : runs::functions_in(bench_.build().library)) {
      if (function.address != exchange.call->address) continue;
      for (const runs::Parameter& parameter : function.parameters) names.push_back(parameter.name);
    }
  } else if (const auto launch =
                 std::ranges::find(outline_.launches, invocation.name, &trail::Launch::kernel);
             launch != outline_.launches.end()) {
    for (const fact::Declared& parameter : names_.parameters_of(launch->mangled_kernel))
      names.push_back(parameter.name);
  }
  names.resize(invocation.arguments.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = fmt::format("argument{}", i + 1);
  }
  return names;
}

const NamedArray* Atlas::argument_behind(std::uint64_t address) const {
  for (const auto& entry : arguments_) {
    const NamedArray& argument = entry.second;
    const auto joins_them = [&](const trail::Transfer& transfer) {
      return std::minmax(transfer.to, transfer.from) == std::minmax(address, argument.address) &&
             transfer.size == argument.buffer.size;
    };
    if (argument.address == address || std::ranges::any_of(outline_.transfers, joins_them)) return &argument;
  }
  return nullptr;
}

// Only the test knows that a pointer leads to a matrix.
NamedArray Atlas::named(NamedArray array) const {
  fact::Element element{array.buffer};
  names_.declare(element);
  fact::Declared& declared = array.buffer.declared = element.buffer.declared;
  const NamedArray* argument = array.is_shared ? nullptr : argument_behind(array.address);
  if (argument == nullptr) return array;
  const fact::Declared& given = argument->buffer.declared;
  if (declared.name.empty()) declared = given;
  if (declared.element_size != given.element_size || declared.dimensions.size() != 1) return array;
  array.type = argument->type;
  if (array.buffer.start == 0) declared.dimensions = given.dimensions;
  return array;
}

const std::vector<NamedArray>& Atlas::arrays_of(std::uint32_t launch) const {
  const auto [entry, is_new] = arrays_.try_emplace(launch);
  std::vector<NamedArray>& arrays = entry->second;
  if (!is_new) return arrays;
  const trail::Launch& kernel = outline_.launches.at(launch);
  const auto variable = [](BufferKind kind, const trail::Array& array) {
    return fact::Buffer{
        .kind = kind, .size = array.size, .name = demangled(array.name), .symbol = array.name};
  };
  for (const trail::Array& array : kernel.shared_arrays)
    arrays.push_back(named({variable(BufferKind::shared, array), true, array.address}));
  for (const trail::Array& array : outline_.arrays) {
    const std::size_t before = arrays.size();
    for (std::uint32_t i = 0; i < kernel.arguments.size(); ++i) {
      const std::uint64_t start = kernel.arguments[i] - array.address;
      if (start >= array.size) continue;
      arrays.push_back(named({{BufferKind::allocated, array.size, "", i + 1, start, kernel.mangled_kernel},
                              false,
                              array.address}));
    }
    if (arrays.size() > before) continue;
    const BufferKind kind = array.name.empty() ? BufferKind::allocated : BufferKind::device;
    arrays.push_back(named({variable(kind, array), false, array.address}));
  }
  return arrays;
}

const NamedArray* Atlas::array_at(const trail::Cell& cell, std::uint32_t launch) const {
  const NamedArray* best = nullptr;
  std::pair<std::uint64_t, std::uint64_t> least{farthest_overrun, 0};
  for (const NamedArray& array : arrays_of(launch)) {
    const std::int64_t offset = offset_in(array, cell), size = array.buffer.size;
    // Overruns are the commoner, so a place before an array counts as farther away. Of two pointers into one
    // allocation, the nearer one below names it.
    const std::pair<std::uint64_t, std::uint64_t> distance(offset < 0
                                                               ? 4 * (0 - static_cast<std::uint64_t>(offset))
                                                               : std::max<std::int64_t>(offset - size + 1, 0),
                                                           offset - array.buffer.start);
    if (array.is_shared != cell.is_shared || distance >= least) continue;
    least = distance;
    best = &array;
  }
  return best;
}

bool Atlas::is_known_to_the_device(std::uint64_t address) const {
  return std::ranges::any_of(outline_.arrays,
                             [&](const trail::Array& array) { return address - array.address < array.size; });
}

std::string Atlas::name_of(const trail::Cell& cell, std::uint32_t launch) const {
  const NamedArray* array = array_at(cell, launch);
  return array != nullptr ? name_in(*array, cell) : fmt::format("address {:#x}", cell.address);
}

std::string Atlas::text_of(const trail::Value& value, std::uint32_t launch) const {
  if (value.is_garbage) return "garbage";
  const std::uint32_t size = value.cell.size;
  TypeClass kind = value.type;
  if (const NamedArray* array = array_at(value.cell, launch)) {
    const fact::Declared& declared = array->buffer.declared;
    const bool holds_halves = declared.element_size == 2 && size <= sizeof value.bits;
    if (std::string text = holds_halves ? halves_in(declared.type, &value.bits, size) : ""; !text.empty())
      return text;
    const TypeClass named = class_of_type_named(declared.type);
    const bool is_a_field = size == 4 && declared.type.starts_with("float");
    if (named != TypeClass::nothing && (declared.element_size == size || is_a_field)) kind = named;
    if (array->type.is_number() && array->type.size == size) kind = array->type.kind;
  }
  const protocol::Type type{kind, size};
  const bool fits = size == 4 || size == 8 || (type.is_integer() && size <= 2);
  return type.is_number() && fits ? exact_number(type, &value.bits) : fmt::format("{:#x}", value.bits);
}

std::string Atlas::operand_of(const trail::Access& access) const {
  const bool is_garbage = std::ranges::any_of(access.sources, &trail::Value::is_garbage);
  return text_of({access.value.cell, access.operand, access.value.type, is_garbage}, access.block.launch);
}

std::string Atlas::sources_of(const trail::Access& access) const {
  std::vector<std::string> parts;
  parts.reserve(access.sources.size());
  for (const trail::Value& source : access.sources) {
    parts.push_back(fmt::format("{} = {}", name_of(source.cell, access.block.launch),
                                text_of(source, access.block.launch)));
  }
  if (parts.empty()) return "";
  if (access.has_more_sources) parts.emplace_back("more");
  if (parts.size() == 1) return parts.front();
  return fmt::format("{} and {}", fmt::join(parts.begin(), parts.end() - 1, ", "), parts.back());
}

fact::Thread Atlas::thread_of(const trail::BlockOfLaunch& block, std::uint32_t thread) const {
  const trail::Launch& launch = outline_.launches.at(block.launch);
  return {coordinates_of(thread, launch.block),
          launch.grid == protocol::Extent() ? fact::Coordinates() : coordinates_of(block.index, launch.grid)};
}

std::string Atlas::thread_name(const trail::Access& access) const {
  return feedback::thread_name(thread_of(access.block, access.thread));
}

SourceLine Atlas::line_of(const protocol::HostStack& stack) const {
  const checks::Context& context = bench_.context();
  const std::vector<SourceLine> lines = context.runs.runner().site_of(runs::Whose::submission, stack).lines;
  const auto own = std::ranges::find_if(lines, [&](const SourceLine& line) {
    return std::ranges::count(context.assignment.supplied, line.file) == 0;
  });
  return own != lines.end() ? *own : lines.empty() ? SourceLine() : lines.front();
}

std::string name_in(const NamedArray& array, const trail::Cell& cell) {
  return feedback::element_name({array.buffer, offset_in(array, cell), cell.size});
}

fact::Coordinates coordinates_of(std::uint64_t index, const protocol::Extent& shape) {
  fact::Coordinates at{static_cast<std::uint32_t>(index % shape.x),
                       static_cast<std::uint32_t>(index / shape.x % shape.y),
                       static_cast<std::uint32_t>(index / shape.x / shape.y)};
  at.resize(shape.z > 1 ? 3 : shape.y > 1 ? 2 : 1);
  return at;
}

std::string line_name(const SourceLine& where) {
  return where.line > 0 ? fmt::format("line {}", where.line) : "a line of a library";
}

}  // namespace cugrade::debugging
