#pragma once

// Writes a run's trail: its launches and copies, and the reads and writes that a Focus asks for. It judges
// nothing. It steps warps as the safety checkers do, so the two cannot share a device.

#include <memory>
#include <string>

#include "emulator/observer.hpp"
#include "protocol/trail.hpp"

namespace cugrade::emulator {

class Recorder : public Observer {
 public:
  /// Attach the result before the device's first allocation.
  static std::unique_ptr<Recorder> make(Memory& memory, const protocol::Focus& focus);

  virtual void note_call(const std::vector<Address>& addresses) = 0;
  /// The work that runs from now on was issued here.
  virtual void note_work(fact::Work::Kind kind, const protocol::HostStack& stack) = 0;
  /// A row of a copy or, with no source, of a memset is about to be written.
  virtual void note_row(Address to, std::optional<Address> from, std::size_t size) = 0;
  virtual void name_kernel(const std::string& name) = 0;

  virtual const trail::Trail& trail() const = 0;
};

}  // namespace cugrade::emulator
