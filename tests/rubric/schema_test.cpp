#include <gmock/gmock.h>
#include <yaml-cpp/yaml.h>

#include <cstdlib>

#include "rubric/course.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

constexpr const char* schema_file = CUGRADE_SOURCE_DIR "/assignments/assignment.schema.json";

// As a YAML 1.2 editor types it: an unquoted number or truth value is not text.
void emit_as_json(const YAML::Node& node, YAML::Emitter& json) {
  double number = 0;
  if (node.IsMap()) {
    json << YAML::Flow << YAML::BeginMap;
    for (const auto& entry : node) {
      json << YAML::DoubleQuoted << entry.first.Scalar();
      emit_as_json(entry.second, json);
    }
    json << YAML::EndMap;
  } else if (node.IsSequence()) {
    json << YAML::Flow << YAML::BeginSeq;
    for (const YAML::Node& item : node) emit_as_json(item, json);
    json << YAML::EndSeq;
  } else if (node.Tag() == "?" && YAML::convert<double>::decode(node, number)) {
    json << number;
  } else {
    const bool is_truth = node.Tag() == "?" && (node.Scalar() == "true" || node.Scalar() == "false");
    json << (is_truth ? YAML::Auto : YAML::DoubleQuoted) << node.Scalar();
  }
}

bool schema_accepts(const std::vector<std::string>& rubrics) {
  const TemporaryFolder folder;
  std::string command = "jsonschema";
  for (std::size_t i = 0; i < rubrics.size(); ++i) {
    YAML::Emitter json;
    emit_as_json(YAML::Load(rubrics[i]), json);
    write_files(folder.path(), {{std::to_string(i), json.c_str()}});
    command += " -i " + shell_quoted((folder.path() / std::to_string(i)).string());
  }
  return std::system((command + ' ' + shell_quoted(schema_file)).c_str()) == 0;
}

TEST(Schema, AcceptsTheExampleCourseAndRefusesAMisspeltKey) {
  if (std::system("command -v jsonschema") != 0) GTEST_SKIP() << "jsonschema is not installed";
  const Course course(CUGRADE_SOURCE_DIR);
  std::vector<std::string> rubrics;
  for (const std::string& name : course.assignment_names()) {
    rubrics.push_back(read_file(course.load(name).folder / "assignment.yaml"));
  }
  EXPECT_TRUE(schema_accepts(rubrics));
  EXPECT_FALSE(schema_accepts({"{files: a.cu, checks: [{id: a, kind: tests, points: 1, test: A.B}]}"}));
}

TEST(Schema, OffersOnlyKeysThatTheirKindOfCheckReads) {
  for (const YAML::Node& kind : YAML::LoadFile(schema_file)["definitions"]["check"]["allOf"]) {
    const std::string name = kind["if"]["properties"]["kind"]["const"].Scalar();
    for (const auto& property : kind["then"]["properties"]) {
      YAML::Node check = YAML::Load("{id: a, points: 1, kind: " + name + "}");
      if (name == "fair-timing") check["timers"] = YAML::Load("{label: t, covers: kernel}");
      if (name == "efficiency") check["bounds"] = YAML::Load("{bank_conflicts: 0}");
      if (name == "uses") check["require"] = "atomics";
      check[property.first.Scalar()] = "x";
      try {
        read_rubric(Field::parse("{files: a.cu, checks: [" + YAML::Dump(check) + "]}", name));
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), testing::Not(testing::AnyOf(testing::HasSubstr("unknown key"),
                                                              testing::HasSubstr("YAML"))));
      }
    }
  }
}

}  // namespace
}  // namespace cugrade
