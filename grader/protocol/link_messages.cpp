#include "protocol/link_messages.hpp"

#include "protocol/link.hpp"
#include "protocol/wire.hpp"

namespace cugrade::protocol {

std::string encode(const ToDevice& message) { return to_wire(message); }

std::string encode(const ToGuest& message) { return to_wire(message); }

ToDevice decode_for_device(std::string_view bytes) {
  std::optional<ToDevice> message = from_wire<ToDevice>(bytes);
  if (!message || message->origin.name.size() > longest_name || message->origin.stack.size() > deepest_stack)
    throw Breach("a message is malformed");
  const auto* deed = std::get_if<HostDeed>(&message->body);
  if (deed != nullptr && deed->stack.size() > deepest_stack) throw Breach("a message is malformed");
  return std::move(*message);
}

ToGuest decode_for_guest(std::string_view bytes) {
  std::optional<ToGuest> message = from_wire<ToGuest>(bytes);
  if (!message) throw Breach("a message is malformed");
  return std::move(*message);
}

}  // namespace cugrade::protocol
