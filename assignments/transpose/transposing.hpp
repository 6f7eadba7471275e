#pragma once

#include <cugrade/test.hpp>
#include <vector>

inline void expect_transposed(int rows, int columns) {
  const auto in = cugrade::random<float>({rows, columns});
  std::vector<float> expected(in.size());
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column)
      expected[column * rows + row] = in[row * columns + column];
  }

  auto out = cugrade::output<float>({columns, rows});
  cugrade::call_on_device("transpose", in, out, rows, columns);
  EXPECT_THAT(out, cugrade::Equals(expected));
}
