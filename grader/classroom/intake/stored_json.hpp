#pragma once

// The JSON of a class folder's files. An empty value is left out, and an absent key keeps its default, so
// keys can be added freely.

#include <chrono>
#include <nlohmann/json.hpp>
#include <optional>

#include "support/names.hpp"

namespace cugrade::classroom::stored {

template <class Value, class = void>
struct Serializer : nlohmann::adl_serializer<Value> {};

using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t, std::uint64_t,
                                  double, std::allocator, Serializer>;

template <class Value>
struct Serializer<std::optional<Value>> {
  static void to_json(Json& json, const std::optional<Value>& value) { json = value ? Json(*value) : Json(); }
  static void from_json(const Json& json, std::optional<Value>& value) { value = json.get<Value>(); }
};

template <class Enum>
struct Serializer<Enum, std::void_t<decltype(names_of(std::declval<Enum>()))>> {
  static void to_json(Json& json, Enum value) { json = std::string(name_of(value)); }
  static void from_json(const Json& json, Enum& value) {
    value = from_name<Enum>(json.get<std::string>()).value();
  }
};

template <>
struct Serializer<std::chrono::seconds> {
  template <class Tree>
  static void to_json(Tree& json, std::chrono::seconds span) {
    json = span.count();
  }
  template <class Tree>
  static void from_json(const Tree& json, std::chrono::seconds& span) {
    span = std::chrono::seconds(json.template get<std::int64_t>());
  }
};

template <>
struct Serializer<std::chrono::sys_seconds> {
  template <class Tree>
  static void to_json(Tree& json, std::chrono::sys_seconds time) {
    json = time.time_since_epoch();
  }
  template <class Tree>
  static void from_json(const Tree& json, std::chrono::sys_seconds& time) {
    time = std::chrono::sys_seconds(json.template get<std::chrono::seconds>());
  }
};

inline void write_key(Json& object, const char* key, Json value) {
  const bool is_empty = value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty();
  if (!is_empty) object[key] = std::move(value);
}

void read_key(const Json& json, const char* key, auto& value) {
  const auto& object = json.get_ref<const Json::object_t&>();
  if (const auto found = object.find(key); found != object.end()) found->second.get_to(value);
}

inline std::string text_of(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cugrade::classroom::stored

#define CUGRADE_WRITE_KEY(key) classroom::stored::write_key(json, #key, value.key);
#define CUGRADE_READ_KEY(key) classroom::stored::read_key(json, #key, value.key);

/// As NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT, which Ubuntu 22.04's version lacks.
#define CUGRADE_STORED_KEYS(Type, ...)                                          \
  inline void to_json(classroom::stored::Json& json, const Type& value) {       \
    json = classroom::stored::Json::object();                                   \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CUGRADE_WRITE_KEY, __VA_ARGS__))   \
  }                                                                             \
  inline void from_json(const classroom::stored::Json& json,                    \
                        Type& value) { /* NOLINT(bugprone-macro-parentheses) */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CUGRADE_READ_KEY, __VA_ARGS__))    \
  }
