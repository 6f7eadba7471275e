#include "sandbox/mechanism.hpp"
#include "sandbox/process.hpp"
#include "submission/fixture.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::submission {
namespace {

class Git : public SubmissionTest {
 protected:
  Git() { shell("git init -q -b main"); }

  std::string shell(const std::string& script, std::int64_t date = 1'700'000'000) const {
    const sandbox::Outcome outcome =
        sandbox::run_trusted({.arguments = {"sh", "-ec", script},
                              .environment = {{"GIT_CONFIG_GLOBAL", "/dev/null"},
                                              {"GIT_COMMITTER_DATE", std::to_string(date) + " +0000"},
                                              {"GIT_COMMITTER_NAME", "student"},
                                              {"GIT_AUTHOR_NAME", "student"},
                                              {"EMAIL", "student@example.org"}},
                              .folder = clone_});
    EXPECT_TRUE(outcome.succeeded()) << script << outcome.errors;
    return std::string(trimmed(outcome.output));
  }

  std::string commit(const FileSet& files, std::int64_t date = 1'700'000'000) const {
    write_files(clone_, files);
    return shell("git add -A; git commit -qm work; git rev-parse HEAD", date);
  }

  const Path clone_ = folder_with({});
};

TEST_F(Git, AWorkingFolderIsGradedAsItIsOnDisk) {
  const std::string id = commit({{"add.cu", "old"}, {"lab/add.cu", "inner"}});
  EXPECT_EQ(snapshot_of(clone_).commit, id);
  EXPECT_EQ(snapshot_of(clone_ / "lab").commit, id);
  EXPECT_EQ(snapshot_of(clone_ / "lab").committed_at, std::nullopt);

  write_files(clone_, just_the_answer);
  const Snapshot edited = snapshot_of(clone_);
  EXPECT_EQ(edited.files, just_the_answer);
  EXPECT_EQ(edited.commit, "");
  EXPECT_EQ(edited.committed_at, 1'700'000'000);
}

TEST_F(Git, ARevisionIsGradedAsItWasCommitted) {
  const std::string first = commit({{"lab/add.cu", answer}});
  commit({{"lab/add.cu", "later"}});
  for (const std::string& location :
       {clone_.string(), (clone_ / "lab").string(), "file://" + clone_.string()}) {
    const Snapshot snapshot = snapshot_of(location, "HEAD~1");
    EXPECT_EQ(snapshot.files, just_the_answer) << location;
    EXPECT_EQ(snapshot.commit, first);
  }
  EXPECT_THROW(snapshot_of(clone_, "no-such-branch"), InputError);
  EXPECT_THROW(snapshot_of(clone_, "--all"), InputError);
  EXPECT_THROW(snapshot_of("file://" + place("absent").string()), GraderError);
}

TEST_F(Git, ADeadlinePicksTheLastCommitBeforeIt) {
  const std::string in_time = commit(just_the_answer, 1'700'000'100);
  commit({{"add.cu", "late"}}, 1'700'000'101);
  EXPECT_EQ(take_snapshot({.location = clone_, .before = 1'700'000'100}, {"add.cu"}).commit, in_time);
  EXPECT_EQ(refusal_in(take_snapshot({.location = clone_, .before = 1'700'000'099}, {"add.cu"})),
            "The repository has no commit from before the deadline.");
}

TEST_F(Git, ABareRepositoryNeedsNoDefaultBranch) {
  const Path bare = place("bare.git");
  shell("git init -q --bare -b master " + bare.string());
  EXPECT_EQ(refusal_in(snapshot_of(bare)), "The repository has no commits.");
  const std::string id = commit(just_the_answer);
  shell("git push -q " + bare.string() + " main");
  EXPECT_EQ(snapshot_of(bare).commit, id);
  EXPECT_EQ(snapshot_of("file://" + bare.string()).commit, id);
}

auto blames_git(const std::string& words) { return testing::ThrowsMessage<GraderError>(HasSubstr(words)); }

TEST_F(Git, APartialCloneIsGradedIfItHasTheAnswer) {
  commit({{"add.cu", answer}, {"data.bin", std::string(5000, 'x')}});
  const auto clone_with = [&](const std::string& name, const std::string& options) {
    shell("git config uploadpack.allowFilter true; git clone -q " + options + " file://$PWD " +
          place(name).string());
    return snapshot_of(place(name)).files;
  };
  EXPECT_EQ(clone_with("small", "--bare --filter=blob:limit=1k"), just_the_answer);
  EXPECT_EQ(clone_with("unchecked", "--no-checkout"), just_the_answer);
  EXPECT_THAT([&] { clone_with("blobless", "--bare --filter=blob:none"); }, blames_git("without --filter"));
  EXPECT_THAT([&] { clone_with("treeless", "--no-checkout --filter=tree:0"); },
              blames_git("without --filter"));
}

TEST_F(Git, AShallowCloneCannotShowThatWorkWasLate) {
  commit({{"add.cu", "old"}}, 1'700'000'100);
  commit(just_the_answer, 1'700'000'200);
  const Path shallow = place("shallow");
  shell("git clone -q --bare --depth 1 file://$PWD " + shallow.string());
  EXPECT_EQ(snapshot_of(shallow).files, just_the_answer);
  const Source in_time{.location = shallow, .before = 1'700'000'150};
  EXPECT_THAT([&] { take_snapshot(in_time, {"add.cu"}); }, blames_git("--unshallow"));
}

TEST_F(Git, DamageIsNeverHeldAgainstTheStudent) {
  commit(just_the_answer);
  const std::string copy = place("copy.git");
  const std::string prepare = "rm -rf " + copy + "; cp -r .git " + copy + "; cd " + copy +
                              "; chmod -R u+w .; object() { git rev-parse $1 | sed 's|..|objects/&/|'; }; ";
  for (const char* damage :
       {"rm $(object HEAD:add.cu)", "echo x > $(object HEAD:add.cu)", "rm $(object HEAD:)",
        "rm $(object HEAD)", ": > refs/heads/main", "rm refs/heads/main", "rm HEAD", "rm -r objects",
        "echo [ > config", "git branch other; git branch -m third; echo ref: refs/heads/x > HEAD"}) {
    shell(prepare + damage);
    EXPECT_THROW(snapshot_of(copy), GraderError) << damage;
  }
}

TEST_F(Git, AnLfsPointerIsFollowedOrNamed) {
  const std::string id(64, 'a');
  const std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:" + id + "\nsize 27\n";
  commit({{"add.cu", pointer}});
  EXPECT_THAT([&] { snapshot_of(clone_); }, blames_git("add.cu is only a Git LFS pointer"));
  EXPECT_THAT([&] { snapshot_of(clone_, "main"); }, blames_git("git lfs pull"));
  EXPECT_THAT([&] { snapshot_with({{"lab.ipynb", pointer}}); }, blames_git("lab.ipynb is only"));
  write_files(clone_, {{".git/lfs/objects/aa/aa/" + id, answer}});
  EXPECT_EQ(snapshot_of(clone_, "main").files, just_the_answer);
}

TEST_F(Git, NothingOfTheRepositoryRuns) {
  commit({{"add.cu", answer}, {".gitattributes", "* filter=mine diff=mine\n"}});
  const Path mark = place("ran");
  write_files(clone_, {{".git/run", "#!/bin/sh\ntouch " + mark.string() + "\n"}});
  shell(
      "chmod +x .git/run; mkdir -p .git/hooks; for hook in post-checkout reference-transaction; do cp "
      ".git/run .git/hooks/$hook; done;"
      "for key in core.fsmonitor core.pager filter.mine.smudge filter.mine.clean diff.mine.textconv "
      "uploadpack.packObjectsHook; "
      "do git config $key $PWD/.git/run; done");
  EXPECT_EQ(snapshot_of(clone_).files, just_the_answer);
  EXPECT_EQ(snapshot_of(clone_, "main").files, just_the_answer);
  EXPECT_EQ(snapshot_of("file://" + clone_.string()).files, just_the_answer);
  EXPECT_FALSE(exists(mark));
  shell("git status");
  EXPECT_TRUE(exists(mark)) << "the trap was not armed";
}

TEST_F(Git, CommittedLinksAreNotFiles) {
  create_symlink(folder_with(just_the_answer) / "add.cu", clone_ / "add.cu");
  commit({});
  EXPECT_THAT(refusal_in(snapshot_of(clone_, "HEAD")), HasSubstr("There is no add.cu"));
}

TEST_F(Git, OneRepositoryCannotBorrowAnothersWork) {
  if (sandbox::mechanism() == sandbox::Mechanism::none) GTEST_SKIP() << "this machine has no sandbox";
  commit(just_the_answer);
  const Path borrower = place("borrower");
  shell("git clone -q --shared --no-checkout . " + borrower.string());
  EXPECT_THROW(snapshot_of(borrower, "main"), GraderError);
  EXPECT_THROW(snapshot_of(folder_with({{".git", "gitdir: " + (clone_ / ".git").string()}}), "main"),
               InputError);
}

}  // namespace
}  // namespace cugrade::submission
