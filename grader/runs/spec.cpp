#include "runs/spec.hpp"

#include <fmt/core.h>

#include "protocol/wire.hpp"
#include "support/digest.hpp"

namespace cugrade::runs {

Spec Spec::as(Manner other, protocol::Experiment under) const {
  under.seed = experiment.seed;
  const bool is_emulated = other == Manner::emulated;
  return {whose,
          test,
          main,
          other,
          std::move(under),
          is_emulated && patience == Patience::generous ? Patience::usual : patience};
}

std::string Spec::key() const {
  Digest digest;
  digest.add(fmt::format("{} {} {} {}", static_cast<int>(whose), static_cast<int>(manner),
                         static_cast<int>(patience), runs_if_large));
  digest.add(test.name).add(test.library.string()).add(test.owner);
  digest.add(main ? protocol::to_wire(*main) : "").add(protocol::encode(experiment));
  for (const std::string& option : tool) digest.add(option);
  return digest.hex();
}

}  // namespace cugrade::runs
