#include "feedback/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "feedback/fact_words.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

using Dimensions = std::vector<std::uint64_t>;

constexpr const char* unnamed_buffers[] = {
    "memory",         "a local array",          "a buffer",           "a buffer from malloc",
    "a shared array", "an extern shared array", "a __device__ array", "a __constant__ array"};

/// The place before a row is that row's -1, as a student would have written it.
std::vector<std::int64_t> subscripts_for(std::int64_t index, const Dimensions& dimensions) {
  std::vector<std::int64_t> subscripts(dimensions.size());
  for (std::size_t i = dimensions.size(); i-- > 1;) {
    const std::int64_t length = std::max<std::int64_t>(dimensions[i], 1);
    subscripts[i] = index % length;
    index /= length;
  }
  if (!subscripts.empty()) subscripts[0] = index;
  return subscripts;
}

std::string subscripted(const std::string& name, std::int64_t index, const Dimensions& dimensions) {
  return dimensions.empty() ? name
                            : fmt::format("{}[{}]", name, fmt::join(subscripts_for(index, dimensions), "]["));
}

std::int64_t index_at(std::int64_t offset, std::int64_t element_size) {
  return offset / element_size - (offset % element_size < 0 ? 1 : 0);
}

/// A record is not trusted, so this wraps where it would overflow.
std::int64_t offset_from_its_name(const fact::Element& element, std::uint64_t bytes_on = 0) {
  return static_cast<std::int64_t>(element.offset + bytes_on - element.buffer.start);
}

/// ".mass" or ".force[2]"; empty unless those bytes lie in one field.
std::string field_at(const fact::Declared& declared, std::uint64_t offset, std::uint64_t size) {
  for (const fact::Member& field : declared.fields) {
    if (offset < field.offset || field.element_size == 0) continue;
    std::uint64_t count = 1;
    for (const std::uint64_t length : field.dimensions) count *= length;
    const std::uint64_t index = (offset - field.offset) / field.element_size;
    if (index < count && (offset + size - 1 - field.offset) / field.element_size == index)
      return subscripted(field.path, static_cast<std::int64_t>(index), field.dimensions);
  }
  return "";
}

std::string in_bytes_or_accesses(const fact::Element& element) {
  const std::int64_t offset =
      element.buffer.declared.name.empty() ? element.offset : offset_from_its_name(element);
  const std::uint32_t size = element.size;
  if (element.is_in_bytes || size == 0 || element.buffer.size % size != 0 || offset % size != 0)
    return fmt::format("{} at byte {} of {}", counted(size, "byte"), offset, buffer_name(element.buffer));
  return fmt::format("element {} of {}", offset / size, buffer_name(element.buffer));
}

}  // namespace

std::string buffer_name(const fact::Buffer& buffer) {
  const std::string& name = buffer.declared.name.empty() ? buffer.name : buffer.declared.name;
  if (!name.empty()) return fmt::format("'{}'", name);
  return buffer.argument == 0 ? row_for(buffer.kind, unnamed_buffers)
                              : fmt::format("the kernel's argument {}", buffer.argument);
}

std::vector<std::int64_t> indices_of(const fact::Element& element) {
  const fact::Declared& declared = element.buffer.declared;
  if (declared.element_size == 0) return {};
  return subscripts_for(index_at(offset_from_its_name(element), declared.element_size), declared.dimensions);
}

std::string element_name(const fact::Element& element) {
  const fact::Buffer& buffer = element.buffer;
  const fact::Declared& declared = buffer.declared;
  if (buffer.kind == fact::Buffer::Kind::unknown) return buffer_name(buffer);
  if (buffer.kind == fact::Buffer::Kind::local && buffer.size == 0)
    return "an element of " + buffer_name(buffer);
  if (declared.element_size == 0) return in_bytes_or_accesses(element);
  const std::uint64_t size = std::max<std::uint32_t>(element.size, 1);
  const std::int64_t offset = offset_from_its_name(element);
  const std::int64_t first = index_at(offset, declared.element_size);
  const std::int64_t last = index_at(offset_from_its_name(element, size - 1), declared.element_size);
  if (declared.dimensions.empty() && (first != 0 || last != 0)) return in_bytes_or_accesses(element);
  const std::string name = subscripted(declared.name, first, declared.dimensions);
  if (first != last) return name + " to " + subscripted(declared.name, last, declared.dimensions);
  const std::string whole = name + field_at(declared, offset - first * declared.element_size, size);
  return whole == declared.name ? buffer_name(buffer) : whole;
}

std::string extent_of(const fact::Buffer& buffer) {
  const fact::Declared& declared = buffer.declared;
  const std::uint64_t bytes = buffer.size - (declared.name.empty() ? 0 : buffer.start);
  std::uint64_t row_size = declared.element_size;
  for (std::size_t i = 1; i < declared.dimensions.size(); ++i) row_size *= declared.dimensions[i];
  if (row_size == 0 || declared.dimensions.empty()) return counted(bytes, "byte");
  if (bytes % row_size != 0) {
    return fmt::format("{}, which hold {}", counted(bytes, "byte"),
                       counted(bytes / declared.element_size, "element"));
  }
  Dimensions lengths = declared.dimensions;
  lengths[0] = bytes / row_size;
  return lengths.size() == 1 ? counted(lengths[0], "element")
                             : fmt::format("{} elements", fmt::join(lengths, " x "));
}

std::string thread_name(const fact::Thread& thread) {
  const auto spelt = [](const fact::Coordinates& at) {
    return at.size() == 1 ? std::to_string(at[0]) : fmt::format("({})", fmt::join(at, ", "));
  };
  return "thread " + spelt(thread.in_block) +
         (thread.block.empty() ? "" : " of block " + spelt(thread.block));
}

}  // namespace cugrade::feedback
