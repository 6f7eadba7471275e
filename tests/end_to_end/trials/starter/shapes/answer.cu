constexpr bool is_faulty = true;

#include "program.cuh"
