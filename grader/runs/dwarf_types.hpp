#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <string>
#include <unordered_map>

#include "runs/dwarf_functions.hpp"

namespace cugrade::runs {

// The file is the compiler's work on untrusted text, so no chain in it is followed for ever.
constexpr int deepest_nesting = 16;

inline std::string name_of_entry(Dwarf_Die& entry) {
  const char* name = dwarf_diename(&entry);
  return name == nullptr ? "" : name;
}

void for_each_child(Dwarf_Die& parent, auto visit) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return;
  do {
    visit(child);
  } while (dwarf_siblingof(&child, &child) == 0);
}

/// Reads each struct and enum once.
class DwarfTypes {
 public:
  /// For a parameter, a field, or a function's result.
  Parameter parameter_from(Dwarf_Die entry, int depth = 0);

 private:
  std::shared_ptr<const TypeDetails> details_of(Dwarf_Die type, int depth);
  void add_field(Dwarf_Die entry, int depth, TypeDetails& details);
  void add_elements(Dwarf_Die array, int depth, TypeDetails& details);

  std::unordered_map<Dwarf_Off, std::shared_ptr<const TypeDetails>> known_;
};

}  // namespace cugrade::runs
