// The driver's libraries are opened by name, so that cugrade runs where there are none. libcuda lists the
// cards, because only it knows what the numbers in CUDA_VISIBLE_DEVICES mean; NVML tells their load.

#include "toolchain/cards.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>
#include <sstream>
#include <tuple>

#include "sandbox/locations.hpp"
#include "support/environment.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::toolchain {
namespace {

constexpr int call_failed = -1;

/// The function's status, which is 0 for success in both libraries.
template <class... Arguments>
int call(void* library, const char* name, Arguments... arguments) {
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : call_failed;
}

struct Inventory {
  int cuda_version = 0;
  std::vector<Card> cards;
};

std::string uuid_text(std::span<const unsigned char, 16> bytes) {
  const auto hex = [&](int from, int count) {
    return fmt::format("{:02x}", fmt::join(bytes.subspan(from, count), ""));
  };
  return fmt::format("{}-{}-{}-{}-{}", hex(0, 4), hex(4, 2), hex(6, 2), hex(8, 2), hex(10, 6));
}

std::optional<Card> ask_about_card(void* driver, int ordinal) {
  constexpr int major_attribute = 75;
  constexpr int minor_attribute = 76;
  int device = 0;
  int major = 0;
  int minor = 0;
  std::size_t bytes = 0;
  std::array<char, 256> name{};
  std::array<unsigned char, 16> whole{};
  std::array<unsigned char, 16> instance{};
  if (call(driver, "cuDeviceGet", &device, ordinal) != 0 ||
      call(driver, "cuDeviceGetName", name.data(), 255, device) != 0 ||
      call(driver, "cuDeviceGetUuid", whole.data(), device) != 0 ||
      call(driver, "cuDeviceGetAttribute", &major, major_attribute, device) != 0 ||
      call(driver, "cuDeviceGetAttribute", &minor, minor_attribute, device) != 0 ||
      call(driver, "cuDeviceTotalMem_v2", &bytes, device) != 0) {
    return std::nullopt;
  }
  const bool partitioned =
      call(driver, "cuDeviceGetUuid_v2", instance.data(), device) == 0 && instance != whole;
  return Card{name.data(), partitioned ? "MIG-" + uuid_text(instance) : "GPU-" + uuid_text(whole),
              major * 10 + minor, bytes >> 20};
}

Inventory ask_driver() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  Inventory found;
  int count = 0;
  call(driver, "cuDriverGetVersion", &found.cuda_version);
  if (call(driver, "cuInit", 0U) != 0 || call(driver, "cuDeviceGetCount", &count) != 0) return found;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (const auto card = ask_about_card(driver, ordinal)) found.cards.push_back(*card);
  }
  return found;
}

// All that can change the answer. Under Slurm, card 0 is whichever device the job may open.
std::string inventory_key() {
  std::string key = "cards";
  for (const char* file : {"/proc/sys/kernel/random/boot_id", "/proc/driver/nvidia/version"}) {
    if (access(file, R_OK) == 0) key += read_file(file);
  }
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "SLURM_JOB_ID", "LD_LIBRARY_PATH"}) {
    key += std::getenv(name) != nullptr ? "\n=" + environment_variable(name) : "\n";
  }
  for (const std::string& device : sandbox::device_paths(true)) {
    if (access(device.c_str(), R_OK | W_OK) == 0) key += device;
  }
  return key;
}

Inventory take_inventory() {
  const Cache cache;
  Inventory found;
  if (const auto entry = cache.find(inventory_key())) {
    std::istringstream text(read_file(*entry / "cards"));
    text >> found.cuda_version;
    for (Card card; std::getline(text >> card.uuid >> card.compute_capability >> card.memory_mb >> std::ws,
                                 card.name);) {
      found.cards.push_back(card);
    }
    return found;
  }
  found = ask_driver();
  // No card may be a passing fault, and is quick to find out again.
  if (found.cards.empty()) return found;
  std::string text = fmt::format("{}\n", found.cuda_version);
  for (const Card& card : found.cards) {
    text += fmt::format("{} {} {} {}\n", card.uuid, card.compute_capability, card.memory_mb, card.name);
  }
  // The key is taken again, since starting the driver can create its devices.
  cache.find_or_make(inventory_key(), [&](const Path& folder) { write_files(folder, {{"cards", text}}); });
  return found;
}

