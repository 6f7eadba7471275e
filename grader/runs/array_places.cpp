#include "runs/array_places.hpp"

#include <algorithm>
#include <map>
#include <set>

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
    if (transfer.content.size() == bytes || (is_in_step && end - start >= bytes)) starts.insert(start);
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

/// The last whole download, and those before it as last resorts.
void add_last_downloads(const Pieces& window, std::uint64_t bytes, std::vector<ArrayPlace>& places) {
  Pieces pieces;
  Coverage coverage;
  std::size_t found = 0;
  for (auto piece = window.rbegin(); piece != window.rend() && found <= most_earlier_results; ++piece) {
    if (coverage.add(*piece)) pieces.push_back(*piece);
    if (!coverage.reaches(bytes)) continue;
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
  std::ranges::stable_sort(places, {},
                           [](const ArrayPlace& place) { return place.pieces.front().transfer->number; });
  return places;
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

std::vector<ArrayPlace> uploads_of_size(std::span<const Transfer> uploads, std::uint64_t bytes) {
  std::vector<ArrayPlace> places = places_in(uploads, bytes, add_first_upload);
  // Zeros mostly clear a result.
  std::stable_partition(places.begin(), places.end(), [](const ArrayPlace& place) {
    return place.pieces.front().transfer->content.find_first_not_of('\0') != std::string_view::npos;
  });
  return places;
}

std::vector<ArrayPlace> downloads_of_size(std::span<const Transfer> downloads, std::uint64_t bytes) {
  return places_in(downloads, bytes, add_last_downloads);
}

std::vector<Arrangement> arrangements_of(std::span<const protocol::ProgramArray* const> arrays,
                                         const PlacesOfSize& places_of_size, std::size_t most) {
  // A program has one precision for all such arrays.
  const bool has_two_precisions = std::ranges::any_of(arrays, &protocol::ProgramArray::is_float_or_double);
  std::vector<std::vector<std::vector<ArrayPlace>>> by_precision(has_two_precisions ? 2 : 1);
  for (const protocol::ProgramArray* array : arrays) {
    by_precision[0].push_back(places_of_size(array->bytes()));
    if (!has_two_precisions) continue;
    by_precision[1].push_back(array->is_float_or_double
                                  ? places_of_size(array->count * protocol::other_precision(array->type.size))
                                  : by_precision[0].back());
  }
  std::vector<Arrangement> found;
  for (const bool takes_last_resorts : {false, true}) {
    for (const auto& choices : by_precision)
      ArrangementSearch(found, most).search(choices, takes_last_resorts);
    if (!found.empty()) break;
  }
  return found;
}

std::vector<std::uint64_t> sizes_on_the_host(std::span<const Transfer> transfers) {
  const Coverage coverage = coverage_of(transfers, &Transfer::host);
  std::vector<std::uint64_t> sizes;
  for (const auto& [start, end] : coverage.stretches()) sizes.push_back(end - start);
  return sizes;
}

}  // namespace cugrade::runs
