#include "runs/stale_results.hpp"

#include <algorithm>
#include <map>

#include "testkit/tolerances.hpp"

namespace cugrade::runs {
namespace {

// Large, very negative and zero, in any type. A minimum, maximum or clamp that works in place changes one.
constexpr std::uint8_t mark_levels[] = {0x7c, 0xf8, 0};

/// The names of the earlier place's downloads whose device memory the later one's read again.
std::vector<std::uint64_t> downloaded_again(const ArrayPlace& earlier, const ArrayPlace& later) {
  std::map<std::uint64_t, const Transfer*> last_from;
  for (const ArrayPlace::Piece& piece : later.pieces) last_from[piece.transfer->device] = piece.transfer;
  std::vector<std::uint64_t> names;
  for (const auto& [transfer, offset] : earlier.pieces) {
    const auto after = last_from.lower_bound(transfer->device + transfer->content.size());
    if (after == last_from.begin()) continue;
    const Transfer& again = *std::prev(after)->second;
    if (again.number > transfer->number && again.device + again.content.size() > transfer->device)
      names.push_back(transfer->name);
  }
  std::ranges::sort(names);
  return names;
}

std::string marks_over(const ArrayPlace& place, std::uint8_t level) {
  std::string marks(place.bytes, '\0');
  for (const auto& [transfer, offset] : place.pieces) {
    const std::size_t bytes = transfer->content.size();
    marks.replace(offset, bytes, protocol::marks_at(transfer->device, bytes, level));
  }
  return marks;
}

class StalenessProbe {
 public:
  StalenessProbe(const ArrayPlace& earlier, const ArrayPlace& later, const protocol::ProgramArray& array,
                 const PlaceInAnotherRun& in_another_run)
      : earlier_(earlier),
        later_(later),
        in_another_run_(in_another_run),
        type_(array.type),
        count_(array.count) {
    type_.size = later.bytes / count_;
  }

  std::size_t stale_elements() const {
    const std::vector<std::uint64_t> marked = downloaded_again(earlier_, later_);
    if (marked.empty()) return 0;
    const std::string first = earlier_.content();
    // Neither kernel wrote anything, as the test will say better.
    const bool is_blank = first.find_first_not_of(first.front()) == std::string::npos;
    if (is_blank || !is_the_later_result(first)) return 0;
    const std::vector<bool> left = left_alone_after(marked);
    const std::size_t all_left = std::ranges::count(left, true);
    if (all_left < count_) return all_left == 0 ? 0 : left_of_the_last_kernel(left);
    // An input that needed no work, such as a single element to reduce, is no kernel's result.
    return earlier_until_launch(0) == first ? 0 : count_;
  }

 private:
  bool is_equal_at(std::size_t element, const std::string& one, const std::string& other) const {
    return one.compare(element * type_.size, type_.size, other, element * type_.size, type_.size) == 0;
  }

  bool is_the_later_result(const std::string& content) const {
    const std::string result = later_.content();
    if (type_.kind != protocol::TypeClass::floating || type_.size < sizeof(float)) return content == result;
    return content == result || testkit::agrees({.found = content.data(),
                                                 .expected = result.data(),
                                                 .count = count_,
                                                 .element = type_,
                                                 .closeness = testkit::default_closeness(
                                                     type_, {type_, result.data(), count_}, {})});
  }

  /// With that launch and all later ones left out. Unchanged if nothing tells.
  std::string earlier_until_launch(std::uint64_t launch) const {
    const auto skips = [&](protocol::Replacements& run) { run.skips_from_launch = launch; };
    return in_another_run_(earlier_, skips).value_or(earlier_).content();
  }

  /// By element. Empty if the later result is made from the earlier, or if nothing tells.
  std::vector<bool> left_alone_after(const std::vector<std::uint64_t>& marked) const {
    const std::string result = later_.content();
    std::vector<bool> left(count_, true);
    for (const std::uint8_t level : mark_levels) {
      const std::optional<ArrayPlace> place = in_another_run_(later_, [&](protocol::Replacements& run) {
        run.marked_downloads = marked;
        run.mark_level = level;
      });
      if (!place) return {};
      const std::string marks = marks_over(*place, level);
      std::string found = place->content();
      for (std::size_t i = 0; i < count_; ++i) {
        left[i] = left[i] && is_equal_at(i, found, marks);
        if (left[i]) found.replace(i * type_.size, type_.size, result, i * type_.size, type_.size);
      }
      if (std::ranges::count(left, true) == 0 || !is_the_later_result(found)) return {};
    }
    return left;
  }

  /// Of the elements that the last kernel before the earlier download made. None if it made only those, as a
  /// kernel for the edges does.
  std::size_t left_of_the_last_kernel(const std::vector<bool>& left) const {
    const std::string with_it = earlier_.content();
    const std::string without_it =
        earlier_until_launch(earlier_.pieces.front().transfer->first_launch_of_last_kernel);
    std::size_t stale = 0, made_again = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      if (!is_equal_at(i, with_it, without_it)) ++(left[i] ? stale : made_again);
    }
    return made_again > 0 ? stale : 0;
  }

  const ArrayPlace& earlier_;
  const ArrayPlace& later_;
  const PlaceInAnotherRun& in_another_run_;
  /// In the program's own precision.
  protocol::Type type_;
  std::size_t count_;
};

}  // namespace

std::optional<StaleResult> stale_result_among(const Arrangement& results, ArrayList arrays,
                                              const PlaceInAnotherRun& in_another_run) {
  for (std::size_t later = 0; later < results.size(); ++later) {
    for (const ArrayPlace& earlier : results) {
      if (&earlier == &results[later] || earlier.bytes != results[later].bytes) continue;
      const std::size_t stale =
          StalenessProbe(earlier, results[later], *arrays[later], in_another_run).stale_elements();
      if (stale > 0) return StaleResult{stale, arrays[later]->count};
    }
  }
  return std::nullopt;
}

}  // namespace cugrade::runs
