#include "guest/libraries/catalogue.hpp"

#include "guest/cudart/connection.hpp"

namespace cugrade::guest::libraries {
namespace {

char filled_in(char letter, Type type) {
  if (letter != '?' && letter != '!') return letter;
  return (letter == '?' ? "---H-SDCZ" : "---h-sdcz")[static_cast<std::size_t>(type)];
}

}  // namespace

std::string written(const char* symbol, Type type) {
  std::string name = symbol;
  for (char& letter : name) letter = filled_in(letter, type);
  if (name.ends_with("_v2")) name.resize(name.size() - 3);
  return name;
}

std::atomic<int>& latest_status() {
  static std::atomic<int> status = 0;
  return status;
}

void Search::consider(const char* symbol, Type type, Function function) {
  const auto fits = [&](char offered, char wanted) { return filled_in(offered, type) == wanted; };
  if (std::ranges::equal(std::string_view(symbol), wanted_, fits)) found_ = function;
}

}  // namespace cugrade::guest::libraries

/// For the guards of toolchain/binary_libraries.cpp, as a program loads. Null unless the function is
/// emulated.
extern "C" [[gnu::visibility("default")]] cugrade::guest::libraries::Function cugrade_library_function(
    const char* symbol) {
  using namespace cugrade::guest::libraries;
  // A program with no device code has not made itself known.
  cugrade::guest::set_submission(symbol);
  Search search(symbol);
  offer_blas_basics(search);
  offer_blas_vectors(search);
  offer_blas_matrices(search);
  offer_blas_products(search);
  offer_legacy_blas(search);
  offer_fft(search);
  offer_random(search);
  offer_sparse(search);
  return search.found();
}
