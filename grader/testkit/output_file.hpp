#pragma once

#include <cstddef>

#include "support/descriptor.hpp"
#include "support/mapping.hpp"

namespace cugrade::testkit {

/// Where a worker writes a call's outputs. Its size is sealed, so the worker cannot make reading it fault.
class OutputFile {
 public:
  explicit OutputFile(std::size_t bytes) : file_(memory_file()) {
    seal_at_size(file_, bytes);
    // Taking the pages now overlaps with the compile.
    contents_ = Mapping(bytes, PROT_READ, MAP_SHARED | MAP_POPULATE, file_.get());
  }

  int descriptor() const { return file_.get(); }
  std::size_t size() const { return contents_.size(); }
  const char* data() const { return contents_.data(); }

 private:
  Descriptor file_;
  Mapping contents_;
};

}  // namespace cugrade::testkit
