#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "emulator/device.hpp"
#include "emulator/execute/program.hpp"
#include "emulator/ptx/outline.hpp"

namespace cugrade::emulator {

class LoadedModule : public Module {
 public:
  /// `number` keeps its function pointers apart from other modules'.
  LoadedModule(std::string ptx, std::size_t number, Memory& memory, VectorLevel vector_level);

  const Kernel* kernel(std::string_view name) override;
  const Kernel* kernel_at(Address address) override;
  std::vector<std::string> kernel_names() const override;
  const Allocation* variable(std::string_view name) const override;

  /// Gives every variable its initial value. `is_fresh` says that they hold zeros.
  void initialise_variables(bool is_fresh);

  // For the decoder.
  std::string_view text() const { return text_; }
  const Outline& outline() const { return outline_; }
  VectorLevel vector_level() const { return vector_level_; }
  const Variable* declaration(std::string_view name) const;
  /// Of a function, or of a variable in global or constant memory.
  std::optional<Address> address_of(std::string_view name) const;
  /// Null unless the file is one of the student's.
  const SourceLine* student_line(std::uint64_t file, std::uint32_t line);
  /// Its functions act for their caller, as the operators of a built-in type do.
  bool defines_primitives(std::uint64_t file) const { return primitive_files_.contains(file); }

 private:
  struct Decoded {
    Kernel kernel;
    Program program;
  };

  void allocate_variables();

  std::string text_;
  Outline outline_;
  std::set<std::uint64_t> primitive_files_;
  std::size_t number_;
  Memory& memory_;
  VectorLevel vector_level_;
  std::map<std::string_view, const Variable*> declarations_;
  std::map<std::string_view, const Allocation*> allocations_;
  std::map<std::string_view, std::unique_ptr<Decoded>> kernels_;
  std::map<std::pair<std::uint64_t, std::uint32_t>, SourceLine> lines_;
};

/// Whether a path is that of a system or toolkit header.
bool is_library_file(std::string_view path);

}  // namespace cugrade::emulator
