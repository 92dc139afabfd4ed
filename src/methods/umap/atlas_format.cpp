// The stored form of an Atlas, which docs/maps.md describes.

#include "base/product_limits.h"
#include "base/stored_floats.h"
#include "kernels/codes.h"
#include "methods/umap/atlas.h"

namespace pgu {
namespace {

// Far above what a fit stores, and low enough that no sum of squares overflows.
constexpr float kLargestCoordinate = 1e16F;
constexpr float kLargestScale = kLargestCoordinate / 128;
constexpr float kLargestBias = 1e32F;

// Calls visit(position, coordinate, where it lies in index.codes), in the stored order.
template <class Visit>
void for_code_bytes(const CellIndex& index, const Poll& poll, const Visit& visit) {
  const size_t depth = index.depth();
  for (const CellIndex::Cell& cell : index.cells) {
    for (size_t i = 0; i < cell.count; ++i) {
      if (i % 4096 == 0) poll();
      for (size_t j = 0; j < depth; ++j)
        visit(cell.first + i, j, cell.codes + kernels::code_offset(i, j, depth));
    }
  }
}

CellIndex read_index(ByteReader& in, size_t depth, const Poll& poll) {
  CellIndex index;
  index.centers =
      get_floats(in, in.get_count(1, kMaxClusters), depth, -kLargestCoordinate, kLargestCoordinate);
  index.cells.resize(index.centers.rows());
  size_t rows = 0;
  for (CellIndex::Cell& cell : index.cells)
    rows += cell.count = static_cast<uint32_t>(in.get_count(0, kMaxModelBytes));
  require_intact(rows > 0 && rows <= kMaxModelBytes, "a count is out of range");
  const MatrixOf<float> scales = get_floats(in, 1, rows, 0, kLargestScale);
  const MatrixOf<float> biases = get_floats(in, 1, rows, 0, kLargestBias);
  const std::string_view codes = in.get_raw(rows * depth);
  index.allocate();
  std::ranges::copy(scales, index.scales.begin());
  std::ranges::copy(biases, index.biases.begin());
  int squared = 0;
  for_code_bytes(index, poll, [&](size_t at, size_t j, size_t offset) {
    const int8_t value = index.codes[offset] = static_cast<int8_t>(codes[at * depth + j]);
    squared += value * value;
    if (j + 1 < depth) return;
    const float scale = index.scales[at];
    index.terms[at] = index.biases[at] + scale * scale * static_cast<float>(std::exchange(squared, 0));
  });
  return index;
}

void write_index(const CellIndex& index, ByteWriter& out) {
  out.put_count(index.cells.size());
  out.put_values(index.centers);
  for (const CellIndex::Cell& cell : index.cells) out.put_count(cell.count);
  out.put_values(std::span(index.scales).first(index.size()));
  out.put_values(index.biases);
  const size_t start = out.bytes().size();
  out.bytes().resize(start + index.size() * index.depth());
  char* next = &out.bytes()[start];
  for_code_bytes(
      index, [] {}, [&](size_t, size_t, size_t offset) { *next++ = static_cast<char>(index.codes[offset]); });
}

}  // namespace

const BodyKind kAtlasKind(Atlas::kTag, Atlas::read);

std::unique_ptr<Body> Atlas::read(ByteReader& in, const Encoding& encoding, const Poll& poll) {
  const size_t dimensions = in.get_count(1, kMostDimensions);
  Frame frame(in, encoding.width(), kMostDepth);
  CellIndex index = read_index(in, frame.depth(), poll);
  MatrixOf<float> places = get_floats(in, index.size(), dimensions, -kLargestCoordinate, kLargestCoordinate);
  return std::make_unique<Atlas>(std::move(frame), std::move(index), std::move(places),
                                 encoding.layout().metric());
}

void Atlas::write(ByteWriter& out) const {
  out.put_count(k());
  frame_.write(out);
  write_index(index_, out);
  out.put_values(places_);
}

size_t Atlas::bytes_per_row(size_t width, size_t dimensions) {
  return std::min(round_up(width, 2), kMostDepth) + (dimensions + 2) * sizeof(float);
}

size_t Atlas::bytes() const {
  const size_t width = frame_.width();
  const size_t frame =
      width * (sizeof(double) + (index_.depth() < width ? index_.depth() * sizeof(float) : 0));
  return frame + index_.centers.bytes() + index_.cells.size() * sizeof(uint32_t) +
         index_.size() * bytes_per_row(width, k());
}

}  // namespace pgu
