// libFuzzer's entry. CUGRADE_FUZZ names the target: reply, report, commands or ptx.

#include <cstdint>
#include <cstdlib>

#include "device/scripted_guest.hpp"
#include "fuzz/targets.hpp"
#include "support/files.hpp"

// Binary samples are made here, so that they follow the protocol.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  cugrade::FileSet samples = {{"report/sample", cugrade::fuzz::sample_report()}};
  for (const std::string& step : cugrade::device::honest_script(true)) samples["commands/traced"] += step;
  for (const std::string& step : cugrade::device::honest_script(false)) samples["commands/plain"] += step;
  cugrade::write_files("corpus", samples);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string_view target = std::getenv("CUGRADE_FUZZ");
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (target == "reply") cugrade::fuzz::read_reply(bytes);
  if (target == "report") cugrade::fuzz::read_report(bytes);
  if (target == "commands") cugrade::fuzz::serve_commands(bytes);
  if (target == "ptx") cugrade::fuzz::run_ptx(bytes);
  return 0;
}
