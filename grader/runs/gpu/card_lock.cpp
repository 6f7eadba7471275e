#include "runs/gpu/card_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "support/digest.hpp"

namespace cugrade::runs {
namespace {

using namespace std::chrono_literals;

constexpr auto silence_of_a_suspended_holder = 3s;
constexpr auto longest_wait_for_a_turn = 60s;

Descriptor open_for_everyone(const Path& path) {
  // In a sticky folder, O_CREAT can be refused for another user's file even though it exists.
  constexpr int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  Descriptor created(open(path.c_str(), flags | O_CREAT | O_EXCL, 0666));
  if (!created) return Descriptor(open(path.c_str(), flags));
  fchmod(created.get(), 0666);
  return created;
}

bool holder_is_at_work(int file) {
  struct stat status {};
  if (fstat(file, &status) != 0) return false;
  const auto touched = std::chrono::system_clock::from_time_t(status.st_mtime) + 1s;
  return std::chrono::system_clock::now() - touched < silence_of_a_suspended_holder;
}

}  // namespace

CardLock::CardLock(const std::string& card_uuid, Need need, const Path& folder)
    : file_(open_for_everyone(folder / ("cugrade-card-" + Digest().add(card_uuid).hex() + ".lock"))) {
  const auto start = std::chrono::steady_clock::now();
  while (flock(file_.get(), (need == Need::timing ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0) {
    contended_ = true;
    const auto waited = std::chrono::steady_clock::now() - start;
    // A new holder needs a moment for its first touch.
    if (errno != EWOULDBLOCK || waited > longest_wait_for_a_turn) return;
    if (waited > 20ms && !holder_is_at_work(file_.get())) return;
    std::this_thread::sleep_for(2ms);
  }
  held_ = need == Need::timing;
  if (!held_) file_ = Descriptor();
  keep_alive();
}

void CardLock::keep_alive() const {
  if (held_) futimens(file_.get(), nullptr);
}

}  // namespace cugrade::runs
