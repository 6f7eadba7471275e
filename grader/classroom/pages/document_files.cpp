#include "classroom/pages/document_files.hpp"

#include <fmt/core.h>

#include <set>

#include "support/decoding.hpp"
#include "support/digest.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

using report::Html;
using report::html;

constexpr std::size_t longest_quoted_document = 64 << 10;

bool is_plain_text(const std::string& ending) {
  return std::set<std::string>{".txt", ".md", ".csv", ".tsv", ".tex"}.contains(ending);
}

bool runs_nothing(const std::string& ending) {
  static const std::set<std::string> endings = {
      ".pdf", ".png",   ".jpg",  ".jpeg", ".gif",  ".webp", ".mp4",   ".docx",    ".doc",      ".odt",
      ".rtf", ".pages", ".xlsx", ".ods",  ".pptx", ".odp",  ".ipynb", ".ncu-rep", ".nsys-rep", ".zip"};
  return is_plain_text(ending) || endings.contains(ending);
}

bool is_markup(const std::string& ending) {
  return std::set<std::string>{".html", ".htm", ".xhtml", ".svg"}.contains(ending);
}

/// The frame has no script and no origin, and inherits the policy, which lets it load nothing.
std::string framed(const std::string& title, const std::string& markup) {
  return html(R"(<!DOCTYPE html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" )"
              R"(content="default-src 'none'; style-src 'unsafe-inline'; img-src data:"><title>{0}</title>)"
              R"(<body style="margin:0"><iframe sandbox title="{0}" srcdoc="{1}" )"
              R"(style="display:block;width:100%;height:100vh;border:0"></iframe>)",
              title, replaced(decoded_text(markup), "\r", ""))
      .markup();
}

class DocumentWriter {
 public:
  DocumentWriter(const HandedDocument& document, const Student& student, const Classroom& classroom,
                 DerivedFiles& derived)
      : document_(document), student_(student), classroom_(classroom), derived_(derived) {}

  Html write_all_versions() {
    if (document_.versions.empty())
      return html(R"(<p><span class="badge failed">missing</span> {}</p>)", document_.name);
    Html entries;
    for (const DocumentVersion& version : document_.versions) {
      for (const auto& [path, bytes] : classroom_.folder().stored_files(version.stored->archive))
        entries += write_file(path, bytes, version);
    }
    return entries;
  }

  const Path& newest() const { return newest_; }

 private:
  Html write_file(const std::string& path, const std::string& bytes, const DocumentVersion& version) {
    const bool is_first = newest_.empty();
    const std::string ending = lowercase(Path(path).extension().string());
    const std::string name = (Path("documents") / student_.id / document_.name).replace_extension().string() +
                             (is_first ? "" : fmt::format("-{:.6}", Digest().add(bytes).hex())) + ending;
    Path link = runs_nothing(ending) ? name : name + ".txt";
    derived_.write(link, bytes);
    if (is_markup(ending))
      derived_.write(link = name + ".view.html", framed(student_.id + ": " + path, bytes));
    if (is_first) newest_ = link;

    Html entry =
        html(R"(<p>{} <span class="faint">{} kB {}</span>{}{}</p>)", link_to(link, "../", Html(path)),
             (bytes.size() + 999) / 1000, time_of(version.timing, classroom_),
             version.timing.is_late() ? html(R"( <span class="badge partial">late</span>)") : Html(),
             &version == document_.versions.data()
                 ? Html()
                 : html(R"( <span class="badge blocked">earlier version</span>)"));
    if (is_first && is_plain_text(ending) && bytes.size() <= longest_quoted_document)
      entry += html(R"(<pre class="document">{}</pre>)", replaced(decoded_text(bytes), "\r", ""));
    return entry;
  }

  const HandedDocument& document_;
  const Student& student_;
  const Classroom& classroom_;
  DerivedFiles& derived_;
  Path newest_;
};

}  // namespace

Html write_documents(Dossier& dossier, const Classroom& classroom, DerivedFiles& derived) {
  Html entries;
  for (const HandedDocument& document : dossier.documents) {
    DocumentWriter writer(document, dossier.student(), classroom, derived);
    entries += writer.write_all_versions();
    dossier.document_links.push_back(writer.newest());
  }
  return entries.empty() ? entries : html(R"(<h2>Documents</h2><div id="documents">{}</div>)", entries);
}

}  // namespace cugrade::classroom
