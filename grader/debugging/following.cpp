#include "debugging/following.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "debugging/frames.hpp"
#include "debugging/launches.hpp"
#include "feedback/causes.hpp"
#include "feedback/names.hpp"
#include "support/errors.hpp"

namespace cugrade::debugging {
namespace {

std::optional<std::uint64_t> index_in(const protocol::Extent& shape, fact::Coordinates at) {
  at.resize(3);
  if (at[0] >= shape.x || at[1] >= shape.y || at[2] >= shape.z) return std::nullopt;
  return (std::uint64_t{at[2]} * shape.y + at[1]) * shape.x + at[0];
}

std::uint64_t index_for(std::string_view noun, const fact::Coordinates& at, const protocol::Extent& shape,
                        std::string_view holder) {
  if (const auto index = index_in(shape, at)) return *index;
  throw InputError(fmt::format("--{} {}: {} has {}, counted from 0", noun, fmt::join(at, ","), holder,
                               shape_of(shape, noun)));
}

const fact::Thread* thread_in(const protocol::Fact& fact) {
  return std::visit(
      [](const auto& what) -> const fact::Thread* {
        if constexpr (requires { what.thread; }) return &what.thread;
        return nullptr;
      },
      fact.what);
}

Suspect thread_wished_for(const Wishes& wishes, const trail::Trail& outline, Suspect thread) {
  if (wishes.launch > outline.launches.size())
    throw InputError(
        fmt::format("--launch {}: the test has only {}", wishes.launch, outline.launches.size()));
  if (wishes.launch != 0 && wishes.launch != thread.block.launch + 1)
    thread = {{static_cast<std::uint32_t>(wishes.launch - 1), 0}};
  const trail::Launch& launch = outline.launches[thread.block.launch];
  if (!wishes.block.empty())
    thread.block.index = index_for("block", wishes.block, launch.grid, "that launch");
  if (!wishes.thread.empty()) thread.thread = index_for("thread", wishes.thread, launch.block, "a block");
  return thread;
}

void offer_to_follow(const Suspect& suspect, const Following& following, Walkthrough& walk) {
  const fact::Thread thread = following.atlas.thread_of(suspect.block, suspect.thread);
  walk.thread_to_follow = feedback::thread_name(thread);
  std::string& options = walk.options_to_follow = fmt::format("--thread {}", fmt::join(thread.in_block, ","));
  if (!thread.block.empty()) options += fmt::format(" --block {}", fmt::join(thread.block, ","));
  if (following.replays.outline().launches.size() > 1)
    options += fmt::format(" --launch {}", suspect.block.launch + 1);
}

}  // namespace

std::optional<Suspect> thread_at_fault(const Trial& trial, const trail::Trail& outline) {
  const std::vector<feedback::Cause> causes = feedback::causes_of(trial.faults);
  const protocol::Fact* fact = causes.empty() ? nullptr : trial.fact_behind(causes.front().finding);
  const fact::Thread* thread = fact != nullptr ? thread_in(*fact) : nullptr;
  if (thread == nullptr || thread->in_block.empty()) return std::nullopt;
  for (std::uint32_t i = 0; i < outline.launches.size(); ++i) {
    const trail::Launch& launch = outline.launches[i];
    const auto block = index_in(launch.grid, thread->block),
               in_block = index_in(launch.block, thread->in_block);
    if (launch.kernel == fact->kernel && block && in_block)
      return Suspect{{i, *block}, static_cast<std::uint32_t>(*in_block)};
  }
  return std::nullopt;
}

void follow(const Following& following, const Wishes& wishes, const std::optional<Suspect>& suspect,
            Walkthrough& walk) {
  const trail::Trail& outline = following.replays.outline();
  const bool wants_a_thread = !wishes.thread.empty() ||
                              (wishes.element.empty() &&
                               (!wishes.block.empty() || wishes.launch != 0 || wishes.wants_only_histories));
  if (outline.launches.empty()) {
    if (wants_a_thread || !wishes.element.empty())
      walk.notes.emplace_back("There is nothing to follow, since the emulator saw no kernel run.");
    return;
  }
  const auto [block, thread] = thread_wished_for(wishes, outline, suspect.value_or(Suspect()));
  if (wants_a_thread) walk.histories.push_back(history_of_a_thread(following, block, thread));
  if (!wishes.element.empty())
    walk.histories.push_back(history_of_an_element(following, wishes.element, block));
  if (suspect && walk.histories.empty()) offer_to_follow(*suspect, following, walk);
  if (!wishes.wants_frames) return;
  const trail::Launch& launch = outline.launches[block.launch];
  walk.frames = frames_of(block, following.replays, following.atlas);
  walk.frames_title = fmt::format("Block ({}) of {}, barrier by barrier",
                                  fmt::join(coordinates_of(block.index, launch.grid), ", "), launch.kernel);
}

}  // namespace cugrade::debugging
