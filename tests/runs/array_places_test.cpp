#include "runs/array_places.hpp"

#include <gmock/gmock.h>

#include <cstring>

#include "protocol/transfers.hpp"

namespace cugrade::runs {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<Transfer> numbered(std::vector<Transfer> transfers) {
  for (std::size_t i = 0; i < transfers.size(); ++i) transfers[i].number = i;
  return transfers;
}

/// Each arrangement as the contents of its arrays.
std::vector<std::string> arranged(const std::vector<Transfer>& transfers,
                                  const std::vector<std::uint64_t>& sizes,
                                  decltype(&uploads_of_size) places_of_size = uploads_of_size) {
  std::vector<protocol::ProgramArray> arrays(sizes.size());
  std::vector<const protocol::ProgramArray*> wanted;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    arrays[i] = {.type = {protocol::TypeClass::unsigned_integer, 1}, .count = sizes[i]};
    wanted.push_back(&arrays[i]);
  }
  std::vector<std::string> all;
  for (const Arrangement& arrangement : arrangements_of(
           wanted, [&](std::uint64_t bytes) { return places_of_size(transfers, bytes); }, 25)) {
    std::string& contents = all.emplace_back();
    for (const ArrayPlace& place : arrangement) contents += (contents.empty() ? "" : " ") + place.content();
  }
  return all;
}

TEST(ArrayPlaces, SizesTellArraysApartAndEqualOnesComeInEveryOrder) {
  const auto uploads = numbered({{100, 1000, "aaaa"}, {200, 2000, "xy"}, {300, 3000, "bbbb"}});
  EXPECT_THAT(arranged(uploads, {2, 4, 4}), ElementsAre("xy aaaa bbbb", "xy bbbb aaaa"));
  EXPECT_THAT(arranged(uploads, {4, 4, 4}), IsEmpty());
}

TEST(ArrayPlaces, ChunksMayOverlapButNotLeaveAGap) {
  EXPECT_THAT(arranged(numbered({{102, 1000, "cdef"}, {100, 1000, "abcd"}}), {6}), ElementsAre("abcdef"));
  EXPECT_THAT(arranged(numbered({{100, 1000, "ab"}, {104, 1004, "ef"}}), {6}), IsEmpty());
}

TEST(ArrayPlaces, ZerosAreTheLastToBeTakenForAnInput) {
  const std::string zeros(2, '\0');
  EXPECT_THAT(arranged(numbered({{100, 1000, zeros}, {200, 2000, "ab"}}), {2}), ElementsAre("ab", zeros));
}

TEST(ArrayPlaces, AnArrayThatIsUploadedTwiceIsOneUnlessTwoAreNeeded) {
  const auto uploads = numbered({{100, 1000, "11"}, {100, 2000, "11"}});
  EXPECT_EQ(uploads_of_size(uploads, 2).front().pieces.size(), 2);
  EXPECT_THAT(arranged(uploads, {2}), ElementsAre("11"));
  EXPECT_THAT(arranged(uploads, {2, 2}), testing::Not(IsEmpty()));
}

TEST(ArrayPlaces, AResultThatIsUploadedAgainIsNotReplaced) {
  const auto uploads = numbered({{100, 1000, "in"}, {100, 1000, "xx"}});
  EXPECT_THAT(uploads_of_size(uploads, 2),
              ElementsAre(testing::Field(&ArrayPlace::pieces, testing::SizeIs(1))));
}

TEST(ArrayPlaces, OnlyTheLastDownloadCountsUnlessMoreAreNeeded) {
  const auto downloads = numbered({{100, 1000, "old"}, {100, 1000, "new"}});
  EXPECT_THAT(arranged(downloads, {3}, downloads_of_size), ElementsAre("new"));
  EXPECT_THAT(arranged(downloads, {3, 3}, downloads_of_size), ElementsAre("old new", "new old"));
}

TEST(ArrayPlaces, ChunksOfDoublesAreNotTakenForFloats) {
  const protocol::ProgramArray array{
      .type = {protocol::TypeClass::floating, sizeof(float)}, .count = 2, .is_float_or_double = true};
  const std::vector wanted = {&array};
  const auto uploads = numbered({{100, 1000, "first 8."}, {108, 1008, "second 8"}});
  const auto all = arrangements_of(
      wanted, [&](std::uint64_t bytes) { return uploads_of_size(uploads, bytes); }, 25);
  ASSERT_EQ(all.size(), 1);
  EXPECT_EQ(all[0][0].content(), "first 8.second 8");
}

TEST(ArrayPlaces, ChunksMayLandOnOneAnotherOnlyInAStagingBuffer) {
  const std::string chunk(100, 'x');
  const auto into = [&](std::uint64_t room) {
    return numbered({{.host = 100, .device = 1000, .content = chunk, .room = room},
                     {.host = 100, .device = 1100, .content = chunk, .room = room}});
  };
  EXPECT_THAT(arranged(into(112), {200}, downloads_of_size), ElementsAre(chunk + chunk));
  EXPECT_THAT(arranged(into(208), {200}, downloads_of_size), IsEmpty());
}

TEST(ArrayPlaces, PinnedMemoryThatNothingCopiesIsALastResort) {
  const auto uploads = numbered({{100, 1000, "pp", 0, protocol::Route::pinned}, {200, 2000, "cc"}});
  EXPECT_THAT(arranged(uploads, {2}), ElementsAre("cc"));
  EXPECT_THAT(arranged(uploads, {2, 2}), ElementsAre("pp cc", "cc pp"));
}

TEST(ArrayPlaces, ACopyIsCutWhereArraysWouldEnd) {
  const protocol::Type byte{protocol::TypeClass::unsigned_integer, 1};
  const protocol::ProgramArray two{.type = byte, .count = 2}, three{.type = byte, .count = 3};
  const std::vector wanted = {&two, &three};
  const auto packed = numbered({{100, 1000, "bbbaa.."}});
  EXPECT_THAT(arranged(cut_to_fit(packed, wanted), {2, 3}), testing::Contains("aa bbb"));
  EXPECT_THAT(cut_to_fit(numbered({{100, 1000, "aa"}}), wanted), IsEmpty());
}

TEST(TransferLog, EntriesThatReachOutsideAreLeftOut) {
  const TransferLog log;
  const Mapping file(sizeof(protocol::TransferLog), PROT_WRITE, MAP_SHARED, log.descriptor());
  auto& written = *reinterpret_cast<protocol::TransferLog*>(file.data());
  written.count = 4;
  written.entries[0] = {.bytes = 2, .content_at = UINT64_MAX, .has_content = 1};
  written.entries[1] = {.bytes = UINT64_MAX, .content_at = 2, .has_content = 1};
  written.entries[2] = {.host = UINT64_MAX, .bytes = 2, .has_content = 1};
  written.entries[3] = {.bytes = 2, .has_content = 1};
  std::memcpy(written.contents, "ok", 3);
  EXPECT_THAT(log.read().downloads, ElementsAre(testing::Field(&Transfer::content, "ok")));
}

}  // namespace
}  // namespace cugrade::runs
