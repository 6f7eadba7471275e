#pragma once

#include <libelf.h>

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace cugrade::toolchain {

struct FunctionSymbol {
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool exported = false;
};

/// A shared library or an object file, read into memory.
class ElfFile {
 public:
  explicit ElfFile(const Path& path);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  Elf* handle() const { return elf_.get(); }
  std::string_view bytes() const { return bytes_; }
  /// A stripped library has only SHT_DYNSYM.
  std::vector<FunctionSymbol> defined_functions(unsigned table = SHT_SYMTAB) const {
    return defined_of_type(STT_FUNC, table);
  }
  std::vector<FunctionSymbol> defined_variables() const { return defined_of_type(STT_OBJECT, SHT_SYMTAB); }
  std::vector<std::string> needed_libraries() const;
  /// The names that it uses and leaves to others to define.
  std::vector<std::string> undefined_symbols() const { return symbols(false); }
  std::vector<std::string> defined_symbols() const { return symbols(true); }
  /// Those of the defined names that other objects can use.
  std::set<std::string> offered_symbols() const;

 private:
  std::vector<FunctionSymbol> defined_of_type(unsigned type, unsigned table) const;
  std::vector<std::string> symbols(bool defined) const;

  std::string bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

}  // namespace cugrade::toolchain
