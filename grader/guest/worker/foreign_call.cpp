#include "guest/worker/foreign_call.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "support/errors.hpp"

namespace cugrade::guest {

ForeignCall::ForeignCall(const protocol::Invocation& invocation) : result_bytes_(invocation.result.size) {
  using protocol::Passing;
  for (const protocol::Argument& argument : invocation.parameters()) {
    const bool is_by_value = argument.passing == Passing::value && argument.holder == Passing::value;
    parameters_.push_back(is_by_value ? type_for(argument.type, argument.layout) : &ffi_type_pointer);
  }
  if (ffi_prep_cif(&signature_, FFI_DEFAULT_ABI, parameters_.size(),
                   type_for(invocation.result, invocation.result_layout), parameters_.data()) != FFI_OK) {
    throw GraderError("cannot prepare the call");
  }
}

ffi_type* ForeignCall::type_for(const protocol::Type& type, const protocol::Layout& layout) {
  using protocol::TypeClass;
  ffi_type* const integers[2][4] = {{&ffi_type_uint8, &ffi_type_uint16, &ffi_type_uint32, &ffi_type_uint64},
                                    {&ffi_type_sint8, &ffi_type_sint16, &ffi_type_sint32, &ffi_type_sint64}};
  if (type.is_integer()) return integers[type.kind == TypeClass::signed_integer][std::countr_zero(type.size)];
  if (type.kind == TypeClass::floating)
    return type.size == sizeof(float) ? &ffi_type_float : &ffi_type_double;
  if (type.kind == TypeClass::pointer) return &ffi_type_pointer;
  if (type.kind != TypeClass::structure) return &ffi_type_void;
  Structure& structure = structures_.emplace_back();
  for (const protocol::Type& word : layout.words) {
    structure.elements.push_back(type_for(word, {}));
    structure.type.size += word.size;
    structure.type.alignment = std::max(word.size, layout.alignment);
  }
  structure.elements.push_back(nullptr);
  structure.type.type = FFI_TYPE_STRUCT;
  structure.type.elements = structure.elements.data();
  return &structure.type;
}

// libffi may point `values` at copies of its own, so the caller's are not given to it.
std::string ForeignCall::operator()(void* function, std::vector<void*> values) {
  std::vector<std::max_align_t> result(1 + result_bytes_ / sizeof(std::max_align_t));
  ffi_call(&signature_, reinterpret_cast<void (*)()>(function), result.data(), values.data());
  return {reinterpret_cast<const char*>(result.data()), result_bytes_};
}

}  // namespace cugrade::guest
