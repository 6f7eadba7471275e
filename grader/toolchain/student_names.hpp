#pragma once

// The names and types that the student gave to memory. PTX has neither, but the front end that makes it also
// writes the device code as plain C. A build keeps that beside its library, so no second compile is needed.
//
//   device:  fact::Element element = casebook.locate(space, address, bytes).element;
//   grader:  StudentNames(library).declare(element, line);  feedback::element_name(element);  // "tile[1][0]"

#include <memory>
#include <string>

#include "protocol/facts.hpp"
#include "support/files.hpp"

namespace cugrade::toolchain {

/// What a build keeps beside its library for StudentNames.
FileSet files_for_names(const std::string& device_code, const FileSet& sources);

/// Any thread may ask. What cannot be named is left as it is.
class StudentNames {
 public:
  explicit StudentNames(const Path& library);

  /// Fills in `element.buffer.declared`. Only a local variable needs the line of the access.
  void declare(fact::Element& element, const SourceLine& line = {}) const;
  /// Does that for all that the fact is about, once its lines are known.
  void declare(protocol::Fact& fact) const;

  /// Of a kernel, by its mangled name. A pointer is described by what it points to.
  std::vector<fact::Declared> parameters_of(const std::string& kernel) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace cugrade::toolchain
