#pragma once

#include <cugrade/test.hpp>

inline void expect_scaled(int n) {
  const auto in = cugrade::random<float>(n);
  const float factor = cugrade::random_number(2.0F, 9.0F);
  std::vector<float> expected = in;
  for (float& value : expected) value *= factor;

  auto out = cugrade::output<float>(n);
  cugrade::launch("scale", {cugrade::blocks_for(n, 256), 256}, in, out, factor, n);
  EXPECT_THAT(out, cugrade::IsCloseTo(expected));
}
