#pragma once

// Why the device refuses a call. feedback/refused_calls.cpp has a row of words for each reason.

#include <cstdint>

namespace cugrade::fact {

enum class Reason : std::uint8_t {
  // Any call
  null_result,
  unknown_flag,
  unknown_device,
  unknown_limit,
  unknown_attribute,
  no_room_for_result,
  // Kernels
  empty_dimension,
  long_dimension,
  too_many_threads,
  beyond_launch_bounds,
  too_much_shared_memory,
  too_many_to_cooperate,
  null_arguments,
  no_threads,
  no_blocks,
  shared_memory_setting,
  not_a_kernel,
  unknown_kernel,
  // Memory
  absurd_size,
  out_of_memory,
  freed_twice,
  wrong_free,
  frees_an_argument,
  free_inside,
  not_managed,
  range_past_allocation,
  unknown_pool,
  empty_range,
  registers_device_memory,
  range_not_mapped,
  registered_twice,
  not_registered,
  not_page_locked,
  // Copies and memsets
  null_operand,
  wild_operand,
  freed_operand,
  small_operand,
  host_operand,
  memset_on_host,
  unknown_direction,
  narrow_pitch,
  tall_box,
  null_parameters,
  unset_parameters,
  not_a_symbol,
  unknown_variable,
  small_variable,
  symbol_on_host,
  // Streams and events
  unknown_stream,
  destroys_default_stream,
  unknown_event,
  untimed_event,
  unrecorded_event,
  unreached_event,
  last = unreached_event,
};

/// The part of a call that a reason is about.
enum class Operand : std::uint8_t {
  destination,
  source,
  block_x,
  block_y,
  block_z,
  grid_x,
  grid_y,
  grid_z,
  last = grid_z
};

}  // namespace cugrade::fact
