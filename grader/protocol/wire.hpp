#pragma once

// The bytes of a message between two processes of one build, as cereal archives. A struct lists its members
// once, in `static auto members(auto& self)`. Decoding trusts nothing: no length can exceed the bytes that
// are there, and an enum with names or a `last` has one of its values.

#include <cereal/cereal.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "score/source_line.hpp"

namespace cugrade::protocol {

template <class Value>
concept Number = std::is_arithmetic_v<Value>;

template <class Value>
concept Record = requires(Value value) {
  Value::members(value);
};

template <class Value>
concept NamedEnum = std::is_enum_v<Value> && requires(Value value) {
  names_of(value);
};

template <class Value>
concept BoundedEnum = std::is_enum_v<Value> && requires {
  Value::last;
};

struct WireWriter : cereal::OutputArchive<WireWriter> {
  WireWriter() : OutputArchive(this) {}

  std::string bytes;
};

struct WireReader : cereal::InputArchive<WireReader> {
  explicit WireReader(std::string_view unread) : InputArchive(this), bytes(unread) {}

  static void require(bool well_formed) {
    if (!well_formed) throw cereal::Exception("the bytes are not such a message");
  }
  void take(void* place, std::size_t size) {
    require(size <= bytes.size());
    bytes.remove_prefix(bytes.copy(static_cast<char*>(place), size));
  }

  std::string_view bytes;
};

// What cereal asks of an archive.

template <Number Value>
void save(WireWriter& writer, const Value& value) {
  writer.bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <Number Value>
void load(WireReader& reader, Value& value) {
  if constexpr (std::is_same_v<Value, bool>) {
    std::uint8_t byte = 0;
    reader.take(&byte, 1);
    WireReader::require(byte <= 1);
    value = byte == 1;
  } else {
    reader.take(&value, sizeof value);
  }
}

template <class Pointer>
void save(WireWriter& writer, const cereal::BinaryData<Pointer>& block) {
  writer.bytes.append(static_cast<const char*>(static_cast<const void*>(block.data)), block.size);
}

template <class Pointer>
void load(WireReader& reader, cereal::BinaryData<Pointer>& block) {
  reader.take(block.data, block.size);
}

template <class Size>
void save(WireWriter& writer, const cereal::SizeTag<Size>& length) {
  writer(length.size);
}

template <class Size>
void load(WireReader& reader, cereal::SizeTag<Size>& length) {
  reader(length.size);
  WireReader::require(length.size <= reader.bytes.size());
}

template <class Archive, class Value>
void serialize(Archive& archive, cereal::NameValuePair<Value>& named) {
  archive(named.value);
}

template <NamedEnum Value>
void epilogue(WireReader& /*reader*/, const Value& value) {
  WireReader::require(static_cast<std::size_t>(value) < names_of(value).size());
}

template <BoundedEnum Value>
void epilogue(WireReader& /*reader*/, const Value& value) {
  WireReader::require(value <= Value::last);
}

// Our own types.

template <class Archive, Record Value>
void serialize(Archive& archive, Value& record) {
  std::apply([&](auto&... member) { (archive(member), ...); }, Value::members(record));
}

template <class Archive>
void serialize(Archive& archive, SourceLine& where) {
  archive(where.file, where.line);
}

}  // namespace cugrade::protocol

CEREAL_SETUP_ARCHIVE_TRAITS(cugrade::protocol::WireReader, cugrade::protocol::WireWriter)

namespace cugrade::protocol {

template <class Message>
std::string to_wire(const Message& message) {
  constexpr std::size_t usual_size = 256;
  WireWriter writer;
  writer.bytes.reserve(usual_size);
  writer(message);
  return std::move(writer.bytes);
}

/// Takes one message off the front of `bytes`. Empty if they do not start with one.
template <class Message>
std::optional<Message> take_from_wire(std::string_view& bytes) try {
  WireReader reader(bytes);
  std::optional<Message> message(std::in_place);
  reader(*message);
  bytes = reader.bytes;
  return message;
} catch (const cereal::Exception&) {
  return std::nullopt;
}

template <class Message>
std::optional<Message> from_wire(std::string_view bytes) {
  std::optional<Message> message = take_from_wire<Message>(bytes);
  if (!bytes.empty()) message.reset();
  return message;
}

}  // namespace cugrade::protocol
