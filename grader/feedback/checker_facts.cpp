// The words for what the checkers find in kernels and streams.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "feedback/fact_words.hpp"
#include "feedback/test_finding.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

using protocol::Fact;
using BufferKind = fact::Buffer::Kind;
using Suspect = fact::BadAccess::Suspect;

constexpr const char* past_tenses[] = {"read", "wrote", "atomically updated"};
constexpr const char* garbage_uses[] = {"decides a branch",           "is used as an index",
                                        "goes into global memory",    "is printed",
                                        "goes into an atomic update", "goes into a shuffle"};
constexpr const char* deeds_past_a_barrier[] = {
    "waited at another one at line {}", "skipped it and went on to write at line {}",
    "either left early or skipped it, and wrote at line {}", "never came to it"};

constexpr const char* race_hints[] = {
    // copy_in_flight
    "An asynchronous copy is sure to have arrived only after a wait for it, and __syncthreads() does not "
    "wait for it. "
    "Commit the copy and wait, as with __pipeline_wait_prior(0); then call __syncthreads() if other threads "
    "use the data.",
    // block_atomics
    "A function such as atomicAdd_block is atomic only within its block. Drop the _block.",
    // unfenced_signal
    "An atomic or a flag does not carry earlier writes with it. Call __threadfence() between writing the "
    "data and giving the signal.",
    // unfenced_lock
    "A lock's atomics do not order the data that it guards, and neither does volatile. Call __threadfence() "
    "just after taking the lock, and again just before releasing it. __threadfence_block() will do only if "
    "one block uses the lock.",
    // stale_flag
    "The flag that announces this data was set already, so nothing waited for it. A flag keeps its value "
    "from an earlier launch: clear it before each one, as with cudaMemset.",
    // two_writes
    "It is left to chance which value is kept. If each thread should have its own element, check how the "
    "index is worked out. If the values should be combined, use an atomic such as atomicAdd.",
    // between_blocks
    "Blocks run in any order, and __syncthreads() works only within one block. Write to a second buffer, or "
    "split the work into two launches.",
    // update
    "If several threads add to one element, use an atomic such as atomicAdd. If they read their neighbours' "
    "elements, read into a variable, call __syncthreads(), and then write.",
    // within_a_warp
    "Put __syncthreads() between the two accesses. A loop that reuses a tile needs one after filling it and "
    "another after using it. Even the threads of one warp must wait for each other; __syncwarp() does that.",
    // between_warps
    "Put __syncthreads() between the two accesses. A loop that reuses a tile needs one after filling it and "
    "another after using it.",
};

/// "line 12", or with the file if that is another than the fact's.
std::string place_name(const SourceLine& place, const Fact& fact) {
  return place.file == fact.where.file ? fmt::format("line {}", place.line)
                                       : fmt::format("{}:{}", place.file, place.line);
}

bool is_known(const fact::Buffer& buffer) {
  return buffer.kind != BufferKind::unknown && buffer.kind != BufferKind::local;
}

/// A buffer that is no parameter of the kernel goes by the name that the host allocated it under.
fact::Element with_any_name(fact::Element element, const Fact& fact) {
  fact::Buffer& buffer = element.buffer;
  if (buffer.kind != BufferKind::allocated || !buffer.declared.name.empty()) return element;
  buffer.declared = fact.allocated;
  buffer.start = 0;
  return element;
}

/// Where a buffer comes from, if it has no name.
std::string origin_of(const fact::Buffer& buffer, const Fact& fact) {
  const bool helps =
      buffer.kind == BufferKind::allocated && buffer.declared.name.empty() && fact.allocated_at.line != 0;
  return helps ? fmt::format(" (allocated at {})", place_name(fact.allocated_at, fact)) : "";
}

Words misaligned_target(const fact::BadAccess& access, const Fact& fact) {
  const std::uint32_t bytes = access.bytes;
  const std::string place =
      is_known(access.element.buffer) ? element_name(access.element, fact) : "a local variable";
  const std::string offset =
      is_known(access.element.buffer)
          ? fmt::format(": it is {} into its buffer", counted(access.element.offset, "byte"))
          : "";
  if (access.suspect == Suspect::fragment) {
    return {fmt::format("{} as part of a fragment, but the address is not a multiple of {}{}", place, bytes,
                        offset),
            align_the_fragment};
  }
  return {
      fmt::format("{0} as one value of {1} bytes, but the address is not a multiple of {1}{2}", place, bytes,
                  offset),
      "Before you cast a pointer to a wider type, make sure that its offset in bytes is a multiple of that "
      "type's size."};
}