const Inventory& inventory() {
  static const Inventory found = take_inventory();
  return found;
}

void* started_nvml() {
  static void* const library = [] {
    void* opened = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    return call(opened, "nvmlInit_v2") == 0 ? opened : nullptr;
  }();
  return library;
}

}  // namespace

const std::vector<Card>& cards() { return inventory().cards; }

int driver_cuda_version() { return inventory().cuda_version; }

std::optional<CardLoad> load_of(const Card& card) {
  void* nvml = started_nvml();
  void* device = nullptr;
  struct {
    unsigned long long total, free, used;
  } memory{};
  if (call(nvml, "nvmlDeviceGetHandleByUUID", card.uuid.c_str(), &device) != 0 ||
      call(nvml, "nvmlDeviceGetMemoryInfo", device, &memory) != 0) {
    return std::nullopt;
  }
  // A partition of a card tells no utilisation, and a container may hide processes: both then stay 0.
  struct {
    unsigned cores, memory;
  } busy{};
  call(nvml, "nvmlDeviceGetUtilizationRates", device, &busy);
  unsigned processes = 0;
  call(nvml, "nvmlDeviceGetComputeRunningProcesses_v3", device, &processes, static_cast<void*>(nullptr));
  constexpr int exclusive_process_mode = 3;
  int mode = 0;
  call(nvml, "nvmlDeviceGetComputeMode", device, &mode);
  return CardLoad{static_cast<int>(busy.cores), static_cast<std::size_t>(memory.free >> 20), processes,
                  mode == exclusive_process_mode};
}

std::optional<std::string> why_exclusive(const Card& card) {
  if (!load_of(card).value_or(CardLoad()).exclusive) return std::nullopt;
  return fmt::format(
      "The {} is in exclusive-process mode. A grade needs several processes on the card at once, so points "
      "will be "
      "pending. Ask the site for the default compute mode (nvidia-smi -c DEFAULT) in grading jobs, or use "
      "--backend cpu.",
      card.name);
}

std::optional<std::string> why_unusable(const Card& card) {
  const int major = toolkit().major;
  const int oldest = major >= 13 ? 75 : 50;
  if (card.compute_capability < oldest) {
    return fmt::format(
        "CUDA {} cannot build for the {} (compute capability {:.1f}). Use a newer card, or cugrade "
        "built with CUDA {}.",
        major, card.name, card.compute_capability / 10.0, major - 1);
  }
  const int driver_major = driver_cuda_version() / 1000;
  if (driver_major < major) {
    return fmt::format(
        "The driver runs CUDA {} at most, but the toolkit is CUDA {}. Update the driver, or use "
        "cugrade built with CUDA {}.",
        driver_major, major, driver_major);
  }
  return std::nullopt;
}

std::optional<Card> least_busy_card() {
  std::vector<Card> usable = cards();
  std::erase_if(usable, [](const Card& card) { return why_unusable(card).has_value(); });
  if (usable.empty()) return std::nullopt;
  if (usable.size() == 1) return usable.front();
  // A room that starts at once sees the same loads, so each process breaks ties its own way.
  std::rotate(usable.begin(), usable.begin() + getpid() % usable.size(), usable.end());
  std::vector<std::tuple<bool, int, std::size_t>> loads;
  for (const Card& card : usable) {
    const CardLoad load = load_of(card).value_or(CardLoad{.free_memory_mb = card.memory_mb});
    loads.emplace_back(load.free_memory_mb < 1024, load.busy_percent / 20, load.processes);
  }
  return usable[std::min_element(loads.begin(), loads.end()) - loads.begin()];
}

}  // namespace cugrade::toolchain
