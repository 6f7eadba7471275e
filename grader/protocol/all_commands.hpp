#pragma once

#include <variant>

#include "protocol/commands.hpp"

namespace cugrade::protocol {

using Command = std::variant<AskDevice, SetDevice, GetSetting, SetSetting, Profile, Reset, Synchronize, Poll,
                             Allocate, Register, Free, TrimPool, AskMemory, Prefetch, Copy, Fill, Launch,
                             AskKernel, SetKernel, LoadBinary, CreateStream, DestroyStream, AskStream,
                             WaitForEvent, HostFunction, CreateEvent, DestroyEvent, RecordEvent, TimeEvents>;

}  // namespace cugrade::protocol
