// The words for CUDA calls whose arguments are wrong.

#include <fmt/core.h>

#include "feedback/fact_words.hpp"
#include "feedback/test_finding.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

using fact::Reason;

constexpr const char* sizes_are_bytes =
    "Sizes are in bytes: give the allocation and this call the same count times sizeof(element).";

struct ReasonWords {
  Reason reason;
  /// {0} to {2} are the fact's numbers. {bytes}, {amount} and {signed} are other forms of the first, and
  /// {room} of the second.
  const char* why;
  const char* hint = "";
};

constexpr ReasonWords reason_words[] = {
    {Reason::null_result, "the pointer for its result is null",
     "Pass the address of the variable that the call should set, with an &."},
    {Reason::unknown_flag, "there is no such flag"},
    {Reason::unknown_device, "there is no device {signed}", "The first device is 0."},
    {Reason::unknown_limit, "the device has no such limit"},
    {Reason::unknown_attribute, "there is no such attribute"},
    {Reason::no_room_for_result, "there is no room for the result"},
    {Reason::empty_dimension, "the {operand} dimension is 0",
     "Round the division up, as (n + threads - 1) / threads, and launch nothing when n is 0."},
    {Reason::long_dimension, "the {operand} dimension is {0}; the limit is {1}",
     "Put the longest dimension in x, or let each thread loop over several elements."},
    {Reason::too_many_threads, "{0} threads per block; the limit is {1}",
     "Use more blocks of fewer threads. In <<<blocks, threads>>>, the second number is for one block."},
    {Reason::beyond_launch_bounds, "{0} threads per block; its __launch_bounds__ allow {1}",
     "Launch smaller blocks, or raise the bound."},
    {Reason::too_much_shared_memory, "{0} bytes of dynamic shared memory; the limit is {1}",
     "The third launch parameter is the bytes for one block, not for the whole grid."},
    {Reason::too_many_registers,
     "{0} threads per block need {1} registers each; there are enough for {2} threads",
     "Launch smaller blocks, keep fewer values in each thread, or give the kernel "
     "__launch_bounds__(threads)."},
    {Reason::too_much_local_memory, "each thread has {0} bytes of local variables; the limit is 512 KB",
     "Give large arrays to the kernel from cudaMalloc."},
    {Reason::too_many_to_cooperate, "no card holds {0} blocks at once",
     "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, and let threads loop."},
    {Reason::null_arguments, "the list of arguments is a null pointer"},
    {Reason::no_threads, "a block needs at least one thread"},
    {Reason::no_blocks, "the number of blocks must be positive"},
    {Reason::shared_memory_setting, "no block can have that much shared memory"},
    {Reason::not_a_kernel, "that function is not a kernel"},
    {Reason::unknown_kernel, "the device code has no such kernel"},
    {Reason::absurd_size, "it asks for {0} bytes",
     "The size may be negative, or an int that overflowed. Compute it as a size_t."},
    {Reason::out_of_memory, "it asks for {0} MB, and {1} of the emulated device's {2} MB are in use",
     "Check the size, and free what is no longer needed."},
    {Reason::too_many_registrations, "the emulated device has no room for another registered range",
     "Look for a loop that never ends. Register one large buffer, and unregister what is no longer needed."},
    {Reason::freed_twice, "this memory was freed already", "Free each allocation once."},
    {Reason::freed_by_reset, "cudaDeviceReset has freed this memory already",
     "Call cudaDeviceReset last of all: after every free, those in destructors too."},
    {Reason::wrong_free, "the pointer is not one that this function frees",
     "Pair cudaMalloc with cudaFree, cudaMallocHost with cudaFreeHost, and malloc with free."},
    {Reason::frees_pinned_memory, "the memory is pinned",
     "Free memory from cudaMallocHost or cudaHostAlloc with cudaFreeHost."},
    {Reason::frees_device_memory, "the memory is the device's, or managed",
     "Free memory from cudaMalloc or cudaMallocManaged with cudaFree."},
    {Reason::frees_registered_memory, "the memory is only registered",
     "Call cudaHostUnregister, and then free it as any other host memory."},
    {Reason::frees_an_argument, "this memory belongs to the caller", "Free only what you allocated."},
    {Reason::free_inside, "the pointer is not the start of its allocation",
     "Free the pointer as the allocation returned it."},
    {Reason::not_managed, "the memory is not managed"},
    {Reason::range_past_allocation, "the range goes past the end of its allocation"},
    {Reason::unknown_pool, "there is no such pool"},
    {Reason::empty_range, "the range is empty"},
    {Reason::registers_device_memory, "the pointer is to device memory"},
    {Reason::range_not_mapped, "the range goes past the end of the program's memory"},
    {Reason::registered_twice, "part of the range is registered already", unregister_first},
    {Reason::not_registered, "the memory is not registered"},
    {Reason::not_page_locked, "the memory is neither pinned nor registered"},
    {Reason::null_operand, "the {operand} is a null pointer", allocate_first},
    {Reason::wild_operand, "the {operand} is outside every allocation",
     "An offset added to a pointer counts elements, not bytes."},
    {Reason::freed_operand, "the {operand} was freed", free_last},
    {Reason::small_operand, "it covers {amount}, but the {operand} has room for only {room}",
     sizes_are_bytes},
    {Reason::host_operand, "the {operand} is host memory, where device memory is expected",
     "The destination comes first, then the source, and the direction must say where each of them is."},
    {Reason::memset_on_host, "the destination is host memory", "Use memset for the host's arrays."},
    {Reason::unknown_direction, "there is no such direction"},
    {Reason::narrow_pitch, "a row is {0} bytes wide, but its pitch is {1}",
     "Width and pitch are both in bytes, and a plain array's pitch is its width."},
    {Reason::tall_box, "the copy has more rows than one slice has"},
    {Reason::null_parameters, "the parameters are a null pointer"},
    {Reason::unset_parameters, "the parameters were not set to zero first"},
    {Reason::not_a_symbol, "the symbol is not a __device__ or __constant__ variable",
     "Pass the variable itself: no & before it and no quotes around it."},
    {Reason::unknown_variable, "the device code has no such variable"},
    {Reason::small_variable, "it covers {0} bytes from offset {1}, but the variable has {2}",
     "Declare the variable large enough for all that is copied."},
    {Reason::symbol_on_host, "the direction says that the symbol is on the host"},
    {Reason::unknown_array, "the array was never allocated",
     "Allocate it with cudaMallocArray, and check that the allocation succeeded."},
    {Reason::freed_array, "the array was freed", free_last},
    {Reason::bad_channels, "no array or texture can have that channel format",
     "A texel has 1, 2 or 4 equal channels of 8, 16 or 32 bits. Use cudaCreateChannelDesc<T>()."},
    {Reason::bad_array_shape, "no array of this kind can be {0} by {1} by {2}",
     "An array's extent counts elements, not bytes. A dimension that it lacks is 0."},
    {Reason::outside_array,
     "the copy runs past the {operand} array, which is {bytes} wide, {1} high and {2} deep",
     "The 2D copies take a width in bytes; cudaMemcpy3D takes an array's in elements."},
    {Reason::array_on_host, "the direction says that the array is on the host"},
    {Reason::unequal_texels, "the two arrays' elements differ in size"},
    {Reason::unknown_level, "the mipmapped array has no level {0}"},
    {Reason::unknown_texture, "the object was never created, or is destroyed"},
    {Reason::unknown_resource, "the resource's type is not one that the object can have",
     "Set the description to zero first, then set resType."},
    {Reason::misaligned_texture, "the resource's pointer is no multiple of {0}",
     "Use the pointer as the allocation returned it."},
    {Reason::bad_texture_pitch, "a pitch of {0} bytes is no multiple of {1}",
     "Allocate with cudaMallocPitch, and pass the pitch that it returns."},
    {Reason::large_texture, "the resource is larger than a texture can be"},
    {Reason::bad_sampling, "the texture's description has a mode that does not exist",
     "Set the description to zero first."},
    {Reason::unfilterable, "only a texture that returns floats can be filtered",
     "Use cudaFilterModePoint, or cudaReadModeNormalizedFloat."},
    {Reason::unnormalisable, "only integers of 8 or 16 bits can be read as normalized floats",
     "Use cudaReadModeElementType."},
    {Reason::bad_view, "the view does not fit the resource"},
    {Reason::captures_default_stream, "the default stream cannot be captured",
     "Create a stream, and capture that."},
    {Reason::already_capturing, "the stream is being captured already"},
    {Reason::not_capturing, "the stream is not being captured"},
    {Reason::illegal_in_capture, "this call is not allowed during a capture",
     "A capture only records work. Allocate before cudaStreamBeginCapture, and wait after cudaGraphLaunch."},
    {Reason::default_stream_in_capture, "the default stream would wait for a stream that is being captured",
     "During a capture, give the stream to every launch, and use the Async copies."},
    {Reason::captured_event, "the event was last recorded in a capture, so it marks no time",
     "Record it before or after cudaGraphLaunch."},
    {Reason::waits_outside_capture,
     "a captured stream cannot wait for an event that was recorded outside the capture"},
    {Reason::merges_captures, "it would join two captures"},
    {Reason::ends_in_other_stream, "the capture began in another stream"},
    {Reason::ends_in_other_thread, "the capture began in another thread"},
    {Reason::unjoined_capture, "a stream that forked from the capture has not joined it again",
     "Record an event at the end of each other stream, and let the first stream wait for it."},
    {Reason::unknown_graph, "the graph was never created, or is destroyed"},
    {Reason::unknown_node, "the node is not in the graph"},
    {Reason::unknown_executable, "the executable graph was never instantiated, or is destroyed",
     "Pass what cudaGraphInstantiate gave, and check that it succeeded."},
    {Reason::unknown_user_object, "the user object was never created, or has fewer references"},
    {Reason::graph_in_use, "the graph belongs to a node or a capture"},
    {Reason::wrong_node_type, "the node is of another type"},
    {Reason::bad_node, "no node can have these parameters",
     "Set the parameters to zero first, then set each one."},
    {Reason::repeated_edge, "a dependency is given twice, or a node depends on itself"},
    {Reason::unknown_edge, "the graph has no such dependency"},
    {Reason::cyclic_graph, "the graph's dependencies form a cycle"},
    {Reason::graph_owns_memory,
     "a graph with memory or conditional nodes cannot be copied, cut or instantiated twice"},
    {Reason::not_graph_memory, "the memory is not from a graph's allocation, or the graph frees it already"},
    {Reason::graph_memory_in_use, "memory that the graph allocates has not been freed since its last launch",
     "Free it, in the graph or after it."},
    {Reason::bad_condition, "a conditional handle must serve exactly one node of its own graph"},
    {Reason::unchangeable_node, "an executable graph cannot take this change",
     "Instantiate the graph again."},
    {Reason::unknown_stream, "the stream was never created, or is destroyed"},
    {Reason::destroys_default_stream, "the default stream cannot be destroyed"},
    {Reason::unknown_event, "the event was never created, or is destroyed",
     "Call cudaEventCreate before the event's first use, and cudaEventDestroy after its last."},
    {Reason::untimed_event, "an event was created with cudaEventDisableTiming"},
    {Reason::unrecorded_event, "an event was never recorded", "Call cudaEventRecord on both first."},
    {Reason::unreached_event, "the device has not reached the event yet",
     "Call cudaEventSynchronize on the second event first."},
};

