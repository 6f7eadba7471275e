#include "runs/array_places.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "protocol/precision.hpp"

namespace cugrade::runs {
namespace {

using Side = std::uint64_t Transfer::*;
using Pieces = std::vector<ArrayPlace::Piece>;

constexpr std::size_t most_earlier_results = 16;
constexpr std::size_t most_search_steps = 100'000;

/// Stretches of addresses, joined where they touch.
class Coverage {
 public:
  /// Returns whether any of it is new.
  bool add(std::uint64_t start, std::uint64_t end) {
    auto next = stretches_.upper_bound(start);
    if (next != stretches_.begin() && std::prev(next)->second >= start) --next;
    if (next != stretches_.end() && next->first <= start && next->second >= end) return false;
    for (; next != stretches_.end() && next->first <= end; next = stretches_.erase(next)) {
      start = std::min(start, next->first);
      end = std::max(end, next->second);
    }
    stretches_[start] = end;
    return true;
  }
  bool add(const ArrayPlace::Piece& piece) {
    return add(piece.offset, piece.offset + piece.transfer->content.size());
  }

  bool overlaps(const ArrayPlace::Piece& piece) const {
    const auto after = stretches_.lower_bound(piece.offset + piece.transfer->content.size());
    return after != stretches_.begin() && std::prev(after)->second > piece.offset;
  }
  bool reaches(std::uint64_t bytes) const { return stretches_.contains(0) && stretches_.at(0) == bytes; }
  /// The start and the end of the one that holds this address.
  std::pair<std::uint64_t, std::uint64_t> around(std::uint64_t address) const {
    return *std::prev(stretches_.upper_bound(address));
  }
  const std::map<std::uint64_t, std::uint64_t>& stretches() const { return stretches_; }

