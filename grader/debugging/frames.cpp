#include "debugging/frames.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "feedback/names.hpp"

namespace cugrade::debugging {
namespace {

using trail::Access;
using Look = Entry::Look;

constexpr std::uint32_t most_frames = 12;
constexpr std::uint32_t most_accesses_in_frames = 100'000;
constexpr std::uint64_t side_of_a_frame = 8;
/// Of an array that is no matrix.
constexpr std::uint64_t folded_width = 16;
constexpr std::uint64_t folded_rows = 4;

/// What a block has done to one array so far.
class Board {
 public:
  /// `first` is the access with the lowest address.
  Board(const NamedArray& array, const Access& first) : array_(array), size_(first.value.cell.size) {
    const fact::Declared& declared = array.buffer.declared;
    const bool is_matrix = declared.dimensions.size() > 1 && declared.dimensions.back() > 0;
    const std::uint64_t fields = declared.element_size > size_ ? declared.element_size / size_ : 1;
    is_folded_ = !is_matrix && fields == 1;
    width_ = is_folded_ ? folded_width : (is_matrix ? declared.dimensions.back() : 1) * fields;
    top_ = index_of(first) / width_;
    left_ = is_folded_ ? 0 : index_of(first) % width_ / side_of_a_frame * side_of_a_frame;
  }

  void note(const Access& access, const Atlas& atlas) {
    const std::uint64_t row = index_of(access) / width_ - top_, column = index_of(access) % width_ - left_;
    if (row >= (is_folded_ ? folded_rows : side_of_a_frame) ||
        column >= (is_folded_ ? folded_width : side_of_a_frame)) {
      is_partial_ = true;
      return;
    }
    rows_ = std::max(rows_, row + 1);
    columns_ = std::max(columns_, column + 1);
    is_touched_ = true;
    Entry& entry = entries_[{row, column}];
    if (!access.writes() && entry.look != Look::plain) return;
    const std::uint32_t launch = access.block.launch;
    const std::string value = atlas.text_of(access.value, launch);
    const bool is_long = value.size() > 7 && value.find('.') != std::string::npos;
    entry = {is_long ? fmt::format("{:.4g}", std::strtod(value.c_str(), nullptr)) : value,
             access.writes() ? Look::written : Look::read, access.thread,
             fmt::format("{}", fmt::join(atlas.thread_of(access.block, access.thread).in_block, ",")),
             fmt::format("{} = {}: {} by {} at {}", atlas.name_of(access.value.cell, launch), value,
                         access.writes() ? "written" : "read", atlas.thread_name(access),
                         line_name(access.where))};
  }

  /// Empty if the block has left the shown part alone since the last time.
  std::optional<Grid> take_frame() {
    if (!std::exchange(is_touched_, false)) return std::nullopt;
    const std::string& name = array_.buffer.declared.name;
    Grid grid{fmt::format("{}{} ({})", is_partial_ ? "part of " : "",
                          name.empty() ? feedback::buffer_name(array_.buffer) : name,
                          array_.is_shared ? "shared" : "global")};
    for (std::uint64_t column = 0; column < columns_; ++column)
      grid.column_labels.push_back(std::to_string(left_ + column));
    for (std::uint64_t row = 0; row < rows_; ++row) {
      grid.row_labels.push_back(is_folded_ ? fmt::format("{} +", (top_ + row) * width_)
                                           : std::to_string(top_ + row));
      std::vector<Entry>& entries = grid.rows.emplace_back();
      for (std::uint64_t column = 0; column < columns_; ++column) {
        Entry& entry = entries_[{row, column}];
        entries.push_back(std::exchange(entry, {entry.text}));
      }
    }
    return grid;
  }

 private:
  std::uint64_t index_of(const Access& access) const {
    return (access.value.cell.address - array_.address - array_.buffer.start) / size_;
  }

  const NamedArray& array_;
  std::uint64_t size_;
  bool is_folded_ = false;
  std::uint64_t width_ = 1, top_ = 0, left_ = 0, rows_ = 0, columns_ = 0;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Entry> entries_;
  bool is_touched_ = false;
  bool is_partial_ = false;
};

std::string title_of_frame(std::uint32_t barriers, const trail::BlockOfLaunch& block,
                           const trail::Trail& trail) {
  const auto line_of_barrier = [&](std::uint32_t number) -> std::string {
    const auto arrival = std::ranges::find_if(trail.arrivals, [&](const trail::Arrival& one) {
      return one.block == block && one.barriers == number;
    });
    return arrival == trail.arrivals.end() ? "" : "the barrier at " + line_name(arrival->where);
  };
  const std::string end = line_of_barrier(barriers);
  return fmt::format("From {} to {}", barriers == 0 ? "the start" : line_of_barrier(barriers - 1),
                     !end.empty()             ? end
                     : trail.has_all_accesses ? "the end"
                                              : "where the recording stops");
}

}  // namespace

std::vector<Frame> frames_of(const trail::BlockOfLaunch& block, Replays& replays, const Atlas& atlas) {
  const trail::Trail& trail = replays.with(
      {.threads = protocol::Focus::Threads::all, .block = block, .most_accesses = most_accesses_in_frames});
  std::map<std::uint32_t, std::vector<std::pair<const Access*, const NamedArray*>>> stretches;
  std::map<const NamedArray*, const Access*> lowest;
  std::vector<const NamedArray*> in_order_of_use;
  for (const Access& access : trail.accesses) {
    if (access.block != block || access.barriers >= most_frames || access.value.cell.size == 0) continue;
    const NamedArray* array = atlas.array_at(access.value.cell, block.launch);
    if (array == nullptr || !array->holds(access.value.cell)) continue;
    stretches[access.barriers].emplace_back(&access, array);
    const Access*& first = lowest[array];
    if (first == nullptr) in_order_of_use.push_back(array);
    if (first == nullptr || access.value.cell.address < first->value.cell.address) first = &access;
  }
  std::map<const NamedArray*, Board> boards;
  for (const auto& [array, first] : lowest) boards.try_emplace(array, *array, *first);
  std::vector<Frame> frames;
  for (const auto& [barriers, accesses] : stretches) {
    for (const auto& [access, array] : accesses) boards.at(array).note(*access, atlas);
    Frame frame{title_of_frame(barriers, block, trail)};
    for (const NamedArray* array : in_order_of_use) {
      if (auto grid = boards.at(array).take_frame()) frame.grids.push_back(*std::move(grid));
    }
    if (!frame.grids.empty()) frames.push_back(std::move(frame));
  }
  return frames;
}

}  // namespace cugrade::debugging
