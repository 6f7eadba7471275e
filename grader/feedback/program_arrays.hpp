#pragma once

// The words for a program whose uploads and downloads a test looks at.

#include <cstdint>
#include <vector>

#include "feedback/test_finding.hpp"
#include "protocol/invocation.hpp"

namespace cugrade::feedback {

struct MissingArray {
  const protocol::ProgramArray& array;
  /// How many of its size the test needs in its direction.
  std::size_t wanted = 1;
  /// The bytes of each that the program did move.
  std::vector<std::uint64_t> sizes;
};

TestFinding missing_array(const MissingArray& missing);

/// The same host memory went up for two parts of the input.
TestFinding repeated_upload();

/// Of a later result's `count` elements, `stale` are what an earlier download found there.
TestFinding stale_result(std::size_t stale, std::size_t count);

/// For a case's download, counted from 0 among `count`.
std::string name_of_download(std::size_t index, std::size_t count);

namespace notes {

inline constexpr const char* array_not_found =
    "The test cannot find its array in the program's larger copies, so staff must look at this.";
inline constexpr const char* copies_unseen =
    "The test cannot find its array, but a library or a graph may have moved it, so staff must look at this.";
inline constexpr const char* made_on_the_device =
    "The program seems to make its input on the device, where the test cannot put its own data.";
inline constexpr const char* too_many_copies =
    "The program copies more data than a test can follow, so staff must look at this.";
inline constexpr const char* uploads_vary =
    "The program's uploads differ from run to run, so the test could not put its own data in their place.";
inline constexpr const char* managed_input_changed =
    "The program wrote over the test's data in managed memory, so staff must look at its results.";
inline constexpr const char* last_step_unreported =
    "The program's output ignores its last launch, so it may read the wrong buffer; staff must look at this.";
inline constexpr const char* stopped_before_its_downloads =
    "With the test's data, the program's own check stopped it before it had downloaded every result.";
inline constexpr const char* too_many_arrangements =
    "The results are wrong in every order of the program's arrays that was tried, but there are more orders.";

}  // namespace notes
}  // namespace cugrade::feedback
