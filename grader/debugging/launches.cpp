#include "debugging/launches.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace cugrade::debugging {
namespace {

constexpr std::size_t most_lines_of_launches = 8;

bool repeats(const trail::Launch& one, const trail::Launch& other) {
  return one.stack == other.stack && one.kernel == other.kernel && one.grid == other.grid &&
         one.block == other.block && one.shared_bytes == other.shared_bytes;
}

std::string words_for(const trail::Launch& launch, const Atlas& atlas) {
  const SourceLine where = atlas.line_of(launch.stack);
  std::string words = fmt::format("{}: {}, {} of {}", where.line > 0 ? " at " + line_name(where) : "",
                                  shortened(launch.kernel, 80), shape_of(launch.grid, "block"),
                                  shape_of(launch.block, "thread"));
  if (launch.shared_bytes > 0)
    words += fmt::format(", {} of dynamic shared memory", counted(launch.shared_bytes, "byte"));
  return words;
}

}  // namespace

std::string shape_of(const protocol::Extent& shape, std::string_view noun) {
  if (shape.z > 1) return fmt::format("{} x {} x {} {}s", shape.x, shape.y, shape.z, noun);
  return shape.y > 1 ? fmt::format("{} x {} {}s", shape.x, shape.y, noun) : counted(shape.x, noun);
}

std::vector<std::string> launches_in(const trail::Trail& outline, const Atlas& atlas) {
  const std::vector<trail::Launch>& all = outline.launches;
  std::vector<std::string> lines;
  std::size_t end = 0;
  while (end < all.size() && lines.size() < most_lines_of_launches) {
    const std::size_t first = end++;
    while (end < all.size() && repeats(all[end], all[first])) ++end;
    const std::string numbers = end > first + 1  ? fmt::format("launches {} to {}", first + 1, end)
                                : all.size() > 1 ? fmt::format("launch {}", end)
                                                 : "launch";
    lines.push_back(numbers + words_for(all[first], atlas));
  }
  if (!outline.has_all_work && !all.empty()) {
    lines.emplace_back("and more launches or copies than can be recorded");
  } else if (end < all.size()) {
    lines.push_back(fmt::format("and {} more", all.size() - end));
  }
  if (all.empty() && outline.has_all_work) lines.emplace_back("no kernel ran");
  return lines;
}

}  // namespace cugrade::debugging
