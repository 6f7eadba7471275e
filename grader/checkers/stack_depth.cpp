#include "checkers/stack_depth.hpp"

#include <algorithm>

#include "emulator/execute/warp.hpp"
#include "support/text.hpp"

namespace cugrade::emulator {

void StackChecker::launch_started() {
  enlarged_to_ = std::max(enlarged_to_, flow_.study().stack_without_recursion);
  has_overflowed_ = false;
}

void StackChecker::function_entered(const Actor& actor) {
  const KernelStudy& study = flow_.study();
  const Frame& innermost = *actor.state->frame;
  const std::uint64_t stack = std::max<std::uint64_t>(actor.state->run->limits.stack_bytes, enlarged_to_);
  const std::uint64_t room = stack + study.stack_without_recursion;
  if (has_overflowed_ || (innermost.depth + 1) * study.largest_frame <= room) return;
  std::uint64_t used = 0;
  for (const Frame* frame = &innermost; frame != nullptr; frame = frame->caller)
    used += frame->function->stack_bytes;
  has_overflowed_ = used > room;
  if (!has_overflowed_ || !casebook_.is_first(FindingKind::out_of_bounds, actor.line)) return;
  const std::string function = demangled(innermost.function->name);
  casebook_.add({FindingKind::out_of_bounds, *actor.line,
                 fact::StackOverflow{casebook_.identify(thread_of(actor, first_lane(actor.lanes))),
                                     function.substr(0, function.rfind('(')), innermost.depth, stack}});
}

}  // namespace cugrade::emulator
