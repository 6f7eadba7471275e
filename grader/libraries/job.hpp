#pragma once

// The arithmetic of cuBLAS, cuFFT and cuSPARSE. It is done in double precision, and rounded once when it is
// stored. A job comes from the guest, so any size or address in it may be absurd.
//
// Eigen is slow to compile, so it stays behind this header, and this folder knows nothing of the device.

#include <span>
#include <string>

#include "protocol/library_jobs.hpp"
#include "protocol/library_reasons.hpp"

namespace cugrade::libraries {

using namespace protocol::library;

/// `update` is a read of the old values of a result.
enum class Use : std::uint8_t { read, update, write };

/// Where a job runs. Any of these may throw to end it.
class Machine {
 public:
  virtual ~Machine() = default;

  /// Comes before any use of an array. Its lowest and highest elements are at `first` and `last`.
  virtual void check(const Array& array, Use use, std::uint64_t first, std::uint64_t last) = 0;
  virtual void read(const Array& array, Use use, std::uint64_t address, std::span<std::byte> bytes) = 0;
  virtual void write(std::uint64_t address, std::span<const std::byte> bytes) = 0;
  /// Comes before the work. A warp instruction stands for about as much time as the emulator takes for one.
  virtual void spend(std::uint64_t warp_instructions) = 0;

  /// `numbers` are as in fact::LibraryAccess.
  [[noreturn]] virtual void reject_element(const Array& array, std::uint64_t index,
                                           fact::LibraryTrouble trouble,
                                           std::array<std::int64_t, 3> numbers) = 0;
  [[noreturn]] virtual void lack_room() = 0;
};

/// Returns the bytes of a result for the host, if any. `deposit` holds those of a Deposit. Throws
/// protocol::Breach if the job's shapes do not agree.
std::string run(const Job& job, std::span<const std::byte> deposit, Machine& machine);

}  // namespace cugrade::libraries
