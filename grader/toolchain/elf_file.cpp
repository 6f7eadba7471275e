#include "toolchain/elf_file.hpp"

#include <gelf.h>

#include "support/errors.hpp"

namespace cugrade::toolchain {
namespace {

Elf* open_elf(std::string& bytes) {
  [[maybe_unused]] static const unsigned started = elf_version(EV_CURRENT);
  return elf_memory(bytes.data(), bytes.size());
}

/// Calls `visit(data, index of its string table)` for each section of the type.
template <class Visit>
void for_sections(Elf* elf, GElf_Word type, const Visit& visit) {
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
       section = elf_nextscn(elf, section)) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) != nullptr && header.sh_type == type) {
      visit(elf_getdata(section, nullptr), header.sh_link);
    }
  }
}

template <class Visit>
void for_symbols(Elf* elf, GElf_Word table, const Visit& visit) {
  for_sections(elf, table, [&](Elf_Data* data, std::size_t strings) {
    GElf_Sym symbol{};
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      if (const char* name = elf_strptr(elf, strings, symbol.st_name)) visit(name, symbol);
    }
  });
}

}  // namespace

ElfFile::ElfFile(const Path& path) : bytes_(read_file(path)), elf_(open_elf(bytes_), elf_end) {
  if (elf_kind(handle()) != ELF_K_ELF) throw GraderError(path.string() + " is not a shared library");
}

std::vector<FunctionSymbol> ElfFile::defined_of_type(unsigned type, unsigned table) const {
  std::vector<FunctionSymbol> found;
  for_symbols(handle(), table, [&](const char* name, const GElf_Sym& symbol) {
    if (GELF_ST_TYPE(symbol.st_info) != type || symbol.st_shndx == SHN_UNDEF) return;
    const bool exported =
        GELF_ST_BIND(symbol.st_info) != STB_LOCAL && GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
    found.push_back({name, symbol.st_value, symbol.st_size, exported});
  });
  return found;
}

std::vector<std::string> ElfFile::symbols(bool defined) const {
  std::vector<std::string> names;
  for_symbols(handle(), SHT_SYMTAB, [&](std::string_view name, const GElf_Sym& symbol) {
    if ((symbol.st_shndx != SHN_UNDEF) == defined) names.emplace_back(name.substr(0, name.find('@')));
  });
  return names;
}

std::set<std::string> ElfFile::offered_symbols() const {
  std::set<std::string> names;
  for_symbols(handle(), SHT_SYMTAB, [&](const char* name, const GElf_Sym& symbol) {
    if (symbol.st_shndx != SHN_UNDEF && GELF_ST_BIND(symbol.st_info) != STB_LOCAL) names.insert(name);
  });
  return names;
}

std::vector<std::string> ElfFile::needed_libraries() const {
  std::vector<std::string> libraries;
  for_sections(handle(), SHT_DYNAMIC, [&](Elf_Data* data, std::size_t strings) {
    GElf_Dyn entry{};
    for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr; ++i) {
      const char* name = entry.d_tag == DT_NEEDED ? elf_strptr(handle(), strings, entry.d_un.d_val) : nullptr;
      if (name != nullptr) libraries.emplace_back(name);
    }
  });
  return libraries;
}

}  // namespace cugrade::toolchain
