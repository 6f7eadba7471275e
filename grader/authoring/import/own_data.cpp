#include "authoring/import/own_data.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <optional>

#include "checks/printed_numbers.hpp"

namespace cugrade::authoring {
namespace {

/// More copies than this are chunks, or the steps of a loop.
constexpr std::size_t most_arrays = 4;
/// A shorter upload is likely a size or a setting.
constexpr std::size_t fewest_elements = 3;
constexpr std::size_t most_elements = 1 << 20;

template <class Number>
std::vector<double> values_in(const std::string& bytes) {
  std::vector<Number> numbers(bytes.size() % sizeof(Number) == 0 ? bytes.size() / sizeof(Number) : 0);
  if (!numbers.empty()) std::memcpy(numbers.data(), bytes.data(), bytes.size());
  return {numbers.begin(), numbers.end()};
}

bool all_lie_within(const std::vector<double>& values, double least, double greatest) {
  return !values.empty() && std::ranges::all_of(values, [&](double value) {
    return value == 0 || (std::abs(value) >= least && std::abs(value) <= greatest);
  });
}

struct Typed {
  NumberType type = NumberType::float_or_double;
  std::vector<double> values;
};

/// Small integers are absurd as floats, and so are the low halves of doubles, unless they are zero.
std::optional<Typed> typed(const std::string& bytes) {
  const std::vector<double> words = values_in<std::int32_t>(bytes), floats = values_in<float>(bytes),
                            doubles = values_in<double>(bytes);
  bool every_other_word_is_zero = words.size() % 2 == 0;
  for (std::size_t i = 0; i < words.size(); i += 2) every_other_word_is_zero &= words[i] == 0;
  if (all_lie_within(words, 1, 1 << 27)) return Typed{NumberType::int32, words};
  const bool may_be_floats = all_lie_within(floats, 1e-15, 1e15);
  if (all_lie_within(doubles, 1e-15, 1e15) && (every_other_word_is_zero || !may_be_floats))
    return Typed{.values = doubles};
  return may_be_floats ? std::optional(Typed{.values = floats}) : std::nullopt;
}

/// Zeros are where a sum starts, and rising integers may be offsets. Both must stay as they are.
std::optional<ArrayDraft> as_an_input(const Typed& array) {
  const auto [least, greatest] = std::ranges::minmax(array.values);
  const bool is_of_integers = array.type == NumberType::int32, is_constant = least == greatest;
  if ((is_constant && least == 0) || array.values.size() < fewest_elements ||
      (is_of_integers && !is_constant && std::ranges::is_sorted(array.values)))
    return std::nullopt;
  ArrayDraft draft{array.values.size(), array.type, std::floor(least), std::ceil(greatest)};
  if (is_constant) draft.low = std::min(draft.low, 0.0);
  if (is_constant) draft.high = std::max(draft.high, is_of_integers ? 9.0 : 1.0);
  return draft;
}

bool is_about(double value, double wanted) { return std::abs(value - wanted) <= 1e-3 * std::abs(wanted); }

/// One value for each block, of a sum, a dot product or an extreme that is printed. Students may choose other
/// blocks.
bool is_partial(const std::vector<double>& result, const std::vector<std::vector<double>>& inputs,
                std::string_view output) {
  constexpr std::size_t least_block = 32;
  const std::vector<double>&first = inputs.front(), &last = inputs.back();
  if (result.size() < 2 || (result.size() - 1) * least_block > first.size() || first.size() != last.size())
    return false;
  const double total = std::reduce(result.begin(), result.end());
  const std::pair<double, double> candidates[] = {
      {total, std::reduce(first.begin(), first.end())},
      {total, std::inner_product(first.begin(), first.end(), last.begin(), 0.0)},
      {std::ranges::max(result), std::ranges::max(first)},
      {std::ranges::min(result), std::ranges::min(first)}};
  return std::ranges::any_of(checks::numbers_in(output), [&](const checks::PrintedNumber& printed) {
    return std::ranges::any_of(candidates, [&](const auto& pair) {
      return pair.first != 0 && is_about(pair.first, pair.second) && is_about(printed.value, pair.first);
    });
  });
}

}  // namespace

ArrayDrafts arrays_behind(const std::vector<std::string>& uploads, const std::vector<std::string>& downloads,
                          std::string_view output) {
  const auto is_too_long = [](const std::string& bytes) {
    return bytes.size() > most_elements * sizeof(double);
  };
  for (const auto* copies : {&uploads, &downloads}) {
    if (copies->size() > most_arrays || std::ranges::any_of(*copies, is_too_long)) return {};
  }
  ArrayDrafts drafts;
  std::vector<std::vector<double>> inputs;
  for (const std::string& bytes : uploads) {
    const std::optional<Typed> array = typed(bytes);
    const std::optional<ArrayDraft> input = array ? as_an_input(*array) : std::nullopt;
    if (!input) continue;
    drafts.uploads.push_back(*input);
    inputs.push_back(array->values);
  }
  for (const std::string& bytes : downloads) {
    // Managed inputs come back too.
    if (std::ranges::count(uploads, bytes) > 0) continue;
    const std::optional<Typed> array = typed(bytes);
    if (!array || bytes.find_first_not_of('\0') == std::string::npos) return {};
    if (downloads.size() == 1 && !inputs.empty() && is_partial(array->values, inputs, output)) return drafts;
    drafts.downloads.push_back({array->values.size(), array->type});
  }
  return drafts.uploads.empty() || drafts.downloads.empty() ? ArrayDrafts() : drafts;
}

}  // namespace cugrade::authoring
