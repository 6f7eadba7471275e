#include "guest/cudart/connection.hpp"

#include <driver_types.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <system_error>
#include <thread>

#include "guest/cudart/errands.hpp"
#include "guest/cudart/own_time.hpp"
#include "guest/cudart/page_watch.hpp"
#include "guest/cudart/stand_ins.hpp"
#include "guest/cudart/thread_streams.hpp"
#include "protocol/link.hpp"

namespace cugrade::guest {
namespace {

constexpr std::size_t most_accepted_launches = 64;
constexpr std::chrono::milliseconds idle_host_period(250);

const LoadedObject no_object{};
std::atomic<const LoadedObject*> loaded_submission = &no_object;

class Connection {
 public:
  Connection() {
    const auto welcome = std::get<protocol::Welcome>(protocol::decode_for_guest(link_.receive()));
    tracing = welcome.is_traced;
    reads_estimates = welcome.timers_read_estimates;
  }

  /// Runs `work` with the link to itself.
  auto use(const auto& work) {
    const KeptErrno kept;
    const std::lock_guard lock(mutex_);
    const InsideRuntime inside;
    try {
      return work(*this);
    } catch (const protocol::Breach&) {
      give_up(link_);
    }
  }

  // It never waits for the link: the thread that has it may be waiting for this one to set a flag.
  void report(protocol::HostDeed deed) {
    {
      const std::lock_guard lock(deeds_mutex_);
      deeds_.push_back(std::move(deed));
      has_deeds_ = true;
    }
    if (InsideRuntime::now()) return;
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock)
      use([this](Connection&) { send_deeds(); });
  }

  void send(protocol::ToDevice message) {
    if (has_deeds_) send_deeds();
    if (tracing && !message.origin.stack.empty()) message.origin.printed_bytes = bytes_printed();
    if (const auto* call = std::get_if<protocol::Call>(&message.body)) {
      ++calls_;
      if (std::holds_alternative<protocol::RecordEvent>(call->command)) start_own_time();
    }
    message.origin.own_nanoseconds = own_time().count();
    added_time_ = unknown;
    link_.send(protocol::encode(message));
  }

  protocol::Done ask(protocol::ToDevice::Body body, protocol::Origin origin) {
    // The program may be on its way from an open page to a system call.
    const bool interrupts_the_program = std::holds_alternative<protocol::RunUnwatched>(body);
    send({std::move(body), std::move(origin), true});
    for (;;) {
      protocol::ToGuest message = protocol::decode_for_guest(link_.receive());
      auto* const done = std::get_if<protocol::Done>(&message);
      if (done == nullptr) {
        run_errand(message, link_, submission());
        continue;
      }
      launch_credit_ = done->launch_credit;
      if (launch_credit_ == 0) accepted_.clear();
      if (done->host_sees_work) start_watching();
      if (!interrupts_the_program) set_pages_closed(done->has_unawaited_work);
      return std::move(*done);
    }
  }

  protocol::Done launch(protocol::Launch launch, protocol::HostStack stack) {
    const std::tuple repeat(launch.kernel, launch.shape, launch.arguments.size());
    const bool is_known = std::ranges::find(accepted_, repeat) != accepted_.end();
    if (is_known && launch_credit_ > 0) {
      --launch_credit_;
      send({protocol::Call{std::move(launch), false, thread_number()}, {.stack = std::move(stack)}});
      set_pages_closed(true);
      return {};
    }
    protocol::Done done =
        ask(protocol::Call{std::move(launch), false, thread_number()}, {.stack = std::move(stack)});
    if (accepted_.size() == most_accepted_launches) accepted_.clear();
    if (done.error == cudaSuccess && done.launch_credit > 0) accepted_.push_back(repeat);
    return done;
  }

  // Only a message changes it, so a loop that just reads its clock sends none.
  std::chrono::nanoseconds added_time() {
    if (const std::int64_t known = added_time_; known != unknown) return std::chrono::nanoseconds(known);
    return std::chrono::nanoseconds(use([this](Connection&) {
      return added_time_ = value_in<std::int64_t>(ask(protocol::ReadClock{}, {}));
    }));
  }

  std::chrono::nanoseconds slept() const { return link_.slept(); }

 private:
  static constexpr std::int64_t unknown = -1;

  void send_deeds() {
    std::unique_lock lock(deeds_mutex_);
    std::vector<protocol::HostDeed> deeds = std::exchange(deeds_, {});
    has_deeds_ = false;
    lock.unlock();
    for (protocol::HostDeed& deed : deeds) link_.send(protocol::encode(protocol::ToDevice{std::move(deed)}));
  }

