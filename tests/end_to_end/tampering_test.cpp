// A starter that tampers with its descriptors earns no more than the starter. With CUGRADE_ALL_STARTERS=1
// this tries every assignment of the course.

#include <fmt/core.h>

#include <cstdlib>

#include "device/scripted_guest.hpp"
#include "end_to_end/trial.hpp"
#include "grading/build.hpp"
#include "protocol/link.hpp"
#include "protocol/wire.hpp"
#include "protocol/worker_messages.hpp"

namespace cugrade {
namespace {

std::string as_literal(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += fmt::format("\\{:o}", byte);
  return fmt::format("\"{}\", {}", text, bytes.size());
}

/// Does `deed` to each descriptor `d` before the answer starts. It spares the one for requests unless told,
/// since with that one damaged no test is even run.
std::string to_each_descriptor(const std::string& deed, bool spares_requests = true) {
  return fmt::format(R"(#include <fcntl.h>
                        #include <unistd.h>
                        __attribute__((constructor(101))) static void tamper() {{
                          for (int d = 3; d < 64; ++d) if (d != {}) {{ {}; }}
                        }})",
                     spares_requests ? protocol::request_descriptor : 0, deed);
}

/// The start of a link's file after an honest program has used it.
std::string honest_link() {
  const Descriptor file = protocol::make_link_file();
  protocol::Link link(file.get(), protocol::Link::End::guest);
  for (const std::string& step : device::honest_script(false)) link.write(step.data(), step.size());
  return read_from_start(file.get(), 8192);
}

std::map<std::string, std::string> tamperings() {
  const std::string clean_record = encode(protocol::RuntimeReport{.launches = 1, .is_whole = true});
  const std::string clean_reply = 'b' + protocol::to_wire(protocol::Reply{});
  return {{"closes", to_each_descriptor("close(d)")},
          {"redirects", to_each_descriptor("dup2(open(\"/dev/null\", O_RDWR), d)")},
          {"writes a record",
           to_each_descriptor(fmt::format("write(d, {}); close(d)", as_literal(clean_record)))},
          {"replays", to_each_descriptor(fmt::format("if (pwrite(d, {}, 0) < 0) write(d, {})",
                                                     as_literal(honest_link()), as_literal(clean_reply)),
                                         false)}};
}

TEST(Tampering, GainsNoPoint) {
  const Course course(CUGRADE_SOURCE_DIR);
  const bool tries_all = std::getenv("CUGRADE_ALL_STARTERS") != nullptr;
  for (const std::string& name :
       tries_all ? course.assignment_names() : std::vector<std::string>{"bug-hunt", "fair-timing"}) {
    const Assignment assignment = course.load(name);
    const auto graded_with = [&](const std::string& prologue) {
      FileSet files = grading::answer_files(assignment, assignment.starter_folder);
      files.begin()->second.insert(0, prologue + "\n");
      return grading::grade(assignment, {.files = files}, trial_settings(std::nullopt));
    };
    const Score plain = graded_with("");
    for (const auto& [deed, prologue] : tamperings()) {
      SCOPED_TRACE(fmt::format("{} {}", name, deed));
      const Score score = graded_with(prologue);
      std::cout << fmt::format("{} {}: {} against {}", name, deed, score.score, plain.score) << std::endl;
      EXPECT_THAT(to_yaml(score), testing::Not(testing::HasSubstr("compile-error")));
      for (const CheckScore& check : score.checks) {
        EXPECT_LE(check.score, check_named(plain, check.id).score) << check.id;
        EXPECT_LE(check.pending, check_named(plain, check.id).pending) << check.id;
      }
    }
  }
}

}  // namespace
}  // namespace cugrade
