#include "runs/transfer_log.hpp"

#include <fcntl.h>

#include <algorithm>
#include <span>

#include "protocol/transfers.hpp"

namespace cugrade::runs {

Transfer Transfer::part(std::uint64_t at, std::uint64_t bytes) const {
  Transfer result = *this;
  result.host += at;
  result.device += at;
  result.content = content.substr(at, bytes);
  if (at > 0) result.cut_at = at;
  return result;
}

TransferLog::TransferLog() : file_(memory_file()) {
  seal_at_size(file_, sizeof(protocol::TransferLog), F_SEAL_SEAL);
  contents_ = Mapping(sizeof(protocol::TransferLog), PROT_READ, MAP_SHARED | MAP_NORESERVE, file_.get());
}

Transfers TransferLog::read() const {
  using Log = protocol::TransferLog;
  // No process has an address as high, so sums of them cannot overflow.
  constexpr std::uint64_t beyond_any_address = 1ULL << 62;
  const Log& log = *reinterpret_cast<const Log*>(contents_.data());
  Transfers transfers{.is_whole = log.is_full == 0, .launches = log.launches};
  std::uint64_t uploads = 0, downloads = 0;
  for (const Log::Entry entry : std::span(log.entries, std::min<std::size_t>(log.count, Log::most_entries))) {
    const std::uint64_t number = entry.is_upload != 0 ? uploads++ : downloads++;
    if (entry.has_content == 0 || entry.is_withdrawn != 0 || entry.bytes == 0 ||
        entry.bytes > Log::most_bytes || entry.content_at > Log::most_bytes - entry.bytes ||
        std::max(entry.host, entry.device) >= beyond_any_address)
      continue;
    (entry.is_upload != 0 ? transfers.uploads : transfers.downloads)
        .push_back({entry.host,
                    entry.device,
                    {log.contents + entry.content_at, entry.bytes},
                    number,
                    entry.route,
                    entry.room,
                    entry.repeats_data != 0,
                    entry.was_cleared != 0,
                    entry.name,
                    entry.first_launch_of_last_kernel});
  }
  return transfers;
}

}  // namespace cugrade::runs
