#pragma once

#include <ffi.h>

#include <deque>
#include <string>
#include <vector>

#include "protocol/invocation.hpp"

namespace cugrade::guest {

/// Calls a function whose signature is known only now.
class ForeignCall {
 public:
  explicit ForeignCall(const protocol::Invocation& invocation);
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;

  /// Each of `values` points to an argument, which fills whole words. Returns the bytes of the result.
  std::string operator()(void* function, std::vector<void*> values);

 private:
  struct Structure {
    ffi_type type{};
    std::vector<ffi_type*> elements;
  };

  ffi_type* type_for(const protocol::Type& type, const protocol::Layout& layout);

  std::deque<Structure> structures_;
  std::vector<ffi_type*> parameters_;
  ffi_cif signature_{};
  std::size_t result_bytes_;
};

}  // namespace cugrade::guest
