#include "toolchain/line_table.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <deque>
#include <map>

#include "score/technique.hpp"
#include "toolchain/elf_file.hpp"
#include "toolchain/nvcc_steps.hpp"

namespace cugrade::toolchain {

enum class Writer { student, library, other };

struct Row {
  Writer writer = Writer::other;
  SourceLine where;
  std::optional<Technique> library;
};

namespace {

// The build maps its folder to ".", so only the student's files and nvcc's own have relative paths.
Row row_for(const Path& file, int line) {
  const std::string name = file.lexically_normal();
  if (file.is_relative()) {
    const bool generated =
        name.starts_with(intermediates_folder) || name.find(".cudafe1.") != std::string::npos;
    return generated ? Row{} : Row{Writer::student, {name, line}};
  }
  for (const char* folder : {"/thrust/", "/cub/", "/include/cccl/", "/include/cuda/"}) {
    if (name.find(folder) != std::string::npos) return {Writer::library, {}, library_of_header(name)};
  }
  return {};
}

template <class Value>
const Value* covering(const std::map<std::uint64_t, Value>& starts, std::uint64_t return_offset) {
  // The call is the instruction before its return address.
  const auto after = starts.lower_bound(return_offset);
  return after == starts.begin() ? nullptr : &std::prev(after)->second;
}

}  // namespace

/// Where a function was inlined, which is all that is left of its caller's frame.
struct InlinedCall {
  Row row;
  const InlinedCall* outer = nullptr;
};

class InlinedCalls {
 public:
  void read(Dwarf_Die& unit) {
    if (dwarf_getsrcfiles(&unit, &files_, nullptr) == 0) read_below(unit, nullptr, 0);
  }

  const InlinedCall* innermost_at(std::uint64_t return_offset) const {
    const auto* call = covering(starts_, return_offset);
    return call == nullptr ? nullptr : *call;
  }

 private:
  static Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
    return number;
  }

  const InlinedCall* add(Dwarf_Die& entry, const InlinedCall* outer) {
    const char* file = dwarf_filesrc(files_, number_of(entry, DW_AT_call_file), nullptr, nullptr);
    const InlinedCall& call = calls_.emplace_back(
        InlinedCall{file == nullptr ? Row{} : row_for(file, number_of(entry, DW_AT_call_line)), outer});
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
      if (start >= end) continue;
      starts_.emplace(end, innermost_at(end + 1));
      starts_[start] = &call;
    }
    return &call;
  }

  void read_below(Dwarf_Die& parent, const InlinedCall* outer, int depth) {
    constexpr int deepest = 200;
    Dwarf_Die entry;
    for (int status = dwarf_child(&parent, &entry); status == 0 && depth < deepest;
         status = dwarf_siblingof(&entry, &entry)) {
      const int tag = dwarf_tag(&entry);
      // A lambda's code stands in a class inside its function.
      const bool is_local_class = (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) &&
                                  dwarf_tag(&parent) != DW_TAG_namespace && depth > 0;
      if (tag == DW_TAG_inlined_subroutine) {
        read_below(entry, add(entry, outer), depth + 1);
      } else if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
                 is_local_class) {
        read_below(entry, tag == DW_TAG_lexical_block ? outer : nullptr, depth + 1);
      }
    }
  }

  Dwarf_Files* files_ = nullptr;
  std::deque<InlinedCall> calls_;
  std::map<std::uint64_t, const InlinedCall*> starts_;
};

namespace {

void read_rows(Dwarf* debug, std::map<std::uint64_t, Row>& rows, InlinedCalls& inlined) {
  Dwarf_CU* unit = nullptr;
  for (Dwarf_Die die; dwarf_get_units(debug, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
    Dwarf_Lines* lines = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrclines(&die, &lines, &count) != 0) continue;
    inlined.read(die);
    for (std::size_t i = 0; i < count; ++i) {
      Dwarf_Line* line = dwarf_onesrcline(lines, i);
      Dwarf_Addr address = 0;
      int number = 0;
      bool ends_sequence = false;
      dwarf_lineaddr(line, &address);
      dwarf_lineno(line, &number);
      dwarf_lineendsequence(line, &ends_sequence);
      const char* file = dwarf_linesrc(line, nullptr, nullptr);
      if (ends_sequence || file == nullptr) {
        rows.emplace(address, Row{});
      } else {
        rows[address] = row_for(file, number);
      }
    }
  }
}

}  // namespace

struct LineTable::Rows {
  /// Each holds from its address to the next one's.
  std::map<std::uint64_t, Row> lines;
  std::map<std::uint64_t, bool> in_launch_stub;
  InlinedCalls inlined;

  // A launch calls a host function that has the kernel's name and line, which calls nvcc's stubs.
  std::vector<const Row*> frames(std::span<const std::uint64_t> return_offsets) const {
    std::vector<const Row*> found;
    bool called_a_stub = false;
    for (const std::uint64_t offset : return_offsets) {
      const bool* in_stub = covering(in_launch_stub, offset);
      const bool is_stub = in_stub != nullptr && *in_stub;
      const Row* row = covering(lines, offset);
      if (row != nullptr && !is_stub && !called_a_stub) found.push_back(row);
      for (const InlinedCall* call = inlined.innermost_at(offset); call != nullptr && !is_stub;
           call = call->outer)
        found.push_back(&call->row);
      called_a_stub = is_stub;
    }
    return found;
  }
};

LineTable::LineTable(const Path& library) {
  const ElfFile file(library);
  auto rows = std::make_shared<Rows>();
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> debug(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr),
                                                      dwarf_end);
  if (debug) read_rows(debug.get(), rows->lines, rows->inlined);
  for (const FunctionSymbol& function : file.defined_functions()) {
    if (function.name.find("__device_stub_") == std::string::npos) continue;
    rows->in_launch_stub[function.address] = true;
    rows->in_launch_stub.emplace(function.address + function.size, false);
  }
  rows_ = std::move(rows);
}

std::vector<SourceLine> LineTable::student_frames(std::span<const std::uint64_t> return_offsets) const {
  std::vector<SourceLine> lines;
  for (const Row* row : rows_->frames(return_offsets)) {
    if (row->writer == Writer::student) lines.push_back(row->where);
  }
  return lines;
}

bool LineTable::called_by_library(std::span<const std::uint64_t> return_offsets) const {
  for (const Row* row : rows_->frames(return_offsets)) {
    if (row->writer != Writer::other) return row->writer == Writer::library;
  }
  return false;
}

bool LineTable::called_through_thrust(std::span<const std::uint64_t> return_offsets) const {
  std::optional<Technique> outermost;
  for (const Row* row : rows_->frames(return_offsets)) {
    if (row->library) outermost = row->library;
  }
  return outermost == Technique::thrust;
}

}  // namespace cugrade::toolchain
