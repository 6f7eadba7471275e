#include "toolchain/host_variables.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdlib>
#include <vector>

#include "support/text.hpp"

namespace cugrade::toolchain {
namespace {

/// For a variable whose type the compiler left undescribed.
constexpr std::uint64_t unknown_size = INT32_MAX;

std::optional<HostVariable> farthest_holder(const std::vector<HostVariable>& variables, std::int64_t offset) {
  const HostVariable* best = nullptr;
  for (const HostVariable& variable : variables) {
    if (offset < variable.start || static_cast<std::uint64_t>(offset) - variable.start >= variable.size)
      continue;
    if (variable.size != unknown_size &&
        (best == nullptr || static_cast<std::int64_t>(variable.start + variable.size) >
                                static_cast<std::int64_t>(best->start + best->size)))
      best = &variable;
  }
  if (best == nullptr) return std::nullopt;
  for (const HostVariable& variable : variables) {
    if (variable.size == unknown_size && variable.start >= best->start && variable.start <= offset)
      return std::nullopt;
  }
  return *best;
}

/// Empty unless it is stored whole at a fixed place in the frame.
std::optional<HostVariable> in_the_frame(Dwarf_Die& entry, Dwarf_Addr address) {
  Dwarf_Attribute attribute;
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation_addr(dwarf_attr(&entry, DW_AT_location, &attribute), address, &steps, &count, 1) !=
          1 ||
      count != 1 || steps->atom != DW_OP_fbreg) {
    return std::nullopt;
  }
  Dwarf_Die type;
  Dwarf_Word size = 0;
  if (dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) == nullptr ||
      dwarf_aggregate_size(&type, &size) != 0) {
    size = unknown_size;
  }
  const char* name = dwarf_diename(&entry);
  return HostVariable{name == nullptr ? "" : name, static_cast<std::int64_t>(steps->number), size};
}

// Of every scope, since optimised code does not keep to them.
void gather_locals(Dwarf_Die& scope, Dwarf_Addr address, std::vector<HostVariable>& locals, int depth = 0) {
  constexpr int deepest = 200;
  Dwarf_Die entry;
  for (int status = dwarf_child(&scope, &entry); status == 0 && depth < deepest;
       status = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
      gather_locals(entry, address, locals, depth + 1);
    } else if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
      if (auto variable = in_the_frame(entry, address)) locals.push_back(std::move(*variable));
    }
  }
}

bool counts_from_the_frame_address(Dwarf_Die& function) {
  Dwarf_Attribute attribute;
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  return dwarf_getlocation(dwarf_attr(&function, DW_AT_frame_base, &attribute), &steps, &count) == 0 &&
         count == 1 && steps->atom == DW_OP_call_frame_cfa;
}

constexpr std::size_t most_dimensions = 8;

/// Moves `entry` to its type, past any typedef, qualifier or reference. False for void.
bool step_to_type(Dwarf_Die& entry, bool passes_references = true) {
  Dwarf_Attribute attribute;
  if (dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &entry) == nullptr ||
      dwarf_peel_type(&entry, &entry) != 0) {
    return false;
  }
  return !passes_references || dwarf_tag(&entry) != DW_TAG_reference_type || step_to_type(entry, false);
}

std::vector<Dwarf_Die> children_with_tag(Dwarf_Die& parent, int tag) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) == tag) children.push_back(child);
  }
  return children;
}

/// 0 for a length that is chosen at run time.
std::uint64_t length_of_range(Dwarf_Die& range) {
  Dwarf_Attribute attribute;
  Dwarf_Word last = 0;
  return dwarf_formudata(dwarf_attr(&range, DW_AT_upper_bound, &attribute), &last) == 0 ? last + 1 : 0;
}

fact::Declared declared_by(Dwarf_Die type, const std::string& name) {
  fact::Declared declared{name};
  if (!step_to_type(type)) return {name};
  const char* outer = dwarf_diename(&type);
  const bool is_vector = outer != nullptr && std::string_view(outer).starts_with("vector<");
  if (is_vector) {
    const std::vector<Dwarf_Die> parameters = children_with_tag(type, DW_TAG_template_type_parameter);
    if (parameters.empty()) return {name};
    type = parameters.front();
  }
  if (is_vector || dwarf_tag(&type) == DW_TAG_pointer_type) {
    declared.dimensions.push_back(0);
    if (!step_to_type(type)) return {name};
  }
  while (dwarf_tag(&type) == DW_TAG_array_type && declared.dimensions.size() < most_dimensions) {
    for (Dwarf_Die& range : children_with_tag(type, DW_TAG_subrange_type))
      declared.dimensions.push_back(length_of_range(range));
    if (!step_to_type(type)) return {name};
  }
  const int size = dwarf_bytesize(&type);
  // A class that owns a buffer says nothing of that buffer's elements.
  if (size <= 0 || declared.dimensions.empty()) return {name};
  const char* element = dwarf_diename(&type);
  declared.type = element == nullptr ? "" : element;
  declared.element_size = size;
  return declared;
}

}  // namespace

HostVariables::HostVariables(const Path& library)
    : file_(library), debug_(dwarf_begin_elf(file_.handle(), DWARF_C_READ, nullptr), dwarf_end) {}

std::optional<HostVariable> HostVariables::static_at(std::int64_t offset) const {
  std::vector<HostVariable> variables;
  for (const FunctionSymbol& symbol : file_.defined_variables()) {
    if (offset - symbol.address >= symbol.size) continue;
    const std::string name = demangled(symbol.name);
    variables.push_back(
        {name.substr(name.rfind(':') + 1), static_cast<std::int64_t>(symbol.address), symbol.size});
  }
  return farthest_holder(variables, offset);
}

std::optional<HostVariable> HostVariables::local_at(std::uint64_t return_offset, std::int64_t offset) const {
  struct Search {
    Dwarf_Addr address;
    std::vector<HostVariable> locals;
  } search{return_offset - 1};
  const auto look_in = [](Dwarf_Die* function, void* state) -> int {
    auto& [address, locals] = *static_cast<Search*>(state);
    if (dwarf_haspc(function, address) != 1) return DWARF_CB_OK;
    if (counts_from_the_frame_address(*function)) gather_locals(*function, address, locals);
    return DWARF_CB_ABORT;
  };
  Dwarf_Die unit;
  if (debug_ && dwarf_addrdie(debug_.get(), search.address, &unit) != nullptr)
    dwarf_getfuncs(&unit, look_in, &search, 0);
  return farthest_holder(search.locals, offset);
}

fact::Declared host_declaration(const Path& library, const protocol::HostStack& stack,
                                const std::string& name) {
  if (name.empty()) return {};
  const ElfFile file(library);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> debug(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr),
                                                      dwarf_end);
  for (const std::uint64_t return_offset : stack) {
    Dwarf_Die unit, variable;
    if (!debug || dwarf_addrdie(debug.get(), return_offset - 1, &unit) == nullptr) continue;
    Dwarf_Die* scopes = nullptr;
    const int count = dwarf_getscopes(&unit, return_offset - 1, &scopes);
    const std::unique_ptr<Dwarf_Die, void (*)(void*)> owned(scopes, std::free);
    if (count > 0 && dwarf_getscopevar(scopes, count, name.c_str(), 0, nullptr, 0, 0, &variable) >= 0)
      return declared_by(variable, name);
  }
  return {name};
}

}  // namespace cugrade::toolchain
