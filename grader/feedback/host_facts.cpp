// The words for what host code does wrong with the device's memory, and with its own in a copy.

#include <fmt/core.h>

#include "feedback/fact_words.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

using protocol::Fact;

constexpr const char* storage_names[] = {"device", "managed", "pinned", "registered"};
constexpr const char* freeing_functions[] = {"cudaFree", "cudaFree", "cudaFreeHost", "cudaHostUnregister"};

/// " at line 12", or nothing if the line is unknown.
std::string at_line(const SourceLine& place, const Fact& fact) {
  if (place.line == 0) return "";
  return place.file == fact.where.file ? fmt::format(" at line {}", place.line)
                                       : fmt::format(" at {}:{}", place.file, place.line);
}

/// "the managed memory 'm' allocated at line 9".
std::string memory_name(fact::Storage storage, const Fact& fact) {
  const std::string place = at_line(fact.allocated_at, fact);
  const bool says_where = !place.empty() && storage != fact::Storage::registered;
  const std::string name = fact.allocated.name.empty() ? "" : " " + quoted_or(fact.allocated, "");
  return fmt::format("{}{} memory{}{}", name.empty() && !says_where ? "" : "the ",
                     row_for(storage, storage_names), name, says_where ? " allocated" + place : "");
}

/// "the kernel scale at line 12".
std::string other_work(const Fact& fact) {
  return (fact.kernel.empty() ? "the call" : "the kernel " + fact.kernel) + at_line(fact.earlier_at, fact);
}

Words with_other_line(Words words, const Fact& fact) {
  if (fact.earlier_at.line != 0 && fact.earlier_at != fact.where) words.related = {fact.earlier_at};
  return words;
}

}  // namespace

std::string quoted_or(const fact::Declared& declared, std::string_view otherwise) {
  return declared.name.empty() ? std::string(otherwise) : fmt::format("'{}'", declared.name);
}

std::string amount_of(std::uint64_t bytes, const fact::Declared& declared) {
  if (declared.element_size < 2 || bytes % declared.element_size != 0) return counted(bytes, "byte");
  return fmt::format("{} ({})", counted(bytes, "byte"), counted(bytes / declared.element_size, "element"));
}

const fact::Declared& operand_of(const Fact& fact, fact::Operand operand) {
  return operand == fact::Operand::source ? fact.source : fact.destination;
}

Words words_for(const fact::MissingWait& what, const Fact& fact) {
  constexpr const char* deeds[] = {"The host reads", "The host writes to", "This frees"};
  constexpr const char* hints[] = {
      "A launch or an Async call returns before its work is done. Call cudaDeviceSynchronize(), or wait for "
      "that work's stream or event, before the host reads the result.",
      "A launch or an Async call returns before its work is done. Wait for that work's stream or event "
      "before the host changes the memory, or fill a second buffer meanwhile.",
      "Free the memory in the stream that used it last, or make the freeing stream wait for an event that is "
      "recorded after that work."};
  const std::string memory = what.variable.empty() ? memory_name(what.storage, fact)
                                                   : fmt::format("the managed variable '{}'", what.variable);
  return with_other_line(
      {fmt::format("{} {}, but nothing has waited for {}, which {} it.", row_for(what.deed, deeds), memory,
                   other_work(fact), what.work_writes ? "writes" : "reads"),
       row_for(what.deed, hints)},
      fact);
}

Words words_for(const fact::LostOutput& /*what*/, const Fact& fact) {
  return {fmt::format("The program ends without waiting for the kernel {}, so what it prints is lost.",
                      fact.kernel),
          "A launch returns at once. Call cudaDeviceSynchronize() after it."};
}

Words words_for(const fact::LateUpload& /*what*/, const Fact& fact) {
  return with_other_line(
      {fmt::format("This copy can return before its data has reached the device, and {} uses that memory in "
                   "a non-blocking stream. Nothing makes one wait for the other.",
                   other_work(fact)),
       "A cudaMemcpy from ordinary host memory only waits until the data is on its way. Use cudaMemcpyAsync "
       "in the same stream, or call cudaDeviceSynchronize() after the copy."},
      fact);
}

