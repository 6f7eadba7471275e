#include "feedback/endings.hpp"

#include <fmt/core.h>

#include <csignal>

namespace cugrade::feedback {
namespace {

using sandbox::Ending;
using sandbox::Outcome;

struct Explanation {
  FindingKind kind;
  std::string what;
  std::string hint;
};

Explanation explain_signal(int signal) {
  const auto crash = [](std::string what, std::string hint) {
    return Explanation{FindingKind::crash, std::move(what), std::move(hint)};
  };
  switch (signal) {
    case SIGSEGV:
    case SIGBUS:
      return crash(signal == SIGSEGV ? "crashed with a segmentation fault" : "crashed with a bus error",
                   "Look for an index past the end of a host array, a null pointer, or a device pointer "
                   "that host code reads.");
    case SIGABRT:
      return crash("aborted", "Look for a failed assert, an uncaught exception, or a wrong or second free.");
    case SIGFPE:
      return crash("crashed with an arithmetic error", "Look for an integer division by zero.");
    case SIGILL:
    case SIGTRAP:
      return crash("crashed on an illegal instruction", "Look for a function that ends without its return.");
    default:
      return crash(fmt::format("was ended by signal {}", signal), "");
  }
}

Explanation explain(const Outcome& outcome) {
  const Limits& limits = outcome.limits;
  const auto over = [](const char* what, std::size_t limit, std::string hint) {
    return Explanation{FindingKind::limit, fmt::format(fmt::runtime(what), limit), std::move(hint)};
  };
  switch (outcome.ending) {
    case Ending::exited:
      return {FindingKind::crash, fmt::format("exited with status {}", outcome.exit_code), ""};
    case Ending::signalled:
      return explain_signal(outcome.signal);
    case Ending::time_limit:
      return {FindingKind::timeout, fmt::format("did not finish within {:g} s", limits.seconds),
              "Look for a loop that never ends, on the host or in a kernel."};
    case Ending::memory_limit:
      return over("used more than {} MB of memory", limits.memory_mb,
                  "Check the sizes of allocations, and free those made in a loop.");
    case Ending::stack_limit:
      return over("overflowed its stack of {} MB", limits.stack_mb,
                  "Put large arrays in a std::vector or use malloc, and look for endless recursion.");
    case Ending::process_limit:
      return over("started more than {} processes and threads", limits.processes,
                  "Join threads before starting more.");
    case Ending::file_limit:
      return over("had more than {} files open", limits.files,
                  "Close each file when you have finished with it.");
    case Ending::disk_limit:
      return over("wrote more than {} MB of files", limits.disk_mb, "Look for a write inside a loop.");
    case Ending::output_limit:
      return over("printed more than {} KB", limits.output_kb,
                  "Look for a print inside a loop; report the first wrong element only.");
    case Ending::starved:
      return {FindingKind::timeout, "could not finish: the machine was too busy, or suspended or killed it",
              "This is not the program's fault. Grade again."};
    case Ending::stopped:
    case Ending::deserted:
      return {FindingKind::crash, "was stopped", ""};
  }
  return {};
}

}  // namespace

std::string describe(const Outcome& outcome) { return explain(outcome).what; }

Finding finding_for(const Outcome& outcome) {
  const Explanation explanation = explain(outcome);
  return {
      .kind = explanation.kind, .message = "The program " + explanation.what + ".", .hint = explanation.hint};
}

}  // namespace cugrade::feedback
