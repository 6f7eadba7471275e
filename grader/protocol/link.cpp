#include "protocol/link.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace cugrade::protocol {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view link_mark = "cugrade link";
constexpr std::size_t sides_offset = 64;
constexpr std::size_t ring_bytes = 256 << 10;
// So that one end can empty a long copy while the other fills it.
constexpr std::size_t longest_stride = 32 << 10;
// Long enough for a sleeping peer to wake and answer.
constexpr std::chrono::microseconds longest_spin(60);
constexpr unsigned most_waits_between_spins = 255;

void futex(std::atomic<std::uint32_t>& word, int operation) {
  syscall(SYS_futex, &word, operation, 1, nullptr, nullptr, 0);
}

void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

}  // namespace

/// What one end writes.
struct Link::Side {
  alignas(64) std::atomic<std::uint64_t> written;
  alignas(64) std::atomic<std::uint64_t> read;
  alignas(64) std::atomic<std::uint32_t> is_asleep;
  alignas(64) char ring[ring_bytes];
};

void Pipe::send(std::string_view message) {
  const auto size = static_cast<std::uint32_t>(message.size());
  // In one piece, since the other end is watching our position.
  sent_.assign(reinterpret_cast<const char*>(&size), sizeof size).append(message);
  write(sent_.data(), sent_.size());
}

std::string_view Pipe::receive() {
  std::uint32_t size = 0;
  read(&size, sizeof size);
  if (size > longest_message) throw Breach("a message is too long");
  received_.resize(size);
  read(received_.data(), size);
  return received_;
}

Descriptor make_link_file() {
  // Only pages in use take memory, but the size counts against `ulimit -f`.
  constexpr rlim_t more_than_any_host_has = rlim_t{1} << 40;
  rlimit file_size{};
  checked(getrlimit(RLIMIT_FSIZE, &file_size), "read a limit");
  file_size.rlim_cur = file_size.rlim_max;
  checked(setrlimit(RLIMIT_FSIZE, &file_size), "raise a limit");
  Descriptor file = memory_file(link_mark);
  seal_at_size(file, std::min(more_than_any_host_has, file_size.rlim_max), F_SEAL_SEAL);
  return file;
}

Link::Link(int file, End end) {
  static_assert(sides_offset + 2 * sizeof(Side) <= first_shared_offset);
  if (read_from_start(file, link_mark.size()) != link_mark) throw GraderError("the descriptor is not a link");
  mapping_ = Mapping(first_shared_offset, PROT_READ | PROT_WRITE, MAP_SHARED, file);
  auto* const sides = reinterpret_cast<Side*>(mapping_.data() + sides_offset);
  ours_ = &sides[end == End::guest ? 0 : 1];
  theirs_ = &sides[end == End::guest ? 1 : 0];
}

std::size_t Link::unread() const {
  const std::uint64_t bytes = theirs_->written - read_;
  if (bytes > ring_bytes || std::string_view(mapping_.data(), link_mark.size()) != link_mark)
    throw Breach("the link was overwritten");
  return bytes;
}

std::size_t Link::room() const {
  const std::uint64_t bytes = written_ - theirs_->read;
  if (bytes > ring_bytes) throw Breach("the link was overwritten");
  return ring_bytes - bytes;
}

// Spinning pays only while the other end has a core. Each spin in vain doubles the waits before the next.
std::size_t Link::spin_for(std::size_t (Link::*amount)() const) {
  if (waits_until_spin_ > 0) {
    --waits_until_spin_;
    return 0;
  }
  for (const auto deadline = Clock::now() + longest_spin; Clock::now() < deadline; relax()) {
    if (const std::size_t bytes = (this->*amount)()) {
      waits_between_spins_ /= 4;
      return bytes;
    }
  }
  waits_until_spin_ = waits_between_spins_;
  waits_between_spins_ = std::min(2 * waits_between_spins_ + 1, most_waits_between_spins);
  return 0;
}

std::size_t Link::await(std::size_t (Link::*amount)() const) {
  std::size_t bytes = (this->*amount)();
  if (bytes > 0) return bytes;
  // Either they see our positions before they sleep, or we see here that they sleep.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (theirs_->is_asleep != 0 && theirs_->is_asleep.exchange(0) != 0) futex(theirs_->is_asleep, FUTEX_WAKE);
  bytes = spin_for(amount);
  if (bytes > 0) return bytes;

  const auto start = Clock::now();
  for (;;) {
    ours_->is_asleep = 1;
    const bool is_last_look = has_hung_up_;
    bytes = (this->*amount)();
    if (bytes > 0) break;
    if (is_last_look) throw HungUp{has_succeeded_};
    futex(ours_->is_asleep, FUTEX_WAIT);
  }
  ours_->is_asleep = 0;
  slept_nanoseconds_ += std::chrono::nanoseconds(Clock::now() - start).count();
  return bytes;
}

void Link::read(void* place, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const std::size_t at = read_ % ring_bytes;
    if (known_unread_ == 0) known_unread_ = await(&Link::unread);
    const std::size_t count = std::min({known_unread_, size - done, ring_bytes - at, longest_stride});
    known_unread_ -= count;
    std::memcpy(static_cast<char*>(place) + done, theirs_->ring + at, count);
    ours_->read.store(read_ += count, std::memory_order_release);
    done += count;
  }
}

void Link::write(const void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const std::size_t at = written_ % ring_bytes;
    if (known_room_ == 0) known_room_ = await(&Link::room);
    const std::size_t count = std::min({known_room_, size - done, ring_bytes - at, longest_stride});
    known_room_ -= count;
    std::memcpy(ours_->ring + at, static_cast<const char*>(bytes) + done, count);
    ours_->written.store(written_ += count, std::memory_order_release);
    done += count;
  }
}

void Link::hang_up(bool succeeded) {
  has_succeeded_ = succeeded;
  has_hung_up_ = true;
  ours_->is_asleep = 0;
}

}  // namespace cugrade::protocol
