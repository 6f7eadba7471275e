#pragma once

// Typed reading of the YAML that instructors write. Every mistake becomes an InputError with the file, the
// line and, for a misspelt word, the nearest valid one.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/files.hpp"
#include "support/names.hpp"

namespace cugrade {

/// One value of a YAML file.
class Field {
 public:
  static Field load(const Path& file);
  static Field parse(const std::string& text, const std::string& file_name);

  std::string text() const;
  /// Finite and not negative.
  double number() const;
  std::size_t count() const;
  bool flag() const;
  /// The index of this word among `names`, in any letter case and with `_` for `-`.
  std::size_t choice(Names names) const;
  /// The items of a list. A lone value is a list of one, and nothing is an empty list.
  std::vector<Field> items() const;
  std::vector<std::pair<Field, Field>> entries() const;
  bool is_mapping() const;

  [[noreturn]] void reject(std::string_view reason) const;

  void read(std::string& into) const { into = text(); }
  void read(double& into) const { into = number(); }
  void read(std::size_t& into) const { into = count(); }
  void read(bool& into) const { into = flag(); }
  template <class Enum>
  requires std::is_enum_v<Enum>
  void read(Enum& into) const { into = static_cast<Enum>(choice(names_of(into))); }
  template <class Value>
  void read(std::optional<Value>& into) const {
    read(into.emplace());
  }
  template <class Item>
  void read(std::vector<Item>& into) const {
    into.clear();
    for (const Field& item : items()) item.read(into.emplace_back());
  }

 private:
  struct Source;
  explicit Field(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  std::shared_ptr<const Source> source_;
};

/// A mapping whose keys are known: ask for each, then call `finish` to refuse the rest.
class Fields {
 public:
  explicit Fields(const Field& mapping);

  std::optional<Field> find(std::string_view key);
  Field require(std::string_view key);
  /// Leaves `into` at its default if the key is absent.
  template <class Value>
  void read(std::string_view key, Value& into) {
    if (const auto field = find(key)) field->read(into);
  }
  /// Refuses a `format` other than this one.
  void expect_format(std::size_t known);
  void finish() const;

  [[noreturn]] void reject(std::string_view reason) const { mapping_.reject(reason); }

 private:
  bool is_known(const Field& key) const;

  Field mapping_;
  std::vector<std::pair<Field, Field>> entries_;
  std::vector<std::string> known_;
};

}  // namespace cugrade
