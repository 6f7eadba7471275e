#pragma once

// What the files that word facts share.

#include <string>

#include "feedback/names.hpp"
#include "protocol/facts.hpp"
#include "protocol/host_facts.hpp"

namespace cugrade::feedback {

struct Words {
  std::string message;
  std::string hint;
  std::string detail;
  std::vector<SourceLine> related;
};

/// For a table with one row for each enumerator, in their order.
template <class Enum, class Row, std::size_t Count>
const Row& row_for(Enum value, const Row (&rows)[Count]) {
  static_assert(Count == static_cast<std::size_t>(Enum::last) + 1);
  return rows[static_cast<std::size_t>(value)];
}

constexpr const char* compare_the_index = "Compare the index with the array's length before using it.";
constexpr const char* free_last = "Free memory only after its last use.";
constexpr const char* allocate_first =
    "Allocate the array with cudaMalloc, and check that the call succeeded.";
constexpr const char* pass_device_memory =
    "Copy the data to memory from cudaMalloc, and pass the kernel that pointer. A pointer inside a struct or "
    "an array must point to device memory too.";
constexpr const char* keep_all_threads_for_the_barrier =
    "Every thread of a block must reach each __syncthreads(). Move it out of any if or loop that only some "
    "threads enter.";
constexpr const char* stay_for_the_barrier =
    "Do not return early: a thread with no result of its own must still do its part and reach each "
    "__syncthreads(). Guard the loads and the final store with an if instead.";
constexpr const char* give_locals_a_value =
    "A kernel's variables and arrays start as garbage, not as 0. Give each a value where you declare it, as "
    "in float sum = 0; or int counts[8] = {};";
constexpr const char* look_for_a_wild_index =
    "Look for an index that is negative, has overflowed or was never set.";

/// With what the fact knows of a buffer that the kernel has no name for.
std::string element_name(const fact::Element& element, const protocol::Fact& fact);
/// "out[1000], but 'out' has 1000 elements".
std::string beyond_its_buffer(const fact::Element& element, const protocol::Fact& fact);

/// "'d_out'", or `otherwise` if it has no name.
std::string quoted_or(const fact::Declared& declared, std::string_view otherwise);
/// "4000 bytes (1000 elements)", or just the bytes if the type is not known.
std::string amount_of(std::uint64_t bytes, const fact::Declared& declared);
const fact::Declared& operand_of(const protocol::Fact& fact, fact::Operand operand);

// checker_facts.cpp
Words words_for(const fact::BadAccess& what, const protocol::Fact& fact);
Words words_for(const fact::StackOverflow& what, const protocol::Fact& fact);
Words words_for(const fact::SharedAlias& what, const protocol::Fact& fact);
Words words_for(const fact::UnwrittenRead& what, const protocol::Fact& fact);
Words words_for(const fact::Race& what, const protocol::Fact& fact);
Words words_for(const fact::MissedBarrier& what, const protocol::Fact& fact);
Words words_for(const fact::MaskOmitsCaller& what, const protocol::Fact& fact);
Words words_for(const fact::PartOfAWarp& what, const protocol::Fact& fact);
Words words_for(const fact::StreamRace& what, const protocol::Fact& fact);

// host_facts.cpp
Words words_for(const fact::MissingWait& what, const protocol::Fact& fact);
Words words_for(const fact::LostOutput& what, const protocol::Fact& fact);
Words words_for(const fact::LateUpload& what, const protocol::Fact& fact);
Words words_for(const fact::HostOverrun& what, const protocol::Fact& fact);
Words words_for(const fact::OverlappingCopy& what, const protocol::Fact& fact);
Words words_for(const fact::ElementsForBytes& what, const protocol::Fact& fact);
Words words_for(const fact::FillValue& what, const protocol::Fact& fact);
Words words_for(const fact::FreedByHost& what, const protocol::Fact& fact);
Words words_for(const fact::AssignedSymbol& what, const protocol::Fact& fact);
Words words_for(const fact::UnwrittenResult& what, const protocol::Fact& fact);

// library_calls.cpp
Words words_for(const fact::LibraryAccess& what, const protocol::Fact& fact);
Words words_for(const fact::RefusedLibraryCall& what, const protocol::Fact& fact);

// refused_calls.cpp
Words words_for(const fact::RefusedCall& what, const protocol::Fact& fact);
Words words_for(const fact::StrayCopy& what, const protocol::Fact& fact);

}  // namespace cugrade::feedback
