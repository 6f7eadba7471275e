#include "device/library_machine.hpp"

#include <algorithm>

namespace cugrade::device {
namespace {

using fact::LibraryTrouble;
using libraries::Array;
using libraries::Use;

struct LibraryFault {
  protocol::Fact fact;
  cudaError_t code = cudaErrorIllegalAddress;
};

FindingKind kind_of_trouble(LibraryTrouble trouble) {
  using enum LibraryTrouble;
  if (trouble == freed) return FindingKind::use_after_free;
  if (trouble == host_pointer) return FindingKind::host_pointer;
  if (trouble == misaligned) return FindingKind::misaligned;
  if (trouble == unwritten || trouble == unwritten_result) return FindingKind::uninitialized_read;
  return FindingKind::out_of_bounds;
}

LibraryTrouble trouble_with(emulator::Stray stray) {
  if (stray == emulator::Stray::null_pointer) return LibraryTrouble::null_pointer;
  return stray == emulator::Stray::host_pointer ? LibraryTrouble::host_pointer : LibraryTrouble::wild;
}

class LibraryMachine final : public libraries::Machine {
 public:
  LibraryMachine(Context& context, const std::string& name, const protocol::HostStack& stack)
      : context_(context), memory_(context.memory()), name_(name), stack_(stack) {}

  void check(const Array& array, Use use, emulator::Address first, emulator::Address last) override {
    const std::size_t size = size_of(array.type);
    const emulator::Allocation* home = memory_.nearest(array.address);
    const auto fact_of = [&](LibraryTrouble trouble, emulator::Address address) {
      return describe(trouble, array, use, home, address);
    };
    if (home == nullptr) throw LibraryFault{fact_of(trouble_with(memory_.classify(array.address)), first)};
    if (home->freed) throw LibraryFault{fact_of(LibraryTrouble::freed, first)};
    if (array.address % size != 0)
      throw LibraryFault{fact_of(LibraryTrouble::misaligned, first), cudaErrorMisalignedAddress};
    for (const emulator::Address end : {last, first}) {
      if (home->holds(end, size)) continue;
      if (memory_.nearest(end) != home || memory_.window(end).size == 0)
        throw LibraryFault{fact_of(LibraryTrouble::outside, end)};
      note(fact_of(LibraryTrouble::outside, end));
    }
  }

  void read(const Array& array, Use use, emulator::Address address, std::span<std::byte> bytes) override {
    count_traffic(&protocol::LineCounts::global_load_sectors, bytes.size());
    context_.checking.watch_row(memory_, 0, address, bytes.size(), [] {});
    auto next = bytes.begin();
    for_each_piece(memory_, address, bytes.size(), false,
                   [&](std::byte* piece, std::size_t count) { next = std::copy_n(piece, count, next); });
    if (has_noted_ || !context_.experiment.check_safety || memory_.read(address, bytes.size()) == nullptr)
      return;
    if (const auto element = context_.checking.first_unwritten(address, bytes.size(), size_of(array.type))) {
      const auto trouble = use == Use::update ? LibraryTrouble::unwritten_result : LibraryTrouble::unwritten;
      note(describe(trouble, array, use, memory_.find(address), *element));
    }
  }

  void write(emulator::Address address, std::span<const std::byte> bytes) override {
    count_traffic(&protocol::LineCounts::global_store_sectors, bytes.size());
    context_.checking.watch_row(memory_, address, std::nullopt, bytes.size(), [&] {
      for_each_piece(memory_, address, bytes.size(), true, [&](std::byte* piece, std::size_t count) {
        std::copy_n(bytes.begin(), count, piece);
        bytes = bytes.subspan(count);
      });
    });
  }

  void spend(std::uint64_t warp_instructions) override {
    spent_ += warp_instructions;
    if (!context_.take_instructions(warp_instructions)) {
      const fact::UnfinishedKernel ending{fact::UnfinishedKernel::Ending::budget_spent};
      throw Stopped{protocol::Stop::budget, placed(FindingKind::timeout, ending), spent_};
    }
    protocol::LineCounts& counts = context_.checking.library_counts();
    counts.warp_instructions += warp_instructions;
    counts.active_lanes += warp_instructions * emulator::warp_size;
  }

  std::uint64_t spent() const { return spent_; }

  void reject_element(const Array& array, std::uint64_t index, LibraryTrouble trouble,
                      std::array<std::int64_t, 3> numbers) override {
    const emulator::Address address = array.address + index * size_of(array.type);
    throw LibraryFault{describe(trouble, array, Use::read, memory_.nearest(address), address, numbers)};
  }

  void lack_room() override {
    const fact::Unsupported lack{.detail = name_ + " on this much data"};
    throw Stopped{protocol::Stop::unsupported, placed(FindingKind::unsupported, lack)};
  }

  /// Only a job's first trouble, which may have caused the others.
  void note(const protocol::Fact& fact) {
    if (!std::exchange(has_noted_, true) && context_.experiment.check_safety) context_.record.add_once(fact);
  }

 private:
  protocol::Fact placed(FindingKind kind, protocol::Fact::What what) const {
    return {.kind = kind, .what = std::move(what), .kernel = name_, .stack = stack_};
  }

  protocol::Fact describe(LibraryTrouble trouble, const Array& array, Use use,
                          const emulator::Allocation* home, emulator::Address address,
                          std::array<std::int64_t, 3> numbers = {}) const {
    fact::LibraryAccess access{trouble, array.name,
                               use == Use::write ? fact::Access::write : fact::Access::read};
    access.numbers = numbers;
    if (home == nullptr) return placed(kind_of_trouble(trouble), access);
    access.element = {{fact::Buffer::Kind::allocated, home->size},
                      static_cast<std::int64_t>(address - home->address),
                      static_cast<std::uint32_t>(size_of(array.type))};
    protocol::Fact fact = placed(kind_of_trouble(trouble), access);
    fact.allocation_stack = context_.checking.stack_of(home->tag);
    return fact;
  }

  // A library's kernels are taken to be ideal: each element moves once.
  void count_traffic(std::uint64_t protocol::LineCounts::*sectors, std::size_t bytes) const {
    constexpr std::size_t sector_bytes = 32;
    protocol::LineCounts& counts = context_.checking.library_counts();
    const std::size_t count = (bytes + sector_bytes - 1) / sector_bytes;
    counts.*sectors += count;
    counts.ideal_sectors += count;
  }

  Context& context_;
  emulator::Memory& memory_;
  const std::string& name_;
  const protocol::HostStack& stack_;
  std::uint64_t spent_ = 0;
  bool has_noted_ = false;
};

}  // namespace

std::string run_library_job(Context& context, const libraries::Job& job, std::span<const std::byte> deposit,
                            const std::string& name, const protocol::HostStack& stack) {
  LibraryMachine machine(context, name, stack);
  try {
    std::string result = libraries::run(job, deposit, machine);
    context.estimator.count_library_work(machine.spent());
    return result;
  } catch (LibraryFault& fault) {
    // As with a kernel, the checkers name the access, and a crash says that it was fatal.
    machine.note(fault.fact);
    if (context.experiment.check_safety) fault.fact.kind = FindingKind::crash;
    context.record.add_fault(fault.fact);
    context.fault_with(fault.code);
    // No wait can succeed any more.
    context.streams.order_new_work_after(context.streams.tail());
    return {};
  }
}

}  // namespace cugrade::device
