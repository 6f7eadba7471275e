#include "cli/own_command.hpp"

#include <sys/timerfd.h>

#include <cmath>

#include "support/errors.hpp"

namespace cugrade::cli {
namespace {

sandbox::Command command_of_ours(std::vector<std::string> arguments, const Path& scratch,
                                 sandbox::Streams streams) {
  arguments.insert(arguments.begin(), std::filesystem::read_symlink("/proc/self/exe"));
  return {.arguments = std::move(arguments),
          .environment = {{"TMPDIR", scratch}},
          .folder = present_folder(),
          .streams = streams};
}

}  // namespace

OwnCommand::OwnCommand(std::vector<std::string> arguments, sandbox::Streams streams)
    : ticks_(checked(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "create a timer")),
      process_(sandbox::Process::trusted(command_of_ours(std::move(arguments), scratch_.path(), streams))) {}

std::optional<sandbox::Outcome> OwnCommand::outcome() {
  const itimerspec tick{.it_value = {.tv_nsec = 50'000'000}};
  checked(timerfd_settime(ticks_.get(), 0, &tick, nullptr), "set a timer");
  if (process_.wait_readable(ticks_.get(), INFINITY)) return std::nullopt;
  return process_.wait();
}

}  // namespace cugrade::cli
