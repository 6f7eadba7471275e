// The lab's ten million elements on the CPU back end: the time and peak memory of the program's process.

#include <fmt/core.h>

#include <algorithm>

#include "feedback/endings.hpp"
#include "grading/loose_program.hpp"
#include "runs/worker.hpp"

int main() {
  using namespace cugrade;
  constexpr int runs = 5;
  // Four arrays of int on the host and three on the device.
  constexpr double own_mb = 7 * 4 * 10'000'000.0 / (1 << 20);

  const grading::LooseProgram lab =
      grading::build_loose_program({CUGRADE_SOURCE_DIR "/starter/fair-timing/vecadd.cu"},
                                   {.host_optimization = 2, .author = sandbox::Author::user});
  std::vector<double> seconds;
  std::size_t peak_mb = 0;
  for (int run = 0; run < runs; ++run) {
    const sandbox::Outcome outcome =
        runs::run_program(lab.build.library, {}, {.author = sandbox::Author::user}).outcome;
    if (!outcome.succeeded()) {
      fmt::print(stderr, "the lab {}\n", feedback::describe(outcome));
      return 1;
    }
    seconds.push_back(outcome.seconds);
    peak_mb = std::max(peak_mb, outcome.peak_memory_mb);
  }
  std::ranges::sort(seconds);
  fmt::print("median of {} runs: {:.2f} s; peak {} MB, {:.2f} times the program's own {:.0f} MB\n", runs,
             seconds[runs / 2], peak_mb, peak_mb / own_mb, own_mb);
}