/// "In scale, thread 3 wrote", and then `object`.
std::string deed_in_kernel(const Fact& fact, const fact::Thread& thread, fact::Access access,
                           std::string_view object) {
  return fmt::format("In {}, {} {} {}", fact.kernel, thread_name(thread), row_for(access, past_tenses),
                     object);
}

const char* underrun_hint(const fact::BadAccess& access) {
  constexpr std::int64_t longest_likely_row = 32 << 10;
  const fact::Element& element = access.element;
  if (element.offset < -longest_likely_row) {
    return "The index is far below zero. A product of two ints overflows at about 2 billion: cast one of "
           "them to size_t first.";
  }
  if (access.access == fact::Access::atomic && element.buffer.size == std::uint64_t{256} * access.bytes)
    return "A char above 127 is negative. If the index is a byte of your data, read it as an unsigned char.";
  return "The index is negative. Use it only when it is at least 0.";
}

const char* shared_overrun_hint(const fact::BadAccess& access) {
  const fact::Element& element = access.element;
  if (element.buffer.kind == BufferKind::extern_shared) {
    return element.buffer.size == 0
               ? "Give an extern __shared__ array its size at the launch: <<<blocks, threads, bytes>>>."
               : "The launch's third parameter gives this array's size in bytes, not elements. Check it, and "
                 "the index.";
  }
  const fact::Coordinates& thread = access.thread.in_block;
  if (thread.size() == 1 && element.offset == std::int64_t{thread[0]} * access.bytes) {
    return "The block has more threads than this array has elements. Guard this line with an if, or make the "
           "array as long as the block.";
  }
  return "Work out the largest index that a thread can reach here. Either that index or the array's size is "
         "wrong.";
}

const char* overrun_hint(const fact::BadAccess& access, const Fact& fact) {
  const fact::Element& element = access.element;
  const fact::Buffer& buffer = element.buffer;
  if (access.suspect == Suspect::pitch) {
    return "The pitch from cudaMallocPitch counts bytes, not elements: row r starts at (T*)((char*)base + r "
           "* pitch). If you do that already, compare the row with the height.";
  }
  if (element.offset < 0) return underrun_hint(access);
  if (buffer.kind == BufferKind::shared || buffer.kind == BufferKind::extern_shared)
    return shared_overrun_hint(access);
  if (element.offset >= std::int64_t{access.bytes} << 31) {
    return "An unsigned number wraps round to about 4 billion where it would be negative, and threadIdx.x is "
           "unsigned. Keep the index in an int, and test that it is at least 0.";
  }
  const std::uint64_t size = buffer.declared.element_size;
  if (size != 0 && element.offset < static_cast<std::int64_t>(buffer.size) && element.size > size &&
      buffer.size % size == 0) {
    return "This access is wider than one element, and only its start is inside the array. Handle the last "
           "few elements one at a time.";
  }
  // The size of a test's array is not the student's to get wrong.
  if (access.suspect == Suspect::short_allocation && fact.allocated_at.line != 0) {
    return "The allocation is too small for the length that the kernel was given. Its size is in bytes: the "
           "length times the sizeof this array's type.";
  }
  return compare_the_index;
}

/// "a[3], but 'a'" and then `fault`; or `otherwise` if the address is from no named argument.
std::string through_an_argument(fact::Element element, std::string_view fault, std::string_view otherwise) {
  if (element.buffer.declared.name.empty()) return std::string(otherwise);
  element.buffer.kind = BufferKind::allocated;
  return fmt::format("{}, but {} {}", element_name(element), buffer_name(element.buffer), fault);
}

std::string outside_a_local_array(const fact::Element& element, const Fact& fact) {
  if (element.buffer.size == 0 || element.size == 0) return "outside its local arrays";
  // With no declaration, the size is only known together with the gap before the next array.
  if (element.buffer.declared.name.empty()) return element_name(element) + ", which is outside it";
  return beyond_its_buffer(element, fact);
}

