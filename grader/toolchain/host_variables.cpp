#include "toolchain/host_variables.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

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

}  // namespace cugrade::toolchain
