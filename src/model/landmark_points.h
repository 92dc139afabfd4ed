#pragma once

#include "kernels/neighbor_search.h"
#include "model/body.h"

// The real rows that a graph or density model keeps, as stored.
namespace pgu {

Matrix read_landmark_points(ByteReader& in, const Encoding& encoding, size_t least);
void write_landmark_points(const Matrix& points, ByteWriter& out);

// Rows whose values are small enough for their squared distances to be finite.
Matrix read_bounded_rows(ByteReader& in, size_t rows, size_t columns);

}  // namespace pgu
