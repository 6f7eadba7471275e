#include "sandbox/ledger.hpp"

#include <new>

#include "support/errors.hpp"

namespace cugrade::sandbox {

// Each string is a letter for its field, its text and a zero byte.
Descriptor write_ledger(const Terms& terms, const Plan& plan) {
  std::string bytes(sizeof(Ledger), '\0');
  const auto append = [&](char field, const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      if (text.find('\0') != std::string::npos) throw InputError("a command cannot hold a zero byte");
      bytes += field + text + '\0';
    }
  };
  append('p', {plan.program});
  append('c', {plan.companion});
  append('f', {plan.folder});
  append('a', plan.arguments);
  append('e', plan.environment);
  append('r', plan.readable);
  append('d', plan.devices);
  Descriptor file = memory_file(bytes);
  new (&*MappedLedger(file.get())) Ledger{.terms = terms};
  return file;
}

Plan read_plan(int descriptor) {
  const std::string bytes = read_from_start(descriptor, SIZE_MAX);
  Plan plan;
  for (std::size_t at = sizeof(Ledger); at < bytes.size(); at = bytes.find('\0', at) + 1) {
    const char field = bytes[at];
    const char* text = &bytes[at + 1];
    if (field == 'p') plan.program = text;
    if (field == 'c') plan.companion = text;
    if (field == 'f') plan.folder = text;
    if (field == 'a') plan.arguments.emplace_back(text);
    if (field == 'e') plan.environment.emplace_back(text);
    if (field == 'r') plan.readable.emplace_back(text);
    if (field == 'd') plan.devices.emplace_back(text);
  }
  return plan;
}

}  // namespace cugrade::sandbox
