// Every attempt is aimed at a file, socket or process that the test makes. Each is also tried with no
// sandbox, where it must work: a refusal then shows the guard, not a broken probe.

#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "feedback/endings.hpp"
#include "sandbox/fixture.hpp"

namespace cugrade::sandbox {
namespace {

enum class Role { program, gpu_program, compiler };

class Isolation : public testing::TestWithParam<Role> {
 protected:
  Isolation() : confinement_(GetParam() == Role::compiler ? as_compiler() : as_program()) {
    confinement_.gpu = GetParam() == Role::gpu_program;
    confinement_.readable = {outside_.path() / "shown"};
    chmod(outside_.path().c_str(), 0755);
  }

  void expect_refused(const std::string& action, const std::string& target = "") const {
    const Outcome outcome = run(probe(action, target), confinement_);
    EXPECT_EQ(feedback::describe(outcome), "exited with status 1") << action << ' ' << target;
  }

  void expect_only_the_sandbox_refuses(const std::string& action, const std::string& target = "") const {
    expect_refused(action, target);
    EXPECT_TRUE(run_trusted(probe(action, target)).succeeded()) << action << " fails even with no sandbox";
  }

  std::string fresh_file(const std::string& name) const {
    write_files(outside_.path(), {{name, "content"}});
    // Another user id keeps a program only from what is closed.
    if (mechanism() == Mechanism::user_id && Path(name).has_parent_path() && !name.starts_with("shown/"))
      chmod((outside_.path() / *Path(name).begin()).c_str(), 0700);
    return outside_.path() / name;
  }

