#pragma once

#include <string>

#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace cugrade::runs {

/// A turn to time something on a card, alone among all users' cugrade processes on the machine.
///
/// It is a courtesy, not a guarantee. The holder keeps touching the lock file, and others stop waiting once
/// it does not, so a suspended process blocks nobody. Whoever goes ahead without the lock finds any
/// disturbance in the noise of its measurements.
class CardLock {
 public:
  enum class Need {
    /// Waits for the lock, and holds it.
    timing,
    /// Only waits until nobody is timing.
    testing,
  };

  CardLock(const std::string& card_uuid, Need need, const Path& folder = "/tmp");

  /// Tells those who wait that the holder is at work.
  void keep_alive() const;
  bool is_held() const { return held_; }
  /// Whether another process was timing when this one came.
  bool was_contended() const { return contended_; }

 private:
  Descriptor file_;
  bool held_ = false;
  bool contended_ = false;
};

}  // namespace cugrade::runs
