#include "libraries/job.hpp"

#include "libraries/routines.hpp"

namespace cugrade::libraries {
namespace {

struct Runner {
  std::uint64_t batch_count;
  std::span<const std::byte> deposit;
  Machine& machine;

  std::string operator()(const auto& routine) const {
    for (std::uint64_t member = 0; member < batch_count; ++member) {
      machine.spend(1);
      compute(routine, Operands(machine, member));
    }
    return {};
  }

  std::string operator()(const Transform& transform) const {
    transform_batch(transform, batch_count, machine);
    return {};
  }

  std::string operator()(const Reduction& reduction) const {
    const Operands operands(machine, 0);
    const Complex result = reduced(reduction, operands);
    if (reduction.is_for_the_host) return bytes_of(result, reduction.result.type);
    operands.store<Complex>(reduction.result, Matrix<Complex>::Constant(1, 1, result));
    return {};
  }

  std::string operator()(const Deposit& numbers) const {
    require_shapes(is_vector(numbers.to) && numbers.to.steps[0] == 1);
    const Array to = Operands(machine, 0).locate(numbers.to, Use::write);
    if (!numbers.fits()) machine.lack_room();
    machine.spend(to.rows());
    machine.write(to.address, deposit);
    return {};
  }
};

}  // namespace

std::string run(const Job& job, std::span<const std::byte> deposit, Machine& machine) {
  return std::visit(Runner{job.batch_count, deposit, machine}, job.routine);
}

}  // namespace cugrade::libraries
