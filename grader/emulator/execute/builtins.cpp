// The functions that a driver supplies to device code: printf, assert, malloc, free and the way to the
// runtime.

#include <algorithm>
#include <cstdio>

#include "emulator/execute/access.hpp"
#include "emulator/execute/calls.hpp"
#include "emulator/ptx/outline.hpp"

namespace cugrade::emulator {
namespace {

std::span<std::byte> reach_to_read(Warp& warp, Address address, std::size_t size, unsigned lane) {
  note_in_journal(warp, Space::generic, address, size, AccessKind::load);
  return reach(warp, Space::generic, address, lane);
}

/// One lane's view of memory, for a builtin. An illegal address ends the launch.
struct LaneReader {
  Warp& warp;
  const BasicBlock& call;
  unsigned lane;

  unsigned char byte(Address address) const {
    const std::span<std::byte> memory = reach_to_read(warp, address, 1, lane);
    if (!memory.empty()) return static_cast<unsigned char>(memory[0]);
    std::tie(warp.run->outcome.space, warp.run->outcome.address) = resolved(Space::generic, address);
    end_launch(warp, call.last, lane, Ending::illegal_address, "read of 1 byte");
  }

  std::string text(Address address, std::size_t limit = 1 << 20) const {
    std::string result;
    while (result.size() < limit && byte(address + result.size()) != 0)
      result += static_cast<char>(byte(address + result.size()));
    return result;
  }
};

/// Formats one call of printf. The host's printf sees only single conversions that were rebuilt here.
class Printer {
 public:
  Printer(const LaneReader& reader, std::string format, Address arguments)
      : reader_(reader),
        format_(std::move(format)),
        next_argument_(arguments),
        has_arguments_(arguments != 0) {}

  /// Returns the number of arguments used.
  unsigned print(std::string& output) {
    while (position_ < format_.size()) {
      if (accept("%") == 0) {
        output += format_[position_++];
      } else {
        output += conversion();
      }
    }
    return used_;
  }

 private:
  static constexpr int widest_field = 1 << 16;

  char accept(std::string_view choices) {
    const bool matches =
        position_ < format_.size() && choices.find(format_[position_]) != std::string_view::npos;
    return matches ? format_[position_++] : '\0';
  }

  /// A missing argument reads as whatever lies there, as on a card, or as 0 where nothing does.
  std::uint64_t take(unsigned size) {
    ++used_;
    next_argument_ = aligned_up(next_argument_, size);
    std::uint64_t value = 0;
    if (has_arguments_) {
      const std::span<std::byte> memory = reach_to_read(reader_.warp, next_argument_, size, reader_.lane);
      if (memory.size() >= size) std::memcpy(&value, memory.data(), size);
    }
    next_argument_ += size;
    return value;
  }

  int field_size() {
    if (accept("*") != 0) return std::clamp(static_cast<int>(take(4)), -widest_field, widest_field);
    int size = 0;
    while (const char digit = accept("0123456789")) size = std::min(size * 10 + (digit - '0'), widest_field);
    return size;
  }

  template <class Value>
  static std::string formatted(const std::string& specification, int width, int precision, Value value) {
    std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), width, precision, value), 0),
                     '\0');
    std::snprintf(text.data(), text.size() + 1, specification.c_str(), width, precision, value);
    return text;
  }

  std::string conversion() {
    const std::size_t start = position_ - 1;
    std::string prefix = "%";
    while (const char flag = accept("-+ #0")) prefix += flag;
    prefix += "*.*";
    const int width = field_size();
    const int precision = accept(".") != 0 ? field_size() : -1;
    std::string length;
    while (const char letter = accept("hlzjt")) length += letter;
    const bool is_long = !length.empty() && length[0] != 'h';

    if (const char kind = accept("diouxX")) {
      if (is_long) return formatted(prefix + "ll" + kind, width, precision, static_cast<long long>(take(8)));
      return formatted(prefix + (length == "h" || length == "hh" ? length : "") + kind, width, precision,
                       static_cast<int>(take(4)));
    }
    if (const char kind = accept("fFeEgGaA"))
      return formatted(prefix + kind, width, precision, std::bit_cast<double>(take(8)));
    if (accept("c") != 0) return formatted(prefix + 'c', width, -1, static_cast<int>(take(4)));
    if (accept("p") != 0) return formatted(prefix + 'p', width, -1, reinterpret_cast<void*>(take(8)));
    if (accept("s") != 0) {
      const Address address = take(8);
      const std::string text = address == 0    ? "(null)"
                               : precision < 0 ? reader_.text(address)
                                               : reader_.text(address, precision);
      return formatted(prefix + 's', width, precision, text.c_str());
    }
    return accept("%") != 0 ? "%" : format_.substr(start, position_ - start);
  }

  const LaneReader& reader_;
  std::string format_;
  std::size_t position_ = 0;
  Address next_argument_;
  bool has_arguments_;
  unsigned used_ = 0;
};

