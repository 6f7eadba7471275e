#include "checkers/shared_aliases.hpp"

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

void SharedAliasChecker::launch_started(const Kernel& kernel, const Launch& launch) {
  constexpr std::size_t most_watched_accesses = 10'000;
  loss_.reset();
  accesses_left_ = flow_.study().extern_arrays.size() > 1 ? most_watched_accesses : 0;
  if (!is_watching()) return;
  start_ = kernel.dynamic_shared_address;
  bytes_.assign(launch.dynamic_shared_bytes, {});
  arrays_read_.reset();
}

void SharedAliasChecker::accessed(const MemoryAccess& access, Lanes lanes) {
  if (access.space != Space::shared || access.actor.block != 0) return;
  --accesses_left_;
  const std::uint8_t array = flow_.study().arrays[access.actor.instruction].extern_array;
  for (const unsigned lane : each_lane(lanes)) {
    const Address offset = access.addresses[lane] - start_;
    if (offset >= bytes_.size()) continue;
    for (Byte& byte : std::span(bytes_).subspan(offset, access.size)) {
      if (access.kind != AccessKind::store) load(byte, array, access.actor.line);
      if (access.kind != AccessKind::load) store(byte, array, access.actor.line);
    }
  }
}

void SharedAliasChecker::load(Byte& byte, std::uint8_t array, const SourceLine* line) {
  arrays_read_.set(array);
  byte.is_unread = false;
  if (array != 0 && byte.lost_by == array && !loss_) loss_ = Loss{byte, line};
}

void SharedAliasChecker::store(Byte& byte, std::uint8_t array, const SourceLine* line) {
  if (array != byte.stored_through) {
    byte.lost_by = array != 0 && byte.is_unread ? byte.stored_through : 0;
    byte.lost_at = line;
  }
  byte.stored_through = array;
  byte.is_unread = true;
}

void SharedAliasChecker::launch_ended() {
  if (!loss_ || !arrays_read_[loss_->byte.stored_through]) return;
  const auto& [byte, read_at] = *loss_;
  casebook_.note_aliased_arrays();
  if (!casebook_.is_first(FindingKind::race, byte.lost_at)) return;
  const auto name = [this](std::uint8_t array) {
    return plain_variable_name(flow_.study().extern_arrays[array - 1]);
  };
  casebook_.add({FindingKind::race, *byte.lost_at,
                 fact::SharedAlias{name(byte.lost_by), name(byte.stored_through), *read_at}});
}

}  // namespace cugrade::emulator
