// Jobs as a guest may send them, with no library between.

#include <gmock/gmock.h>

#include "device/scripted_guest.hpp"
#include "emulator/memory.hpp"
#include "protocol/library_jobs.hpp"
#include "protocol/wire.hpp"

namespace cugrade::libraries {
namespace {

using namespace protocol::library;

constexpr std::uint64_t first_allocation = emulator::Memory::first_device_address + (256 << 20);

Array shaped(std::uint64_t rows, std::uint64_t columns = 1, Type type = Type::f32) {
  return {"a", first_allocation, type, {rows, columns, 1}, {1, 4, 0}};
}

/// On an allocation in which every byte is `filling`.
protocol::RuntimeReport report_on(const std::string& job, std::uint8_t filling = 0) {
  const auto called = [](protocol::Command command) {
    return device::framed(protocol::Call{std::move(command)});
  };
  const std::string script = called(protocol::Allocate{protocol::Storage::device, {1024}}) +
                             called(protocol::Fill{{first_allocation, 1024}, filling, {1024, 1, 1}}) +
                             called(protocol::LibraryWork{"f", job});
  const bool is_a_deposit = job.starts_with(static_cast<char>(Routine(Deposit{}).index()));
  return device::serve_script(script + (is_a_deposit ? "four" : "") + called(protocol::Synchronize{}),
                              {.instruction_budget = 100'000, .check_safety = true})
      .report;
}

SparseProduct sparse_product() {
  const Array one{.type = Type::i8, .bytes = "\1"};
  return {{one, shaped(3), one, shaped(3), shaped(3)}, shaped(4, 1, Type::i32), shaped(3, 1, Type::i32)};
}

std::vector<Routine> sound_routines() {
  const Array one{.type = Type::i8, .bytes = "\1"}, square = shaped(3, 3), column = shaped(3);
  Array triangle = square;
  triangle.part = Array::Part::lower;
  return {Sum{{one, square, one, square, square}},
          Product{{one, triangle, one, square, triangle}, true},
          ElementProduct{square, square, square},
          Rotation{column, column, {{one, one}}},
          Reduction{Reduction::Kind::dot, column, column, shaped(1)},
          Solution{one, triangle, column},
          Factoring{{square, shaped(3, 1, Type::i32), shaped(1, 1, Type::i32)}},
          FactoredSolution{{square}, square, false, true},
          Transform{shaped(4, 2), shaped(3, 2, Type::c32)},
          sparse_product(),
          Deposit{shaped(1)}};
}

TEST(LibraryJobs, LeaveAWholeRecordHoweverTheyAreDamaged) {
  ASSERT_EQ(sound_routines().size(), std::variant_size_v<Routine>);
  for (const Routine& routine : sound_routines()) {
    const std::string job = protocol::to_wire(Job{routine, 2});
    const protocol::RuntimeReport sound = report_on(job);
    EXPECT_TRUE(sound.facts.empty() && sound.warp_instructions > 0) << routine.index();
    for (std::size_t at = 0; at < job.size(); at += 3) {
      std::string damaged = job;
      damaged[at] = static_cast<char>(at % 2 == 0 ? 0xff : damaged[at] ^ 1);
      EXPECT_TRUE(report_on(damaged).is_whole) << routine.index() << " at " << at;
    }
  }
}

TEST(LibraryJobs, NameTheIndexOfASparseMatrixThatIsOutOfRange) {
  SparseProduct product = sparse_product();
  const auto trouble = [&](std::uint8_t filling) {
    const auto access =
        std::get<fact::LibraryAccess>(report_on(protocol::to_wire(Job{product}), filling).facts.at(0).what);
    return std::pair(access.trouble, access.numbers);
  };
  using Numbers = std::array<std::int64_t, 3>;
  EXPECT_EQ(trouble(0xff), std::pair(fact::LibraryTrouble::bad_offset, Numbers{-1, 0, 3}));
  product.is_compressed = false;
  product.counts_from_one = true;
  product.rows = product.columns;
  EXPECT_EQ(trouble(0), std::pair(fact::LibraryTrouble::bad_index, Numbers{0, 1, 3}));
}

TEST(LibraryJobs, AreUnsupportedWhereTheyWouldHoldTooMuch) {
  Array vast = shaped(1 << 20, 1 << 20);
  vast.steps = {};
  EXPECT_EQ(name_of(report_on(protocol::to_wire(Job{ElementProduct{vast, vast, vast}})).stop), "unsupported");
}

}  // namespace
}  // namespace cugrade::libraries