 private:
  std::map<std::uint64_t, std::uint64_t> stretches_;
};

Coverage coverage_of(std::span<const Transfer> transfers, Side side) {
  Coverage coverage;
  for (const Transfer& transfer : transfers)
    coverage.add(transfer.*side, transfer.*side + transfer.content.size());
  return coverage;
}

/// The transfers within each range of this size that could be an array. Arrays may lie back to back.
std::vector<Pieces> windows_in(std::span<const Transfer> transfers, Side side, std::uint64_t bytes) {
  const Coverage coverage = coverage_of(transfers, side);
  std::multimap<std::uint64_t, const Transfer*> by_address;
  std::set<std::uint64_t> starts;
  for (const Transfer& transfer : transfers) {
    const std::uint64_t start = transfer.*side;
    by_address.emplace(start, &transfer);
    const auto [first, end] = coverage.around(start);
    const bool is_in_step = (start - first) % bytes == 0 || (end - start) % bytes == 0;
    if (transfer.content.size() == bytes || ((is_in_step || transfer.cut_at) && end - start >= bytes))
      starts.insert(start);
  }
  std::vector<Pieces> windows;
  for (const std::uint64_t start : starts) {
    Pieces& pieces = windows.emplace_back();
    for (auto at = by_address.lower_bound(start); at != by_address.end() && at->first < start + bytes; ++at) {
      const std::uint64_t offset = at->first - start;
      if (offset + at->second->content.size() <= bytes) pieces.push_back({at->second, offset});
    }
    std::ranges::sort(pieces, {}, [](const ArrayPlace::Piece& piece) { return piece.transfer->number; });
  }
  return windows;
}

/// Leaves out uploads that bring other bytes than an earlier one did: those are the program's own results.
void add_first_upload(const Pieces& window, std::uint64_t bytes, std::vector<ArrayPlace>& places) {
  ArrayPlace place{.bytes = bytes};
  std::string content(bytes, '\0');
  Coverage coverage;
  for (const ArrayPlace::Piece& piece : window) {
    const std::string_view brought = piece.transfer->content;
    const std::uint64_t end = piece.offset + brought.size();
    auto known = coverage.stretches().upper_bound(piece.offset);
    if (known != coverage.stretches().begin()) --known;
    bool agrees = true;
    for (; agrees && known != coverage.stretches().end() && known->first < end; ++known) {
      const std::uint64_t from = std::max(known->first, piece.offset), to = std::min(known->second, end);
      agrees = from >= to || content.compare(from, to - from, brought, from - piece.offset, to - from) == 0;
    }
    if (!agrees) continue;
    place.pieces.push_back(piece);
    if (coverage.add(piece)) content.replace(piece.offset, brought.size(), brought);
  }
  if (coverage.reaches(bytes)) places.push_back(std::move(place));
}

/// The chunks are out of place in a host array that was made for them all. A staging buffer is smaller.
bool has_wrong_host_offsets(const Pieces& pieces, std::uint64_t bytes) {
  // An allocator rounds up, to a page at most.
  constexpr std::uint64_t most_slack = 4096 + 32;
  const std::uint64_t slack = bytes < 32 * most_slack ? 32 : most_slack;
  const auto at_the_start = std::ranges::find_if(pieces, [&](const ArrayPlace::Piece& piece) {
    const Transfer& chunk = *piece.transfer;
    return chunk.room >= bytes && chunk.room - bytes <= slack && chunk.content.size() + slack < bytes;
  });
  if (at_the_start == pieces.end()) return false;
  const std::uint64_t start = at_the_start->transfer->host;
  const auto is_within = [&](const ArrayPlace::Piece& piece) { return piece.transfer->host - start < bytes; };
  return std::ranges::count_if(pieces, is_within) > 1 &&
         std::ranges::any_of(pieces, [&](const ArrayPlace::Piece& piece) {
           return is_within(piece) && piece.transfer->host - start != piece.offset;
         });
}

/// The last whole download, and those before it as last resorts.
void add_last_downloads(const Pieces& window, std::uint64_t bytes, std::vector<ArrayPlace>& places) {
  Pieces pieces;
  Coverage coverage;
  std::size_t found = 0;
  for (auto piece = window.rbegin(); piece != window.rend() && found <= most_earlier_results; ++piece) {
    const bool is_partly_replaced = coverage.overlaps(*piece);
    if (!coverage.add(*piece)) continue;
    // What the later chunks left out is no longer there.
    if (is_partly_replaced && piece->transfer->was_cleared) return;
    pieces.push_back(*piece);
    if (!coverage.reaches(bytes)) continue;
    if (has_wrong_host_offsets(pieces, bytes)) return;
    places.push_back({{pieces.rbegin(), pieces.rend()}, bytes, found++ > 0});
    pieces.clear();
    coverage = {};
  }
}

/// Of the two sides' views of one array, the fuller one stands.
std::vector<ArrayPlace> without_repeats(std::vector<ArrayPlace> places) {
  std::ranges::stable_sort(places, std::greater(),
                           [](const ArrayPlace& place) { return place.pieces.size(); });
  std::vector<ArrayPlace> kept;
  std::map<const Transfer*, std::size_t> holders;
  for (ArrayPlace& place : places) {
    const auto holder = holders.find(place.pieces.front().transfer);
    const auto is_held_there = [&](const ArrayPlace::Piece& piece) {
      return holders.contains(piece.transfer) && holders.at(piece.transfer) == holder->second;
    };
    if (holder != holders.end() && std::ranges::all_of(place.pieces, is_held_there)) {
      if (place.pieces.size() == kept[holder->second].pieces.size()) continue;
      place.is_last_resort = true;
    }
    for (const ArrayPlace::Piece& piece : place.pieces) holders.try_emplace(piece.transfer, kept.size());
    kept.push_back(std::move(place));
  }
  return kept;
}

std::vector<ArrayPlace> places_in(std::span<const Transfer> transfers, std::uint64_t bytes, const auto& add) {
  std::vector<ArrayPlace> places;
  for (const Side side : {&Transfer::host, &Transfer::device}) {
    for (const Pieces& window : windows_in(transfers, side, bytes)) add(window, bytes, places);
  }
  places = without_repeats(std::move(places));
  for (const Side side : {&Transfer::host, &Transfer::device}) {
    const Coverage coverage = coverage_of(transfers, side);
    for (ArrayPlace& place : places) {
      const Transfer& first = *place.pieces.front().transfer;
      const auto [start, end] = coverage.around(first.*side);
      if (start == first.*side - place.pieces.front().offset && end - start == bytes)
        place.stands_alone = true;
      if (first.route == protocol::Route::pinned) place.is_last_resort = true;
    }
  }
  std::ranges::stable_sort(places, {},
                           [](const ArrayPlace& place) { return place.pieces.front().transfer->number; });
  return places;
}

/// The arrays' sizes, once for each precision that the program may have.
std::vector<std::vector<std::uint64_t>> sizes_of(ArrayList arrays) {
  const bool has_two_precisions = std::ranges::any_of(arrays, &protocol::ProgramArray::is_float_or_double);
  std::vector<std::vector<std::uint64_t>> sizes(has_two_precisions ? 2 : 1);
  for (const protocol::ProgramArray* array : arrays) {
    sizes[0].push_back(array->bytes());
    if (!has_two_precisions) continue;
    sizes[1].push_back(array->is_float_or_double ? array->count * protocol::other_precision(array->type.size)
                                                 : array->bytes());
  }
  return sizes;
}

std::set<std::uint64_t> sums_of_some(const std::vector<std::uint64_t>& sizes) {
  constexpr std::size_t most_sums = 64;
  std::set<std::uint64_t> sums = {0};
  for (const std::uint64_t size : sizes) {
    const std::set<std::uint64_t> earlier = sums.size() < most_sums ? sums : std::set<std::uint64_t>{0};
    for (const std::uint64_t sum : earlier) sums.insert(sum + size);
  }
  return sums;
}

/// The stretches of whole elements in which `other` equals the input. None unless the rest of it holds one
/// value throughout, as fresh memory does.
Coverage copied_from(std::string_view input, const ArrayPlace& other, std::size_t element_bytes) {
  const std::string whole = other.content();
  const std::string_view content = whole;
  // Two buffers that nothing has filled are equal too, but nobody uploads those with a copy.
  const bool is_uniform = content.starts_with(content.substr(element_bytes));
  if (is_uniform && (content != input || other.pieces.front().transfer->route != protocol::Route::copy))
    return {};
  Coverage copied;
  std::optional<std::string_view> filler;
  std::size_t start = 0;
  for (std::size_t at = 0; at < content.size(); at += element_bytes) {
    const std::string_view element = content.substr(at, element_bytes);
    if (element == input.substr(at, element_bytes)) continue;
    if (std::exchange(filler, element).value_or(element) != element) return {};
    if (start < at) copied.add(start, at);
    start = at + element_bytes;
  }
  if (start < content.size()) copied.add(start, content.size());
  return copied;
}

void add_twin(const ArrayPlace::Piece& piece, const Coverage& copied, ArrayPlace& place) {
  const std::uint64_t end = piece.offset + piece.transfer->content.size();
  for (const auto& [first, last] : copied.stretches()) {
    const std::uint64_t from = std::max(first, piece.offset), to = std::min(last, end);
    if (from < to) place.twins.push_back({piece.transfer, from, from - piece.offset, to - from});
  }
}

class ArrangementSearch {
 public:
  ArrangementSearch(std::vector<Arrangement>& found, std::size_t most) : found_(found), most_(most) {}

