#include "neighbors/cell_index.h"

#include "base/random.h"
#include "kernels/codes.h"
#include "kernels/distance.h"
#include "neighbors/bands.h"
#include "neighbors/tuning.h"

namespace pgu {
namespace {

using namespace neighbor_tuning;

// `points` are the rows from `first` on.
Array<uint32_t> nearest_centers(const MatrixOf<float>& centers, const MatrixOf<float>& points, size_t first,
                                size_t count) {
  Panels<float> panels(count, centers.columns());
  for (size_t i = 0; i < count; ++i) panels.set_point(i, points[first + i]);
  const size_t padded = PanelsView<float>::padded(count);
  Array<uint32_t> labels(padded);
  MatrixOf<float> distances(2, padded);
  kernels::nearest_two(panels.view(), nullptr, centers.data(), centers.rows(), labels.data(), distances[0],
                       distances[1]);
  labels.resize(count);
  return labels;
}

void move_to_means(Context& context, const MatrixOf<float>& sample, MatrixOf<float>& centers) {
  Array<uint32_t> labels(sample.rows());
  context.parallel_for(divide_up(sample.rows(), kTaskRows),
                       static_cast<double>(sample.rows() * centers.size()), [&](size_t task, size_t) {
                         const size_t first = task * kTaskRows;
                         const size_t count = std::min(kTaskRows, sample.rows() - first);
                         std::ranges::copy(nearest_centers(centers, sample, first, count), &labels[first]);
                       });
  Array<float> counts(centers.rows());
  for (size_t i = 0; i < sample.rows(); ++i) {
    float* center = centers[labels[i]];
    const float share = 1 / ++counts[labels[i]];
    if (share == 1) centers.set_row(labels[i], sample[i]);
    for (size_t j = 0; j < centers.columns(); ++j) center[j] += share * (sample[i][j] - center[j]);
  }
}

// They start at random rows, so that cells come out about equally full.
MatrixOf<float> find_centers(const Dataset& data, const Frame& frame, uint64_t seed) {
  const auto wanted = static_cast<size_t>(kCellsPerRootOfRows * std::sqrt(data.size()));
  MatrixOf<float> sample(std::min(data.size(), wanted * kSampleRowsPerCell), frame.depth());
  Pass pass = frame.projection_pass();
  pass.rows = sample.rows();
  for_each_tile(data, pass, [&](const Tile& tile) {
    const Frame::Projected projected = frame.project(tile.points, tile.count);
    for (size_t i = 0; i < tile.count; ++i) sample.set_row(tile.first + i, projected.points[i]);
  });
  MatrixOf<float> centers(divide_up(sample.rows(), kSampleRowsPerCell), frame.depth());
  const size_t start = Random(seed).below(sample.rows());
  for (size_t c = 0; c < centers.rows(); ++c) centers.set_row(c, sample[(start + c) % sample.rows()]);
  for (int step = 0; step < kLloydSteps; ++step) move_to_means(data.context(), sample, centers);
  return centers;
}

// A code waits in this form until the sizes of the cells are known. Its bytes follow.
struct CodeHeader {
  uint32_t cell;
  float scale;
  float bias;
  float squared;
};

size_t record_bytes(const Frame& frame) { return sizeof(CodeHeader) + frame.depth(); }

// If two points lie within r, their codes lie within r + a + b, where a and b are their errors. The square of
// that is at most (1 + 1/8) r² + 18 a² + 18 b².
float lower_bias(const Frame& frame, const kernels::Rounding& code, float squared_length) {
  const float error = std::sqrt(code.squared_error) + frame.projection_error() * std::sqrt(squared_length) +
                      CellIndex::kSearchError * std::sqrt(code.squared);
  return -18 * error * error - CellIndex::kSearchError * code.squared;
}

void encode(const Frame& frame, const MatrixOf<float>& centers, CellIndex::Estimate estimate,
            const Tile& tile, Array<std::byte>& records) {
  Frame::Projected projected = frame.project(tile.points, tile.count);
  auto& [points, squared_lengths] = projected;
  const Array<uint32_t> labels = nearest_centers(centers, points, 0, tile.count);
  const size_t depth = frame.depth();
  Array<int16_t> whole(depth);
  records.resize(records.size() + tile.count * record_bytes(frame));
  std::byte* record = records.data() + records.size() - tile.count * record_bytes(frame);
  for (size_t i = 0; i < tile.count; ++i, record += record_bytes(frame)) {
    float* point = points[i];
    const float dropped = frame.dropped(projected, i);
    for (size_t j = 0; j < depth; ++j) point[j] -= centers[labels[i]][j];
    const kernels::Rounding code = kernels::round_to_whole(point, depth, INT8_MAX, whole.data());
    const float bias = estimate == CellIndex::Estimate::kLikely ? kDroppedShare * dropped
                                                                : lower_bias(frame, code, squared_lengths[i]);
    const CodeHeader header{labels[i], code.scale, bias, code.squared};
    std::memcpy(record, &header, sizeof header);
    std::ranges::transform(whole, record + sizeof header,
                           [](int16_t x) { return static_cast<std::byte>(x); });
  }
}

CodeHeader header_of(const std::byte* record) {
  CodeHeader header{};
  std::memcpy(&header, record, sizeof header);
  return header;
}

}  // namespace

void CellIndex::allocate() {
  uint32_t position = 0;
  size_t code_bytes = 0;
  for (Cell& cell : cells) {
    cell.first = std::exchange(position, position + cell.count);
    cell.codes = std::exchange(code_bytes, code_bytes + round_up(cell.count, kernels::kCodePanel) * depth());
  }
  codes.resize(code_bytes);
  rows.resize(position);
  biases.resize(size());
  scales.resize(size() + kernels::kCodePanel);
  terms.resize(scales.size());
}

CellIndex::CellIndex(const Dataset& data, const Frame& frame, Estimate estimate, uint64_t seed) {
  Context& context = data.context();
  context.set_phase("indexing rows");
  centers = find_centers(data, frame, seed);
  cells.resize(centers.rows());

  const size_t bytes = record_bytes(frame);
  RecordChain waiting;
  Pass pass = frame.projection_pass();
  pass.work_per_row += static_cast<double>(centers.size());
  pass.partial_bytes_per_row = 2 * bytes;
  data.reduce(
      pass, [] { return Array<std::byte>(); },
      [&](Array<std::byte>& records, const Tile& tile) { encode(frame, centers, estimate, tile, records); },
      [&](Array<std::byte>& records) {
        for (size_t at = 0; at < records.size(); at += bytes) {
          ++cells[header_of(&records[at]).cell].count;
          std::memcpy(waiting.append(context.pool(), bytes), &records[at], bytes);
        }
        records.clear();
      });

  allocate();
  for (Cell& cell : cells) cell.count = 0;
  uint32_t row = 0;
  waiting.drain(bytes, [&](const std::byte* record, size_t count) {
    context.poll();
    for (; count > 0; --count, record += bytes) {
      const CodeHeader header = header_of(record);
      Cell& cell = cells[header.cell];
      int8_t* code = &codes[cell.codes + kernels::code_offset(cell.count, 0, depth())];
      for (size_t j = 0; j < frame.depth(); j += 2)
        std::memcpy(code + j * kernels::kCodePanel, record + sizeof header + j, 2);
      const size_t at = cell.first + cell.count++;
      rows[at] = row++;
      scales[at] = header.scale;
      biases[at] = header.bias;
      terms[at] = header.bias + header.squared;
      cell.least_bias = std::min(cell.least_bias, header.bias);
    }
  });
}

}  // namespace pgu
