#include "submission/documents.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "feedback/documents.hpp"
#include "submission/contents.hpp"
#include "submission/repository.hpp"
#include "support/text.hpp"

namespace cugrade::submission {
namespace {

constexpr std::size_t most_files_per_document = 5;

/// How well a path fits a wanted name, best first.
enum class Fit {
  whole_path,
  file_name,
  /// "report-1.pdf" from Canvas, "report (2).pdf" from a browser, "report.pdf.pdf" from Windows.
  numbered_copy,
  /// "hw2_report.pdf".
  longer_name,
  /// "report.docx".
  other_format,
  /// Any PDF.
  same_format,
  none,
};

bool is_from_a_word_processor(const std::string& ending) {
  return std::set<std::string>{".pdf", ".docx", ".doc", ".odt", ".rtf", ".pages"}.contains(ending);
}

bool is_numbered_copy(const std::string& file, const std::string& stem, const std::string& ending) {
  static const std::regex numbers(R"((-\d+| ?\(\d+\)| -? ?copy| \d+)*)");
  if (!file.starts_with(stem) || !file.ends_with(ending) || file.size() < stem.size() + ending.size())
    return false;
  const std::string between = file.substr(stem.size(), file.size() - stem.size() - ending.size());
  return between == ending || std::regex_match(between, numbers);
}

Fit fit_of(const std::string& path, const std::string& name) {
  const Path found = lowercase(path), wanted = lowercase(name);
  const std::string stem = wanted.stem(), ending = wanted.extension();
  if (('/' + found.string()).ends_with('/' + wanted.string())) return Fit::whole_path;
  if (found.filename() == wanted.filename()) return Fit::file_name;
  if (is_numbered_copy(found.filename(), stem, ending)) return Fit::numbered_copy;
  if (is_source(path) || ending.empty()) return Fit::none;
  const bool has_stem = found.stem().string().find(stem) != std::string::npos;
  if (has_stem && found.extension() == ending) return Fit::longer_name;
  if (has_stem && is_from_a_word_processor(found.extension())) return Fit::other_format;
  return found.extension() == ending && is_from_a_word_processor(ending) ? Fit::same_format : Fit::none;
}

class DocumentSearch {
 public:
  DocumentSearch(Contents& contents, const WantedDocuments& wanted) : contents_(contents), wanted_(wanted) {}

  Document find(const std::string& name) {
    Document document = among_paths(name, Fit::numbered_copy);
    if (!document.files.empty()) return document;
    try {
      contents_.unpack();
    } catch (const RejectSubmission&) {
      return document;
    }
    return among_paths(name, Fit::same_format);
  }

 private:
  std::vector<std::string> paths() {
    try {
      return contents_.paths();
    } catch (const RejectSubmission&) {
      // A folder too large to search can still be asked for a name.
      return wanted_.names;
    }
  }

  /// Files with the right name are all kept. Of the guesses, only the best kind is.
  Document among_paths(const std::string& name, Fit worst) {
    std::multimap<Fit, std::string> candidates;
    for (const std::string& path : paths()) {
      const Fit fit = fit_of(path, name);
      const auto fits_better = [&](const std::string& other) { return fit_of(path, other) < fit; };
      if (fit <= worst && std::ranges::none_of(wanted_.names, fits_better)) candidates.emplace(fit, path);
    }
    Document document;
    for (const auto& [fit, path] : candidates) {
      if (fit > worst || document.files.size() + document.not_kept.size() == most_files_per_document) break;
      if (keep(path, name, document)) worst = std::max(fit, Fit::numbered_copy);
    }
    return document;
  }

  /// False if there is nothing of the student's at `path`.
  bool keep(const std::string& path, const std::string& name, Document& document) try {
    std::string bytes = contents_.bytes(path).value_or("");
    const auto is_same = [&](const auto& file) { return file.second == bytes; };
    if (bytes.empty() || is_the_courses(name, bytes) || is_the_courses(Path(path).filename(), bytes) ||
        std::ranges::any_of(document.files, is_same))
      return false;
    if (lfs_object_of(bytes).empty()) {
      document.files[path] = std::move(bytes);
    } else {
      document.not_kept.push_back(feedback::documents::only_a_pointer(path));
    }
    return true;
  } catch (const RejectSubmission& rejection) {
    document.not_kept.push_back(rejection.reason.message);
    return true;
  }

  bool is_the_courses(const Path& name, const std::string& bytes) const {
    const Path given = wanted_.starter_folder / name;
    std::error_code missing;
    return !wanted_.starter_folder.empty() && file_size(given, missing) == bytes.size() &&
           read_file(given) == bytes;
  }

  Contents& contents_;
  const WantedDocuments& wanted_;
};

}  // namespace

std::vector<std::string> Document::paths() const {
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const auto& [path, bytes] : files) paths.push_back(path);
  return paths;
}

Documents documents_in(Contents& contents, const WantedDocuments& wanted) {
  Documents documents;
  for (const std::string& name : wanted.names) {
    Document document = DocumentSearch(contents, wanted).find(name);
    if (!document.files.empty() || !document.not_kept.empty()) documents[name] = std::move(document);
  }
  return documents;
}

std::optional<Finding> advice_on_document(const std::string& name, const Document& document) {
  const std::vector<std::string> paths = document.paths();
  if (paths.empty()) return feedback::documents::missing(name, document.not_kept);
  const auto has_the_name = [&](const std::string& path) { return fit_of(path, name) <= Fit::numbered_copy; };
  if (std::ranges::any_of(paths, has_the_name)) return std::nullopt;
  return feedback::documents::guessed(name, paths);
}

}  // namespace cugrade::submission
