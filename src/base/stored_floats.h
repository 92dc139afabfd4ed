#pragma once

#include "base/bytes.h"

namespace pgu {

// Reads single-precision values from `least` to `most`.
inline MatrixOf<float> get_floats(ByteReader& in, size_t rows, size_t columns, float least, float most) {
  const std::string_view bytes = in.get_raw(rows * columns * sizeof(float));
  MatrixOf<float> values(rows, columns);
  std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
  require_intact(std::ranges::all_of(values, [&](float x) { return x >= least && x <= most; }),
                 "a number is out of range");
  return values;
}

}  // namespace pgu
