#include "runs/dwarf_functions.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

#include <memory>
#include <unordered_map>

#include "runs/dwarf_types.hpp"
#include "support/descriptor.hpp"
#include "support/errors.hpp"

namespace cugrade::runs {
namespace {

/// A definition stands at the top of its unit, and points back to the declaration in its namespace or class.
Dwarf_Off declaration_of(Dwarf_Die entry) {
  Dwarf_Attribute attribute;
  for (const unsigned link : {DW_AT_abstract_origin, DW_AT_specification}) {
    if (dwarf_attr(&entry, link, &attribute) != nullptr) dwarf_formref_die(&attribute, &entry);
  }
  return dwarf_dieoffset(&entry);
}

struct Collector {
  std::vector<Function> functions;
  std::unordered_map<Dwarf_Off, std::string> scopes_of_declarations;
  DwarfTypes types;
  bool saw_types = false;

  void collect(Dwarf_Die& parent, const std::string& scope, int depth) {
    for_each_child(parent, [&](Dwarf_Die& entry) {
      const int tag = dwarf_tag(&entry);
      saw_types = saw_types || tag == DW_TAG_base_type;
      if (tag == DW_TAG_namespace && depth < deepest_nesting) {
        const std::string name = name_of_entry(entry);
        collect(entry, name.empty() ? scope : scope + name + "::", depth + 1);
      }
      if (tag == DW_TAG_subprogram) add(entry, scope);
    });
  }

  void add(Dwarf_Die& entry, const std::string& scope) {
    scopes_of_declarations[dwarf_dieoffset(&entry)] = scope;
    Dwarf_Addr address = 0;
    if (dwarf_lowpc(&entry, &address) != 0 || address == 0) return;
    Function function{name_of_entry(entry), address, types.parameter_from(entry)};
    for_each_child(entry, [&](Dwarf_Die& child) {
      if (dwarf_tag(&child) == DW_TAG_formal_parameter)
        function.parameters.push_back(types.parameter_from(child));
    });
    function.scope = scopes_of_declarations.try_emplace(declaration_of(entry), "a class").first->second;
    functions.push_back(std::move(function));
  }
};

}  // namespace

std::vector<Function> functions_in(const Path& library) {
  const Descriptor file(checked(open(library.c_str(), O_RDONLY | O_CLOEXEC), "read " + library.string()));
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin(file.get(), DWARF_C_READ), dwarf_end);
  Collector collector;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  while (dwarf && dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0) {
    collector.collect(root, "", 0);
  }
  if (!collector.saw_types) throw GraderError("the submission was built without debugging information");
  return std::move(collector.functions);
}

}  // namespace cugrade::runs
