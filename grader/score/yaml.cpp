// Each type lists its keys once, in a `visit_keys`; the Writer and the Reader both walk that list.

#include "score/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

constexpr int score_format = 1;

void visit_keys(auto& keys, Is<SourceLine> auto& place) {
  keys.optional("file", place.file);
  keys.optional("line", place.line);
}

void visit_keys(auto& keys, Is<Finding> auto& finding) {
  keys.required("kind", finding.kind);
  visit_keys(keys, finding.where);
  keys.required("message", finding.message);
  keys.optional("hint", finding.hint);
  keys.optional("source", finding.source);
  keys.optional("detail", finding.detail);
  keys.optional("staff_detail", finding.staff_detail);
  keys.optional("related", finding.related);
  keys.optional("tests", finding.tests);
  keys.optional("advisory", finding.advisory);
  keys.optional("unexamined", finding.unexamined);
  keys.optional("replay", finding.replay);
  keys.optional("printed", finding.printed);
}

void visit_keys(auto& keys, Is<Timer> auto& timer) {
  keys.required("label", timer.label);
  keys.required("covers", timer.covers);
}

void visit_keys(auto& keys, Is<CheckScore> auto& check) {
  keys.required("id", check.id);
  keys.required("kind", check.kind);
  keys.required("status", check.status);
  keys.required("score", check.score);
  keys.optional("pending", check.pending);
  keys.required("max_score", check.max_score);
  keys.optional("note", check.note);
  keys.optional("figures", check.figures);
  keys.optional("timers", check.timers);
  keys.required("findings", check.findings);
}

void visit_keys(auto& keys, Is<SubmissionIdentity> auto& submission) {
  keys.optional("commit", submission.commit);
  keys.required("digest", submission.digest);
}

void visit_keys(auto& keys, Is<Environment> auto& environment) {
  keys.required("backend", environment.backend);
  keys.required("device", environment.device);
  keys.required("nvcc", environment.nvcc);
  keys.required("sandbox", environment.sandbox);
  keys.required("seed", environment.seed);
}

void visit_keys(auto& keys, Is<Score> auto& score) {
  keys.required("assignment", score.assignment);
  keys.required("status", score.status);
  keys.optional("error", score.error);
  keys.required("score", score.score);
  keys.required("pending", score.pending);
  keys.required("max_score", score.max_score);
  keys.optional("public_only", score.public_only);
  keys.required("submission", score.submission);
  keys.required("environment", score.environment);
  keys.optional("findings", score.findings);
  keys.required("checks", score.checks);
}

class Writer {
 public:
  Writer() {
    out_ << YAML::BeginMap;
    required("format", score_format);
  }

  template <class Value>
  void required(const std::string& key, const Value& value) {
    out_ << YAML::Key << key << YAML::Value;
    write(value);
  }

  template <class Value>
  void optional(const std::string& key, const Value& value) {
    if (value != Value()) required(key, value);
  }

  std::string finish() {
    out_ << YAML::EndMap << YAML::Newline;
    return out_.c_str();
  }

 private:
  // Plain only where no YAML reader could take the text for a number, a truth value or null.
  void write(const std::string& text) {
    bool truth = false;
    const bool is_word =
        !text.empty() && text.front() >= 'a' && text.front() <= 'z' &&
        text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string::npos &&
        text != "null" && !YAML::convert<bool>::decode(YAML::Node(text), truth);
    out_ << (is_word ? YAML::Auto : YAML::DoubleQuoted) << printable(text);
  }

  // Fixed notation, because YAML 1.1 readers take 1e-05 for text.
  void write(double number) {
    std::string digits = fmt::format("{:.6f}", number);
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.pop_back();
    out_ << digits;
  }

  void write(const Figures& figures) {
    out_ << YAML::Flow << YAML::BeginMap;
    for (const auto& [name, value] : figures) required(name, value);
    out_ << YAML::EndMap;
  }

  template <class Item>
  void write(const std::vector<Item>& items) {
    if (items.empty() || std::is_enum_v<Item>) out_ << YAML::Flow;
    out_ << YAML::BeginSeq;
    for (const Item& item : items) write(item);
    out_ << YAML::EndSeq;
  }

  template <class Value>
  void write(const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      out_ << std::string(name_of(value));
    } else if constexpr (std::is_integral_v<Value>) {
      out_ << value;
    } else {
      out_ << YAML::BeginMap;
      visit_keys(*this, value);
      out_ << YAML::EndMap;
    }
  }

  YAML::Emitter out_;
};

class Reader {
 public:
  explicit Reader(const YAML::Node& mapping) : mapping_(mapping) {
    if (!mapping.IsMap()) throw YAML::Exception(mapping.Mark(), "expected 'key: value' pairs");
  }

  template <class Value>
  void required(const std::string& key, Value& value) const {
    const YAML::Node node = mapping_[key];
    if (!node) throw YAML::Exception(mapping_.Mark(), "the key '" + key + "' is missing");
    read(node, value);
  }

  template <class Value>
  void optional(const std::string& key, Value& value) const {
    if (const YAML::Node node = mapping_[key]) read(node, value);
  }

 private:
  template <class Item>
  static void read(const YAML::Node& node, std::vector<Item>& items) {
    if (!node.IsSequence()) throw YAML::Exception(node.Mark(), "expected a list");
    for (const YAML::Node& item : node) read(item, items.emplace_back());
  }

  template <class Value>
  static void read(const YAML::Node& node, Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      const auto known = from_name<Value>(node.Scalar());
      if (!known) throw YAML::Exception(node.Mark(), "unknown value '" + node.Scalar() + "'");
      value = *known;
    } else if constexpr (std::is_aggregate_v<Value>) {
      const Reader keys(node);
      visit_keys(keys, value);
    } else {
      value = node.as<Value>();
    }
  }

  YAML::Node mapping_;
};

}  // namespace

std::string to_yaml(const Score& score) {
  Writer writer;
  visit_keys(writer, score);
  return writer.finish();
}

std::string to_yaml(const std::vector<Finding>& findings, const std::vector<Timer>& timers,
                    const std::string& note) {
  Writer writer;
  writer.optional("note", note);
  writer.required("findings", findings);
  writer.required("timers", timers);
  return writer.finish();
}

Score score_from_yaml(const std::string& text, const std::string& file_name) {
  try {
    const Reader reader(YAML::Load(text));
    int format = 0;
    reader.required("format", format);
    if (format != score_format) {
      throw InputError(
          fmt::format("{}: this cugrade reads format {}, not {}", file_name, score_format, format));
    }
    Score score;
    visit_keys(reader, score);
    return score;
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}:{}: not a score: {}", file_name, std::max(error.mark.line, 0) + 1,
                                 printable(error.msg)));
  }
}

}  // namespace cugrade
