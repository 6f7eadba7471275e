// The worker: the one process that runs a student's code. It is confined, holds no expected value and no
// score, and nothing that it says is trusted once a submission is loaded. It links to libcudart by name, so
// its library path decides whether a card or the emulator does the work.

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <memory>

#include "guest/worker/call.hpp"
#include "guest/worker/card_tools.hpp"
#include "guest/worker/launch_counter.hpp"
#include "guest/worker/library.hpp"
#include "guest/worker/memory.hpp"
#include "guest/worker/notes.hpp"
#include "guest/worker/timed_call.hpp"
#include "guest/worker/transfers.hpp"
#include "guest/worker/watch.hpp"
#include "protocol/channel.hpp"
#include "protocol/wire.hpp"
#include "protocol/worker_messages.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace cugrade::guest {
namespace {

using protocol::Reply;

class Server {
 public:
  void serve() {
    // Before any submission is loaded, so none can take it back.
    channel_.send("");
    while (std::optional<protocol::Packet> packet = channel_.receive()) {
      const auto request = protocol::from_wire<protocol::Request>(packet->bytes).value();
      files_ = std::move(packet->files);
      count_launches_afresh();
      const std::string reply = std::visit([this](const auto& kind) { return attempt(kind); }, request);
      std::cout.flush();
      std::fflush(nullptr);
      if (!channel_.send(reply)) shared_notes().lost_channel = 1;
    }
  }

 private:
  template <class Request>
  std::string attempt(const Request& request) {
    using Answer = decltype(answer(request));
    try {
      return protocol::to_wire(answer(request));
    } catch (const GraderError& error) {
      return protocol::to_wire(Answer{.problem = error.what()});
    }
  }

  static protocol::CardState answer(const protocol::CheckCard& /*request*/) { return check_card(); }

  static Reply answer(const protocol::OpenCard& /*request*/) {
    int count = 0;
    require_success(cudaGetDeviceCount(&count));
    return {};
  }

  Reply answer(const protocol::Load& request) {
    timed_.reset();
    own_code_seconds_ = request.own_code_seconds;
    library_ = Library(std::move(attached(0)));
    return {};
  }

  Reply answer(const protocol::RunMain& request) {
    const auto main = reinterpret_cast<int (*)(int, char**, char**)>(library_.find("main"));
    if (main == nullptr) return {.error = "no main"};
    if (!files_.empty()) watch_transfers(std::exchange(attached(0), {}), std::exchange(attached(1), {}));
    std::vector<std::string> words = request.arguments;
    std::vector<char*> pointers = pointers_to(words);
    watch(library_, own_code_seconds_);
    std::exit(main(static_cast<int>(words.size()), pointers.data(), environ));
  }

  Reply answer(const protocol::Invoke& request) try {
    auto call = std::make_unique<Call>(request, library_, attached(0), attached(1));
    Call& prepared = *call;
    if (request.keep) timed_ = std::make_unique<TimedCall>(std::move(call));
    watch(library_, own_code_seconds_);
    return prepared.perform();
  } catch (const GraderError&) {
    // A kernel that a constructor launched may have ruined the context.
    Reply reply;
    Call::finish(reply);
    if (reply.fault.empty()) throw;
    return reply;
  }

  Reply answer(const protocol::Refill& request) {
    move_to_core(request.core);
    timed().refill(request.seed);
    return {};
  }

  Reply answer(const protocol::TimeCall& request) {
    move_to_core(request.core);
    watch(library_, own_code_seconds_);
    return timed().perform();
  }

  Reply answer(const protocol::Sample& request) {
    timed().write_sample(request);
    return {};
  }

  // The kernel drops a file for which this process has no descriptor left.
  Descriptor& attached(std::size_t index) {
    if (index < files_.size()) return files_[index];
    errno = EMFILE;
    throw_system_error("receive a file");
  }

  TimedCall& timed() {
    if (!timed_) throw GraderError("no call was kept for timing");
    return *timed_;
  }

  protocol::Channel channel_{Descriptor(protocol::request_descriptor)};
  std::vector<Descriptor> files_;
  Library library_;
  double own_code_seconds_ = 0;
  std::unique_ptr<TimedCall> timed_;
};

}  // namespace
}  // namespace cugrade::guest

#ifdef __SANITIZE_ADDRESS__
// A student's crashes and leaks are ours to report, and the sandbox passes no variable in.
extern "C" const char* __asan_default_options() {
  return "detect_leaks=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:allocator_may_return_null=1";
}
#endif

int main() {  // NOLINT(bugprone-exception-escape): a student's exception must end the process as it would
              // their own
  cugrade::guest::note_crashes();
  cugrade::guest::Server server;
  server.serve();
  // The channel stays open to the very end, since the grader ends a worker that closes it.
  std::exit(0);
}
