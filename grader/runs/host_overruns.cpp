#include "runs/host_overruns.hpp"

#include <utility>

#include "toolchain/host_variables.hpp"

namespace cugrade::runs {

void measure_host_variables(protocol::RuntimeReport& report, const Path& library) {
  using Home = fact::HostObject::Home;
  std::optional<toolchain::HostVariables> variables;
  // Returns the variable's name, and leaves the size 0 if none is found.
  const auto measure = [&](fact::HostObject& object) -> std::string {
    if (library.empty() || (object.home != Home::stack && object.home != Home::image)) return "";
    if (!variables) variables.emplace(library);
    const auto variable = object.home == Home::image ? variables->static_at(object.offset)
                                                     : variables->local_at(object.function, object.offset);
    object.size = variable ? variable->size : 0;
    if (!variable) return "";
    object.offset -= variable->start;
    return variable->name;
  };
  for (protocol::Fact& suspicion : std::exchange(report.suspicions, {})) {
    if (auto* copy = std::get_if<fact::HostOverrun>(&suspicion.what)) {
      copy->variable = measure(copy->object);
      // A crash may follow from it, and the last fact says why a run was stopped.
      if (copy->object.size != 0 && copy->bytes > copy->object.size - copy->object.offset)
        report.facts.insert(report.facts.begin(), suspicion);
      continue;
    }
    if (auto* download = std::get_if<fact::ElementsForBytes>(&suspicion.what)) {
      fact::HostObject& array = download->destination;
      measure(array);
      if (array.offset != 0 || array.size != download->count * download->element_size) continue;
    }
    report.suspicions.push_back(std::move(suspicion));
  }
}

}  // namespace cugrade::runs
