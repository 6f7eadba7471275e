#include "fuzz/targets.hpp"

#include <stdexcept>

#include "device/scripted_guest.hpp"
#include "emulator/device.hpp"
#include "protocol/experiment.hpp"
#include "protocol/wire.hpp"
#include "protocol/worker_messages.hpp"

namespace cugrade::fuzz {
namespace {

template <class Message>
bool reads_as(std::string_view bytes) {
  const auto message = protocol::from_wire<Message>(bytes);
  if (message && protocol::to_wire(*message) != bytes) throw std::logic_error("a message changed on its way");
  return message.has_value();
}

}  // namespace

bool read_reply(std::string_view bytes) {
  return reads_as<protocol::Reply>(bytes) || reads_as<protocol::CardState>(bytes);
}

std::size_t read_report(std::string_view bytes) {
  const protocol::RuntimeReport report = protocol::decode_report(bytes);
  const std::size_t items = report.events.size() + report.facts.size() + report.counts.size();
  if (items > bytes.size()) throw std::logic_error("a report has more items than bytes");
  return items;
}

std::string sample_report() {
  using protocol::RuntimeReport;
  const protocol::Event event{{}, "cudaMalloc", CallClass::allocation, 9, {1, 2}, {Phase::context}, 3, 2, 64};
  const protocol::Fact race{
      FindingKind::race, {"a.cu", 4}, fact::Race{.other_line = {"a.cu", 5}}, "k", false, {8}};
  return encode(RuntimeReport{.events = {event}, .launches = 1, .kernels = {{"k", 1}}}) +
         encode(RuntimeReport{.facts = {race}, .stop = protocol::Stop::budget}) +
         encode(RuntimeReport{.counts = {{"k", {"a.cu", 7}, 31}}, .is_whole = true});
}

protocol::Stop serve_commands(std::string_view bytes) {
  const std::size_t choice = bytes.size();
  const protocol::Experiment experiment{.instruction_budget = 2000,
                                        .device_memory_mb = 4,
                                        .check_safety = choice % 2 == 0,
                                        .count_efficiency = choice % 3 == 0,
                                        .trace = choice % 7 != 0,
                                        .delay = protocol::Delay{Phase::h2d, 1}};
  const protocol::RuntimeReport report = device::serve_script(bytes, experiment).report;
  if (!report.is_whole) throw std::logic_error("a guest cut the record short");
  return report.stop;
}

int run_ptx(std::string_view text) try {
  using namespace emulator;
  Device device({.memory_bytes = 1 << 24});
  const Address buffer = device.memory().allocate(MemoryKind::device, 1 << 15)->address;
  const std::vector<Address> bytes(4096, buffer);
  Module& module = device.load(std::string(text));
  int count = 0;
  for (const std::string& name : module.kernel_names()) {
    const Kernel& kernel = *module.kernel(name);
    const std::vector<const void*> arguments(kernel.parameters.size(), bytes.data());
    device.launch(kernel, {{2}, {40}, 1024, arguments.data(), 1000});
    ++count;
  }
  return count;
} catch (const emulator::PtxError&) {
  return -1;
}

}  // namespace cugrade::fuzz