std::uint64_t device_printf(Warp& warp, const BasicBlock& call, unsigned lane) {
  const LaneReader reader{warp, call, lane};
  const Address format = argument(warp, call, 0, lane);
  if (format == 0) return -1;
  std::string& printed = warp.run->outcome.printed;
  const std::size_t before = printed.size();
  const unsigned used = Printer(reader, reader.text(format), argument(warp, call, 1, lane)).print(printed);
  // Formatting takes far longer than an instruction, and an endless loop of it must meet the budget as soon.
  warp.run->extra_cost += 16 + (printed.size() - before) / 4;
  warp.run->drop_old_prints();
  return used;
}

std::uint64_t device_assert(Warp& warp, const BasicBlock& call, unsigned lane) {
  const LaneReader reader{warp, call, lane};
  const auto text = [&](unsigned index) { return reader.text(argument(warp, call, index, lane)); };
  const auto listed = [](Dim3 at) {
    return "[" + std::to_string(at.x) + "," + std::to_string(at.y) + "," + std::to_string(at.z) + "]";
  };
  Run& run = *warp.run;
  run.outcome.detail +=
      text(1) + ":" + std::to_string(argument(warp, call, 2, lane)) + ": " + text(3) +
      ": block: " + listed(run.launch.grid.coordinates_of(warp.block->index)) +
      ", thread: " + listed(run.launch.block.coordinates_of(warp.index * warp_size + lane)) + " Assertion `" +
      text(0) + "` failed.\n";
  run.outcome.ending = Ending::assertion_failed;
  return 0;
}

std::size_t heap_cost(std::size_t size) { return aligned_up(size, 16) + 16; }

std::uint64_t device_malloc(Warp& warp, const BasicBlock& call, unsigned lane) {
  Run& run = *warp.run;
  run.require_order();
  const std::size_t size = argument(warp, call, 0, lane);
  run.extra_cost += 32;
  if (size > run.limits.heap_bytes || run.device.heap_bytes + heap_cost(size) > run.limits.heap_bytes)
    return 0;
  const Allocation* allocation = run.memory.allocate(MemoryKind::heap, size);
  if (allocation == nullptr) return 0;
  run.device.heap_bytes += heap_cost(size);
  return allocation->address;
}

std::uint64_t device_free(Warp& warp, const BasicBlock& call, unsigned lane) {
  Run& run = *warp.run;
  const Address address = argument(warp, call, 0, lane);
  if (address == 0) return 0;
  run.require_order();
  const Allocation* allocation = run.memory.find(address);
  if (allocation == nullptr || allocation->kind != MemoryKind::heap || !run.memory.free(address)) {
    end_launch(warp, call.last, lane, Ending::bad_free, "");
  }
  run.device.heap_bytes -= heap_cost(allocation->size);
  run.recent_windows = {};
  return 0;
}

std::uint64_t call_service(Warp& warp, const BasicBlock& call, unsigned lane) {
  Run& run = *warp.run;
  run.require_order();
  if (call.call.callee == nullptr || run.launch.services == nullptr)
    end_launch(warp, call.last, lane, Ending::unsupported, "the device runtime");
  const std::string& name = call.call.callee->name;
  ServiceCall request{.name = std::string_view(name).substr(service_prefix.size()),
                      .thread = (warp.block->index * warp_size + warp.index) * warp_size + lane,
                      .where = *warp.line_of(call.last)};
  for (unsigned i = 0; i < request.arguments.size(); ++i)
    request.arguments[i] = argument(warp, call, i, lane);
  const std::optional<std::uint64_t> result = run.launch.services->serve(request);
  if (!result) end_launch(warp, call.last, lane, Ending::unsupported, "the external function " + name);
  // Endless launches from a kernel must meet the budget as soon as an endless loop does.
  run.extra_cost += 128;
  run.recent_windows = {};
  return *result;
}

// The handle is the address of the value.
std::uint64_t set_conditional(Warp& warp, const BasicBlock& call, unsigned lane) {
  const Address handle = argument(warp, call, 0, lane);
  const auto value = static_cast<std::uint32_t>(argument(warp, call, 1, lane));
  const AccessForm form{.space = Space::global, .element_size = sizeof value};
  require_legal(warp, call.last, form, AccessKind::store, handle, lane);
  const std::span<std::byte> place = reach(warp, Space::global, handle, lane);
  std::memcpy(place.data(), &value, std::min(place.size(), sizeof value));
  return 0;
}

}  // namespace

Builtin builtin_named(std::string_view name) {
  if (name == "vprintf") return device_printf;
  if (name == "__assertfail") return device_assert;
  if (name.starts_with(service_prefix)) return call_service;
  if (name == "cudaGraphSetConditional") return set_conditional;
  if (name == "malloc") return device_malloc;
  return name == "free" ? device_free : nullptr;
}

}  // namespace cugrade::emulator