constexpr bool is_in_order() {
  for (const ReasonWords& row : reason_words) {
    if (&row - reason_words != static_cast<int>(row.reason)) return false;
  }
  return true;
}
static_assert(is_in_order());

constexpr const char* operand_names[] = {"destination", "source",   "block's x", "block's y",
                                         "block's z",   "grid's x", "grid's y",  "grid's z"};

/// "source 'd_in'".
std::string operand_name(fact::Operand operand, const protocol::Fact& fact) {
  const std::string name = operand <= fact::Operand::source ? quoted_or(operand_of(fact, operand), "") : "";
  return row_for(operand, operand_names) + (name.empty() ? "" : " " + name);
}

}  // namespace

Words words_for(const fact::RefusedCall& what, const protocol::Fact& fact) {
  const fact::Declared& operand = operand_of(fact, what.operand);
  const ReasonWords& row = row_for(what.reason, reason_words);
  const auto [first, second, third] = what.numbers;
  const std::string why = fmt::format(
      fmt::runtime(row.why), first, second, third, fmt::arg("bytes", counted(first, "byte")),
      fmt::arg("signed", static_cast<std::int64_t>(first)), fmt::arg("amount", amount_of(first, operand)),
      fmt::arg("room", amount_of(second, operand)), fmt::arg("operand", operand_name(what.operand, fact)));
  return {fmt::format("{}{} failed with \"{}\": {}.", what.is_launch ? "The launch of " : "", what.name,
                      what.error, why),
          row.hint};
}

Words words_for(const fact::StrayCopy& what, const protocol::Fact& fact) {
  const fact::Declared& operand = operand_of(fact, what.operand);
  return {fmt::format("This call covers {}{}, but its {} has only {}.", amount_of(what.bytes, operand),
                      what.start.offset == 0 ? "" : fmt::format(" starting at byte {}", what.start.offset),
                      operand_name(what.operand, fact), amount_of(what.start.buffer.size, operand)),
          "Sizes are in bytes: give this call the number of elements times sizeof(element)."};
}

}  // namespace cugrade::feedback
