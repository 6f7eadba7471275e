#include "support/thread_budget.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>

#include "support/descriptor.hpp"
#include "support/mapping.hpp"
#include "support/parallel.hpp"

namespace cugrade {
namespace {

constexpr std::size_t fewest_shared_threads = 4;
constexpr std::size_t most_shared_threads = 16;
constexpr std::size_t most_threads_of_a_process = 256;

struct BudgetPage {
  std::atomic<std::size_t> threads;
  std::atomic<std::size_t> processes_at_work;
  std::atomic<bool> shares_every_launch;
};

struct Budget {
  Descriptor file;
  Mapping mapping;

  BudgetPage& page() const { return *reinterpret_cast<BudgetPage*>(mapping.data()); }
};

Budget* new_budget() {
  auto* budget = new Budget{memory_file()};
  seal_at_size(budget->file, sizeof(BudgetPage));
  budget->mapping = {sizeof(BudgetPage), PROT_READ | PROT_WRITE, MAP_SHARED, budget->file.get()};
  budget->page().threads = Machine::here().polite_threads();
  return budget;
}

/// It is never destroyed, since threads may still be waiting for processes at the exit.
const Budget& budget_of_this_process(int file_to_join = -1) {
  static const Budget* const budget =
      file_to_join < 0 ? new_budget()
                       : new Budget{{}, {sizeof(BudgetPage), PROT_READ, MAP_SHARED, file_to_join}};
  return *budget;
}

BudgetPage& budget_page() { return budget_of_this_process().page(); }

/// A thread's stack and heap take some 70 MB of addresses, which the program's own memory may need.
std::size_t threads_within_memory_limits() {
  constexpr rlim_t bytes_per_thread = rlim_t{1} << 30;
  rlim_t threads = most_threads_of_a_process;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      threads = std::min(threads, limit.rlim_cur / bytes_per_thread);
  }
  return std::max<std::size_t>(threads, 1);
}

}  // namespace

Machine Machine::here() {
  Machine machine{.cores = usable_cores()};
  // Not every site confines a job to its cores.
  if (const char* granted = std::getenv("SLURM_CPUS_ON_NODE")) {
    machine.cores = std::clamp<std::size_t>(std::strtoul(granted, nullptr, 10), 1, machine.cores);
    machine.is_allocated = true;
  }
  getloadavg(&machine.load_average, 1);
  return machine;
}

std::size_t Machine::polite_threads() const {
  if (is_allocated) return cores;
  const auto idle = static_cast<std::size_t>(std::max(0.0, cores - load_average + 0.5));
  return std::min(cores, std::clamp(idle, fewest_shared_threads, most_shared_threads));
}

std::size_t thread_budget() { return budget_page().threads; }

void set_thread_budget(std::size_t threads, bool shares_every_launch) {
  budget_page().threads = threads;
  budget_page().shares_every_launch = shares_every_launch;
}

ProcessAtWork::ProcessAtWork() { ++budget_page().processes_at_work; }

ProcessAtWork::~ProcessAtWork() { --budget_page().processes_at_work; }

int thread_budget_file() {
  static const int readable = [] {
    const std::string path = "/proc/self/fd/" + std::to_string(budget_of_this_process().file.get());
    return checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open " + path);
  }();
  return readable;
}

void join_thread_budget() { budget_of_this_process(thread_budget_descriptor); }

std::size_t share_of_thread_budget() {
  const BudgetPage& page = budget_page();
  const std::size_t sharers = page.shares_every_launch ? 1 : std::max<std::size_t>(page.processes_at_work, 1);
  static const std::size_t most = threads_within_memory_limits();
  return std::clamp<std::size_t>(page.threads / sharers, 1, most);
}

bool shares_every_launch() { return budget_page().shares_every_launch; }

}  // namespace cugrade
