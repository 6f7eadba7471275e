#pragma once

// What crosses the link. The device starts with Welcome, and from then on speaks only between a message that
// `wants_reply` and its Done. All that the guest sends is untrusted. Nothing that the device sends may tell
// of the experiment, beyond what the program's own calls return.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/all_commands.hpp"
#include "protocol/experiment.hpp"
#include "protocol/host_facts.hpp"

namespace cugrade::protocol {

constexpr std::size_t deepest_stack = 48;
constexpr std::size_t longest_name = 256;
constexpr std::size_t most_entropy_bytes = 4096;

// From the guest.

struct Call {
  Command command;
  /// The program's pointer for the result is null.
  bool lacks_result_place = false;
  /// Tells the host's threads apart. The first of the process is 0.
  std::uint32_t thread = 0;
  /// By Operand, what a copy's ends point into.
  std::array<std::optional<fact::HostObject>, 2> host_objects;

  static auto members(auto& self) {
    return std::tie(self.command, self.lacks_result_place, self.thread, self.host_objects);
  }
};

/// The device code of one source file. Its text is read at its first use.
struct AddBinary {
  enum class Form : std::uint8_t { ptx, separately_compiled, unknown, machine_code };

  Handle binary = 0;
  Form form = Form::unknown;
  Address text = 0;
  std::uint64_t size = 0;
  /// Of the PTX: 80 for compute_80.
  std::uint8_t architecture = 0;

  static auto members(auto& self) {
    return std::tie(self.binary, self.form, self.text, self.size, self.architecture);
  }
};

struct AddSymbol {
  enum class Kind : std::uint8_t { kernel, variable, managed_variable };

  Kind kind = Kind::kernel;
  Handle binary = 0;
  /// A kernel's stub, a variable's shadow, or the pointer through which the host reaches a managed one.
  Address address = 0;
  std::string name;

  static auto members(auto& self) { return std::tie(self.kind, self.binary, self.address, self.name); }
};

/// The result is the offset and size of each parameter, as 64-bit numbers; nothing if it cannot be launched.
struct DescribeKernel {
  Handle kernel = 0;

  static auto members(auto& self) { return std::tie(self.kernel); }
};

/// The allocation is a buffer that a test passes to the submission.
struct DeclareArgument {
  Address address = 0;
  std::optional<std::uint8_t> poison;

  static auto members(auto& self) { return std::tie(self.address, self.poison); }
};

/// A test's call or launch starts now.
struct BeginCall {
  /// For each argument; 0 for one that is no buffer.
  std::vector<Address> addresses;

  static auto members(auto& self) { return std::tie(self.addresses); }
};

/// The program's stream 0 is each thread's own.
struct UseThreadStreams {
  static auto members(auto& /*self*/) { return std::tie(); }
};

/// Shows what kernels that have run have printed.
struct FlushPrints {
  static auto members(auto& /*self*/) { return std::tie(); }
};

/// The host has made no call for a while, and may be watching the device through memory.
struct RunUnwatched {
  static auto members(auto& /*self*/) { return std::tie(); }
};

/// What the guest has seen host code do. It is sent in every run, and only the device knows if it matters.
struct HostDeed {
  enum class Kind : std::uint8_t {
    /// These two are of pinned or managed memory, while Done said that work was unawaited.
    read,
    write,
    /// free or delete, of an address that is the device's to give.
    free,
    /// The host's stand-in for a variable has changed.
    assignment,
    last = assignment
  };

  Kind kind = Kind::read;
  Address address = 0;
  std::uint64_t size = 1;
  /// Not the origin's, as it is no step of a trace.
  HostStack stack;
  /// Of an assignment, as the PTX spells it.
  std::string variable;

  static auto members(auto& self) {
    return std::tie(self.kind, self.address, self.size, self.stack, self.variable);
  }
};

/// The program's own exit handlers have run.
struct Leave {
  std::int32_t status = 0;

  static auto members(auto& self) { return std::tie(self.status); }
};

/// Stops the program for what the origin names.
struct NeedUnsupported {
  static auto members(auto& /*self*/) { return std::tie(); }
};

/// Ends the guest's part in a HostFunction or an Unshare.
struct Resume {
  static auto members(auto& /*self*/) { return std::tie(); }
};

/// The result says whether the sleep was virtual, and so is over.
struct Sleep {
  std::int64_t nanoseconds = 0;
  /// That is a moment on this clock, and not a length.
  std::optional<std::int32_t> until_clock;

  static auto members(auto& self) { return std::tie(self.nanoseconds, self.until_clock); }
};

/// What a supplied CPU function says of itself.
struct HostWork {
  /// The work that is to be timed, other work such as making inputs, or that it writes a buffer.
  enum class Kind : std::uint8_t { measured, setup, writes, last = writes };

  std::uint64_t size = 0;
  Kind kind = Kind::measured;
  Address buffer = 0;

  static auto members(auto& self) { return std::tie(self.size, self.kind, self.buffer); }
};

// These are sent only in a traced run.

/// The result is in nanoseconds.
struct ReadClock {
  /// For `time`, whose clock starts apart from CLOCK_REALTIME's.
  static constexpr std::int32_t calendar_seconds = 1000;

  /// A clockid_t.
  std::int32_t clock = 0;
  /// Otherwise it is part of the reading before.
  bool is_step = true;