/// What was reached.
Words target_of(const fact::BadAccess& access, const Fact& fact) {
  const fact::Buffer& buffer = access.element.buffer;
  const std::string element = element_name(access.element, fact);
  if (access.suspect == Suspect::host_vtable) {
    return {
        "the table of virtual functions of an object that was made on the host",
        "Such an object points to the host's functions, even once it is copied. Construct it in a kernel, "
        "with new, or use a switch in place of virtual functions."};
  }
  if (access.suspect == Suspect::failed_malloc) {
    return {
        "through a null pointer",
        "In a kernel, malloc and new give null once the heap is full, and it has 8 MB for all threads. Test "
        "the result, free what is no longer needed, or raise cudaLimitMallocHeapSize with "
        "cudaDeviceSetLimit."};
  }
  if (fact.kind == FindingKind::host_pointer) {
    return {through_an_argument(access.element, "points to host memory", "memory on the host"),
            buffer.argument == 0
                ? pass_device_memory
                : "Copy the data to memory from cudaMalloc, and pass the kernel that pointer."};
  }
  if (fact.kind == FindingKind::use_after_free) return {element + ", which had been freed", free_last};
  if (fact.kind == FindingKind::misaligned) return misaligned_target(access, fact);
  if (is_known(buffer)) return {beyond_its_buffer(access.element, fact), overrun_hint(access, fact)};
  if (buffer.kind == BufferKind::local)
    return {outside_a_local_array(access.element, fact), compare_the_index};
  if (access.suspect == Suspect::null_pointer)
    return {through_an_argument(access.element, "is a null pointer", "through a null pointer"),
            allocate_first};
  return {"far outside every array", look_for_a_wild_index};
}

const char* unwritten_hint(fact::Region region) {
  if (region == fact::Region::shared) {
    return "Shared memory starts as garbage in every block. Write every element that will be read, also at "
           "the edges and in the last block, and then call __syncthreads().";
  }
  if (region == fact::Region::global) {
    return "Device memory starts as garbage, not as 0. Fill all of it first, with cudaMemcpy, cudaMemset or "
           "a kernel.";
  }
  if (region == fact::Region::local) return give_locals_a_value;
  return "A lane that has exited, does not exist or is not in the mask gives garbage. Keep every lane in the "
         "shuffle, with a neutral value such as 0, or ignore what the absent ones give.";
}

/// "In scale, thread 3 read", and what.
std::string unwritten_read(const fact::UnwrittenRead& what, const Fact& fact) {
  const auto read = [&](std::string_view source) {
    return deed_in_kernel(fact, what.thread, fact::Access::read, source);
  };
  if (what.region == fact::Region::none)
    return read(fmt::format("lane {}, which took no part in the shuffle", what.absent_lane));
  if (what.region != fact::Region::local)
    return read(element_name(what.element, fact) + ", which nothing had written");
  const fact::Buffer& local = what.element.buffer;
  if (what.element.size == 0 && local.declared.name.empty())
    return read("a variable that had not been given a value");
  return read((what.element.size == 0 ? buffer_name(local) : element_name(what.element)) +
              ", which had not been given a value");
}

const char* race_hint(const fact::Race& race, const Fact& fact) {
  const bool is_between_blocks = race.pattern == fact::Race::Pattern::between_blocks;
  const bool has_an_atomic = race.access == fact::Access::atomic || race.other_access == fact::Access::atomic;
  const bool has_a_read = race.access == fact::Access::read || race.other_access == fact::Access::read;
  if (is_between_blocks && has_an_atomic && !has_a_read) {
    return "Blocks run in any order, so this plain write can come after another block's atomic update. If it "
           "sets the starting value, do that before the launch, as with cudaMemset.";
  }
  if (is_between_blocks && race.other_line == fact.where &&
      race.thread.in_block == race.other_thread.in_block &&
      race.element.offset == static_cast<std::int64_t>(race.element.buffer.start)) {
    return "Blocks run in any order, and __syncthreads() works only within one block. To add to one total "
           "from several blocks, use atomicAdd. If one block needs another's result, use two launches.";
  }
  return row_for(race.pattern, race_hints);
}

std::string work_name(const fact::Work& work) {
  constexpr const char* kinds[] = {"kernel ", "copy", "memset", "call of "};
  return row_for(work.kind, kinds) + work.kernel;
}

}  // namespace

std::string element_name(const fact::Element& element, const Fact& fact) {
  const fact::Element named = with_any_name(element, fact);
  return element_name(named) + origin_of(named.buffer, fact);
}

std::string beyond_its_buffer(const fact::Element& element, const Fact& fact) {
  const fact::Buffer buffer = with_any_name(element, fact).buffer;
  const bool is_subscripted = buffer.declared.element_size != 0;
  return fmt::format("{}, {} has {}", element_name(element, fact),
                     is_subscripted ? "but " + buffer_name(buffer) : "which", extent_of(buffer));
}

Words words_for(const fact::BadAccess& what, const Fact& fact) {
  const Words target = target_of(what, fact);
  return {deed_in_kernel(fact, what.thread, what.access, target.message) + ".", target.hint};
}

Words words_for(const fact::StackOverflow& what, const Fact& fact) {
  return {fmt::format("In {}, {} overflowed its stack of {} bytes: this call of {} is {} calls deep.",
                      fact.kernel, thread_name(what.thread), what.stack_bytes, what.function, what.depth),
          "A card cannot size the stack for a recursion. Check that the recursion ends; then turn it into a "
          "loop, or call cudaDeviceSetLimit(cudaLimitStackSize, bytes) before the launch."};
}

