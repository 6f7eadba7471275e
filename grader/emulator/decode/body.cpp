#include "emulator/decode/body.hpp"

#include <algorithm>
#include <tuple>

#include "emulator/decode/statement.hpp"

namespace cugrade::emulator {
namespace {

Decoders all_decoders() {
  Decoders decoders;
  add_integer_decoders(decoders);
  add_bit_decoders(decoders);
  add_video_decoders(decoders);
  add_floating_decoders(decoders);
  add_comparison_decoders(decoders);
  add_transfer_decoders(decoders);
  add_control_decoders(decoders);
  add_asynchronous_decoders(decoders);
  add_matrix_decoders(decoders);
  add_texture_decoders(decoders);
  return decoders;
}

class BodyReader {
 public:
  BodyReader(Linker& linker, const FunctionText& text, Function& function)
      : text_(text),
        function_(function),
        lexer_(linker.module().text(), text.has_body ? text.body : text.name),
        scopes_(draft_),
        body_{linker, lexer_, draft_, scopes_, text.is_kernel} {
    body_.carry = draft_.new_register(Width::narrow, false);
    draft_.blocks.emplace_back();
  }

  Draft read() {
    try {
      if (!text_.has_body) Statement::refuse("the external function " + function_.name);
      if (text_.has_clusters) Statement::refuse("a kernel with thread block clusters");
      declare_parameters();
      while (lexer_.kind() != Lexer::Kind::end) read_item();
    } catch (const Unsupported& unsupported) {
      draft_.blocks.assign(1, {});
      jumps_.clear();
      add_unsupported({}, unsupported.name);
    }
    draft_.blocks.back().exit = text_.is_kernel ? Exit::leave_kernel : Exit::leave_function;
    draft_.blocks.back().last.line = pattern_.line;
    resolve_labels();
    return std::move(draft_);
  }

 private:
  using Position = std::tuple<std::uint64_t, std::uint32_t, std::uint64_t>;

  void read_item() {
    if (lexer_.accept("{")) {
      scopes_.open();
    } else if (scopes_.depth() > 1 && lexer_.accept("}")) {
      scopes_.close();
    } else if (lexer_.kind() == Lexer::Kind::directive) {
      read_directive();
    } else {
      read_label_or_instruction();
    }
  }

  void read_directive() {
    if (lexer_.accept(".loc")) return read_location();
    if (lexer_.accept(".reg")) return read_registers();
    if (lexer_.accept(".pragma")) return lexer_.skip_statement();
    const Variable variable = read_variable(lexer_);
    if (!lexer_.accept(";")) Statement::refuse("a list of variables in one declaration");
    if (variable.space == Space::shared) return scopes_.declare({variable});
    if (variable.space == Space::global || variable.space == Space::constant) {
      Statement::refuse("a global variable declared within a function");
    }
    declare_in_frame(variable);
    if (variable.space == Space::local)
      function_.end_of_variables = std::max(function_.end_of_variables, end_of_last_);
  }

