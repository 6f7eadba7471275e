#include "guest/libraries/call.hpp"

#include <library_types.h>

#include "guest/cudart/call.hpp"
#include "protocol/wire.hpp"

namespace cugrade::guest::libraries {

void Call::refuse(const Status& status, Reason reason, const std::string& argument, std::int64_t value,
                  std::int64_t limit) const {
  send_call(name, protocol::NoteRefusal{name, {reason, argument, {value, limit}, status.name}});
  throw Failure{status.code};
}

void Call::lack_support(const std::string& detail) const {
  cugrade_unsupported((name + " " + detail).c_str());
}

void Call::require_pointer(const char* argument, const void* pointer) const {
  if (pointer == nullptr) refuse(library.invalid_value, Reason::null_argument, argument);
}

void Call::require_at_least(const char* argument, std::int64_t value, std::int64_t least,
                            Reason reason) const {
  if (value < least) refuse(library.invalid_value, reason, argument, value, least);
}

void Call::require_among(const char* argument, int value, int least, int most) const {
  if (value < least || value > most) refuse(library.invalid_value, Reason::bad_value, argument, value);
}

// A library has a runtime of its own, so the program's last error stays as it is.
std::string Call::send(protocol::Command command, int status) const {
  protocol::Done done = send_call(name, std::move(command));
  if (done.error != cudaSuccess) outcome = status;
  return std::move(done.result);
}

// It succeeds even after a fault.
void Call::close() const { send_call(name, protocol::CloseLibrary{}); }

std::string Call::run(Handle stream, const Job& job, int status) const {
  return send(protocol::LibraryWork{name, protocol::to_wire(job), stream}, status);
}

Array Settings::scalar(const Call& call, const char* argument, const void* place, Type type) const {
  call.require_pointer(argument, place);
  if (pointer_mode == 1) return {argument, address_of(place), type};
  return {.name = argument, .type = type, .bytes = {static_cast<const char*>(place), size_of(type)}};
}

Array constant(double value) {
  return {.type = Type::f64, .bytes = {reinterpret_cast<const char*>(&value), sizeof value}};
}

Array vector_at(const char* name, const void* address, Type type, std::int64_t length, std::int64_t step) {
  return {name,         address_of(address),
          type,         {static_cast<std::uint64_t>(length), 1, 1},
          {step, 0, 0}, step < 0 ? (1 - length) * step : 0};
}

Array matrix_at(const char* name, const void* address, Type type, std::int64_t rows, std::int64_t columns,
                std::int64_t leading_dimension) {
  return {name,
          address_of(address),
          type,
          {static_cast<std::uint64_t>(rows), static_cast<std::uint64_t>(columns), 1},
          {1, leading_dimension, 0}};
}

Type type_named(const Call& call, int data_type) {
  constexpr std::pair<int, Type> types[] = {
      {CUDA_R_8I, Type::i8},   {CUDA_R_32I, Type::i32}, {CUDA_R_16F, Type::f16}, {CUDA_R_16BF, Type::bf16},
      {CUDA_R_32F, Type::f32}, {CUDA_R_64F, Type::f64}, {CUDA_C_32F, Type::c32}, {CUDA_C_64F, Type::c64}};
  for (const auto& [named, type] : types) {
    if (named == data_type) return type;
  }
  call.lack_support("with the cudaDataType " + std::to_string(data_type));
}

}  // namespace cugrade::guest::libraries
