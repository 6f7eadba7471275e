// The words for what the checkers find in kernels and streams.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "feedback/fact_words.hpp"
#include "feedback/facts.hpp"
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
constexpr const char* deeds_past_a_barrier[] = {"waited at another one", "skipped it and went on to write",
                                                "either left early or skipped it, and wrote",
                                                "never came to it, and left the kernel"};

constexpr const char* keep_all_threads_for_the_barrier =
    "Every thread of a block should reach each __syncthreads(). Put it outside any if or loop that only some "
    "threads enter, and before any early return; guard the work around it instead.";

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
    "It is left to chance which value is kept. Give each thread its own element, or combine the values with "
    "an "
    "atomic such as atomicAdd.",
    // between_blocks
    "Blocks run in any order, and __syncthreads() works only within one block. Write to a second buffer, use "
    "atomics for every update, or split the work into two launches.",
    // update
    "If threads update one element, use an atomic such as atomicAdd. If they read their neighbours' "
    "elements, write to a second array, or read first, synchronise, and then write.",
    // within_a_warp
    "Even the threads of one warp need not run in step, and volatile does not change that. Put "
    "__syncthreads() between the two accesses, or __syncwarp() if only one warp takes part.",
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

const char* overrun_hint(const fact::BadAccess& access, const Fact& fact) {
  constexpr std::int64_t longest_likely_row = 32 << 10;
  const fact::Element& element = access.element;
  if (access.suspect == Suspect::pitch) {
    return "The pitch from cudaMallocPitch counts bytes, not elements: row r starts at (T*)((char*)base + r "
           "* "
           "pitch). If you do that already, compare the row with the height.";
  }
  if (element.offset < -longest_likely_row) {
    return "The index is far below zero. A product of two ints overflows at about 2 billion: cast one of "
           "them "
           "to size_t first. If nothing is that large, treat the first rows separately.";
  }
  if (element.offset < 0) return "The index is negative. Treat the first elements separately.";
  if (element.buffer.kind == BufferKind::extern_shared)
    return "The launch's third parameter gives this array's size, in bytes. Check it, and the index.";
  if (element.buffer.kind == BufferKind::shared)
    return "Work out the largest index that a thread of one block can use here, and declare the array that "
           "large.";
  const std::uint64_t size = element.buffer.declared.element_size;
  if (const auto end = static_cast<std::int64_t>(element.buffer.size);
      size != 0 && element.offset < end && element.size > size && end % size == 0) {
    return "This access is wider than one element, and only its start is inside the array. Handle the last "
           "few "
           "elements one at a time.";
  }
  // The size of a test's array is not the student's to get wrong.
  if (fact.allocated_at.line == 0) return compare_the_index;
  return "Compare the index with the array's length before using it. If you do, check that the allocation's "
         "size is in bytes: the length times sizeof(element).";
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
  if (fact.kind == FindingKind::host_pointer) return {"through a pointer to host memory", pass_device_memory};
  if (fact.kind == FindingKind::use_after_free) return {element + ", which had been freed", free_last};
  if (fact.kind == FindingKind::misaligned) return misaligned_target(access, fact);
  if (is_known(buffer)) return {beyond_its_buffer(access.element, fact), overrun_hint(access, fact)};
  if (buffer.kind == BufferKind::local)
    return {outside_a_local_array(access.element, fact), compare_the_index};
  if (access.suspect == Suspect::null_pointer) return {"through a null pointer", allocate_first};
  return {"far outside every array", look_for_a_wild_index};
}

const char* unwritten_hint(fact::Region region) {
  if (region == fact::Region::shared) {
    return "Shared memory starts as garbage in every block. Write every element that will be read, also at "
           "the edges and in the last block, and then call __syncthreads().";
  }
  if (region == fact::Region::global) {
    return "Memory from cudaMalloc starts as garbage. Fill it first, with cudaMemcpy, cudaMemset or a "
           "kernel.";
  }
  if (region == fact::Region::local) {
    return "A kernel's variables and arrays start as garbage, not as 0. Give each a value where you declare "
           "it, "
           "as in float sum = 0; or int counts[8] = {};";
  }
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
  const std::string variable = local.declared.name.empty() ? "a variable" : buffer_name(local);
  return read((what.element.size == 0 ? variable : element_name(what.element)) +
              ", which had not been given a value");
}

std::string work_name(const fact::Work& work) {
  constexpr const char* kinds[] = {"kernel ", "copy", "memset", "call of "};
  return row_for(work.kind, kinds) + work.kernel;
}

/// Whether the kernel has a `return`, up to the line at which a thread left it.
bool returns_early(const SourceLine& exit, const FileSet& sources) {
  const auto file = sources.find(exit.file);
  if (file == sources.end()) return false;
  const std::vector<std::string_view> lines = lines_of(file->second);
  for (std::size_t i = std::min<std::size_t>(exit.line, lines.size()); i-- > 0;) {
    const std::string_view code = lines[i].substr(0, lines[i].find("//"));
    if (code.find("return") != code.npos) return true;
    if (code.find("__global__") != code.npos) break;
  }
  return false;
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
    return {
        .message =
            fmt::format("{}. Some threads of its block left the kernel before the __syncthreads() at {}.",
                        unwritten_read(what, fact), place_name(fact.earlier_at, fact)),
        .hint =
            "A thread that has no result of its own must still write its part of the shared array. Do not "
            "return early: guard the loads and the final store with an if instead.",
        .related = {fact.earlier_at}};
  }
  const std::string place = what.used_at.line == 0 ? "" : fmt::format(" at line {}", what.used_at.line);
  return {
      fmt::format("{}. The value {}{}.", unwritten_read(what, fact), row_for(what.use, garbage_uses), place),
      unwritten_hint(what.region)};
}

Words words_for(const fact::Race& what, const Fact& fact) {
  const bool is_one_line = what.other_line == fact.where;
  const std::string other = thread_name(what.other_thread);
  const std::string place = is_one_line ? "on this line too" : "at " + place_name(what.other_line, fact);
  Words words{deed_in_kernel(fact, what.thread, what.access, element_name(what.element, fact)),
              row_for(what.pattern, race_hints)};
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
  return {.message = fmt::format("In {}, {} waited at this barrier, but {} {} at line {}.", fact.kernel,
                                 thread_name(what.waiting), thread_name(what.other),
                                 row_for(what.instead, deeds_past_a_barrier), what.other_line.line),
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

Words words_for(const fact::StreamRace& what, const Fact& fact) {
  const auto verb = [](bool writes) { return writes ? "writes" : "reads"; };
  const SourceLine& earlier = fact.earlier_at;
  const fact::Buffer buffer = with_any_name({what.buffer}, fact).buffer;
  Words words{
      fmt::format("The {} {} {}, and the {}{} {} it in another stream. Nothing makes one wait for the other.",
                  work_name(what.work), verb(what.writes), buffer_name(buffer) + origin_of(buffer, fact),
                  work_name(what.earlier_work), earlier.line == 0 ? "" : " at " + place_name(earlier, fact),
                  verb(what.earlier_writes)),
      "Put both in one stream, or record an event after the first and call cudaStreamWaitEvent before the "
      "second. A non-blocking stream does not even wait for the default stream."};
  if (earlier.line != 0 && earlier != fact.where) words.related = {earlier};
  return words;
}

void drop_notes_on_early_returns(std::vector<Finding>& findings, const FileSet& sources) {
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.advisory && finding.hint == keep_all_threads_for_the_barrier && !finding.related.empty() &&
           returns_early(finding.related.front(), sources);
  });
}

}  // namespace cugrade::feedback
