#pragma once

// The link between a guest and its emulated device: one memory file, which starts with a ring of bytes for
// each direction. The rest of it holds the pages that both processes map.
//
// The guest can write all of the file at any time. So each end keeps its own positions to itself, checks the
// other's, and copies bytes out before it looks at them.

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/descriptor.hpp"
#include "support/mapping.hpp"

namespace cugrade::protocol {

/// In both processes.
constexpr int link_descriptor = 3;
constexpr std::uint64_t first_shared_offset = 1 << 20;
constexpr std::size_t longest_message = 1 << 20;

/// The other end did what the protocol does not allow.
struct Breach : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The other end's process has ended.
struct HungUp {
  /// With status 0.
  bool succeeded = false;
};

/// Bytes in both directions. Each call waits until it is done, or throws Breach or HungUp.
class Pipe {
 public:
  virtual ~Pipe() = default;

  virtual void read(void* place, std::size_t size) = 0;
  /// The other end may sleep on until this one waits for it, so what needs no answer travels in batches.
  virtual void write(const void* bytes, std::size_t size) = 0;

  void send(std::string_view message);
  /// Valid until the next call.
  std::string_view receive();

 private:
  std::string sent_;
  std::string received_;
};

Descriptor make_link_file();

class Link : public Pipe {
 public:
  enum class End { guest, device };

  /// Throws GraderError if the file is not a link's.
  Link(int file, End end);

  void read(void* place, std::size_t size) override;
  void write(const void* bytes, std::size_t size) override;

  /// From now on, waiting throws HungUp. A signal handler may call this.
  void hang_up(bool succeeded = false);

  /// How long this end has slept while it waited.
  std::chrono::nanoseconds slept() const { return std::chrono::nanoseconds(slept_nanoseconds_); }

 private:
  struct Side;

  std::size_t unread() const;
  std::size_t room() const;
  std::size_t await(std::size_t (Link::*amount)() const);
  std::size_t spin_for(std::size_t (Link::*amount)() const);

  Mapping mapping_;
  Side* ours_ = nullptr;
  Side* theirs_ = nullptr;
  std::uint64_t read_ = 0;
  std::uint64_t written_ = 0;
  /// What is left of each amount since the last look at the other end's position, which is a cache miss.
  std::size_t known_unread_ = 0;
  std::size_t known_room_ = 0;
  unsigned waits_between_spins_ = 0;
  unsigned waits_until_spin_ = 0;
  std::atomic<bool> has_hung_up_ = false;
  std::atomic<bool> has_succeeded_ = false;
  std::atomic<std::int64_t> slept_nanoseconds_ = 0;
};

}  // namespace cugrade::protocol
