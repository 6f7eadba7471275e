#include "runs/missing_arrays.hpp"

#include <algorithm>

#include "feedback/program_arrays.hpp"
#include "protocol/precision.hpp"

namespace cugrade::runs {
namespace {

using protocol::ProgramArray;

bool could_be(const ProgramArray& array, std::uint64_t bytes) {
  return bytes == array.bytes() ||
         (array.is_float_or_double && bytes == array.count * protocol::other_precision(array.type.size));
}

/// A second kernel could fill it. One that nothing fills is read unwritten.
bool may_make_its_input(const Execution& execution) {
  return execution.kernels.size() > 1 &&
         std::ranges::count(execution.report.facts, FindingKind::uninitialized_read, &protocol::Fact::kind) ==
             0;
}

std::string excuse_for(const MissingArrays& missing, const feedback::MissingArray& first) {
  std::vector<std::uint64_t> odd_sizes = first.sizes;
  std::erase_if(odd_sizes, [&](std::uint64_t bytes) {
    return std::ranges::any_of(missing.arrays,
                               [&](const ProgramArray* any) { return could_be(*any, bytes); });
  });
  // It may be laid out in the program's own way, as with padded rows.
  if (std::ranges::any_of(odd_sizes, [&](std::uint64_t bytes) { return bytes > first.array.bytes(); }))
    return feedback::notes::array_not_found;
  if (missing.may_copy_unseen) return feedback::notes::copies_unseen;
  const bool is_upload = first.array.use != ProgramArray::Use::download;
  return is_upload && odd_sizes.empty() && may_make_its_input(missing.execution)
             ? feedback::notes::made_on_the_device
             : "";
}

}  // namespace

EndTest end_for(const MissingArrays& missing) {
  std::size_t placed = 0;
  while (!arrangements_of(missing.arrays.first(placed + 1), missing.places_of_size, 1).empty()) ++placed;
  const ProgramArray& array = *missing.arrays[placed];
  const auto is_alike = [&](const ProgramArray* other) { return other->bytes() == array.bytes(); };
  const feedback::MissingArray first{
      .array = array,
      .wanted = static_cast<std::size_t>(std::ranges::count_if(missing.arrays, is_alike)),
      .sizes = sizes_on_the_host(missing.transfers)};
  return {feedback::missing_array(first), excuse_for(missing, first)};
}

}  // namespace cugrade::runs
