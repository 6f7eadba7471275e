// cugrade-device: the emulated card. A warden starts it beside a guest, confines it apart, and sends it
// SIGTERM once the guest has ended, with the value 1 if its status was 0.

#include <sys/prctl.h>

#include <csignal>
#include <cstdio>

#include "device/server.hpp"
#include "protocol/link_messages.hpp"
#include "support/thread_budget.hpp"

namespace cugrade::device {
namespace {

protocol::Link* served_link = nullptr;

void hang_up_at_the_signal(protocol::Link& link) {
  served_link = &link;
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int /*signal*/, siginfo_t* sent, void* /*context*/) {
    served_link->hang_up(sent->si_code == SI_QUEUE && sent->si_value.sival_int == 1);
  };
  checked(sigaction(SIGTERM, &action, nullptr), "handle a signal");
  // The warden has blocked it, so that it cannot come too early.
  sigset_t none;
  sigemptyset(&none);
  checked(sigprocmask(SIG_SETMASK, &none, nullptr), "allow signals");
}

// The guest flushes what the program has printed, and ends.
void see_off(protocol::Link& link) try {
  link.send(protocol::encode(protocol::Quit{}));
  for (;;) link.receive();
} catch (const protocol::HungUp&) {
} catch (const protocol::Breach&) {
}

void run_device() {
  // Without Landlock, the guest could read this process through /proc. It waits for our Welcome.
  checked(prctl(PR_SET_DUMPABLE, 0), "protect the device");
  static protocol::Link link(protocol::link_descriptor, protocol::Link::End::device);
  hang_up_at_the_signal(link);
  join_thread_budget();
  const protocol::Experiment experiment =
      protocol::decode_experiment(read_from_start(protocol::experiment_descriptor, protocol::longest_record));
  const protocol::Stop stop = serve(experiment, link, protocol::link_descriptor, protocol::report_descriptor);
  if (stop != protocol::Stop::none && stop != protocol::Stop::breach) see_off(link);
}

}  // namespace
}  // namespace cugrade::device

#ifdef __SANITIZE_ADDRESS__
// The leak checker traces its process, which the sandbox forbids.
extern "C" const char* __asan_default_options() { return "detect_leaks=0:allocator_may_return_null=1"; }
#endif

int main() {
  try {
    cugrade::device::run_device();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
