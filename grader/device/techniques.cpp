#include "device/techniques.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>

#include "device/omission.hpp"
#include "emulator/execute/program.hpp"
#include "emulator/ptx/outline.hpp"
#include "support/text.hpp"

namespace cugrade::device {
namespace {

using Proof = protocol::Use::Proof;

constexpr std::size_t most_uses = 200;

/// CUB's kernels do Thrust's work too. Only the host's stack tells which of them the program called.
bool is_template_kernel(std::string_view name) {
  return name.starts_with("_ZN3cub") || name.starts_with("_ZN6thrust");
}

std::optional<Technique> library_of_work(const std::string& name) {
  if (is_template_kernel(name)) return Technique::cub;
  for (const Technique library :
       {Technique::cublas, Technique::cufft, Technique::curand, Technique::cusparse}) {
    if (name.starts_with(name_of(library))) return library;
  }
  return std::nullopt;
}

std::vector<Technique> libraries_in(std::string_view body,
                                    const std::map<std::uint64_t, std::string>& files) {
  constexpr std::string_view directive = ".loc";
  std::vector<Technique> libraries;
  for (std::string_view line : lines_of(body)) {
    if (line = trimmed(line); !line.starts_with(directive)) continue;
    line = trimmed(line.substr(directive.size()));
    std::uint64_t number = 0;
    std::from_chars(line.data(), line.data() + line.size(), number);
    const auto library = files.contains(number) ? library_of_header(files.at(number)) : std::nullopt;
    if (library && std::ranges::count(libraries, *library) == 0) libraries.push_back(*library);
  }
  return libraries;
}

void add_uses_of(const emulator::Instruction& instruction, std::vector<protocol::Use>& uses) {
  for (const Technique technique : {Technique::textures, Technique::shuffles, Technique::tensor_cores}) {
    if (belongs_to(technique, instruction.opcode))
      uses.push_back({technique, Proof::by_omission, instruction.line ? *instruction.line : SourceLine()});
  }
}

}  // namespace

void Techniques::attach_to(emulator::Device& device) {
  memory_ = &device.memory();
  if (experiment_.watches_techniques) device.attach(*this);
}

std::string Techniques::edited(std::string ptx) {
  if (experiment_.omitted) return without(*experiment_.omitted, ptx);
  if (!experiment_.watches_techniques) return ptx;
  const emulator::Outline outline = emulator::read_outline(ptx);
  for (const auto& [name, function] : outline.functions)
    inlined_[std::string(name)] = libraries_in(function.body, outline.files);
  return ptx;
}

void Techniques::note(protocol::Use use) {
  const bool is_known = std::ranges::any_of(uses_, [&](const protocol::Use& other) {
    return other.technique == use.technique && other.proof == use.proof &&
           (use.technique != Technique::cub || other.stack == use.stack);
  });
  if (!is_known && uses_.size() < most_uses) uses_.push_back(std::move(use));
}

std::function<void()> Techniques::watched(const Work& work, std::function<void()> run) {
  const std::optional<Technique> library = library_of_work(work.name);
  const auto omitted = experiment_.omitted == Technique::thrust ? Technique::cub : experiment_.omitted;
  const bool is_its_work = omitted == library || (omitted == Technique::graphs && work.is_in_graph);
  if (omitted && is_its_work != experiment_.omits_the_rest) return [] {};
  if (!experiment_.watches_techniques) return run;
  if (library) note({*library, Proof::by_omission, {}, work.stack});
  if (work.is_in_graph) note({Technique::graphs, Proof::by_omission, {}, work.stack});
  std::uint64_t& size = overlap_.add_kernel(work.place);
  return [this, &size, run = std::move(run)] {
    const std::uint64_t before = instructions_;
    run();
    // A library's work is no kernel that the emulator counts.
    size = instructions_ > before ? instructions_ - before : std::numeric_limits<std::uint32_t>::max();
  };
}

void Techniques::note_copy(const emulator::StreamPlace& place, std::size_t bytes, bool is_upload,
                           bool is_pinned, const protocol::HostStack& stack) {
  if (!experiment_.watches_techniques || stack.empty()) return;
  overlap_.add_copy(place, bytes);
  Direction& direction = is_upload ? uploads_ : downloads_;
  direction.largest_copy = std::max(direction.largest_copy, bytes);
  if (is_pinned) direction.pinned_bytes += bytes;
  if (first_copy_.empty()) first_copy_ = stack;
}

void Techniques::launch_started(const emulator::Kernel& kernel, const emulator::Launch& /*launch*/) {
  in_blocks_.clear();
  for (const emulator::Function& function : kernel.program->functions) {
    const auto inlined = is_template_kernel(kernel.name) ? inlined_.end() : inlined_.find(function.name);
    for (const emulator::BasicBlock& block : function.blocks) {
      std::vector<protocol::Use> uses;
      for (const emulator::Instruction& instruction : block.body) add_uses_of(instruction, uses);
      add_uses_of(block.last, uses);
      if (inlined != inlined_.end() && !block.lines.empty()) {
        for (const Technique library : inlined->second) uses.push_back({library, Proof::by_itself});
      }
      if (!uses.empty()) in_blocks_[block.lines.data()] = std::move(uses);
    }
  }
}

void Techniques::launch_ended(const emulator::Outcome& outcome) {
  instructions_ += outcome.warp_instructions;
}

void Techniques::executing(const emulator::Actor& actor, std::span<const emulator::LineCount> lines) {
  const auto block = in_blocks_.find(lines.data());
  if (block == in_blocks_.end()) return;
  for (protocol::Use& use : block->second) {
    if (use.where.line == 0) use.where = *actor.line;
    note(std::move(use));
  }
  in_blocks_.erase(block);
}

void Techniques::accessed(const emulator::MemoryAccess& access) {
  using emulator::AccessKind, emulator::MemoryKind, emulator::Space;
  const auto note_here = [&](Technique technique) {
    const Proof proof =
        can_be_left_out(technique, access.actor.code->opcode) ? Proof::by_omission : Proof::by_itself;
    if (std::ranges::none_of(
            uses_, [&](const auto& use) { return use.technique == technique && use.proof == proof; }))
      note({technique, proof, *access.actor.line});
  };
  if (access.purpose == emulator::Purpose::memory_barrier) return;
  if (access.kind == AccessKind::atomic) note_here(Technique::atomics);
  if (access.space == Space::shared && access.kind != AccessKind::store) note_here(Technique::shared_memory);
  if (access.space == Space::constant) note_here(Technique::constant_memory);
  if (access.space != Space::global) return;
  const emulator::Allocation* allocation =
      memory_->find(access.addresses[std::countr_zero(access.actor.lanes)]);
  if (allocation == nullptr) return;
  if (allocation->kind == MemoryKind::constant) note_here(Technique::constant_memory);
  if (allocation->kind == MemoryKind::managed) note_here(Technique::managed_memory);
  if (allocation->kind == MemoryKind::pinned || allocation->kind == MemoryKind::registered) {
    note_here(Technique::pinned_memory);
    note_here(access.kind == AccessKind::load ? Technique::pinned_uploads : Technique::pinned_downloads);
  }
}

void Techniques::send(Record& record) {
  if (!experiment_.watches_techniques) return;
  const auto note_at_the_first_copy = [&](Technique technique, bool has_any, bool is_real) {
    const Proof little = has_any ? Proof::too_little : Proof::none;
    if (!first_copy_.empty()) note({technique, is_real ? Proof::by_itself : little, {}, first_copy_});
  };
  const auto note_pinning = [&](Technique technique, const Direction& copies) {
    note_at_the_first_copy(technique, copies.pinned_bytes > 0,
                           is_a_real_part(copies.pinned_bytes, copies.largest_copy));
  };
  note_pinning(Technique::pinned_memory, {uploads_.pinned_bytes + downloads_.pinned_bytes,
                                          std::max(uploads_.largest_copy, downloads_.largest_copy)});
  note_pinning(Technique::pinned_uploads, uploads_);
  note_pinning(Technique::pinned_downloads, downloads_);
  note_at_the_first_copy(Technique::overlap, overlap_.has_any(), overlap_.is_real());
  record.add({.uses = std::move(uses_)});
}

}  // namespace cugrade::device
