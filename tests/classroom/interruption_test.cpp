// This program's own `write` and `rename` stand in for the C library's, so that a run can be stopped at each
// point where it changes the disk.

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "classroom/example_class.hpp"
#include "score/yaml.hpp"
#include "support/errors.hpp"

namespace {

enum class Mishap { none, kill, full_disk };
Mishap planned_mishap = Mishap::none;
int changes_until_mishap = 0;

bool is_time_for_mishap() { return planned_mishap != Mishap::none && --changes_until_mishap < 0; }

int suffer_mishap() {
  if (planned_mishap == Mishap::kill) raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

}  // namespace

extern "C" ssize_t write(int descriptor, const void* bytes, size_t count) {
  if (descriptor <= STDERR_FILENO || !is_time_for_mishap())
    return syscall(SYS_write, descriptor, bytes, count);
  syscall(SYS_write, descriptor, bytes, count / 2);
  return suffer_mishap();
}

extern "C" int rename(const char* from, const char* to) noexcept {
  return is_time_for_mishap() ? suffer_mishap() : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

namespace cugrade::classroom {
namespace {

class Interruption : public ExampleClass, public testing::WithParamInterface<Mishap> {
 protected:
  /// False if the run came to its end before that change.
  bool run_until_change(int change) {
    const pid_t child = fork();
    if (child == 0) {
      planned_mishap = GetParam();
      changes_until_mishap = change;
      try {
        run();
      } catch (const GraderError&) {
        _exit(1);
      }
      _exit(changes_until_mishap < 0 ? 1 : 0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(WIFEXITED(status) || WTERMSIG(status) == SIGKILL);
    return status != 0;
  }

  /// Every score on disk must be whole, and every grade one that a finished run gave or will give.
  std::size_t count_finished(const Grades& earlier, const Grades& final) const {
    if (!folder().has_record()) return 0;
    std::size_t finished = 0;
    for (const auto& [student, grade] : grades()) {
      if (exists(folder().score_of(student))) score_from_yaml(read_file(folder().score_of(student)), student);
      EXPECT_THAT(grade, testing::AnyOf("held", earlier.at(student), final.at(student)));
      finished += grade == final.at(student) ? 1 : 0;
    }
    return finished;
  }

  /// Stops a run that starts from the present class folder at every point, and resumes it each time.
  void interrupt_everywhere(const Grades& earlier, const Grades& final, std::size_t changed_scores) {
    constexpr auto recursive = std::filesystem::copy_options::recursive;
    folder().create();
    ASSERT_TRUE(folder().try_lock());
    copy(path("out"), path("start"), recursive);
    run();
    ASSERT_EQ(grades(), final);
    const std::string expected = gradebook(), feedback = read_file(path("out/feedback.zip"));
    int change = 0;
    for (;; ++change) {
      SCOPED_TRACE(change);
      remove_all(path("out"));
      copy(path("start"), path("out"), recursive);
      if (!run_until_change(change)) break;
      const std::size_t finished = count_finished(earlier, final);
      run();
      EXPECT_LE(checks_run_.size(), final.size() - finished);
      EXPECT_EQ(changes_.size(), changed_scores);
      EXPECT_EQ(gradebook(), expected);
      EXPECT_EQ(read_file(path("out/feedback.zip")), feedback);
    }
    EXPECT_GT(change, 20);
    RecordProperty("points", change);
  }

  const FileSet download_ = {{"in/11-900 - Ann Roe - Feb 1, 2027 905 PM/a.cu", "70"},
                             {"in/12-900 - Bob Poe - Feb 4, 2027 905 PM/a.cu", "80"},
                             {"in/13-900 - Cyd Muller - Feb 1, 2027 905 PM - a.cu", "90"}};
  const Grades first_grades_ = {{"ann", "70"}, {"bob", "72"}, {"cyd", "90"}};
};

TEST_P(Interruption, AFirstRunEndsWithTheSameGradebook) {
  set_course("missing: zero");
  write(download_);
  interrupt_everywhere(first_grades_, first_grades_, 0);
}

TEST_P(Interruption, ARegradeEndsWithTheSameGradebookAndChanges) {
  write(download_);
  run();
  write({{"in/11-900 - Ann Roe - Feb 2, 2027 905 PM/a.cu", "75"},
         {"in/13-900 - Cyd Muller - Feb 2, 2027 905 PM - a.cu", "95"}});
  interrupt_everywhere(first_grades_, {{"ann", "75"}, {"bob", "72"}, {"cyd", "95"}}, 2);
}

INSTANTIATE_TEST_SUITE_P(By, Interruption, testing::Values(Mishap::kill, Mishap::full_disk),
                         [](const auto& test) { return test.param == Mishap::kill ? "Kill" : "FullDisk"; });

}  // namespace
}  // namespace cugrade::classroom
