// Makes our libcudart a stand-in for the toolkit's, which needs no second process: the device is a thread.

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "device/server.hpp"
#include "guest/cudart/interposing.hpp"
#include "protocol/link_messages.hpp"

namespace cugrade {
namespace {

void serve_on_this_thread() {
  const guest::InsideRuntime inside;
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  protocol::Link link(protocol::link_descriptor, protocol::Link::End::device);
  device::serve({}, link, protocol::link_descriptor, open("/dev/null", O_WRONLY | O_CLOEXEC));
  link.send(protocol::encode(protocol::Quit{}));
  for (;;) link.receive();
}

// Before the library connects.
[[gnu::constructor(101)]] void start_device() {
  const int file = fcntl(protocol::make_link_file().get(), F_DUPFD, protocol::link_descriptor + 1);
  dup2(file, protocol::link_descriptor);
  close(file);
  std::thread(serve_on_this_thread).detach();
}

}  // namespace
}  // namespace cugrade
