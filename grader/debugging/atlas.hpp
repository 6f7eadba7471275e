#pragma once

// Says a trail's addresses, values and threads in the student's words.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "debugging/replays.hpp"
#include "toolchain/student_names.hpp"

namespace cugrade::debugging {

struct NamedArray {
  fact::Buffer buffer;
  bool is_shared = false;
  std::uint64_t address = 0;
  /// Of its elements, if they are numbers that the test gave or took.
  protocol::Type type;

  bool holds(const trail::Cell& cell) const {
    return cell.is_shared == is_shared && cell.address >= address &&
           cell.address + cell.size <= address + buffer.size;
  }
};

class Atlas {
 public:
  Atlas(const Bench& bench, const Replays& replays);

  /// Of one of the test's calls or launches.
  std::vector<std::string> parameter_names(const runs::Exchange& exchange) const;
  /// The buffers that the test's last call got, by their arguments. Some are on the host.
  const std::map<std::size_t, NamedArray>& arguments() const { return arguments_; }

  /// All that a kernel could reach, as it calls them.
  const std::vector<NamedArray>& arrays_of(std::uint32_t launch) const;
  /// The one that holds the cell, or that it most likely ran off. Null if there is none.
  const NamedArray* array_at(const trail::Cell& cell, std::uint32_t launch) const;
  bool is_known_to_the_device(std::uint64_t address) const;

  std::string name_of(const trail::Cell& cell, std::uint32_t launch) const;
  /// A number, or "garbage".
  std::string text_of(const trail::Value& value, std::uint32_t launch) const;
  /// What an atomic was given.
  std::string operand_of(const trail::Access& access) const;
  /// "in[3] = 4 and in[4] = 5"; empty if no read is known to have gone into it.
  std::string sources_of(const trail::Access& access) const;
  fact::Thread thread_of(const trail::BlockOfLaunch& block, std::uint32_t thread) const;
  std::string thread_name(const trail::Access& access) const;
  /// The innermost line in the files that the student hands in, or else in any.
  SourceLine line_of(const protocol::HostStack& stack) const;

 private:
  NamedArray named(NamedArray array) const;
  const NamedArray* argument_behind(std::uint64_t address) const;

  const Bench& bench_;
  const trail::Trail& outline_;
  toolchain::StudentNames names_;
  std::map<std::size_t, NamedArray> arguments_;
  mutable std::map<std::uint32_t, std::vector<NamedArray>> arrays_;
};

std::string name_in(const NamedArray& array, const trail::Cell& cell);
/// Only those that the shape uses.
fact::Coordinates coordinates_of(std::uint64_t index, const protocol::Extent& shape);
/// "line 7", or "the toolkit's code".
std::string line_name(const SourceLine& where);

}  // namespace cugrade::debugging
