// Seeded mutants of good input are refused or read, and never crash. --gtest_random_seed gives others.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <random>

#include "device/scripted_guest.hpp"
#include "fuzz/targets.hpp"
#include "protocol/wire.hpp"
#include "protocol/worker_messages.hpp"
#include "support/files.hpp"

namespace cugrade::fuzz {
namespace {

/// Replaces, drops or adds a piece of the text. Most pieces are whole words, so that many mutants still run.
void mutate(std::string& text, std::mt19937_64& random) {
  static constexpr std::string_view separators = " \t\n,.:;[]{}()+\"",
                                    numbers[] = {"0", "-1", "31", "4294967296", "99999999999999999999"};
  const auto word_at = [&](std::size_t at) {
    const std::size_t start = text.find_last_of(separators, at) + 1;
    return std::pair(start, std::min(text.find_first_of(separators, start), text.size()) - start);
  };
  if (text.empty()) return;
  const std::size_t at = random() % text.size();
  const auto [start, size] = word_at(at);
  const auto [near_start, near_size] = word_at((at + random() % 200) % text.size());
  switch (random() % 8) {
    case 0:
      text[at] = static_cast<char>(random());
      break;
    case 1:
      text.erase(at, random() % 40);
      break;
    case 2:
      text.replace(start, size, numbers[random() % std::size(numbers)]);
      break;
    default:
      text.replace(start, size, text.substr(near_start, near_size));
  }
}

std::vector<std::string> mutants_of(const std::string& text, std::size_t count) {
  std::mt19937_64 random(testing::GTEST_FLAG(random_seed));
  std::vector<std::string> mutants(count, text);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t changes = 1 + i % 4; changes > 0; --changes) mutate(mutants[i], random);
  }
  return mutants;
}

TEST(Mutants, OfAReply) {
  const std::string clean =
      protocol::to_wire(protocol::Reply{.problem = "none", .fault = "illegal", .result = "1234"});
  const auto read = std::ranges::count_if(mutants_of(clean, 20000), read_reply);
  EXPECT_GT(read, 100);
  EXPECT_LT(read, 19000);
}

TEST(Mutants, OfAReport) {
  const std::string clean = sample_report();
  ASSERT_EQ(read_report(clean), 3);
  std::array<int, 2> whole_or_not{};
  for (const std::string& mutant : mutants_of(clean, 5000))
    ++whole_or_not.at(read_report(mutant) < 3 ? 1 : 0);
  EXPECT_GT(std::ranges::min(whole_or_not), 100);
}

// A message keeps its length, so that most mutants get past the parser.
TEST(Mutants, OfCommands) {
  std::mt19937_64 random(testing::GTEST_FLAG(random_seed));
  std::map<protocol::Stop, int> endings;
  for (int mutant = 0; mutant < 2000; ++mutant) {
    std::vector<std::string> steps = device::honest_script(false);
    for (int changes = 1 + mutant % 3; changes > 0; --changes) {
      std::string& step = steps[random() % steps.size()];
      const std::size_t at = random() % step.size();
      const std::size_t count = std::min<std::size_t>(1 + random() % 8, step.size() - at);
      const auto kind = random() % 4;
      if (kind == 0) step[at] = static_cast<char>(random());
      if (kind == 1) step.replace(at, count, count, '\xff');
      if (kind == 2) std::swap(step, steps[random() % steps.size()]);
      if (kind == 3) step += step;
    }
    ++endings[serve_commands(std::accumulate(steps.begin(), steps.end(), std::string()))];
  }
  EXPECT_GT(endings[protocol::Stop::none], 100);
  EXPECT_GT(endings[protocol::Stop::breach], 100);
}

TEST(Mutants, OfPtx) {
  int refused = 0, launches = 0;
  for (const char* file : {"trouble.ptx", "language.ptx", "cooperation.ptx"}) {
    for (const std::string& mutant : mutants_of(read_file(Path(CUGRADE_PTX_FOLDER) / file), 200)) {
      const int count = run_ptx(mutant);
      (count < 0 ? refused : launches) += std::abs(count);
    }
  }
  EXPECT_GT(refused, 100);
  EXPECT_GT(launches, 1000);
}

}  // namespace
}  // namespace cugrade::fuzz
