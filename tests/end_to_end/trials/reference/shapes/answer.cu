constexpr bool is_faulty = false;

#include "program.cuh"
