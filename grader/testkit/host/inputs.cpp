// The random inputs of <cugrade/test.hpp>.

#include <algorithm>
#include <cugrade/test.hpp>
#include <numeric>
#include <span>
#include <stdexcept>

#include "testkit/host/state.hpp"

namespace cugrade::detail {

void fill_uniformly(const Elements& elements, double low, double high) {
  if (!(low <= high)) throw std::invalid_argument("a random range ends before it starts");
  testkit::Random random(testkit::host_state().random.next());
  void* const data = const_cast<void*>(elements.data);
  testkit::fill_uniformly(testkit::type_of(elements.type), data, elements.count, low, high, random);
  if (!testkit::host_state().takes_float_or_double || !elements.type.is_floating ||
      elements.type.size != sizeof(double))
    return;
  // A student's floats then hold the very values.
  for (double& value : std::span(static_cast<double*>(data), elements.count))
    value = static_cast<float>(value);
}

std::vector<std::size_t> sampled_indices(std::size_t count, std::size_t samples) {
  std::vector<std::size_t> indices(std::min(count, std::max<std::size_t>(samples, 2)));
  std::iota(indices.begin(), indices.end(), 0);
  if (indices.size() == count) return indices;
  // One from each of equal stretches, so that no region goes unseen.
  const std::size_t stretch = count / indices.size();
  for (std::size_t& index : indices) index = index * stretch + testkit::host_state().random.next() % stretch;
  indices.front() = 0;
  indices.back() = count - 1;
  return indices;
}

}  // namespace cugrade::detail
