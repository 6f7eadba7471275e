#include "feedback/builds.hpp"

#include <fmt/core.h>

#include "feedback/endings.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {

Finding missing_function(const std::string& source, const std::string& wanted,
                         std::span<const std::string_view> defined) {
  const std::string_view alike = nearest(wanted, defined);
  std::string hint = "Define it as the starter does, and not as static or inline.";
  if (wanted == "main") hint = "A program starts at int main(). Check that it is not commented out.";
  if (!alike.empty() && edit_distance(wanted, alike) <= 2)
    hint = fmt::format("You define {}: rename it.", printable(alike));
  return {.kind = FindingKind::compile_error,
          .where = {source},
          .message = fmt::format("The function {} is not defined.", wanted),
          .hint = hint};
}

Finding compiler_over_limit(const std::string& source, const sandbox::Outcome& outcome) {
  return {.kind = FindingKind::limit,
          .where = {source},
          .message = fmt::format("The compiler {}.", describe(outcome)),
          .hint =
              "Look for a huge initialised array, a deeply unrolled loop, or a template or #include that "
              "never ends."};
}

Finding forbidden_library(std::string_view library) {
  return {.kind = FindingKind::forbidden_library,
          .message = fmt::format("the program uses {}, which this assignment does not allow", library),
          .hint = "Write that part yourself, as a kernel."};
}

Finding card_too_old(const std::string& card, int has, int needed) {
  return {.kind = FindingKind::unsupported,
          .message = fmt::format("the program needs compute capability {:.1f}, and the {} has {:.1f}",
                                 needed / 10.0, card, has / 10.0),
          .hint =
              "It runs on the CPU back end instead. Speed, and any test that is too large for the emulator, "
              "needs a newer card.",
          .advisory = true};
}

}  // namespace cugrade::feedback
