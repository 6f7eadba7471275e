// The words for what goes wrong in calls of cuBLAS, cuFFT, cuRAND and cuSPARSE.

#include <fmt/core.h>

#include "feedback/fact_words.hpp"

namespace cugrade::feedback {
namespace {

struct LibraryWords {
  const char* text;
  const char* hint = "";
};

constexpr const char* columns_come_first =
    "cuBLAS stores a matrix column by column, and its leading dimension is the distance from one column to "
    "the next. A C array's rows are its columns.";

/// By RefusedLibraryCall::Reason.
constexpr LibraryWords library_refusals[] = {
    {"the {argument} was never created, or is destroyed",
     "Create it before its first use, and destroy it after its last."},
    {"{argument} is a null pointer"},
    {"{argument} is {0}, but must be at least {1}"},
    {"{argument} is {0}, but must be at most {1}"},
    {"{argument} is {0}, but must be at least {1}", columns_come_first},
    {"{argument} cannot be {0}"},
    {"{argument} is {0}, but must be a multiple of {1}"},
    {"the types of its arguments do not go together", "The library's manual lists those that do."},
    {"{argument} is {0}, where the product needs {1}", "Check the sizes given to each descriptor."},
    {"{argument} is also the result, but is laid out differently", "Write the result to another buffer."},
    {"the plan is not ready for this kind of transform", "Make one plan for each kind, such as R2C and C2R."},
    {"this kind of generator cannot do that"},
    {"{argument} is not at a multiple of {1} bytes"},
};

constexpr const char* check_the_index_base =
    "Check the index base, the type of the indices, and the order of the descriptor's three arrays.";

/// By LibraryTrouble.
constexpr LibraryWords library_troubles[] = {
    {"{did} {argument} as far as {beyond}",
     "Sizes count elements, not bytes. Check each size, step and leading dimension against the allocation."},
    {"{did} {argument} in memory that was freed", free_last},
    {"{did} {argument} through a null pointer", allocate_first},
    {"{did} {argument} at an address that is not device memory",
     "Copy the data to memory from cudaMalloc, and pass that pointer. So it is with a batch's array of "
     "pointers too, and with scalars in the device pointer mode."},
    {"{did} {argument} outside every allocation", "An offset added to a pointer counts elements, not bytes."},
    {"{did} {argument} at a misaligned address",
     "An array's address must be a multiple of its element's size."},
    {"read {argument} at {element}, which nothing had written",
     "Copy all of the input to the device first, and check the sizes, steps and leading dimensions."},
    {"added to {argument} at {element}, which nothing had written",
     "The old values count unless beta is 0, and always in axpy and ger. Fill them first, or make beta 0."},
    {"found the index {0} in {argument}, at {element}; it must be from {1} to {2}", check_the_index_base},
    {"found the offset {0} in {argument}, at {element}; it must be from {1} to {2}", check_the_index_base},
};

}  // namespace

Words words_for(const fact::RefusedLibraryCall& what, const protocol::Fact& fact) {
  const LibraryWords& row = row_for(what.reason, library_refusals);
  const std::string why = fmt::format(fmt::runtime(row.text), what.numbers[0], what.numbers[1],
                                      fmt::arg("argument", what.argument));
  return {fmt::format("{} failed with {}: {}.", fact.kernel, what.status, why), row.hint};
}

Words words_for(const fact::LibraryAccess& what, const protocol::Fact& fact) {
  const LibraryWords& row = row_for(what.trouble, library_troubles);
  const std::string deed =
      fmt::format(fmt::runtime(row.text), what.numbers[0], what.numbers[1], what.numbers[2],
                  fmt::arg("did", what.access == fact::Access::read ? "read" : "wrote"),
                  fmt::arg("argument", what.argument), fmt::arg("element", element_name(what.element, fact)),
                  fmt::arg("beyond", beyond_its_buffer(what.element, fact)));
  return {fmt::format("{} {}.", fact.kernel, deed), row.hint};
}

}  // namespace cugrade::feedback