  // The standard streams of C++ write through stdio: printing.cpp sees to that.
  std::uint64_t bytes_printed() {
    if (++steps_ > 2 * protocol::longest_list) return 0;
    std::fflush(stdout);
    std::fflush(stderr);
    return std::max<off_t>(lseek(STDOUT_FILENO, 0, SEEK_CUR), 0);
  }

  void start_watching() {
    if (std::exchange(is_watching_, true)) return;
    try {
      std::thread(&Connection::watch_for_idle_host, this).detach();
    } catch (const std::system_error&) {
      // The program has used up its threads. All that it waits for with a call still runs.
      is_watching_ = false;
    }
  }

  void watch_for_idle_host() {
    const InsideRuntime inside;
    for (std::uint64_t calls_before = 0;;) {
      std::this_thread::sleep_for(idle_host_period);
      use([&](Connection&) {
        if (std::exchange(calls_before, calls_) == calls_) ask(protocol::RunUnwatched{}, {});
      });
    }
  }

  protocol::Link link_{protocol::link_descriptor, protocol::Link::End::guest};
  /// A host function can come back here, to stop the program.
  std::recursive_mutex mutex_;
  std::mutex deeds_mutex_;
  std::vector<protocol::HostDeed> deeds_;
  std::atomic<bool> has_deeds_ = false;
  std::uint32_t launch_credit_ = 0;
  std::vector<std::tuple<protocol::Handle, protocol::LaunchShape, std::size_t>> accepted_;
  std::atomic<std::int64_t> added_time_ = unknown;
  std::uint64_t calls_ = 0;
  std::uint64_t steps_ = 0;
  bool is_watching_ = false;
};

Connection& connection() {
  static Connection* const only = [] {
    const InsideRuntime inside;
    try {
      return new Connection;
    } catch (const std::exception&) {
      std::fputs("This is cugrade's emulated CUDA runtime, which has no device here. Use 'cugrade run'.\n",
                 stderr);
      _exit(halted_status);
    }
  }();
  return *only;
}

// Registered before the program's own handlers and destructors, so it runs after them.
[[gnu::constructor]] void connect_to_device() {
  connection();
  on_exit(
      [](int status, void*) {
        if (!InsideRuntime::now()) exchange(protocol::Leave{status}, {.stack = host_stack()});
      },
      nullptr);
}

}  // namespace

void set_submission(const void* address) {
  loaded_submission = new LoadedObject(LoadedObject::holding(address));
  if (has_thread_streams(address)) post(protocol::UseThreadStreams{});
}

/// For the worker: a program with no device code registers nothing that would make it known.
extern "C" [[gnu::visibility("default")]] void cugrade_set_submission(const void* address) {
  set_submission(address);
}

const LoadedObject& submission() { return *loaded_submission; }

protocol::HostStack host_stack() {
  const KeptErrno kept;
  const OwnTimeOut time_out;
  const InsideRuntime inside;
  return present_stack(submission());
}

std::optional<protocol::Origin> traced_origin(std::string_view name) {
  if (!tracing || InsideRuntime::now()) return std::nullopt;
  protocol::HostStack stack = host_stack();
  if (stack.empty()) return std::nullopt;
  return protocol::Origin{std::string(name), std::move(stack)};
}

protocol::Done exchange(protocol::ToDevice::Body body, protocol::Origin origin) {
  const OwnTimeOut time_out;
  return connection().use([&](Connection& line) { return line.ask(std::move(body), std::move(origin)); });
}

void post(protocol::ToDevice::Body body, protocol::Origin origin) {
  connection().use([&](Connection& line) { line.send({std::move(body), std::move(origin)}); });
}

void report_deed(protocol::HostDeed deed) { connection().report(std::move(deed)); }

std::uint32_t thread_number() {
  static std::atomic<std::uint32_t> threads = 0;
  thread_local const std::uint32_t number = syscall(SYS_gettid) == syscall(SYS_getpid) ? 0 : ++threads;
  return number;
}

protocol::Done send_launch(protocol::Launch launch, protocol::HostStack stack) {
  report_changed_stand_ins(stack);
  return connection().use([&](Connection& line) { return line.launch(std::move(launch), std::move(stack)); });
}

std::chrono::nanoseconds time_added_by_the_card() { return connection().added_time(); }

std::chrono::nanoseconds time_slept_for_device() { return connection().slept(); }

}  // namespace cugrade::guest

void cugrade_unsupported(const char* what) {
  using namespace cugrade;
  guest::exchange(protocol::NeedUnsupported{},
                  {std::string(what).substr(0, protocol::longest_name), guest::host_stack()});
  std::abort();
}
