#include "feedback/program_arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

namespace cugrade::feedback {

TestFinding missing_array(const MissingArray& missing) {
  constexpr std::size_t most_sizes_shown = 8;
  const protocol::ProgramArray& array = missing.array;
  const bool is_download = array.use == protocol::ProgramArray::Use::download;
  const char* const verb = is_download ? "download" : "upload";
  const std::string elements =
      array.is_float_or_double
          ? fmt::format("{} float or double values", array.count)
          : fmt::format("{} {} values ({} bytes)", array.count, array.type.name, array.bytes());
  const std::string how_many = missing.wanted == 1 ? "an array" : fmt::format("{} arrays", missing.wanted);
  const auto shown = std::span(missing.sizes).first(std::min(missing.sizes.size(), most_sizes_shown));
  const std::string moved =
      shown.empty()
          ? "nothing"
          : fmt::format("{}{}{} bytes", missing.wanted > 1 && shown.size() == 1 ? "only one, of " : "",
                        fmt::join(shown, " and "), shown.size() < missing.sizes.size() ? " and more" : "");
  return {
      .finding = {.message = fmt::format("the program should {0} {1} of {2}, but it {0}s {3}", verb, how_many,
                                         elements, moved),
                  .hint = is_download ? "Copy the whole result back to the host. A copy's size is in bytes."
                                      : "Copy each input to the device, whole. A copy's size is in bytes."},
      .summary = fmt::format("the program does not {} all of its {}", verb, is_download ? "result" : "input"),
      .cause = verb,
      .follows_an_error = true};
}

TestFinding repeated_upload() {
  const std::string message = "the program uploads the same host memory for two different parts of its input";
  return {.finding = {.message = message,
                      .hint = "Check each copy's source: its array, and for a chunk its offset."},
          .summary = message,
          .cause = "repeated upload"};
}

TestFinding stale_result(std::size_t stale, std::size_t count) {
  const auto message_for = [](const std::string& part) {
    return fmt::format("the program downloads two results from one buffer, but nothing writes {} in between",
                       part);
  };
  const bool is_whole = stale == count;
  return {
      .finding = {.message =
                      message_for(is_whole ? "to it" : fmt::format("{} of its {} elements", stale, count)),
                  .hint =
                      "The later kernel must write every element itself. Clear the buffer with cudaMemset "
                      "before it, and your own check will show what it misses."},
      .summary = message_for(is_whole ? "to it" : "some of its elements"),
      .cause = "stale result",
      .follows_an_error = true};
}

std::string name_of_download(std::size_t index, std::size_t count) {
  return count == 1 ? "result" : fmt::format("result{}", index + 1);
}

}  // namespace cugrade::feedback
