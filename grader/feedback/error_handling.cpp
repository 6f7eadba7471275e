#include "feedback/error_handling.hpp"

#include <fmt/core.h>

namespace cugrade::feedback {

Finding unchecked_call(const protocol::Event& failed, Reaction reaction, bool at_once) {
  // cudaGraphLaunch returns its error, as other calls do.
  const bool is_launch = failed.call_class == CallClass::launch && failed.name != "cudaGraphLaunch";
  const std::string subject = is_launch ? "the launch of " + failed.name : failed.name;
  Finding finding{
      .kind = is_launch ? FindingKind::unchecked_launch : FindingKind::unchecked_call,
      .message = fmt::format("when {} fails, the program does not notice", subject),
      .hint = is_launch ? "Check cudaGetLastError() right after the launch. No other call reports a refused "
                          "launch, not even cudaDeviceSynchronize, and it does so only once."
                        : "Compare what it returns with cudaSuccess. If it differs, print cudaGetErrorString "
                          "of it, and exit.",
  };
  if (failed.call_class == CallClass::library)
    finding.hint = "Check the status that it returns. cudaGetLastError() does not report a library's errors.";
  if (reaction == Reaction::late) {
    finding.message += at_once ? " until it has done more work on the card" : " until after the next launch";
  } else if (reaction == Reaction::to_one_code) {
    finding.message = fmt::format("when {} fails, the program notices some errors but not others", subject);
    finding.hint =
        "Compare the result with cudaSuccess, not with one error code. Any call can fail in many ways.";
  } else if (reaction == Reaction::carried_on) {
    finding.message = fmt::format("when {} fails, the program says so but carries on", subject);
    finding.hint = "Exit after the message: nothing that follows can be trusted.";
  } else if (reaction == Reaction::silent) {
    finding.message = fmt::format("when {} fails, the program stops and does not say why", subject);
    finding.hint = "Print the line and cudaGetErrorString(status) before you exit.";
  } else if (reaction == Reaction::claimed_success) {
    finding.message =
        fmt::format("when {} fails, the program ends with status 0, which means success", subject);
    finding.hint = "Call exit(EXIT_FAILURE), so that a script which runs the program can tell.";
  }
  return finding;
}

Finding no_calls_to_check() {
  return {.kind = FindingKind::unchecked_call,
          .message = "the program makes none of the CUDA calls that this check looks at",
          .hint = "Get it to do its work on the card first."};
}

}  // namespace cugrade::feedback
