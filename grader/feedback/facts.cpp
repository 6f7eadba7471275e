// Facts to findings, with the words for kernels that do not finish and for what the device finds by itself.

#include "feedback/facts.hpp"

#include <fmt/core.h>

#include "feedback/fact_words.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

using protocol::Fact;

struct Phrase {
  const char* text;
  const char* hint;
};

/// By UnfinishedKernel::Ending.
constexpr Phrase kernel_endings[] = {
    {"{thread} made {access} {place}", ""},
    {"{thread} made {access} at a misaligned address",
     "A value's address must be a multiple of its size. Look for a cast to a wider type."},
    {"{thread} freed memory that is not from malloc, or was freed already",
     "In a kernel, free only what a kernel's malloc returned, and only once."},
    {"{thread} jumped to an address that holds no device code",
     "Take a device function's address in device code, and build objects with virtual functions there."},
    {"{thread} ran out of stack", "Limit the depth of the recursion, or turn it into a loop."},
    {"{thread} failed an assertion", "Find out why the condition is false for this thread."},
    {"{thread} was stopped by a trap instruction", "Look for __trap(), or a library's check that failed."},
    {"{thread} used {access} that was never created, or is destroyed",
     "Check that creating it succeeded, and destroy it only after its last kernel."},
    {"{thread} made {access}",
     "A surface's x counts bytes: multiply the column by sizeof(element), and compare each coordinate with "
     "the size first."},
    {"{kernel} was still running when it reached the emulator's limit on instructions",
     "Look for a loop that never ends, for one thread doing the work of all, or for a launch of far more "
     "blocks than the work needs."},
    {"{kernel} can never finish: its threads wait for threads that will not arrive",
     "Every thread of the block must reach the same __syncthreads(). Every lane in the mask of a _sync "
     "function must make that call."},
    {"{thread} is in a loop that never ends",
     "What decides this loop keeps coming back to the same values. Look for a step that is 0 or overflows "
     "its type, or a variable that is never updated."},
};

/// By UnfinishedKernel::Stray.
constexpr Phrase stray_places[] = {
    {"at offset {} of an allocation of {}", compare_the_index},
    {"in memory that was freed", free_last},
    {"through a null pointer", allocate_first},
    {"at an address that is not device memory", pass_device_memory},
    {"outside every allocation", look_for_a_wild_index},
};

/// By Unsupported::Thing, of its detail and the kernel.
constexpr const char* unsupported_things[] = {
    "{}",
    "{}, which {} uses",
    "this program's PTX ({})",
    "a cooperative launch of more than {} blocks",
    "a program built without plain PTX (nvcc --no-compress keeps it)",
    "this compiler's format of device code",
};

Words illegal_place(const fact::UnfinishedKernel& what) {
  if (what.region == fact::Region::shared) {
    return {"outside the block's shared memory",
            "Check the index, and give an extern __shared__ array its size in bytes at the launch."};
  }
  if (what.region == fact::Region::local) return {"outside the thread's local memory", compare_the_index};
  if (what.region == fact::Region::constant) return {"outside constant memory", compare_the_index};
  const Phrase& place = row_for(what.stray, stray_places);
  return {
      fmt::format(fmt::runtime(place.text), what.element.offset, counted(what.element.buffer.size, "byte")),
      place.hint};
}

Words words_for(const fact::UnfinishedKernel& what, const Fact& fact) {
  using End = fact::UnfinishedKernel::Ending;
  const Phrase& ending = row_for(what.ending, kernel_endings);
  const Words place = illegal_place(what);
  const std::string thread = fmt::format("In {}, {}", fact.kernel, thread_name(what.thread));
  return {fmt::format(fmt::runtime(ending.text), fmt::arg("kernel", fact.kernel), fmt::arg("thread", thread),
                      fmt::arg("access", what.detail), fmt::arg("place", place.message)) +
              ".",
          what.ending == End::illegal_address ? place.hint : ending.hint,
          what.ending == End::assertion ? what.detail.substr(0, what.detail.find('\n')) : ""};
}

Words words_for(const fact::Unsupported& what, const Fact& fact) {
  return {fmt::format(
              "The CPU back end does not support {}.",
              fmt::format(fmt::runtime(row_for(what.thing, unsupported_things)), what.detail, fact.kernel)),
          "This is not a mistake in your program. Run it on a machine with a GPU."};
}

Words words_for(const fact::Leak& leak, const Fact& fact) {
  if (leak.is_registered) {
    return {"The memory that is registered here is never unregistered.",
            "Call cudaHostUnregister once its copies have ended. Until then, it cannot be registered again."};
  }
  const std::string owner = fact.allocated.name.empty() ? "" : fmt::format(" for '{}'", fact.allocated.name);
  std::string message = leak.allocations == 1
                            ? fmt::format("The memory allocated here{} ({}) is never freed.", owner,
                                          counted(leak.bytes, "byte"))
                            : fmt::format("{} allocations made here{}, {} bytes in all, are never freed.",
                                          leak.allocations, owner, leak.bytes);
  if (leak.is_held) message += " A static variable holds the memory to the end.";
  const char* function = leak.is_array    ? "cudaFreeArray (or cudaFreeMipmappedArray)"
                         : leak.is_pinned ? "cudaFreeHost"
                                          : "cudaFree";
  return {message, fmt::format("Call {} after the last use, and before every return.", function)};
}

Words words_for(const fact::UnwrittenCopy& /*what*/, const Fact& fact) {
  return {
      fmt::format("This copies {} back to the host, but nothing has written to it.",
                  quoted_or(fact.source, "device memory")),
      "If a kernel was to fill it, check that the launch succeeded and that it was given this pointer. nvcc "
      "also drops a store whose value comes from a variable that was never set."};
}

Words words_for(const fact::BrokenLink& what, const Fact& /*fact*/) {
  return {fmt::format("The program damaged its connection to the emulated device: {}.", what.how),
          "Look for a write through a wild pointer, or to a file that you did not open."};
}

Words words_for(const fact::DevicePointerOnHost& /*what*/, const Fact& /*fact*/) {
  return {"Host code used a pointer to device memory, which only kernels can reach.",
          "From the host, read it with cudaMemcpy, and write it with cudaMemcpy or cudaMemset."};
}

std::string made_safe(const std::string& text) { return printable(shortened(text, 1000)); }

}  // namespace

Finding finding_for(const Fact& fact) {
  const Words words = std::visit([&](const auto& what) { return words_for(what, fact); }, fact.what);
  return {.kind = fact.kind,
          .where = {made_safe(fact.where.file), fact.where.line},
          .message = made_safe(words.message),
          .hint = words.hint,
          .detail = made_safe(words.detail),
          .related = words.related};
}

}  // namespace cugrade::feedback
