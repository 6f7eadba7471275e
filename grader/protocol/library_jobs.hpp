#pragma once

// The work that the libraries give the device. Some hundreds of functions come down to a few routines, since
// an Array describes any vector, matrix or box, transposed or not.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <variant>

namespace cugrade::protocol::library {

enum class Type : std::uint8_t { i8, i32, i64, f16, bf16, f32, f64, c32, c64, last = c64 };

constexpr std::size_t size_of(Type type) {
  constexpr std::size_t sizes[] = {1, 4, 8, 2, 2, 4, 8, 8, 16};
  return sizes[static_cast<std::size_t>(type)];
}

constexpr bool is_complex(Type type) { return type == Type::c32 || type == Type::c64; }

constexpr Type real_type_of(Type type) {
  if (!is_complex(type)) return type;
  return type == Type::c32 ? Type::f32 : Type::f64;
}

/// The most that a routine holds of one array, as doubles. Sums and reductions go piece by piece.
constexpr std::uint64_t most_held_bytes = 256 << 20;

struct Array {
  enum class Part : std::uint8_t { all, lower, upper, last = upper };
  /// What stands for the rest of a matrix of which one triangle is stored.
  enum class Form : std::uint8_t { triangular, unit_triangular, symmetric, hermitian, last = hermitian };

  /// The argument, as the library's manual names it.
  std::string name;
  std::uint64_t address = 0;
  Type type = Type::f32;
  /// Rows, columns and layers.
  std::array<std::uint64_t, 3> extents{1, 1, 1};
  // These three count elements.
  std::array<std::int64_t, 3> steps{1, 0, 0};
  std::int64_t start = 0;
  std::int64_t batch_step = 0;
  /// `address` is that of a pointer to each member of the batch.
  bool is_list = false;
  Part part = Part::all;
  Form form = Form::triangular;
  bool is_conjugated = false;
  /// Of a scalar that the host gave, in place of an address.
  std::string bytes;

  std::uint64_t rows() const { return extents[0]; }
  std::uint64_t columns() const { return extents[1]; }

  Array transposed(bool conjugates = false) const {
    Array other = *this;
    std::swap(other.extents[0], other.extents[1]);
    std::swap(other.steps[0], other.steps[1]);
    if (part != Part::all) other.part = part == Part::lower ? Part::upper : Part::lower;
    other.is_conjugated ^= conjugates;
    return other;
  }

  static auto members(auto& self) {
    return std::tie(self.name, self.address, self.type, self.extents, self.steps, self.start, self.batch_step,
                    self.is_list, self.part, self.form, self.is_conjugated, self.bytes);
  }
};

/// In the routines below, an array that a scalar of 0 multiplies is not read.
struct Terms {
  Array alpha;
  Array a;
  Array beta;
  Array b;
  Array c;

  static auto members(auto& self) { return std::tie(self.alpha, self.a, self.beta, self.b, self.c); }
};

/// c = alpha a + beta b
struct Sum {
  Terms terms;
  /// `a` is read even if alpha is 0.
  bool always_reads = false;

  static auto members(auto& self) { return std::tie(self.terms, self.always_reads); }
};

/// c = alpha a b + beta c
struct Product {
  Terms terms;
  /// The product's transpose is added too, conjugated if `c` is Hermitian.
  bool is_mirrored = false;

  static auto members(auto& self) { return std::tie(self.terms, self.is_mirrored); }
};

/// c = a b, element by element
struct ElementProduct {
  Array a;
  Array b;
  Array c;

  static auto members(auto& self) { return std::tie(self.a, self.b, self.c); }
};

/// With no cosine and sine, it swaps the two.
struct Rotation {
  Array x;
  Array y;
  std::optional<std::array<Array, 2>> cosine_and_sine;

  static auto members(auto& self) { return std::tie(self.x, self.y, self.cosine_and_sine); }
};

struct Reduction {
  /// The last two give a place, counted from 1.
  enum class Kind : std::uint8_t { dot, norm, absolute_sum, largest, smallest, last = smallest };

  Kind kind = Kind::dot;
  Array x;
  Array y;
  Array result;
  /// The call waits, and its reply holds the result.
  bool is_for_the_host = false;

  static auto members(auto& self) {
    return std::tie(self.kind, self.x, self.y, self.result, self.is_for_the_host);
  }
};

/// b = alpha inverse(a) b, where `a` is triangular
struct Solution {
  Array alpha;
  Array a;
  Array b;

  static auto members(auto& self) { return std::tie(self.alpha, self.a, self.b); }
};

/// A square matrix's L and U, and its pivots and `info`, as LAPACK keeps them.
struct Factors {
  Array a;
  std::optional<Array> pivots;
  std::optional<Array> info;

  static auto members(auto& self) { return std::tie(self.a, self.pivots, self.info); }
};

/// Makes them in place.
struct Factoring : Factors {};

/// b = inverse(matrix) b
struct FactoredSolution {
  Factors factors;
  Array b;
  bool is_transposed = false;
  /// The old `b` is taken to be the identity.
  bool inverts = false;

  static auto members(auto& self) { return std::tie(self.factors, self.b, self.is_transposed, self.inverts); }
};

/// An unscaled Fourier transform. Opposite a real array of n rows stands a complex one of n / 2 + 1.
struct Transform {
  Array input;
  Array output;
  bool is_inverse = false;

  static auto members(auto& self) { return std::tie(self.input, self.output, self.is_inverse); }
};

/// c = alpha a b + beta c, where `a` lists the values of a sparse matrix
struct SparseProduct {
  Terms terms;
  /// Where each row starts if `is_compressed`, and else each value's row.
  Array rows;
  Array columns;
  bool is_compressed = true;
  bool is_transposed = false;
  bool counts_from_one = false;

  static auto members(auto& self) {
    return std::tie(self.terms, self.rows, self.columns, self.is_compressed, self.is_transposed,
                    self.counts_from_one);
  }
};

/// Fills a vector with bytes from the guest's own memory, which the device takes during the call.
struct Deposit {
  Array to;
  std::uint64_t from = 0;

  /// Otherwise the guest has not made the bytes.
  bool fits() const { return to.rows() <= 2 * most_held_bytes / size_of(to.type); }
  std::size_t size() const { return to.rows() * size_of(to.type); }

  static auto members(auto& self) { return std::tie(self.to, self.from); }
};

using Routine = std::variant<Sum, Product, ElementProduct, Rotation, Reduction, Solution, Factoring,
                             FactoredSolution, Transform, SparseProduct, Deposit>;

struct Job {
  Routine routine;
  std::uint64_t batch_count = 1;

  static auto members(auto& self) { return std::tie(self.routine, self.batch_count); }
};

}  // namespace cugrade::protocol::library