Words words_for(const fact::HostOverrun& what, const Fact& fact) {
  constexpr const char* homes[] = {"a block on the heap", "the caller's array", "a local variable",
                                   "a static variable"};
  const fact::HostObject& object = what.object;
  const fact::Declared& written = operand_of(fact, what.operand);
  // The call may reach the variable through a pointer of another name and type.
  const fact::Declared host =
      what.variable.empty() || what.variable == written.name ? written : fact::Declared{what.variable};
  const std::string name = quoted_or(host, row_for(object.home, homes));
  const bool may_be_the_pointer =
      !what.variable.empty() && written.name.empty() && object.size <= 3 * sizeof(void*);
  return {fmt::format("This copy {} {} {} {} on the host{}, but it has only {}.",
                      what.operand == fact::Operand::source ? "reads" : "writes", amount_of(what.bytes, host),
                      what.operand == fact::Operand::source ? "from" : "to", name,
                      object.offset == 0 ? "" : fmt::format(", starting at byte {}", object.offset),
                      amount_of(object.size, host)),
          may_be_the_pointer
              ? "If that variable is a pointer or a vector, pass the address of its elements: the "
                "pointer with no &, or the vector's data()."
              : "Check the copy's size: the number of elements times sizeof(element), and no more than the "
                "host's array holds."};
}

Words words_for(const fact::OverlappingCopy& what, const Fact& /*fact*/) {
  return {fmt::format("This copies {} to a place only {} away, so its source and destination overlap.",
                      counted(what.bytes, "byte"), counted(what.distance, "byte")),
          "A copy moves its bytes in any order, so the result is undefined. Go through a second buffer."};
}

Words words_for(const fact::ElementsForBytes& what, const Fact& fact) {
  const std::string buffer = quoted_or(fact.destination, "its destination");
  const std::string user =
      fact.kernel.empty() ? "The program uses"
                          : fmt::format("The kernel {}{} reads", fact.kernel, at_line(fact.earlier_at, fact));
  // The grader clears the element's size where the call shows that it counts bytes.
  if (what.element_size == 0) {
    return with_other_line(
        {fmt::format("This call fills only the first {} of {}. {} the rest, which nothing has written.",
                     amount_of(what.count, fact.destination), buffer, user),
         "Fill all of the buffer, or use only the part that is filled."},
        fact);
  }
  return with_other_line(
      {fmt::format("This call fills only {} of {}, which has {} of {} bytes each. {} the rest.",
                   counted(what.count, "byte"), buffer, counted(what.count, "element"), what.element_size,
                   user),
       "Sizes are in bytes: multiply the count by sizeof(element)."},
      fact);
}

Words words_for(const fact::FillValue& what, const Fact& /*fact*/) {
  const unsigned byte = static_cast<std::uint8_t>(what.value);
  return {fmt::format("cudaMemset sets bytes, so this stores {:#010x} in every 4 bytes, and not {}.",
                      byte * 0x01010101U, what.value),
          "Fill an array of int or float with a kernel, or copy the values from the host. cudaMemset suits "
          "only a value whose bytes are all alike, such as 0."};
}

Words words_for(const fact::FreedByHost& what, const Fact& fact) {
  return {fmt::format("This calls free or delete on {}.", memory_name(what.storage, fact)),
          fmt::format("Release it with {}.", row_for(what.storage, freeing_functions))};
}

Words words_for(const fact::AssignedSymbol& what, const Fact& fact) {
  return {fmt::format("Host code writes to the {} variable '{}', but that changes only the host's own "
                      "copy: the kernel {} still reads the old value.",
                      what.is_constant ? "__constant__" : "__device__", what.name, fact.kernel),
          "Set the variable with cudaMemcpyToSymbol, and read it with cudaMemcpyFromSymbol."};
}

Words words_for(const fact::UnwrittenResult& what, const Fact& fact) {
  const char* const use = fact.is_doubtful ? "" : " The program then uses that garbage.";
  if (what.threads != 0) {
    return {fmt::format("This launch of {} has {} for {}, so the last {} are never written.{}", fact.kernel,
                        counted(what.threads, "thread"), counted(what.elements, "element"),
                        what.elements - what.threads, use),
            "Round the number of blocks up, as (n + threads - 1) / threads, and compare the index with n in "
            "the kernel."};
  }
  const std::string unnamed =
      what.storage == fact::Storage::device
          ? "the buffer that this copies back"
          : fmt::format("the {} memory allocated here", row_for(what.storage, storage_names));
  const fact::Declared& buffer = fact.source.name.empty() ? fact.allocated : fact.source;
  const std::string first = buffer.element_size == 0 || buffer.name != fact.allocated.name
                                ? fmt::format("at byte {}", what.first)
                                : element_name({{.kind = fact::Buffer::Kind::allocated, .declared = buffer},
                                                static_cast<std::int64_t>(what.first)});
  return {fmt::format("Nothing has written {} of {}, which has {}. The first is {}.{}",
                      amount_of(what.bytes, buffer), quoted_or(buffer, unnamed), amount_of(what.size, buffer),
                      first, use),
          "New memory holds garbage. Check that the grid and the kernel's bounds cover every element, and "
          "that the kernel was given this pointer."};
}

}  // namespace cugrade::feedback