  /// Each array has a list of the places that it could have.
  void search(std::span<const std::vector<ArrayPlace>> choices, bool takes_last_resorts) {
    if (choices.empty()) return found_.push_back(chosen_);
    for (const ArrayPlace& place : choices.front()) {
      if (found_.size() >= most_ || ++steps_ > most_search_steps) return;
      const auto is_taken = [&](const ArrayPlace::Piece& piece) { return taken_.contains(piece.transfer); };
      if ((place.is_last_resort && !takes_last_resorts) || std::ranges::any_of(place.pieces, is_taken))
        continue;
      for (const ArrayPlace::Piece& piece : place.pieces) taken_.insert(piece.transfer);
      chosen_.push_back(place);
      search(choices.subspan(1), takes_last_resorts);
      chosen_.pop_back();
      for (const ArrayPlace::Piece& piece : place.pieces) taken_.erase(piece.transfer);
    }
  }

 private:
  std::vector<Arrangement>& found_;
  std::size_t most_;
  std::size_t steps_ = 0;
  Arrangement chosen_;
  std::set<const Transfer*> taken_;
};

}  // namespace

std::string ArrayPlace::content() const {
  std::string whole(bytes, '\0');
  for (const Piece& piece : pieces)
    whole.replace(piece.offset, piece.transfer->content.size(), piece.transfer->content);
  return whole;
}

ArrayPlace ArrayPlace::among(std::span<const Transfer> transfers, std::vector<Transfer>& parts) const {
  std::map<std::uint64_t, const Transfer*> by_name;
  for (const Transfer& transfer : transfers) by_name.emplace(transfer.name, &transfer);
  parts.reserve(pieces.size());
  ArrayPlace place{.bytes = bytes};
  for (const auto& [transfer, offset] : pieces) {
    const auto same = by_name.find(transfer->name);
    const std::uint64_t at = transfer->cut_at.value_or(0), length = transfer->content.size();
    if (same != by_name.end() && at + length <= same->second->content.size())
      place.pieces.push_back({&parts.emplace_back(same->second->part(at, length)), offset});
  }
  return place;
}

std::vector<ArrayPlace> uploads_of_size(std::span<const Transfer> uploads, std::uint64_t bytes) {
  std::vector<ArrayPlace> places = places_in(uploads, bytes, add_first_upload);
  // Zeros mostly clear a result.
  std::stable_partition(places.begin(), places.end(), [](const ArrayPlace& place) {
    return place.pieces.front().transfer->content.find_first_not_of('\0') != std::string_view::npos;
  });
  return places;
}

std::vector<ArrayPlace> downloads_of_size(std::span<const Transfer> downloads, std::uint64_t bytes) {
  std::vector<ArrayPlace> places = places_in(downloads, bytes, add_last_downloads);
  // Each arrangement has a run of its own, so their order must not follow the threads' turns.
  const auto name_of = [](const ArrayPlace::Piece& piece) { return piece.transfer->name; };
  std::ranges::stable_sort(places, {}, [&](const ArrayPlace& place) {
    return name_of(std::ranges::min(place.pieces, {}, name_of));
  });
  return places;
}

std::vector<Arrangement> arrangements_of(ArrayList arrays, const PlacesOfSize& places_of_size,
                                         std::size_t most) {
  std::vector<std::vector<std::vector<ArrayPlace>>> by_precision;
  for (const std::vector<std::uint64_t>& sizes : sizes_of(arrays))
    std::ranges::transform(sizes, std::back_inserter(by_precision.emplace_back()), places_of_size);
  const auto stands_alone = [](const Arrangement& one) {
    return std::ranges::all_of(one, &ArrayPlace::stands_alone);
  };
  std::vector<Arrangement> found;
  for (const bool takes_last_resorts : {false, true}) {
    std::vector<Arrangement> doubtful;
    for (const auto& choices : by_precision) {
      std::vector<Arrangement> some;
      ArrangementSearch(some, most).search(choices, takes_last_resorts);
      // Half the chunks of an array of doubles look like an array of floats.
      std::ranges::move(some, std::back_inserter(std::ranges::any_of(some, stands_alone) ? found : doubtful));
    }
    if (found.empty()) found = std::move(doubtful);
    if (!found.empty()) break;
  }
  found.resize(std::min(found.size(), most));
  return found;
}

void add_twins(std::vector<Arrangement>& arrangements, ArrayList arrays, const PlacesOfSize& places_of_size) {
  std::map<std::uint64_t, std::vector<ArrayPlace>> by_size;
  for (std::size_t i = 0, count = arrangements.size(); i < count; ++i) {
    Arrangement with_twins = arrangements[i];
    std::set<const Transfer*> taken;
    for (const ArrayPlace& place : with_twins) {
      for (const ArrayPlace::Piece& piece : place.pieces) taken.insert(piece.transfer);
    }
    const std::size_t taken_before = taken.size();
    for (std::size_t array = 0; array < arrays.size(); ++array) {
      ArrayPlace& place = with_twins[array];
      const auto [others, is_new] = by_size.try_emplace(place.bytes);
      if (is_new) others->second = places_of_size(place.bytes);
      for (const ArrayPlace& other : others->second) {
        if (taken.contains(other.pieces.front().transfer)) continue;
        const Coverage copied = copied_from(place.content(), other, place.bytes / arrays[array]->count);
        for (const ArrayPlace::Piece& piece : other.pieces) {
          if (!copied.stretches().empty() && taken.insert(piece.transfer).second)
            add_twin(piece, copied, place);
        }
      }
    }
    if (taken.size() > taken_before) arrangements.push_back(std::move(with_twins));
  }
}

std::vector<Transfer> cut_to_fit(std::span<const Transfer> transfers, ArrayList arrays) {
  std::set<std::uint64_t> ends;
  for (const std::vector<std::uint64_t>& sizes : sizes_of(arrays)) ends.merge(sums_of_some(sizes));
  const Coverage coverage = coverage_of(transfers, &Transfer::host);
  std::vector<Transfer> parts;
  for (const Transfer& whole : transfers) {
    const std::uint64_t first = coverage.around(whole.host).first;
    for (std::uint64_t at = 0; at < whole.content.size(); at += parts.back().content.size()) {
      const std::uint64_t in_stretch = whole.host + at - first;
      const auto end = ends.upper_bound(in_stretch);
      parts.push_back(whole.part(at, end == ends.end() ? whole.content.size() : *end - in_stretch));
    }
  }
  if (parts.size() == transfers.size()) parts.clear();
  return parts;
}

std::vector<std::uint64_t> sizes_on_the_host(std::span<const Transfer> transfers) {
  Coverage coverage;
  for (const Transfer& transfer : transfers) {
    if (transfer.route != protocol::Route::pinned && !transfer.was_cleared)
      coverage.add(transfer.host, transfer.host + transfer.content.size());
  }
  std::vector<std::uint64_t> sizes;
  for (const auto& [start, end] : coverage.stretches()) sizes.push_back(end - start);
  return sizes;
}

}  // namespace cugrade::runs
