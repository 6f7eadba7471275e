#include "runs/dwarf_functions.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

#include <memory>
#include <unordered_map>

#include "support/descriptor.hpp"
#include "support/errors.hpp"

namespace cugrade::runs {
namespace {

using protocol::TypeClass;

// The file is the compiler's work on untrusted text, so no chain in it is followed for ever.
constexpr int deepest_nesting = 16;

bool type_of_entry(Dwarf_Die& entry, Dwarf_Die& type) {
  Dwarf_Attribute attribute;
  return dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) != nullptr;
}

std::string name_of_entry(Dwarf_Die& entry) {
  const char* name = dwarf_diename(&entry);
  return name == nullptr ? "" : name;
}

std::string spelling_of_type_of(Dwarf_Die entry, int depth = 0) {
  Dwarf_Die type;
  if (depth > deepest_nesting || !type_of_entry(entry, type)) return "void";
  if (std::string name = name_of_entry(type); !name.empty()) return name;
  std::string inner = spelling_of_type_of(type, depth + 1);
  switch (dwarf_tag(&type)) {
    case DW_TAG_pointer_type:
      return inner + "*";
    case DW_TAG_reference_type:
      return inner + "&";
    case DW_TAG_array_type:
      return inner + "[]";
    case DW_TAG_const_type:
      return inner.ends_with('*') ? inner : "const " + inner;
    default:
      return inner;
  }
}

TypeClass class_of_base_type(Dwarf_Die& type) {
  Dwarf_Attribute attribute;
  Dwarf_Word encoding = 0;
  dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding);
  const int size = dwarf_bytesize(&type);
  if (size != 1 && size != 2 && size != 4 && size != 8) return TypeClass::other;
  if (encoding == DW_ATE_float) return size >= 4 ? TypeClass::floating : TypeClass::other;
  if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char) return TypeClass::signed_integer;
  const bool is_unsigned =
      encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char || encoding == DW_ATE_boolean;
  return is_unsigned ? TypeClass::unsigned_integer : TypeClass::other;
}

/// False for void.
bool plain_type_of_entry(Dwarf_Die entry, Dwarf_Die& type) {
  return type_of_entry(entry, type) && dwarf_peel_type(&type, &type) == 0;
}

Parameter parameter_from(Dwarf_Die entry) {
  Parameter parameter{.spelling = spelling_of_type_of(entry)};
  Dwarf_Die type;
  if (!plain_type_of_entry(entry, type)) return parameter;
  parameter.is_pointer = dwarf_tag(&type) == DW_TAG_pointer_type;
  if (parameter.is_pointer && !plain_type_of_entry(type, type)) return parameter;
  if (dwarf_tag(&type) == DW_TAG_enumeration_type) plain_type_of_entry(type, type);
  const int tag = dwarf_tag(&type);
  const bool is_structure =
      tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
  parameter.type.kind = tag == DW_TAG_base_type ? class_of_base_type(type)
                        : is_structure          ? TypeClass::structure
                                                : TypeClass::other;
  parameter.type.size = std::max(0, dwarf_bytesize(&type));
  return parameter;
}

void for_each_child(Dwarf_Die& parent, auto visit) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return;
  do {
    visit(child);
  } while (dwarf_siblingof(&child, &child) == 0);
}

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
    Function function{name_of_entry(entry), address, parameter_from(entry)};
    for_each_child(entry, [&](Dwarf_Die& child) {
      if (dwarf_tag(&child) == DW_TAG_formal_parameter) function.parameters.push_back(parameter_from(child));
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
