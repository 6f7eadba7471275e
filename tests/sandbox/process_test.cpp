#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "feedback/endings.hpp"
#include "sandbox/fixture.hpp"
#include "support/parallel.hpp"

namespace cugrade::sandbox {
namespace {

TEST(Run, TakesInputAndGivesOutputAndStatus) {
  Command command = shell("read -r word; echo \"$word $GREETING\"; echo trouble >&2; echo more; exit 3");
  command.input = "hello\n";
  command.environment = {{"GREETING", "there"}};
  const Outcome outcome = run(command, as_program());
  EXPECT_EQ(outcome.output, "hello there\nmore\n");
  EXPECT_EQ(outcome.errors, "trouble\n");
  EXPECT_EQ(feedback::describe(outcome), "exited with status 3");
  command.streams = Streams::merged;
  EXPECT_EQ(run(command, as_program()).output, "hello there\ntrouble\nmore\n");
}

TEST(Run, AProgramThatCannotStartIsOurFailure) {
  EXPECT_THROW(run({.arguments = {"no-such-program"}}, as_program()), GraderError);
  EXPECT_THROW(run({.arguments = {"/no/such/program"}}, as_program()), GraderError);
  EXPECT_THROW(run_trusted({.arguments = {"true"}, .folder = "/no/such/folder"}), GraderError);
}

TEST(Run, ASignalIsNamed) {
  const Outcome outcome = run(probe("raise", std::to_string(SIGABRT)), as_program());
  EXPECT_EQ(outcome.signal, SIGABRT);
  EXPECT_EQ(feedback::finding_for(outcome).message, "The program aborted.");
}

TEST(Run, AKillFromOutsideIsNotTheProgramsFault) {
  EXPECT_EQ(run_trusted(probe("raise", std::to_string(SIGKILL))).ending, Ending::starved);
  EXPECT_EQ(run(probe("raise", std::to_string(SIGKILL)), as_program()).exit_code, 1);
}

TEST(Run, FixedAddressesRepeat) {
  Confinement confinement = as_program();
  confinement.fixed_addresses = true;
  EXPECT_EQ(run(probe("address"), confinement).output, run(probe("address"), confinement).output);
}

TEST(Run, ManyThreadsStartProcessesAtOnce) {
  parallel_for(32, 8, [](std::size_t i) {
    EXPECT_EQ(run({.arguments = {"cat"}, .input = std::to_string(i)}, as_program()).output,
              std::to_string(i));
  });
}

/// Whether every holder of the other end has gone.
bool hangs_up(const Descriptor& socket, int patience_ms) {
  pollfd polled{socket.get(), POLLRDHUP, 0};
  return poll(&polled, 1, patience_ms) == 1;
}

TEST(Run, NothingOutlivesTheProgram) {
  SocketPair witness;
  Command command = shell("(sleep 100 &); sleep 100 &");
  command.descriptors = {{5, witness.theirs.get()}};
  EXPECT_TRUE(run(command, as_compiler()).succeeded());
  witness.theirs = {};
  EXPECT_TRUE(hangs_up(witness.ours, 0));
}

TEST(Run, NothingOutlivesAKilledGrader) {
  SocketPair witness;
  const TemporaryFolder folder;
  Command command = shell("(sleep 100 &); echo >&5; sleep 100");
  command.descriptors = {{5, witness.theirs.get()}};
  command.folder = folder.path();
  const pid_t grader = checked(fork(), "fork");
  if (grader == 0) _exit(run(command, as_compiler({.seconds = 100})).exit_code);
  witness.theirs = {};
  char started = 0;
  EXPECT_EQ(read(witness.ours.get(), &started, 1), 1);
  EXPECT_FALSE(hangs_up(witness.ours, 0));
  kill(grader, SIGKILL);
  waitpid(grader, nullptr, 0);
  EXPECT_TRUE(hangs_up(witness.ours, 60'000));
}

TEST(Run, NothingOutlivesADismissal) {
  for (const std::string work : {"sleep 100", "while :; do : >$((n += 1)); done"}) {
    for (int round = 0; round < 20; ++round) {
      SocketPair witness;
      Command command = shell("(sleep 100 &); echo >&5; " + work);
      command.descriptors = {{5, witness.theirs.get()}};
      Process process(command, as_compiler({.seconds = 100}));
      witness.theirs = {};
      char started = 0;
      ASSERT_EQ(read(witness.ours.get(), &started, 1), 1);
      const Path folder = process.folder();
      process.dismiss();
      EXPECT_FALSE(exists(folder)) << work;
      EXPECT_TRUE(hangs_up(witness.ours, 60'000)) << work;
    }
  }
}

class Worker : public testing::Test {
 protected:
  Worker() : process_(start()) { socket_.theirs = {}; }

  bool ask(char request, double seconds = 10) {
    send(socket_.ours.get(), &request, 1, MSG_NOSIGNAL);
    return process_.wait_readable(socket_.ours.get(), seconds) && read(socket_.ours.get(), &request, 1) == 1;
  }

  Process start() const {
    Command command = probe("serve");
    command.descriptors = {{5, socket_.theirs.get()}};
    return {command,
            {.limits = {.seconds = 0.05, .output_kb = 1}, .author = Author::user, .serves_requests = true}};
  }

  SocketPair socket_;
  Process process_;
};

TEST_F(Worker, MayIdleAndHasAFreshOutputLimitForEachRequest) {
  usleep(200'000);
  for (int request = 0; request < 3; ++request) {
    ASSERT_TRUE(ask('p'));
    EXPECT_EQ(process_.take_output().output, std::string(593, ' ') + "printed");
  }
  const Path folder = process_.folder();
  EXPECT_EQ(process_.stop().ending, Ending::stopped);
  process_ = Process::trusted({.arguments = {"true"}});
  EXPECT_FALSE(exists(folder));
}

TEST_F(Worker, ARequestHasItsOwnTimeLimit) {
  EXPECT_FALSE(ask('s', 0.1));
  EXPECT_EQ(feedback::describe(process_.wait()), "did not finish within 0.1 s");
}

TEST_F(Worker, HangingUpIsNoAnswer) {
  EXPECT_FALSE(ask('h', 0.1));
  EXPECT_EQ(process_.wait().ending, Ending::time_limit);
}

TEST_F(Worker, ACrashEndsTheWait) {
  EXPECT_FALSE(ask('c'));
  EXPECT_EQ(process_.wait().signal, SIGABRT);
  EXPECT_FALSE(ask('p'));
}

TEST_F(Worker, BeingSuspendedCostsNoTime) {
  if (mechanism() == Mechanism::bubblewrap)
    GTEST_SKIP() << "the process has another number inside bubblewrap";
  Command command = shell("echo $$ >&5; read -r word <&5; echo >&5");
  SocketPair socket;
  command.descriptors = {{5, socket.theirs.get()}};
  Process process(command, {.author = Author::user, .serves_requests = true});
  std::string pid(16, '\0');
  ASSERT_GT(read(socket.ours.get(), pid.data(), pid.size()), 0);
  ASSERT_EQ(kill(std::stoi(pid), SIGSTOP), 0);
  write_all(socket.ours.get(), "go\n");
  const Process waker = Process::trusted(shell("sleep 0.6; kill -CONT " + std::to_string(std::stoi(pid))));
  EXPECT_TRUE(process.wait_readable(socket.ours.get(), 0.2));
}

}  // namespace
}  // namespace cugrade::sandbox
