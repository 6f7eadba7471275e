#include "runs/dwarf_types.hpp"

#include <dwarf.h>

#include <algorithm>

namespace cugrade::runs {
namespace {

using protocol::TypeClass;

constexpr std::size_t most_fields = 64;

bool type_of_entry(Dwarf_Die& entry, Dwarf_Die& type) {
  Dwarf_Attribute attribute;
  return dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) != nullptr;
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
    case DW_TAG_rvalue_reference_type:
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

Dwarf_Word number_in(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

std::uint64_t size_of_type(Dwarf_Die& type) {
  Dwarf_Word bytes = 0;
  return dwarf_aggregate_size(&type, &bytes) == 0 ? bytes : 0;
}

TypeClass class_of_type(Dwarf_Die type) {
  if (dwarf_tag(&type) == DW_TAG_enumeration_type) plain_type_of_entry(type, type);
  switch (dwarf_tag(&type)) {
    case DW_TAG_base_type:
      return class_of_base_type(type);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
    case DW_TAG_array_type:
      return TypeClass::structure;
    default:
      return TypeClass::other;
  }
}

/// A destructor, a copy or move constructor, or a virtual function, that the student wrote.
bool makes_copies_special(Dwarf_Die& function, Dwarf_Die& owner) {
  if (dwarf_hasattr(&function, DW_AT_virtuality) != 0) return true;
  if (dwarf_hasattr(&function, DW_AT_artificial) != 0 || dwarf_hasattr(&function, DW_AT_deleted) != 0 ||
      number_in(function, DW_AT_defaulted) == DW_DEFAULTED_in_class)
    return false;
  const std::string name = name_of_entry(function), owners_name = name_of_entry(owner);
  if (name.starts_with('~')) return true;
  if (name != owners_name.substr(0, owners_name.find('<'))) return false;
  std::vector<Dwarf_Die> parameters;
  for_each_child(function, [&](Dwarf_Die& child) {
    if (dwarf_tag(&child) == DW_TAG_formal_parameter) parameters.push_back(child);
  });
  Dwarf_Die source;
  return parameters.size() == 2 && plain_type_of_entry(parameters[1], source) &&
         dwarf_tag(&source) != DW_TAG_pointer_type && plain_type_of_entry(source, source) &&
         dwarf_dieoffset(&source) == dwarf_dieoffset(&owner);
}

// GCC gives a negative value a signed form, and any other an unsigned one of the least width.
std::int64_t value_of_enumerator(Dwarf_Die& enumerator) {
  Dwarf_Attribute attribute;
  Dwarf_Sword value = 0;
  if (dwarf_attr(&enumerator, DW_AT_const_value, &attribute) != nullptr &&
      dwarf_whatform(&attribute) != DW_FORM_sdata && dwarf_whatform(&attribute) != DW_FORM_implicit_const)
    return static_cast<std::int64_t>(number_in(enumerator, DW_AT_const_value));
  dwarf_formsdata(&attribute, &value);
  return value;
}

}  // namespace

Parameter DwarfTypes::parameter_from(Dwarf_Die entry, int depth) {
  Parameter parameter{.spelling = spelling_of_type_of(entry), .name = name_of_entry(entry)};
  Dwarf_Die type;
  if (!plain_type_of_entry(entry, type)) return parameter;
  for (int step = 0; step < deepest_nesting; ++step) {
    const int tag = dwarf_tag(&type);
    const bool is_reference = tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
    // The rows of `float (*)[4]` are a buffer of floats.
    const bool is_row = tag == DW_TAG_array_type && step > 0;
    if (!is_reference && !is_row && tag != DW_TAG_pointer_type) break;
    parameter.is_reference = parameter.is_reference || is_reference;
    parameter.indirections += tag == DW_TAG_pointer_type ? 1 : 0;
    if (!plain_type_of_entry(type, type)) return parameter;
  }
  parameter.type = {class_of_type(type), size_of_type(type)};
  const bool has_details =
      parameter.type.kind == TypeClass::structure || dwarf_tag(&type) == DW_TAG_enumeration_type;
  const bool is_held = depth == 0 || (parameter.indirections == 0 && !parameter.is_reference);
  if (has_details && is_held && depth < deepest_nesting) parameter.details = details_of(type, depth + 1);
  return parameter;
}

std::shared_ptr<const TypeDetails> DwarfTypes::details_of(Dwarf_Die type, int depth) {
  if (const auto found = known_.find(dwarf_dieoffset(&type)); found != known_.end()) return found->second;
  TypeDetails details{.shares_bytes = dwarf_tag(&type) == DW_TAG_union_type,
                      .alignment = std::max<std::uint64_t>(1, number_in(type, DW_AT_alignment))};
  if (dwarf_tag(&type) == DW_TAG_array_type) add_elements(type, depth, details);
  for_each_child(type, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_enumerator) details.enumerators[name_of_entry(child)] = value_of_enumerator(child);
    if (tag == DW_TAG_subprogram && makes_copies_special(child, type)) details.travels_by_address = true;
    const bool is_static = dwarf_hasattr(&child, DW_AT_declaration) != 0;
    if (tag == DW_TAG_inheritance || (tag == DW_TAG_member && !is_static)) add_field(child, depth, details);
  });
  for (const Parameter& field : details.fields) {
    if (!field.details) continue;
    details.travels_by_address = details.travels_by_address || field.details->travels_by_address;
    details.alignment = std::max(details.alignment, field.details->alignment);
  }
  return known_[dwarf_dieoffset(&type)] = std::make_shared<const TypeDetails>(std::move(details));
}

void DwarfTypes::add_field(Dwarf_Die entry, int depth, TypeDetails& details) {
  Parameter field = parameter_from(entry, depth);
  field.offset = number_in(entry, DW_AT_data_member_location) + number_in(entry, DW_AT_data_bit_offset) / 8;
  if (dwarf_hasattr(&entry, DW_AT_bit_size) != 0) details.shares_bytes = true;
  if (dwarf_tag(&entry) != DW_TAG_inheritance || !field.details) return details.fields.push_back(field);
  details.shares_bytes = details.shares_bytes || field.details->shares_bytes;
  details.travels_by_address = details.travels_by_address || field.details->travels_by_address;
  for (const Parameter& inherited : field.details->fields) {
    if (details.fields.size() < most_fields) details.fields.emplace_back(inherited).offset += field.offset;
  }
}

void DwarfTypes::add_elements(Dwarf_Die array, int depth, TypeDetails& details) {
  Parameter element = parameter_from(array, depth);
  const std::uint64_t size = element.indirections > 0 ? sizeof(void*) : element.type.size;
  if (size == 0 || size_of_type(array) / size > most_fields) return;
  for (; element.offset < size_of_type(array); element.offset += size) details.fields.push_back(element);
}

}  // namespace cugrade::runs
