// The API's copies and fills, each put in the one form that transfer.hpp takes.

#include "device/textures/api.hpp"
#include "device/transfer.hpp"

namespace cugrade::device {
namespace {

using Form = protocol::Copy::Form;

void require_pitch(std::size_t pitch, std::size_t width, cudaError_t code) {
  if (width <= pitch) return;
  throw EndCall(code, Reason::narrow_pitch, width, pitch);
}

Box box_in(const protocol::Region& whole, const protocol::Size3& size, cudaError_t pitch_error) {
  const auto [x, y, z] = whole.corner;
  require_pitch(whole.row_pitch, x + size[0], pitch_error);
  require(size[2] <= 1 || y + size[1] <= whole.rows_per_slice, Reason::tall_box, pitch_error);
  const std::size_t slice_pitch = whole.row_pitch * whole.rows_per_slice;
  return {whole.address + z * slice_pitch + y * whole.row_pitch + x, whole.row_pitch, slice_pitch};
}

Box box_in_symbol(Context& context, const protocol::Region& symbol, std::size_t size) {
  if (size == 0) return {};
  const std::size_t offset = symbol.corner[0];
  const emulator::Allocation& variable = context.registry.variable(symbol.address, context.device());
  if (HostChecks* host = context.checking.host()) host->note_symbol(variable);
  if (!variable.holds(variable.address + offset, size)) {
    throw EndCall(cudaErrorInvalidValue, Reason::small_variable, size, offset, variable.size);
  }
  return {variable.address + offset};
}

void require_direction(unsigned direction, cudaMemcpyKind usual) {
  require(direction == usual || direction == cudaMemcpyDeviceToDevice || direction == cudaMemcpyDefault,
          Reason::symbol_on_host, cudaErrorInvalidMemcpyDirection);
}

void copy_memory(const protocol::Copy& copy, bool names_an_array, ApiCall& call) {
  Box to{copy.to.address};
  Box from{copy.from.address};
  if (copy.form == Form::rows || copy.form == Form::box) {
    const bool has_plain_error = copy.form == Form::rows ? copy.size[1] <= 1 : names_an_array;
    const cudaError_t code = has_plain_error ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue;
    to = box_in(copy.to, copy.size, code);
    from = box_in(copy.from, copy.size, code);
  } else if (copy.size[1] != 1 || copy.size[2] != 1) {
    throw protocol::Breach("a range has several rows");
  } else if (copy.form == Form::to_symbol) {
    to = box_in_symbol(call.context, copy.to, copy.size[0]);
    require_direction(copy.direction, cudaMemcpyHostToDevice);
  } else if (copy.form == Form::from_symbol) {
    from = box_in_symbol(call.context, copy.from, copy.size[0]);
    require_direction(copy.direction, cudaMemcpyDeviceToHost);
  }
  transfer(copy, to, from, call);
}

}  // namespace

void perform(const protocol::Copy& copy, ApiCall& call) {
  require(copy.form != Form::missing, Reason::null_parameters);
  require(copy.form != Form::ambiguous, Reason::unset_parameters);
  const bool names_an_array = copy.to.is_array || copy.from.is_array;
  copy_memory(names_an_array ? without_arrays(copy, call.context) : copy, names_an_array, call);
}

void perform(const protocol::Fill& fill, ApiCall& call) {
  transfer(fill, box_in(fill.to, fill.size, cudaErrorInvalidValue), call);
}

}  // namespace cugrade::device
