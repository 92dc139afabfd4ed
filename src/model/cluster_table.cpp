#include "model/cluster_table.h"

#include <cmath>
#include <numeric>

#include "features/input_summary.h"

namespace pgu {

Array<uint32_t> ClusterTable::by_number(std::span<const uint32_t> numbers) {
  Array<uint32_t> order(numbers.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](uint32_t label) { return numbers[label]; });
  return order;
}

Array<uint32_t> ClusterTable::read_numbers(ByteReader& in, size_t count, size_t largest) {
  Array<uint32_t> numbers = in.get_indexes(count, largest + 1);
  uint32_t before = 0;
  for (const uint32_t label : by_number(numbers))
    require_intact(std::exchange(before, numbers[label]) < numbers[label], "its clusters are misnumbered");
  return numbers;
}

ClusterTable::ClusterTable(Parts parts)
    : parts_(std::move(parts)),
      labels_(by_number(std::span(parts_.numbers).first(k()))),
      weight_(sum_of(parts_.weights)) {
  for (uint32_t label = 0; label < k(); ++label)
    normal_.push_back(parts_.weights[label] * 10 * static_cast<double>(k()) >= weight_);
}

ClusterTable ClusterTable::read(ByteReader& in, size_t k, size_t features) {
  Parts parts;
  parts.numbers = read_numbers(in, k);
  parts.numbers.push_back(in.get<uint32_t>());
  require_intact(parts.numbers.back() == 0, "its clusters are misnumbered");
  for (size_t label = 0; label <= k; ++label) {
    parts.sizes.push_back(in.get_nonnegative());
    parts.weights.push_back(in.get_nonnegative());
    require_intact(parts.sizes.back() <= 0x1p62, "a size is out of range");
  }
  const size_t filled = parts.weights.back() > 0 ? k + 1 : k;
  parts.means = in.get_matrix(filled, features);
  parts.variances = in.get_matrix(filled, features);
  for (const double variance : parts.variances) require_intact(variance >= 0, "a variance is negative");
  ClusterTable table(std::move(parts));
  require_intact(table.weight_ > 0 && std::isfinite(table.weight_), "its weights are out of range");
  return table;
}

void ClusterTable::write(ByteWriter& out) const {
  out.put_values(parts_.numbers);
  for (size_t label = 0; label <= k(); ++label) {
    out.put(parts_.sizes[label]);
    out.put(parts_.weights[label]);
  }
  const size_t bytes = (parts_.weights.back() > 0 ? k() + 1 : k()) * parts_.means.columns() * sizeof(double);
  out.put_raw(parts_.means.data(), bytes);
  out.put_raw(parts_.variances.data(), bytes);
}

void ClusterTable::for_each_profile_row(const std::function<void(const ProfileRow&)>& visit) const {
  const size_t features = parts_.means.columns();
  const size_t filled = parts_.means.rows();
  const double rows = sum_of(parts_.sizes);
  const double* reference = parts_.means[std::ranges::max_element(parts_.weights) - parts_.weights.begin()];
  Array<double> means(features);
  Array<double> variances(features);
  for (size_t label = 0; label < filled; ++label) {
    for (size_t f = 0; f < features; ++f) means[f] += share(label) * (parts_.means[label][f] - reference[f]);
  }
  for (size_t f = 0; f < features; ++f) means[f] += reference[f];
  for (size_t label = 0; label < filled; ++label) {
    for (size_t f = 0; f < features; ++f) {
      variances[f] +=
          share(label) * (parts_.variances[label][f] + std::pow(parts_.means[label][f] - means[f], 2));
    }
  }
  const double overall_correction = sample_correction(effective_count(weight_, rows));
  for (const uint32_t label : labels_) {
    const double correction = sample_correction(effective_count(parts_.weights[label], size(label)));
    for (size_t f = 0; f < features; ++f) {
      const double mean = parts_.means[label][f];
      const double overall_deviation = std::sqrt(variances[f] * overall_correction);
      visit({number(label), f, mean, std::sqrt(parts_.variances[label][f] * correction), means[f],
             overall_deviation > 0 ? (mean - means[f]) / overall_deviation : 0, overall_deviation});
    }
  }
}

}  // namespace pgu
