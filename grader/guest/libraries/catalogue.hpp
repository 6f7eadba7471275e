#pragma once

// Gives each function the name and the signature that a program calls. It is code and not a table, so that a
// program which calls no library has nothing more to relocate.

#include <algorithm>
#include <atomic>
#include <string_view>
#include <type_traits>

#include "guest/libraries/call.hpp"

namespace cugrade::guest::libraries {

using Function = void (*)();

/// A function's symbol, where ? stands for the letter of its type, and ! for that letter in lower case.
template <std::size_t Size>
struct Symbol {
  constexpr Symbol(const char (&given)[Size]) { std::copy_n(given, Size, text); }

  char text[Size]{};
};

/// As a program writes it.
std::string written(const char* symbol, Type type);

/// Where cuBLAS's oldest functions, which return no status, leave theirs.
std::atomic<int>& latest_status();

inline int noted(int status) {
  if (status != 0) latest_status() = status;
  return status;
}

template <const Library& library, Symbol symbol, Type type, auto function>
struct Entry;

template <const Library& library, Symbol symbol, Type type, class Result, class... Arguments,
          Result (*function)(const Call&, Arguments...)>
struct Entry<library, symbol, type, function> {
  using Returned = std::conditional_t<std::is_void_v<Result>, int, Result>;

  static Returned enter(Arguments... arguments) try {
    const Call call{written(symbol.text, type), library, type};
    if constexpr (std::is_void_v<Result>) {
      function(call, arguments...);
      return noted(call.outcome);
    } else {
      const Result result = function(call, arguments...);
      noted(call.outcome);
      return result;
    }
  } catch (const Failure& failure) {
    noted(failure.status);
    return std::is_void_v<Result> ? failure.status : 0;
  }
};

class Search {
 public:
  explicit Search(std::string_view wanted) : wanted_(wanted) {}

  /// `function` takes a Call and then the program's arguments. If it returns nothing, the program gets a
  /// status.
  template <const Library& library, Symbol symbol, auto function, Type type = Type::f32, Type... more_types>
  void offer() {
    consider(symbol.text, type, reinterpret_cast<Function>(&Entry<library, symbol, type, function>::enter));
    if constexpr (sizeof...(more_types) > 0) offer<library, symbol, function, more_types...>();
  }

  Function found() const { return found_; }

 private:
  void consider(const char* symbol, Type type, Function function);

  std::string_view wanted_;
  Function found_ = nullptr;
};

void offer_blas_basics(Search& search);
void offer_blas_vectors(Search& search);
void offer_blas_matrices(Search& search);
void offer_blas_products(Search& search);
void offer_legacy_blas(Search& search);
void offer_fft(Search& search);
void offer_random(Search& search);
void offer_sparse(Search& search);

}  // namespace cugrade::guest::libraries