  void read_registers() {
    const std::string_view type_name = lexer_.expect(Lexer::Kind::directive, "a type");
    const Type type = type_named(type_name);
    if (type.bits == 0) Statement::refuse("a register of type " + std::string(type_name));
    do {
      const std::string_view name = lexer_.expect(Lexer::Kind::word, "a register's name");
      std::optional<std::uint64_t> count;
      if (lexer_.accept("<")) count = lexer_.count(~0U);
      if (count) lexer_.expect(">");
      scopes_.declare_register(name, width_of_type(type), count);
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  LocalRange declare_in_frame(const Variable& variable) {
    if (variable.is_opaque) Statement::refuse("a parameter passed in a register");
    const std::size_t alignment = std::max<std::size_t>(variable.alignment, local_piece);
    const std::size_t offset = aligned_up(scopes_.local_bytes, alignment);
    // Any frame this large overflows the stack when it is entered.
    const std::size_t too_large = 2 * largest_local_bytes;
    end_of_last_ = std::min(offset + variable.size, too_large);
    scopes_.local_bytes = aligned_up(end_of_last_, local_piece);
    function_.local_bytes = std::max(function_.local_bytes, scopes_.local_bytes);
    function_.local_alignment = std::max<std::size_t>(function_.local_alignment, alignment);
    scopes_.declare({variable, static_cast<std::uint32_t>(offset), true});
    return {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(variable.size)};
  }

  void declare_parameters() {
    for (std::size_t i = 0; i < text_.parameters.size(); ++i) {
      const Variable& parameter = text_.parameters[i];
      if (parameter.space != Space::parameter) lexer_.fail("a parameter is not in the parameter space");
      if (text_.is_kernel) {
        scopes_.declare({parameter, static_cast<std::uint32_t>(body_.linker.kernel().parameters[i].offset)});
      } else {
        function_.parameters.push_back(declare_in_frame(parameter));
      }
    }
    for (const Variable& result : text_.results) function_.results.push_back(declare_in_frame(result));
    function_.end_of_variables = end_of_last_;
  }

  Position read_position() {
    const std::uint64_t file = lexer_.count(~0U), line = lexer_.count(~0U);
    return {file, line, lexer_.count(~0U)};
  }

  /// Code inlined from a header belongs to the line that it was inlined at, which an earlier .loc has named.
  void read_location() {
    LoadedModule& module = body_.linker.module();
    const auto own_line = [&](const Position& at) {
      return module.student_line(std::get<0>(at), std::get<1>(at));
    };
    const Position position = read_position();
    const SourceLine* line = own_line(position);
    bool in_library =
        !module.outline().files.empty() && !module.outline().files.contains(std::get<0>(position));
    if (lexer_.accept(",")) {
      while (lexer_.next() != "inlined_at") continue;
      const Position caller = read_position();
      if (line == nullptr) line = own_line(caller);
      if (line == nullptr) line = inlined_[caller].line;
      if (module.defines_primitives(std::get<0>(position)))
        in_library = own_line(caller) == nullptr && inlined_[caller].in_library;
    }
    inlined_[position] = {line, in_library};
    // Line 0 marks code that the compiler made up.
    if (std::get<1>(position) == 0) return;
    pattern_.line = line;
    pattern_.in_library = in_library;
  }

  void read_label(std::string_view name) {
    if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) return lexer_.skip_statement();
    if (lexer_.accept(".branchtargets")) {
      do {
        body_.jump_tables[name].push_back(
            scopes_.refer_to_label(lexer_.expect(Lexer::Kind::word, "a label")));
      } while (lexer_.accept(","));
      return lexer_.expect(";");
    }
    if (draft_.blocks.back().length != 0) {
      draft_.blocks.back().target = draft_.blocks.size();
      draft_.blocks.back().last.line = draft_.blocks.back().lines.back().line;
      start_block();
    }
    scopes_.define_label(name, draft_.blocks.size() - 1);
  }

  void start_block() {
    draft_.blocks.back().next = draft_.blocks.size();
    draft_.blocks.emplace_back();
  }

  Instruction read_guard() {
    Instruction pattern = pattern_;
    if (!lexer_.accept("@")) return pattern;
    pattern.guard_flip = lexer_.accept("!") ? all_lanes : 0;
    const std::optional<Value> guard = scopes_.register_named(lexer_.next());
    if (!guard || guard->width != Width::predicate) lexer_.fail("a guard is not a predicate");
    pattern.guard = guard->slot;
    return pattern;
  }

  void read_label_or_instruction() {
    static const Decoders& decoders = *new Decoders(all_decoders());  // Kernels may be launched during exit.
    const Instruction pattern = read_guard();
    const std::string_view name = lexer_.expect(Lexer::Kind::word, "an instruction");
    if (lexer_.accept(":")) return read_label(name);

    Statement statement(body_, name, pattern);
    if (name.ends_with("mma") || name.ends_with("matrix")) gather_warp(name, pattern);
    BasicBlock& block = draft_.blocks.back();
    ++block.length;
    if (block.lines.empty() || block.lines.back().line != pattern.line) block.lines.push_back({pattern.line});
    ++block.lines.back().instructions;
    try {
      const auto decoder = decoders.find(name);
      Statement::require(decoder != decoders.end());
      decoder->second(statement);
      if (!statement.finish()) return;
      jumps_.push_back(draft_.blocks.size() - 1);
      start_block();
    } catch (const Unsupported& unsupported) {
      lexer_.skip_statement();
      add_unsupported(pattern,
                      unsupported.name.empty() ? std::string(statement.full_opcode()) : unsupported.name);
    }
  }

  /// A matrix instruction reads every lane's registers, so the lanes meet before it.
  void gather_warp(std::string_view name, const Instruction& pattern) {
    Statement meeting(body_, name, pattern);
    end_with_whole_warp(meeting);
    meeting.append();
    start_block();
  }

  void add_unsupported(Instruction instruction, std::string name) {
    body_.linker.make_unsupported(instruction, std::move(name));
    draft_.blocks.back().body.push_back(instruction);
  }

  void resolve_labels() {
    for (const std::size_t index : jumps_) {
      BasicBlock& block = draft_.blocks[index];
      for (std::uint32_t& target : block.table) target = scopes_.block_of(target);
      if (block.exit == Exit::jump) block.target = std::exchange(block.table, {}).front();
    }
  }

  const FunctionText& text_;
  Function& function_;
  Lexer lexer_;
  Draft draft_;
  Scopes scopes_;
  BodyContext body_;
  /// Holds the current source line.
  Instruction pattern_;
  struct Provenance {
    const SourceLine* line = nullptr;
    bool in_library = true;
  };
  std::map<Position, Provenance> inlined_;
  /// The blocks that an instruction ends. Their tables hold references to labels.
  std::vector<std::size_t> jumps_;
  std::uint32_t end_of_last_ = 0;
};

}  // namespace

void decode_function(Linker& linker, const FunctionText& text, Function& function) {
  Draft draft = BodyReader(linker, text, function).read();
  fuse_products(draft, linker.module().vector_level());
  mark_polling(draft);
  order_blocks(draft);
  function.register_rows = allocate_registers(draft);
  for (BasicBlock& block : draft.blocks) {
    for_each_instruction(block,
                         [&](Instruction& instruction) { instruction.id = linker.next_instruction_id(); });
  }
  share_shapes(draft, linker.module().vector_level());
  function.blocks = std::move(draft.blocks);
}

}  // namespace cugrade::emulator
