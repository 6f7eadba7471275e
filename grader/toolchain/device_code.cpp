#include "toolchain/device_code.hpp"

#include <algorithm>
#include <utility>

#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/c_declarations.hpp"

namespace cugrade::toolchain {
namespace {

bool mentions(std::string_view line, std::string_view word) { return line.find(word) != line.npos; }

/// "sum" for `__cuda_local_var_11_9_non_const_sum`.
std::string own_name_of_local(const std::string& symbol) {
  constexpr std::string_view mark = "_const_";
  const std::size_t at = symbol.starts_with("__cuda_local_var_") ? symbol.find(mark) : std::string::npos;
  return at == std::string::npos ? symbol : symbol.substr(at + mark.size());
}

class DeviceCodeReader {
 public:
  DeviceCode read(std::string_view text) {
    for (const std::string_view line : lines_of(text)) {
      if (line.starts_with("# ")) {
        read_place(line);
        continue;
      }
      if (!line.starts_with('#')) read_line(line);
      ++place_.second;
    }
    return std::move(code_);
  }

 private:
  struct Visible {
    std::size_t local;
    DeviceCode::Line declared_at;
  };

  void read_place(std::string_view line) {
    place_.second = std::atoi(std::string(line.substr(2)).c_str());
    if (const std::size_t open = line.find('"'); open != line.rfind('"'))
      place_.first = Path(line.substr(open + 1, line.rfind('"') - open - 1)).lexically_normal();
  }

  void read_line(std::string_view line) {
    const bool opens_struct =
        (line.starts_with("struct ") || line.starts_with("union ")) && mentions(line, " {");
    if (!struct_text_.empty() || opens_struct) {
      struct_text_.append(line);
      if (mentions(line, "}")) types_.add_struct(std::exchange(struct_text_, ""));
    } else if (parameters_ != nullptr) {
      read_parameter(line);
    } else if (line.starts_with("typedef ")) {
      types_.add_typedef(line);
    } else if (mentions(line, "__global__ ") || line.starts_with("___device__(")) {
      start_function(line);
    } else if (mentions(line, " __shared__ ") || mentions(line, " __device__ ") ||
               mentions(line, " __constant__ ") || mentions(line, " __managed__ ")) {
      read_variable(line);
    } else if (Path(place_.first).is_relative()) {
      read_statement(line);
    }
  }

  void start_function(std::string_view line) {
    visible_.clear();
    const std::vector<std::string_view> tokens = c_tokens(line);
    if (!mentions(line, "__global__ ") || tokens.size() < 2 || tokens.back() != "(") return;
    parameters_ = &code_.kernel_parameters[std::string(tokens[tokens.size() - 2])];
    parameters_->clear();
  }

  void read_parameter(std::string_view line) {
    const std::optional<CDeclaration> parameter = types_.read(line);
    parameters_->push_back(parameter ? as_pointed_to(parameter->name, parameter->type) : fact::Declared());
    if (mentions(line, "{")) parameters_ = nullptr;
  }

  void read_variable(std::string_view line) {
    const std::optional<CDeclaration> variable = types_.read(line);
    if (!variable) return;
    const std::string name = demangled(variable->name);
    code_.variables.emplace(variable->name, as_declared(name.substr(name.rfind(':') + 1), variable->type));
  }

  void read_statement(std::string_view line) {
    // Only a declaration is indented.
    if (const auto local = line.starts_with(' ') ? types_.read(line) : std::nullopt) {
      if (local->name.starts_with("__T")) return;
      visible_.insert_or_assign(local->name, Visible{code_.locals.size(), place_});
      code_.locals.push_back(
          {as_declared(own_name_of_local(local->name), local->type), local->type.size, mentions(line, "=")});
      return;
    }
    std::vector<std::size_t>& used = code_.uses[place_];
    const std::vector<std::string_view> tokens = c_tokens(line);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const auto known = visible_.find(tokens[i]);
      if (known == visible_.end()) continue;
      const Visible& variable = known->second;
      const bool is_set = tokens[0] == "memset" || (i == 0 && tokens.size() > 1 && tokens[1] == "=");
      code_.locals[variable.local].is_initialised |= is_set && variable.declared_at == place_;
      if (std::ranges::count(used, variable.local) == 0) used.push_back(variable.local);
    }
  }

  DeviceCode code_;
  CDeclarations types_;
  DeviceCode::Line place_;
  std::string struct_text_;
  /// Of the kernel whose head is being read.
  std::vector<fact::Declared>* parameters_ = nullptr;
  std::map<std::string, Visible, std::less<>> visible_;
};

}  // namespace

DeviceCode read_device_code(std::string_view text) { return DeviceCodeReader().read(text); }

}  // namespace cugrade::toolchain
