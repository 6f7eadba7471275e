#include "rubric/tests_spec.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "rubric/file_names.hpp"
#include "rubric/patterns.hpp"

namespace cugrade {
namespace {

constexpr std::size_t most_random_numbers = 1 << 24;

double read_signed_number(const Field& field) {
  const std::string text = field.text();
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(std::abs(value) < 1e15)) {
    field.reject(fmt::format("'{}' is not a number such as -1 or 2.5", text));
  }
  return value;
}

Content read_content(const Field& field) {
  if (!field.is_mapping()) return {.text = field.text()};
  Fields fields(field);
  Content content;
  fields.read("text", content.text);
  if (const auto file = fields.find("file")) content.file = read_file_name(*file);
  fields.read("random", content.random_count);
  if (const auto low = fields.find("low")) content.low = read_signed_number(*low);
  if (const auto high = fields.find("high")) content.high = read_signed_number(*high);
  fields.read("integers", content.integers);
  fields.finish();
  if (content.low > content.high) field.reject("low must not be above high");
  if (content.random_count > most_random_numbers) {
    field.reject(fmt::format("random must be at most {}", most_random_numbers));
  }
  return content;
}

void read_text_rules(Fields& fields, TextRules& rules) {
  if (const auto tolerance = fields.find("tolerance"); tolerance && tolerance->is_mapping()) {
    Fields parts(*tolerance);
    parts.read("absolute", rules.absolute_tolerance);
    parts.read("relative", rules.relative_tolerance);
    parts.finish();
  } else if (tolerance) {
    rules.absolute_tolerance = rules.relative_tolerance = tolerance->number();
  }
  fields.read("skip_timing", rules.skip_timing);
  fields.read("skip_lines", rules.skip_lines);
  fields.read("only_lines", rules.only_lines);
  fields.read("any_order", rules.any_order);
}

void read_output_files(const Field& field, ProgramCase& program_case) {
  if (field.is_mapping()) {
    for (const auto& [name, content] : field.entries()) {
      program_case.output_files[read_file_name(name)] = read_content(content);
    }
  } else {
    for (const Field& name : field.items()) program_case.output_files[read_file_name(name)];
  }
}

void read_range(Fields& fields, CaseArray& array) {
  const bool is_a_byte = !array.is_floating() && array.bits() == 8;
  const double values_of_the_type = array.is_floating() ? INFINITY : std::ldexp(1.0, array.bits());
  const double least = array.is_unsigned() ? 0 : -values_of_the_type / 2;
  const double greatest = array.is_unsigned() ? values_of_the_type - 1 : values_of_the_type / 2 - 1;
  const double usual = array.is_floating() ? 1 : is_a_byte ? INFINITY : 1000;
  const auto read_end = [&](std::string_view key, double& end, double otherwise) {
    const auto field = fields.find(key);
    end = field ? read_signed_number(*field) : std::clamp(otherwise, least, greatest);
    if (field && (end < least || end > greatest || (!array.is_floating() && end != std::floor(end))))
      field->reject(fmt::format("{} is no {} value", end, name_of(array.type)));
  };
  read_end("low", array.values.low, -usual);
  read_end("high", array.values.high, usual);
  if (array.values.low > array.values.high)
    fields.reject(fmt::format("low, {}, must not be above high, {}", array.values.low, array.values.high));
}

CaseArray read_case_array(const Field& field, bool is_upload) {
  CaseArray array{.values = {.low = -1}};
  if (field.is_mapping()) {
    Fields fields(field);
    fields.require("count").read(array.count);
    fields.read("columns", array.columns);
    fields.read("type", array.type);
    if (const auto file = fields.find("file")) array.values.file = read_file_name(*file);
    if (is_upload) read_range(fields, array);
    fields.finish();
  } else {
    array.count = field.count();
  }
  if (array.count == 0 || array.count > most_random_numbers)
    field.reject(fmt::format("an array's count must be from 1 to {}", most_random_numbers));
  if (array.columns > 0 && array.count % array.columns != 0)
    field.reject("count must be a multiple of columns");
  return array;
}

void read_case_arrays(Fields& fields, ProgramCase& program_case) {
  for (const bool are_uploads : {true, false}) {
    const auto list = fields.find(are_uploads ? "uploads" : "downloads");
    for (const Field& item : list ? list->items() : std::vector<Field>())
      (are_uploads ? program_case.uploads : program_case.downloads)
          .push_back(read_case_array(item, are_uploads));
  }
  const bool has_arrays = !program_case.uploads.empty() || !program_case.downloads.empty();
  if (has_arrays && program_case.exit_status != 0)
    fields.reject("a case with uploads or downloads cannot have an exit_status");
  if (!fields.find("uploads") && !std::ranges::all_of(program_case.downloads, &CaseArray::is_given)) {
    fields.reject(
        "downloads need uploads, or the program and the reference would each work on their own data; if "
        "the arguments decide the result, write uploads: []");
  }
}

ProgramCase read_case(const Field& field, const TextRules& common_rules) {
  Fields fields(field);
  ProgramCase program_case{.name = "$each", .rules = common_rules};
  if (const auto pattern = fields.find("for_each")) {
    program_case.for_each = read_pattern(*pattern);
    fields.read("name", program_case.name);
  } else {
    program_case.name = fields.require("name").text();
  }
  fields.read("hidden", program_case.hidden);
  fields.read("large", program_case.large);
  fields.read("arguments", program_case.arguments);
  if (const auto input = fields.find("input")) program_case.input = read_content(*input);
  if (const auto files = fields.find("files")) {
    for (const auto& [name, content] : files->entries()) {
      program_case.files[read_file_name(name)] = read_content(content);
    }
  }
  if (const auto output = fields.find("output")) program_case.output = read_content(*output);
  if (const auto files = fields.find("output_files")) read_output_files(*files, program_case);
  fields.read("exit_status", program_case.exit_status);
  fields.read("times_marked", program_case.times_marked);
  read_case_arrays(fields, program_case);
  read_text_rules(fields, program_case.rules);
  fields.finish();
  return program_case;
}

}  // namespace

std::string filter_in(const Field& patterns) {
  std::vector<std::string> each;
  patterns.read(each);
  return fmt::format("{}", fmt::join(each, ":"));
}

TestSelection read_test_selection(Fields& fields) {
  TestSelection selection;
  TextRules common_rules;
  read_text_rules(fields, common_rules);
  if (const auto cases = fields.find("cases")) {
    selection.filter.clear();
    for (const Field& item : cases->items()) {
      ProgramCase next = read_case(item, common_rules);
      next.entry = selection.cases.size();
      if (next.for_each.empty() && std::ranges::count(selection.cases, next.name, &ProgramCase::name) > 0) {
        item.reject(fmt::format("another case is named '{}'", next.name));
      }
      selection.cases.push_back(std::move(next));
    }
  }
  if (const auto tests = fields.find("tests")) selection.filter = filter_in(*tests);
  fields.read("withheld", selection.withheld);
  return selection;
}

TestsSpec read_tests_spec(Fields& fields) {
  TestsSpec spec{read_test_selection(fields)};
  fields.read("partial_credit", spec.partial_credit);
  fields.read("require_kernel", spec.require_kernel);
  return spec;
}

}  // namespace cugrade
