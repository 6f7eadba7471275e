#pragma once

// What the commands of graphs and captures do. See device/api.hpp.

#include "device/api.hpp"

namespace cugrade::device {

void perform(const protocol::BeginCapture& command, ApiCall& call);
void perform(const protocol::EndCapture& command, ApiCall& call);
void perform(const protocol::AskCapture& command, ApiCall& call);
void perform(const protocol::SteerCapture& command, ApiCall& call);
void perform(const protocol::ExchangeCaptureMode& command, ApiCall& call);
void perform(const protocol::CreateGraph& command, ApiCall& call);
void perform(const protocol::DestroyInGraphs& command, ApiCall& call);
void perform(const protocol::AddNode& command, ApiCall& call);
void perform(const protocol::SetNode& command, ApiCall& call);
void perform(const protocol::EnableNode& command, ApiCall& call);
void perform(const protocol::ChangeEdges& command, ApiCall& call);
void perform(const protocol::AskGraph& command, ApiCall& call);
void perform(const protocol::CreateCondition& command, ApiCall& call);
void perform(const protocol::Instantiate& command, ApiCall& call);
void perform(const protocol::UpdateExecutable& command, ApiCall& call);
void perform(const protocol::UploadGraph& command, ApiCall& call);
void perform(const protocol::LaunchGraph& command, ApiCall& call);
void perform(const protocol::AskGraphMemory& command, ApiCall& call);
void perform(const protocol::CreateUserObject& command, ApiCall& call);
void perform(const protocol::ReferToUserObject& command, ApiCall& call);

/// For any command of a program that has used graphs. A capture may keep it or refuse it; else it is
/// performed.
void perform_or_capture(const protocol::Command& command, ApiCall& call);

bool is_capturing(const Context& context);

}  // namespace cugrade::device
