#pragma once

// Memory and threads in the student's own words. toolchain::StudentNames finds the declarations.

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/facts.hpp"

namespace cugrade::feedback {

/// "tile[1][0]", "bodies[3].mass" or "in[4] to in[7]"; or "element 3 of a buffer" if it has no declaration.
std::string element_name(const fact::Element& element);

/// The subscripts of its first byte, outermost first. Empty if its type is not known, or it is in no array.
std::vector<std::int64_t> indices_of(const fact::Element& element);

/// "'tile'", or "a buffer".
std::string buffer_name(const fact::Buffer& buffer);

/// "1000 elements", "16 x 17 elements" or "12 bytes".
std::string extent_of(const fact::Buffer& buffer);

/// "thread (1, 3) of block 7".
std::string thread_name(const fact::Thread& thread);

}  // namespace cugrade::feedback
