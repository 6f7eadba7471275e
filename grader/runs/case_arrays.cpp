#include "runs/case_arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "feedback/program_arrays.hpp"
#include "testkit/compare_values.hpp"
#include "testkit/tolerances.hpp"

namespace cugrade::runs {
namespace {

using protocol::TypeClass;

protocol::Type element_of(const CaseArray& array) {
  if (array.is_floating()) {
    return array.type == NumberType::float64 ? protocol::Type{TypeClass::floating, sizeof(double), "double"}
                                             : protocol::Type{TypeClass::floating, sizeof(float), "float"};
  }
  return {array.is_unsigned() ? TypeClass::unsigned_integer : TypeClass::signed_integer, array.bits() / 8,
          std::string(name_of(array.type))};
}

}  // namespace

protocol::ProgramArray program_array_for(const CaseArray& array, protocol::ProgramArray::Use use) {
  return {.use = use,
          .type = element_of(array),
          .count = array.count,
          .is_float_or_double = array.type == NumberType::float_or_double};
}

std::string random_content(const CaseArray& array, testkit::Random& random) {
  const protocol::Type type = element_of(array);
  std::string content(array.count * type.size, '\0');
  testkit::fill_uniformly(type, content.data(), array.count, array.values.low, array.values.high, random);
  return content;
}

std::optional<std::string> content_from_text(const CaseArray& array, std::string_view text) {
  return testkit::with_number_type(element_of(array), [&](auto number) -> std::optional<std::string> {
    std::string spaced(text), content;
    std::ranges::replace(spaced, ',', ' ');
    std::istringstream words(spaced);
    for (std::string word; words >> word;) {
      const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
      if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
      content.append(reinterpret_cast<const char*>(&number), sizeof number);
    }
    return content.size() == array.count * sizeof number ? std::optional(content) : std::nullopt;
  });
}

std::string content_as_text(const CaseArray& array, std::string_view content) {
  const protocol::Type type = element_of(array);
  return testkit::with_number_type(type, [&](auto zero) {
    std::string text;
    for (std::size_t i = 0; i < array.count; ++i)
      text += fmt::format("{}\n", static_cast<decltype(zero)>(testkit::number_at(type, content.data(), i)));
    return text;
  });
}

std::optional<feedback::TestFinding> compare_downloads(const ProgramCase& program_case,
                                                       const protocol::ProgramInput& input,
                                                       const std::vector<std::string>& found,
                                                       const std::vector<std::string>& expected,
                                                       std::vector<testkit::ShownComparison>* shown) {
  const std::size_t first = program_case.uploads.size();
  std::vector<testkit::Numbers> inputs;
  inputs.reserve(first);
  for (std::size_t i = 0; i < first; ++i)
    inputs.push_back({input.arrays[i].type, input.arrays[i].content.data(), input.arrays[i].count});
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const protocol::ProgramArray& array = input.arrays[first + i];
    const TextRules& rules = program_case.rules;
    testkit::Comparison comparison{
        .found = found.at(first + i).data(),
        .expected = expected[i].data(),
        .count = array.count,
        .element = array.type,
        .closeness = {array.type, rules.absolute_tolerance, rules.relative_tolerance},
        .columns = program_case.downloads[i].columns};
    if (!array.type.is_integer() && rules.absolute_tolerance + rules.relative_tolerance == 0) {
      comparison.closeness =
          testkit::default_closeness(array.type, {array.type, expected[i].data(), array.count}, inputs);
    }
    const std::string name = feedback::name_of_download(i, expected.size());
    if (shown != nullptr) shown->emplace_back(testkit::shown_values(comparison, std::nullopt)).name = name;
    if (!testkit::agrees(comparison)) return testkit::explain(comparison, name);
  }
  return std::nullopt;
}

}  // namespace cugrade::runs
