#include "device/guest.hpp"

#include "device/end_call.hpp"

namespace cugrade::device {

void Guest::send(const protocol::ToGuest& message) {
  if (pipe_ != nullptr) pipe_->send(protocol::encode(message));
}

void Guest::send_and_wait(const protocol::ToGuest& message) {
  if (pipe_ == nullptr) return;
  send(message);
  const protocol::ToDevice answer = receive();
  if (std::holds_alternative<protocol::NeedUnsupported>(answer.body))
    throw Unsupported{.detail = answer.origin.name};
  if (!std::holds_alternative<protocol::Resume>(answer.body))
    throw protocol::Breach("a message is out of turn");
}

void Guest::read_row(void* place, std::size_t size) {
  if (pipe_ == nullptr) throw protocol::HungUp();
  pipe_->read(place, size);
}

void Guest::write_row(const void* bytes, std::size_t size) {
  if (overhear) overhear({static_cast<const char*>(bytes), size});
  if (pipe_ != nullptr) pipe_->write(bytes, size);
}

// It grows only as the bytes arrive, so a size alone costs nothing.
std::string Guest::read_text(protocol::Address address, std::size_t size) {
  send(protocol::MoveBytes{.from = protocol::Box{address}, .size = {size, 1, 1}});
  std::string text;
  while (text.size() < size) {
    const std::size_t count = std::min(size - text.size(), protocol::longest_message);
    text.resize(text.size() + count);
    read_row(&text[text.size() - count], count);
  }
  return text;
}

void Guest::write_pointer(protocol::Address place, protocol::Address value) {
  send(protocol::MoveBytes{.to = protocol::Box{place}, .size = {sizeof value, 1, 1}});
  write_row(&value, sizeof value);
}

void Guest::print(std::string_view text, bool is_error) {
  constexpr std::size_t piece = protocol::longest_message / 2;
  for (std::size_t at = 0; at < text.size(); at += piece)
    send(protocol::Print{std::string(text.substr(at, piece)), is_error});
}

std::vector<protocol::Address> Guest::static_pointers(protocol::Address first, protocol::Address end) {
  send(protocol::ListStaticPointers{first, end});
  std::uint64_t count = 0;
  read_row(&count, sizeof count);
  if (count > protocol::ListStaticPointers::most) throw protocol::Breach("a list is too long");
  std::vector<protocol::Address> pointers(count);
  read_row(pointers.data(), count * sizeof(protocol::Address));
  return pointers;
}

}  // namespace cugrade::device