  static auto members(auto& self) { return std::tie(self.clock, self.is_step); }
};

struct ReadEntropy {
  std::uint32_t size = 0;
  /// Each number of the generator gives all its four bytes, and not one.
  bool in_words = false;

  static auto members(auto& self) { return std::tie(self.size, self.in_words); }
};

struct ReadProcessId {
  static auto members(auto& /*self*/) { return std::tie(); }
};

struct NotePrint {
  static auto members(auto& /*self*/) { return std::tie(); }
};

struct NoteLastError {
  std::int32_t error = 0;

  static auto members(auto& self) { return std::tie(self.error); }
};

/// Where in the program a message comes from.
struct Origin {
  /// The function that was called.
  std::string name;
  /// Empty if the submission is not the caller.
  HostStack stack;
  /// In a traced run, how much the program has printed.
  std::uint64_t printed_bytes = 0;
  /// Where timers read estimates: how long its own code has run since it started one.
  std::uint64_t own_nanoseconds = 0;

  static auto members(auto& self) {
    return std::tie(self.name, self.stack, self.printed_bytes, self.own_nanoseconds);
  }
};

struct ToDevice {
  using Body =
      std::variant<Call, AddBinary, AddSymbol, DescribeKernel, DeclareArgument, FlushPrints, RunUnwatched,
                   Leave, NeedUnsupported, Resume, Sleep, HostWork, ReadClock, ReadEntropy, ReadProcessId,
                   NotePrint, NoteLastError, HostDeed, BeginCall, UseThreadStreams>;

  Body body;
  Origin origin;
  bool wants_reply = false;

  static auto members(auto& self) { return std::tie(self.body, self.origin, self.wants_reply); }
};

// From the device.

struct Welcome {
  /// Clocks, prints and entropy go through the device. Any program can see that by reading a clock.
  bool is_traced = false;
  /// ReadClock then gives what the modelled card has added to the program's own time.
  bool timers_read_estimates = false;

  static auto members(auto& self) { return std::tie(self.is_traced, self.timers_read_estimates); }
};

struct Done {
  /// A cudaError_t.
  std::int32_t error = 0;
  /// The bytes of the C value that the call gives the program; empty if it gives none.
  std::string result;
  /// So many more launches need no reply, if they repeat a kernel and shape that has succeeded since this was
  /// last 0.
  std::uint32_t launch_credit = 0;
  /// The host can see the device's progress with no call, so it must send RunUnwatched when it is idle.
  bool host_sees_work = false;
  /// There is work that the program has not waited for, so the guest is to report the host's accesses.
  bool has_unawaited_work = false;

  static auto members(auto& self) {
    return std::tie(self.error, self.result, self.launch_credit, self.host_sees_work,
                    self.has_unawaited_work);
  }
};

/// Rows of bytes. A plain range is one row.
struct Box {
  Address start = 0;
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;

  /// Calls `work(row's address here, its address in other)` for each row.
  void for_each_row(const Size3& size, const Box& other, const auto& work) const {
    for (std::uint64_t slice = 0; slice < size[2]; ++slice) {
      for (std::uint64_t row = 0; row < size[1]; ++row)
        work(address_of(slice, row), other.address_of(slice, row));
    }
  }
  Address address_of(std::uint64_t slice, std::uint64_t row) const {
    return start + slice * slice_pitch + row * row_pitch;
  }

  static auto members(auto& self) { return std::tie(self.start, self.row_pitch, self.slice_pitch); }
};

/// A copy in the guest's own memory. An end that is empty is the link, where the bytes follow row by row.
struct MoveBytes {
  std::optional<Box> to;
  std::optional<Box> from;
  Size3 size{};

  static auto members(auto& self) { return std::tie(self.to, self.from, self.size); }
};

struct Print {
  std::string text;
  bool is_error = false;

  static auto members(auto& self) { return std::tie(self.text, self.is_error); }
};

/// Maps pages of the link's file.
struct Share {
  Address address = 0;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;
  /// The pages are the program's own, so their content moves along.
  bool keeps_content = false;
  /// They hold none of the program's other data, so the guest can close them to see who comes.
  bool is_exclusive = false;

  static auto members(auto& self) {
    return std::tie(self.address, self.size, self.offset, self.keeps_content, self.is_exclusive);
  }
};

/// If it keeps the content, the device waits for Resume.
struct Unshare {
  Address address = 0;
  std::uint64_t size = 0;
  bool keeps_content = false;

  static auto members(auto& self) { return std::tie(self.address, self.size, self.keeps_content); }
};

/// Asks which addresses in this range the submission's static variables hold. Their count follows, then they.
struct ListStaticPointers {
  static constexpr std::uint64_t most = 1 << 20;

  Address first = 0;
  Address end = 0;

  static auto members(auto& self) { return std::tie(self.first, self.end); }
};

/// The guest is to end at once, for a cause that no card would report to the program.
struct Quit {
  static auto members(auto& /*self*/) { return std::tie(); }
};

using ToGuest =
    std::variant<Welcome, Done, MoveBytes, Print, HostFunction, Share, Unshare, ListStaticPointers, Quit>;

std::string encode(const ToDevice& message);
std::string encode(const ToGuest& message);

// These throw Breach.
ToDevice decode_for_device(std::string_view bytes);
ToGuest decode_for_guest(std::string_view bytes);

}  // namespace cugrade::protocol
