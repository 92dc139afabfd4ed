#include "rows/sampling.h"

#include <bit>

#include "base/random.h"
#include "kernels/rows.h"

namespace pgu {

PointSet draw_sample(const Dataset& data, size_t rows, const Projection& projection,
                     const Importance& importance, uint64_t seed) {
  const size_t width = projection.width != 0 ? projection.width : data.width();
  const bool complete = rows >= data.size();
  // The canonical order is random, so among like rows the first will do.
  const bool prefix = complete || (seed == 0 && !importance.measure && data.evenly_weighted());
  const size_t expected = prefix ? std::min(rows, data.size()) : rows + rows / 8 + 64;
  PointSet sample{Matrix(0, width), {}, complete};
  const auto make_room = [&](size_t count) {
    sample.points.reserve_rows(count);
    sample.weights.reserve(count);
  };
  make_room(expected);

  struct Part {
    Array<double> points;
    Array<double> weights;
    Array<double> importances;
  };
  const auto keep = [&](Part& part, const double* points, size_t count) {
    const size_t at = part.points.size();
    if (projection.width == 0) {
      part.points.insert(part.points.end(), points, points + count * width);
    } else {
      part.points.resize(at + count * width);
      projection.apply(points, count, part.points.data() + at);
    }
  };
  const double chance_per_weight =
      static_cast<double>(rows) / (importance.measure ? importance.total : data.weight());
  const Random random(rows + mix_bits(seed));
  data.reduce(
      {.rows = prefix ? rows : SIZE_MAX, .work_per_row = projection.work_per_row + importance.work_per_row},
      [] { return Part(); },
      [&](Part& part, const Tile& tile) {
        if (prefix) {
          keep(part, tile.points, tile.count);
          part.weights.insert(part.weights.end(), tile.weights, tile.weights + tile.count);
          return;
        }
        part.importances.assign(tile.count, 1);
        if (importance.measure) importance.measure(tile, part.importances.data());
        for (size_t i = 0; i < tile.count; ++i) {
          const double chance = std::min(chance_per_weight * tile.weights[i] * part.importances[i], 1.0);
          // The first row always comes, so that no sample is empty.
          if (random.uniform_at(tile.first + i) >= chance && tile.first + i > 0) continue;
          keep(part, tile.points + i * data.width(), 1);
          part.weights.push_back(tile.weights[i] / (tile.first + i > 0 ? chance : 1));
        }
      },
      [&](Part& part) {
        const size_t count = sample.size() + part.weights.size();
        if (count > sample.weights.capacity()) make_room(count + count / 2);
        sample.points.append(part.points.data(), part.weights.size());
        sample.weights.insert(sample.weights.end(), part.weights.begin(), part.weights.end());
        part.points.clear();
        part.weights.clear();
      });
  if (prefix && !complete) {
    const double scale = data.weight() / sum_of(sample.weights);
    for (double& weight : sample.weights) weight *= scale;
  }
  return sample;
}

void merge_equal_points(Context& context, PointSet& set) {
  constexpr uint32_t kFree = UINT32_MAX;
  const size_t width = set.width();
  const size_t slots = std::bit_ceil(2 * set.size());
  Array<uint32_t> table(slots, kFree);
  uint32_t kept = 0;
  for (size_t i = 0; i < set.size(); ++i) {
    context.poll();
    double* point = set.points[i];
    for (size_t j = 0; j < width; ++j) point[j] += 0.0;  // -0 would hash apart from 0
    size_t slot = hash_row(point, width) % slots;
    while (table[slot] != kFree && !std::equal(point, point + width, set.points[table[slot]]))
      slot = (slot + 1) % slots;
    if (table[slot] != kFree) {
      set.weights[table[slot]] += set.weights[i];
      continue;
    }
    if (kept != i) set.points.set_row(kept, point);
    set.weights[kept] = set.weights[i];
    table[slot] = kept++;
  }
  set.points.resize_rows(kept);
  set.weights.resize(kept);
}

ColumnMoments column_moments(const PointSet& set) {
  const size_t width = set.width();
  const double weight = sum_of(set.weights);
  ColumnMoments moments{{set.points[0], set.points[0] + width}, {}};
  // The second round measures about the mean that the first has found.
  for (int round = 0; round < 2; ++round) {
    Array<double> sums(width);
    moments.variances.assign(width, 0);
    kernels::add_deviations(set.points.data(), set.size(), width, set.weights.data(), moments.means.data(),
                            sums.data(), moments.variances.data());
    for (size_t j = 0; j < width; ++j) {
      moments.means[j] += sums[j] / weight;
      moments.variances[j] /= weight;
    }
  }
  return moments;
}

Array<double> rounding_variances(const PointSet& set) {
  constexpr size_t kEnoughValues = 256;
  Array<double> variances(set.width());
  Array<double> values;
  for (size_t j = 0; j < set.width(); ++j) {
    values.assign(1, set.points[0][j]);
    // Skipping repeats of the first value finds the rare ones in a column that is mostly one value.
    for (size_t i = 1; i < set.size() && values.size() < kEnoughValues; ++i) {
      if (set.points[i][j] != values[0]) values.push_back(set.points[i][j]);
    }
    std::ranges::sort(values);
    double step = 0;
    for (size_t i = 1; i < values.size(); ++i) {
      const double gap = values[i] - values[i - 1];
      if (gap > 0 && (step == 0 || gap < step)) step = gap;
    }
    variances[j] = step * step / 12;
  }
  return variances;
}

}  // namespace pgu
