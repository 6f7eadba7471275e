#pragma once

#include <variant>

#include "protocol/commands.hpp"
#include "protocol/graph_commands.hpp"
#include "protocol/library_commands.hpp"
#include "protocol/texture_commands.hpp"

namespace cugrade::protocol {

using Command = std::variant<
    AskDevice, SetDevice, GetSetting, SetSetting, Profile, Reset, Synchronize, Poll, Allocate, Register, Free,
    TrimPool, AskMemory, Prefetch, Copy, Fill, Launch, AskKernel, SetKernel, LoadBinary, CreateStream,
    DestroyStream, AskStream, WaitForEvent, HostFunction, CreateEvent, DestroyEvent, RecordEvent, TimeEvents,
    BeginCapture, EndCapture, AskCapture, SteerCapture, ExchangeCaptureMode, CreateGraph, DestroyInGraphs,
    AddNode, SetNode, EnableNode, ChangeEdges, AskGraph, CreateCondition, Instantiate, UpdateExecutable,
    UploadGraph, LaunchGraph, AskGraphMemory, CreateUserObject, ReferToUserObject, AllocateArray, FreeArray,
    AskArray, CreateTexture, AskTexture, DestroyTexture, OpenLibrary, CloseLibrary, LibraryWork, NoteRefusal>;

}  // namespace cugrade::protocol