Words words_for(const fact::SharedAlias& what, const Fact& fact) {
  Words words{
      fmt::format("In {0}, the extern shared arrays '{1}' and '{2}' are the same memory: this write to "
                  "'{2}' destroys a value of '{1}', which {3} reads.",
                  fact.kernel, what.array, what.other_array, place_name(what.read_at, fact)),
      "Every extern __shared__ array starts at the same address. Declare one, and point the second into "
      "it: float* second = first + length;"};
  if (what.read_at != fact.where) words.related = {what.read_at};
  return words;
}

Words words_for(const fact::UnwrittenRead& what, const Fact& fact) {
  if (fact.earlier_at.line != 0) {
    return {.message =
                fmt::format("{}. Some threads of its block left the kernel before the __syncthreads() at {}.",
                            unwritten_read(what, fact), place_name(fact.earlier_at, fact)),
            .hint = stay_for_the_barrier,
            .related = {fact.earlier_at}};
  }
  const std::string place = what.used_at.line == 0 ? "" : " at " + place_name(what.used_at, fact);
  return {
      fmt::format("{}. The value {}{}.", unwritten_read(what, fact), row_for(what.use, garbage_uses), place),
      unwritten_hint(what.region)};
}

Words words_for(const fact::Race& what, const Fact& fact) {
  const bool is_one_line = what.other_line == fact.where;
  const std::string other = thread_name(what.other_thread);
  const std::string place = is_one_line ? "on this line too" : "at " + place_name(what.other_line, fact);
  Words words{deed_in_kernel(fact, what.thread, what.access, element_name(what.element, fact)),
              race_hint(what, fact)};
  words.message +=
      what.pattern == fact::Race::Pattern::copy_in_flight
          ? fmt::format(", but nothing had waited for the copy to it that {} started {}.", other, place)
          : fmt::format(", and {} {} it {}. Nothing makes one wait for the other.", other,
                        row_for(what.other_access, past_tenses), place);
  if (fact.is_doubtful) words.message += " With this input the write changed nothing, so no harm came of it.";
  if (!is_one_line) words.related = {what.other_line};
  return words;
}

Words words_for(const fact::MissedBarrier& what, const Fact& fact) {
  const bool has_left = what.instead == fact::MissedBarrier::Instead::left;
  const std::string instead =
      fmt::format(fmt::runtime(row_for(what.instead, deeds_past_a_barrier)), what.other_line.line);
  return {.message = fmt::format("In {}, {} waited at this barrier, but {} {}.", fact.kernel,
                                 thread_name(what.waiting), thread_name(what.other), instead),
          .hint = has_left
                      ? keep_all_threads_for_the_barrier
                      : "Every thread of a block must reach the same __syncthreads(). Move it out of the "
                        "branch or loop that only some threads take, and guard the work around it instead.",
          .related = {what.other_line}};
}

Words words_for(const fact::MaskOmitsCaller& what, const Fact& fact) {
  return {fmt::format("In {}, {}, which is lane {}, gave a mask that leaves it out: {:#010x}.", fact.kernel,
                      thread_name(what.thread), what.lane, what.mask),
          "The mask must name exactly the lanes that make the call. Get it from __ballot_sync before the "
          "branch."};
}

Words words_for(const fact::PartOfAWarp& what, const Fact& fact) {
  return {fmt::format("In {}, only {} of the 32 lanes in the warp of {} made this call.", fact.kernel,
                      what.lanes, thread_name(what.thread)),
          "Each lane holds a part of a fragment, so all 32 must call wmma together. Guard it by the warp's "
          "number, and launch blocks of whole warps."};
}

Words words_for(const fact::StreamRace& what, const Fact& fact) {
  const auto verb = [](bool writes) { return writes ? "writes" : "reads"; };
  const SourceLine& earlier = fact.earlier_at;
  const fact::Buffer buffer = with_any_name({what.buffer}, fact).buffer;
  Words words{
      fmt::format("The {} {} {}, and the {}{} {} it in another stream. Nothing makes one wait for the other.",
                  work_name(what.work), verb(what.writes), buffer_name(buffer) + origin_of(buffer, fact),
                  work_name(what.earlier_work), earlier.line == 0 ? "" : " at " + place_name(earlier, fact),
                  verb(what.earlier_writes)),
      order_the_streams};
  if (earlier.line != 0 && earlier != fact.where) words.related = {earlier};
  return words;
}

}  // namespace cugrade::feedback