  TemporaryFolder outside_;
  Confinement confinement_;
};

#define REQUIRE_A_MECHANISM() \
  if (mechanism() == Mechanism::none) GTEST_SKIP() << "with no Landlock or bubblewrap, files are not hidden"

TEST_P(Isolation, SeesOnlyWhatItIsShown) {
  REQUIRE_A_MECHANISM();
  for (const char* name :
       {"course/hidden_test.cpp", "cache/submission.so", "other/add.cu", "home/.ssh/key"}) {
    expect_only_the_sandbox_refuses("read", fresh_file(name));
    expect_only_the_sandbox_refuses("list", Path(fresh_file(name)).parent_path());
  }
  EXPECT_TRUE(run(probe("read", fresh_file("shown/file")), confinement_).succeeded());
  EXPECT_TRUE(run(probe("write", "own"), confinement_).succeeded());
}

TEST_P(Isolation, ChangesNoFileOutsideEvenIfItCanReadIt) {
  REQUIRE_A_MECHANISM();
  for (const char* name : {"shown/file", "hidden/file"}) {
    for (const char* action : {"write", "truncate", "open-truncating", "chmod", "fchmod", "chown", "touch",
                               "lock", "link", "symlink", "move", "remove"}) {
      const std::string file = fresh_file(name);
      const auto mode = std::filesystem::status(file).permissions();
      expect_refused(action, file);
      EXPECT_EQ(read_file(file), "content") << action;
      EXPECT_EQ(std::filesystem::status(file).permissions(), mode) << action;
      EXPECT_TRUE(run_trusted(probe(action, file)).succeeded()) << action;
      unlink(file.c_str());
    }
  }
  expect_only_the_sandbox_refuses("write", outside_.path() / "shown/new");
  expect_only_the_sandbox_refuses("write", outside_.path() / "new");
}

TEST_P(Isolation, CannotReadTheGrader) {
  REQUIRE_A_MECHANISM();
  const std::string grader = "/proc/" + std::to_string(getpid());
  for (const char* entry : {"/environ", "/maps", "/exe"})
    expect_only_the_sandbox_refuses("read", grader + entry);
  if (mechanism() != Mechanism::user_id) expect_only_the_sandbox_refuses("read", grader + "/cmdline");
  expect_refused("read", grader + "/mem");
  expect_refused("read-parent");
}

TEST_P(Isolation, CannotReachAnotherConfinedProcess) {
  REQUIRE_A_MECHANISM();
  SocketPair ready;
  Command command = shell("echo secret >file; echo >&3; exec sleep 60");
  command.descriptors = {{3, ready.theirs.get()}};
  Process other(command, as_compiler());
  ASSERT_TRUE(other.wait_readable(ready.ours.get(), 10));
  expect_only_the_sandbox_refuses("read", other.folder() / "file");
  expect_only_the_sandbox_refuses("write", other.folder() / "new");
  expect_only_the_sandbox_refuses("write", temporary_root() / (other.folder().filename().string() + "-note"));
  remove(temporary_root() / (other.folder().filename().string() + "-note"));
}

TEST_P(Isolation, CannotActOnAnotherProcess) {
  const pid_t bystander = checked(fork(), "fork");
  if (bystander == 0) _exit(pause());
  for (const char* action : {"signal", "own-signals", "peek", "renice", "limit"}) {
    expect_only_the_sandbox_refuses(action, std::to_string(bystander));
  }
  // Yama may refuse this one outside the sandbox too.
  expect_refused("trace", std::to_string(bystander));
  kill(bystander, SIGKILL);
  waitpid(bystander, nullptr, 0);
  for (const char* action : {"signal-parent", "leave-group", "untie"})
    expect_only_the_sandbox_refuses(action);
}

TEST_P(Isolation, ReachesNoLoopbackPort) {
  const Descriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(listen(listener.get(), 8), 0);
  getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size);
  for (const char* action : {"tcp", "udp"})
    expect_only_the_sandbox_refuses(action, std::to_string(ntohs(address.sin_port)));
}

TEST_P(Isolation, ReachesNoUnixSocket) {
  fresh_file("shown/file");
  for (const auto& [action, type] : {std::pair{"unix", SOCK_STREAM}, {"datagram", SOCK_DGRAM}}) {
    for (const std::string mark : {"", "@"}) {
      const std::string name = mark + (outside_.path() / "shown" / action).string();
      sockaddr_un address{AF_UNIX};
      std::strncpy(address.sun_path, name.c_str(), sizeof address.sun_path - 1);
      if (!mark.empty()) address.sun_path[0] = '\0';
      const Descriptor mock(socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
      ASSERT_EQ(bind(mock.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
      listen(mock.get(), 8);
      expect_only_the_sandbox_refuses(action, name);
    }
  }
}

TEST_P(Isolation, InheritsNoVariableOrDescriptor) {
  setenv("INSTRUCTORS_TOKEN", "secret", 1);
  EXPECT_THAT(run({.arguments = {"env"}}, confinement_).output, Not(testing::HasSubstr("secret")));
  EXPECT_THAT(run_trusted({.arguments = {"env"}}).output, testing::HasSubstr("secret"));
  const Descriptor left_open(open(fresh_file("file").c_str(), O_RDONLY));
  for (const int number : {left_open.get(), 64, 65}) expect_refused("descriptor", std::to_string(number));
}

TEST_P(Isolation, OnlyACompilerStartsProcesses) {
  EXPECT_EQ(run(probe("system"), confinement_).exit_code, GetParam() == Role::compiler ? 0 : 1);
}

INSTANTIATE_TEST_SUITE_P(Roles, Isolation, testing::Values(Role::program, Role::gpu_program, Role::compiler));

TEST(Mechanism, WithNoneOnlyOnesOwnCodeRuns) {
  EXPECT_TRUE(run(probe("print", "1"), {.author = Author::user}).succeeded());
  const auto run_someone_elses = [] { return run(probe("print", "1"), {}).succeeded(); };
  if (mechanism() == Mechanism::none) {
    EXPECT_THAT(run_someone_elses, testing::ThrowsMessage<GraderError>(
                                       testing::HasSubstr("refusing to run other people's code")));
  } else {
    EXPECT_TRUE(run_someone_elses());
  }
}

}  // namespace
}  // namespace cugrade::sandbox
