// The test host. It holds GoogleTest and the test kit, so that an assignment's tests need only be compiled
// into a small shared object.
//
//   cugrade-test-host FOLDER TESTS.so             prints the tests' names
//   cugrade-test-host FOLDER TESTS.so NAME SEED   runs one in FOLDER, with the grader on descriptor 3

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdio>

#include "feedback/wrong_results.hpp"
#include "protocol/wire.hpp"
#include "support/files.hpp"
#include "testkit/compare_text.hpp"
#include "testkit/host/state.hpp"

namespace cugrade::testkit {

HostState& host_state() {
  static HostState state;
  return state;
}

void tell(const Step& step, std::initializer_list<int> files) {
  // A test may compare faster than the grader listens.
  while (!host_state().grader.send(protocol::to_wire(step), files)) {
    if (host_state().grader.ready_within(0.001)) _exit(1);
  }
}

void fail_test(feedback::TestFinding failure) {
  if (!host_state().hint.empty()) failure.finding.hint = host_state().hint;
  tell(Failed{std::move(failure)});
  _exit(0);
}

namespace {

/// A variable's name or a number's label. Other expressions mean little to a student, and may hold hidden
/// values.
std::string value_named_in(std::string_view explanation) {
  constexpr std::string_view opening = "Value of: ", label_start = "number_after(\"";
  std::string_view expression = explanation.substr(0, explanation.find('\n'));
  if (expression.starts_with(opening)) expression.remove_prefix(opening.size());
  if (const std::size_t at = expression.find(label_start); at != std::string_view::npos) {
    expression.remove_prefix(at + label_start.size());
    return "the number after '" + std::string(expression.substr(0, expression.find('"'))) + "'";
  }
  const auto is_in_a_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  // "fixture.out" is "out".
  expression.remove_prefix(expression.rfind('.') + 1);
  const bool is_a_name = !expression.empty() && std::isdigit(expression.front()) == 0 &&
                         std::ranges::all_of(expression, is_in_a_name);
  return is_a_name ? std::string(expression) : "the result";
}

class Reporter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.passed()) return;
    const std::string text = result.message();
    // An exception has no place in a file. It is the test's own fault.
    if (result.skipped() || result.file_name() == nullptr) {
      tell(Ended{(result.skipped() ? "it was skipped: " : "it is faulty: ") + text});
      _exit(0);
    }
    if (host_state().mismatch && text.find(mismatch_mark) != std::string::npos) {
      fail_test(host_state().mismatch(value_named_in(text)));
    }
    fail_test(feedback::failed_assertion(excerpt_of(text),
                                         result.file_name() + std::to_string(result.line_number())));
  }
};

void list_tests() {
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  for (int i = 0; i < all.total_test_suite_count(); ++i) {
    const testing::TestSuite& suite = *all.GetTestSuite(i);
    for (int j = 0; j < suite.total_test_count(); ++j) {
      const std::string name = std::string(suite.name()) + "." + suite.GetTestInfo(j)->name();
      if (name.find("DISABLED_") == std::string::npos) std::puts(name.c_str());
    }
  }
}

void run_test(const char* name, const char* seed) {
  host_state().random = Random(std::strtoull(seed, nullptr, 10));
  testing::GTEST_FLAG(filter) = name;
  testing::GTEST_FLAG(repeat) = 1;
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new Reporter);
  const bool ran = RUN_ALL_TESTS() == 0 && testing::UnitTest::GetInstance()->successful_test_count() == 1;
  tell(Ended{ran ? "" : "it did not run"});
}

}  // namespace
/// From a copy in memory, since the cache may be on a file system that executes nothing.
static bool load_tests(const Path& library) {
  static const Descriptor copy = memory_file(read_file(library));
  return dlopen(("/proc/self/fd/" + std::to_string(copy.get())).c_str(), RTLD_NOW) != nullptr;
}

}  // namespace cugrade::testkit

// NOLINTNEXTLINE(bugprone-exception-escape): the grader reports a host that dies
int main(int count, char** arguments) {
  const bool has_folder = count > 2 && chdir(arguments[1]) == 0;
  if (!has_folder || !cugrade::testkit::load_tests(arguments[2])) {
    std::fprintf(stderr, "%s\n", has_folder ? dlerror() : "cugrade starts this program");
    return 2;
  }
  testing::InitGoogleMock();
  if (count == 5) {
    cugrade::testkit::run_test(arguments[3], arguments[4]);
  } else {
    cugrade::testkit::list_tests();
  }
}
