#pragma once

// Finds a test's arrays among a program's transfers, by their size alone. Chunks make one array where they
// lie side by side, on the host or on the device, so either side may be a small buffer that is used over and
// over.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "protocol/invocation.hpp"
#include "runs/transfer_log.hpp"

namespace cugrade::runs {

using ArrayList = std::span<const protocol::ProgramArray* const>;

/// Transfers that together hold a whole array.
struct ArrayPlace {
  struct Piece {
    const Transfer* transfer = nullptr;
    std::uint64_t offset = 0;
  };
  /// The part of another array's upload that held what this one did.
  struct Twin {
    const Transfer* transfer = nullptr;
    /// Within the array, and within the transfer.
    std::uint64_t offset = 0;
    std::uint64_t at = 0;
    std::uint64_t bytes = 0;
  };

  /// In the order of their calls. An array that is uploaded again unchanged has those pieces too.
  std::vector<Piece> pieces;
  std::uint64_t bytes = 0;
  /// Taken only if the arrays cannot be placed without it: one repeat of many, a result that a later
  /// download overwrote, or pinned memory that a kernel may not use at all.
  bool is_last_resort = false;
  /// On the host or on the device, no other transfer lies right beside it.
  bool stands_alone = false;
  /// These get the same data.
  std::vector<Twin> twins;

  std::string content() const;
  /// The same place among the transfers of another run, less the pieces that it lacks. It points into
  /// `parts`.
  ArrayPlace among(std::span<const Transfer> transfers, std::vector<Transfer>& parts) const;
};

/// In the order that they are likely to be meant.
std::vector<ArrayPlace> uploads_of_size(std::span<const Transfer> uploads, std::uint64_t bytes);
std::vector<ArrayPlace> downloads_of_size(std::span<const Transfer> downloads, std::uint64_t bytes);

/// A place for each array. No two share a transfer.
using Arrangement = std::vector<ArrayPlace>;
using PlacesOfSize = std::function<std::vector<ArrayPlace>(std::uint64_t bytes)>;

/// Up to `most` of them, the likeliest first.
std::vector<Arrangement> arrangements_of(ArrayList arrays, const PlacesOfSize& places_of_size,
                                         std::size_t most);

/// Adds to each arrangement one with twins, where it leaves such uploads over. An iteration may start both
/// its buffers from equal arrays, or give the second only the edges of the first.
void add_twins(std::vector<Arrangement>& arrangements, ArrayList arrays, const PlacesOfSize& places_of_size);

/// For arrays that are padded, or packed into one copy. Each stretch of host memory
/// is cut wherever some of the arrays, laid end to end, would stop. Empty if that cuts nothing.
std::vector<Transfer> cut_to_fit(std::span<const Transfer> transfers, ArrayList arrays);

/// The size of each stretch of host memory that copies or managed memory cover.
std::vector<std::uint64_t> sizes_on_the_host(std::span<const Transfer> transfers);

}  // namespace cugrade::runs
