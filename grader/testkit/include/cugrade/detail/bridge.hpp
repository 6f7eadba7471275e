#pragma once

// What the templates of <cugrade/test.hpp> hand to the prebuilt test host, so that a test file compiles
// quickly.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

namespace cugrade {

/// A value is close enough if it is within `absolute + relative * |expected|`.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  /// From `tolerance_for_sum`. Unless the two above are changed, the matcher fits them to the data.
  struct {
    std::size_t terms = 0;
    double magnitude = 0;
    double epsilon = 0;
  } sum = {};
};

/// Like dim3.
struct Dim {
  Dim(std::size_t across, std::size_t down = 1, std::size_t deep = 1) : x(across), y(down), z(deep) {}
  template <class... Sizes>
  requires(std::is_integral_v<Sizes>&&...) Dim(Sizes... sizes) : Dim(static_cast<std::size_t>(sizes)...) {}

  std::size_t x, y, z;
};

/// What goes between <<< and >>>.
struct LaunchShape {
  Dim grid;
  Dim block;
  std::size_t shared_bytes = 0;
};

/// An address in the student's process, which one call gives and later ones take. It starts as null.
struct Pointer {
  std::uint64_t address = 0;
};

namespace detail {

struct TypeFacts {
  const char* mangled_name;
  std::size_t size;
  bool is_integer;
  bool is_signed;
  bool is_floating;
  bool is_pointer = false;
};

template <class Type>
TypeFacts facts_of() {
  if constexpr (std::is_void_v<Type>) {
    return {typeid(void).name(), 0, false, false, false};
  } else if constexpr (std::is_same_v<Type, Pointer>) {
    return {typeid(void*).name(), sizeof(Type), false, false, false, true};
  } else if constexpr (std::is_enum_v<Type>) {
    TypeFacts facts = facts_of<std::underlying_type_t<Type>>();
    facts.mangled_name = typeid(Type).name();
    return facts;
  } else {
    static_assert(std::is_trivially_copyable_v<Type> && !std::is_pointer_v<Type> && !std::is_array_v<Type>,
                  "only numbers, plain structs and cugrade buffers can reach the student's code");
    return {typeid(Type).name(), sizeof(Type), std::is_integral_v<Type>, std::is_signed_v<Type>,
            std::is_floating_point_v<Type>};
  }
}

enum class Role { value, input, output, in_out, uploaded };

enum class Form { plain, enumerator, place_in_buffer, pointers, fields };

struct Elements {
  TypeFacts type;
  const void* data = nullptr;
  std::size_t count = 0;
  /// Above 0 for a matrix.
  std::size_t columns = 0;
  Role role = Role::value;
  bool on_device = false;
  bool fixed = false;
  /// Like a caller's local variable, it is on the host even where the call's buffers are not.
  bool is_callers_own = false;
  Form form = Form::plain;
  std::vector<Elements> parts = {};
  std::size_t index = 0;
  /// Of `data`, if that was a temporary.
  std::shared_ptr<const void> owner = nullptr;
};

Elements place_in(Elements buffer, std::size_t index);

Tolerance tolerance_for_sum(std::size_t terms, double magnitude, double epsilon);

void fill_uniformly(const Elements& elements, double low, double high);

/// With a shape, launches a kernel. Writes the outputs and the result. Does not return if the call goes
/// wrong.
void invoke(const std::string& name, const LaunchShape* shape, bool all_on_device,
            std::initializer_list<Elements> arguments, const Elements& result);

void read_at(const Pointer& pointer, const Elements& output);

/// Compares as numbers of type `field` where the elements are structs. With `indices`, `expected` holds only
/// the elements at those.
bool compare(const Elements& actual, const Elements& expected, const TypeFacts* field,
             const Tolerance* tolerance, const std::size_t* indices, std::ostream* explanation);

bool compare_lines(const std::string& actual, const std::string& expected, const Tolerance& tolerance,
                   std::ostream* explanation);

void describe(const Elements& elements, std::ostream* stream);

}  // namespace detail
}  // namespace cugrade
