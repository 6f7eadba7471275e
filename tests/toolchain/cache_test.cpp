#include "toolchain/cache.hpp"

#include <gmock/gmock.h>

#include <atomic>

#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace cugrade::toolchain {
namespace {

using namespace std::chrono_literals;

class CacheTest : public testing::Test {
 protected:
  Path add(const std::string& key, std::chrono::hours age) const {
    Path entry = cache_.find_or_make(key, [](const Path& folder) {
      write_files(folder, {{"file", std::string(400 << 10, 'x')}});
    });
    last_write_time(entry, std::filesystem::file_time_type::clock::now() - age);
    return entry;
  }

  TemporaryFolder scratch_;
  Cache cache_{scratch_.path() / "cache", 1};
};

TEST_F(CacheTest, ThreadsShareOneFill) {
  std::atomic<int> fills = 0;
  parallel_for(16, 8, [&](std::size_t) {
    const Path entry = cache_.find_or_make("key", [&](const Path& folder) {
      write_files(folder, {{"file", std::to_string(++fills)}});
    });
    EXPECT_EQ(read_file(entry / "file"), "1");
  });
  EXPECT_EQ(status(cache_.folder()).permissions(), std::filesystem::perms::owner_all);
}

TEST_F(CacheTest, AnEntryThatLostAFileIsMadeAgain) {
  remove(add("key", 0h) / "file");
  EXPECT_FALSE(cache_.find("key"));
  EXPECT_TRUE(exists(add("key", 0h) / "file"));
}

TEST_F(CacheTest, AnEntryWithADamagedFileIsMadeAgain) {
  const std::string whole = read_file(add("key", 0h) / "file");
  for (const std::string& damaged : {std::string(whole).replace(4096, 4096, 4096, '\0'), std::string()}) {
    write_files(add("key", 0h), {{"file", damaged}});
    EXPECT_FALSE(cache_.find("key"));
    EXPECT_TRUE(read_file(add("key", 0h) / "file") == whole);
  }
}

TEST_F(CacheTest, AFailedFillLeavesNothing) {
  const auto fail = [](const Path& folder) {
    write_files(folder, {{"half", "x"}});
    throw GraderError("full");
  };
  EXPECT_THROW(cache_.find_or_make("key", fail), GraderError);
  EXPECT_TRUE(is_empty(cache_.folder()));
}

TEST_F(CacheTest, TheFirstOfTwoProcessesWins) {
  // Another spelling of the folder is not held back by this process's own claim.
  const Cache other(cache_.folder() / ".");
  const Path entry = cache_.find_or_make("key", [&](const Path& slow) {
    other.find_or_make("key", [](const Path& quick) { write_files(quick, {{"file", "first"}}); });
    write_files(slow, {{"file", "second"}});
  });
  EXPECT_EQ(read_file(entry / "file"), "first");
}

TEST_F(CacheTest, TrimmingDropsWhatWasUsedLongestAgo) {
  const std::vector<Path> entries = {add("used again", 9h), add("old", 5h), add("new", 2h)};
  cache_.find("used again");
  cache_.trim();
  EXPECT_TRUE(exists(entries[0]));
  EXPECT_FALSE(exists(entries[1]));
  EXPECT_TRUE(exists(entries[2]));
}

TEST_F(CacheTest, TrimmingSparesWhatMayBeInUse) {
  const std::vector<Path> entries = {add("a", 0h), add("b", 0h), add("c", 0h), add("d", 0h)};
  cache_.trim();
  for (const Path& entry : entries) EXPECT_TRUE(exists(entry));
}

}  // namespace
}  // namespace cugrade::toolchain
