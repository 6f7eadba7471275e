#include "toolchain/architecture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "sandbox/process.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::toolchain {
namespace {

constexpr int usual_architecture = 80;
constexpr int oldest_emulated = 70;
constexpr int newest_emulated = 90;

int default_of_plain_nvcc() { return toolkit().major >= 13 ? 75 : 52; }

const std::set<int>& known_to_nvcc() {
  static const std::set<int> numbers = [] {
    const sandbox::Outcome listed = sandbox::run_trusted(
        {.arguments = {toolkit().nvcc, "-ccbin", toolkit().host_compiler, "--list-gpu-arch"}, .folder = "/"});
    std::set<int> found;
    for (const std::string_view line : lines_of(listed.output)) {
      if (line.starts_with("compute_")) found.insert(std::atoi(line.data() + line.find('_') + 1));
    }
    if (found.empty()) throw GraderError("nvcc lists no architecture: " + printable(listed.errors));
    return found;
  }();
  return numbers;
}

// Asking nvcc takes a process, and every toolkit that we support knows these.
bool is_known(int number) {
  return number == 75 || number == 80 || number == 90 || known_to_nvcc().contains(number);
}

/// A course written for an older toolkit may name architectures that this one has dropped.
std::set<Architecture> named_in(const std::vector<std::string>& asked) {
  std::set<Architecture> named;
  for (const std::string& text : asked) {
    if (text == "native") continue;
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const Architecture one{std::atoi(text.c_str()), text.substr(digits)};
    if (is_known(one.number)) {
      named.insert(one);
    } else if (one.number >= 20 && one.number < *known_to_nvcc().begin()) {
      named.insert({*known_to_nvcc().begin()});
    } else {
      throw InputError(fmt::format("CUDA {} has no architecture {}; it has {}", toolkit().version,
                                   printable(text), fmt::join(known_to_nvcc(), ", ")));
    }
  }
  return named;
}

std::optional<Architecture> newest_where(const std::set<Architecture>& named, const auto& fits) {
  const auto found = std::find_if(named.rbegin(), named.rend(), fits);
  return found == named.rend() ? std::nullopt : std::optional(*found);
}

}  // namespace

bool Architecture::runs_on(int compute_capability) const {
  if (suffix == "a") return number == compute_capability;
  return number <= compute_capability && (suffix.empty() || number / 10 == compute_capability / 10);
}

std::vector<Architecture> architectures_to_try(const std::vector<std::string>& asked) {
  if (const std::set<Architecture> named = named_in(asked); !named.empty()) {
    const auto is_emulated = [](const Architecture& one) { return one.number <= newest_emulated; };
    return {newest_where(named, is_emulated).value_or(*named.begin())};
  }
  std::vector<Architecture> order = {
      {usual_architecture}, {newest_emulated}, {default_of_plain_nvcc()}, {90, "a"}};
  if (toolkit().major >= 13 || toolkit().version >= "12.8")
    order.insert(order.end(), {{100, "a"}, {120, "a"}});
  return order;
}

Architecture architecture_for(const Card& card, const Architecture& emulated,
                              const std::vector<std::string>& asked) {
  const int capability = card.compute_capability;
  if (!is_known(capability)) return emulated;
  const auto runs = [&](const Architecture& one) { return one.runs_on(capability); };
  if (std::ranges::count(asked, "native") > 0 && emulated.suffix.empty()) return {capability};
  return newest_where(named_in(asked), runs).value_or(runs(emulated) ? emulated : Architecture{capability});
}

int capability_to_emulate(const Architecture& emulated, const std::vector<std::string>& asked) {
  int newest = 0;
  for (const std::string& text : asked) {
    if (const int number = std::atoi(text.c_str()); number <= emulated.number)
      newest = std::max(newest, number);
  }
  // An older number comes from an old Makefile, and says nothing of the course's cards.
  return newest >= oldest_emulated ? newest : std::max(emulated.number, newest_emulated);
}

std::vector<std::string> gencode_options(const Targets& targets) {
  // With no card ptxas still runs, to count registers and for the errors that only it finds. The driver
  // itself compiles the PTX for a card that is newer than the toolkit.
  const std::string emulated = targets.emulated.name();
  std::string machine = targets.emulated_capability > targets.emulated.number
                            ? std::to_string(targets.emulated_capability)
                            : emulated;
  std::vector<std::string> options;
  if (targets.card && is_known(targets.card->compute_capability)) {
    const std::string card = Architecture{targets.card->compute_capability, targets.for_card.suffix}.name();
    if (targets.for_card == targets.emulated) {
      machine = card;
    } else {
      options.push_back(fmt::format("-gencode=arch=compute_{},code=sm_{}", targets.for_card.name(), card));
    }
  }
  options.insert(options.begin(),
                 fmt::format("-gencode=arch=compute_{0},code=[compute_{0},sm_{1}]", emulated, machine));
  return options;
}

}  // namespace cugrade::toolchain
