#include <gmock/gmock.h>
#include <sched.h>
#include <sys/stat.h>

#include <atomic>
#include <future>

#include "support/descriptor.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

using testing::ElementsAre;

TEST(Text, LinesEndInEitherWay) { EXPECT_THAT(lines_of("a\r\n\nb\n"), ElementsAre("a", "", "b")); }

TEST(Text, PrintableSpellsOutEscapesAndBrokenBytesButKeepsLetters) {
  EXPECT_EQ(printable("\x1b[2J caf\xc3\xa9\t\xff\r\n"), "\\x1b[2J caf\xc3\xa9\t\\xff\\x0d\n");
  EXPECT_EQ(printable(std::string("a\0b\xc2\x9b\xe2\x82", 7)), "a\\x00b\\xc2\\x9b\\xe2\\x82");
}

TEST(Files, APipeIsWrittenToButALinkIsNotFollowed) {
  const TemporaryFolder folder;
  const Path pipe = folder.path() / "pipe", link = folder.path() / "link", other = folder.path() / "other";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  auto received = std::async(std::launch::async, read_file, pipe);
  write_atomically(pipe, "score");
  EXPECT_EQ(received.get(), "score");
  write_atomically(other, "precious");
  create_symlink(other, link);
  write_atomically(link, "score");
  EXPECT_EQ(read_file(other), "precious");
}

TEST(Text, ShorteningNeverSplitsALetter) { EXPECT_EQ(shortened("caf\xc3\xa9s", 4), "caf..."); }

TEST(Text, NearestIgnoresLetterCase) {
  const std::string_view keys[] = {"needs", "points", "kind"};
  EXPECT_EQ(nearest("PIONTS", keys), "points");
}

TEST(Digest, DependsOnWherePartsEnd) {
  EXPECT_EQ(Digest().add("ab").add("c").hex(), Digest().add("ab").add("c").hex());
  EXPECT_NE(Digest().add("ab").add("c").hex(), Digest().add("a").add("bc").hex());
}

TEST(Files, AnAtomicWriteReplacesTheFileAndLeavesNoDraft) {
  const TemporaryFolder folder;
  write_atomically(folder.path() / "new/score.yaml", "a long first version");
  write_atomically(folder.path() / "new/score.yaml", "second");
  EXPECT_EQ(read_file(folder.path() / "new/score.yaml"), "second");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path() / "new"), {}), 1);
}

TEST(Files, AFailedWriteLeavesNothingBehind) {
  const TemporaryFolder folder;
  write_files(folder.path(), {{"taken/file", "kept"}});
  EXPECT_THROW(write_atomically(folder.path() / "taken", "x"), std::runtime_error);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ATemporaryFolderGoesEvenIfLocked) {
  Path path;
  {
    const TemporaryFolder folder;
    path = folder.path();
    write_files(path, {{"locked/file", "x"}});
    permissions(path / "locked", std::filesystem::perms::none);
  }
  EXPECT_FALSE(exists(path));
}

TEST(Descriptor, ReadingStopsAtTheLimit) {
  EXPECT_EQ(read_from_start(memory_file("abcdef").get(), 4), "abcd");
}

TEST(Parallel, EveryItemRunsOnce) {
  std::atomic<std::size_t> total = 0;
  parallel_for(100, 3, [&](std::size_t item) { total += item + 1; });
  EXPECT_EQ(total, 5050);
}

TEST(Parallel, AnExceptionReachesTheCaller) {
  EXPECT_THROW(parallel_for(9, 3, [](std::size_t) { throw InputError("no"); }), InputError);
}

TEST(Parallel, AMovedThreadIsNotTiedToItsCore) {
  const std::size_t cores = usable_cores();
  if (cores < 2) GTEST_SKIP() << "there is one core";
  cpu_set_t allowed;
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &allowed)) continue;
    // The scheduler may move it on at once.
    bool arrived = false;
    for (int tries = 0; tries < 100 && !arrived; ++tries) {
      move_to_core(core);
      arrived = sched_getcpu() == core;
    }
    EXPECT_TRUE(arrived) << core;
    EXPECT_EQ(usable_cores(), cores);
  }
  move_to_core(any_core);
  EXPECT_EQ(usable_cores(), cores);
}

TEST(Text, AQuotedWordCannotBeLeft) { EXPECT_EQ(shell_quoted("it's $(id)"), R"sh('it'\''s $(id)')sh"); }

TEST(Text, OnlyKnownNamesAreFilledInAndOnlyOnce) {
  EXPECT_EQ(filled_in("cache@v5 @A@@B@ @", {{"A", "@B@"}, {"B", "b"}}), "cache@v5 @B@b @");
}

}  // namespace
}  // namespace cugrade
