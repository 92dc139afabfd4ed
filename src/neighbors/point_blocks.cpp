#include "neighbors/point_blocks.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "kernels/product.h"

namespace pgu {
namespace {

// About this many members choose a cut.
constexpr size_t kVoters = 96;
// Each side gets at least one part in so many, which bounds the depth.
constexpr size_t kMostUneven = 8;

struct Cut {
  size_t axis;
  double at;
};

Cut choose_cut(const Matrix& points, std::span<const uint32_t> members) {
  const size_t width = points.columns();
  const auto voters = members | std::views::stride(members.size() / kVoters);
  Array<double> mean(width);
  for (const uint32_t voter : voters)
    kernels::add_scaled(mean.data(), points[voter], 1 / static_cast<double>(voters.size()), width);
  Array<double> squares(width);
  for (const uint32_t voter : voters) {
    const double* point = points[voter];
    for (size_t j = 0; j < width; ++j) squares[j] += (point[j] - mean[j]) * (point[j] - mean[j]);
  }
  const auto axis = static_cast<size_t>(std::ranges::max_element(squares) - squares.begin());
  return {axis, mean[axis]};
}

void add_blocks(const Matrix& points, std::span<uint32_t> members, const std::function<void()>& poll,
                Array<uint32_t>& starts) {
  if (members.size() <= kMostBlockPoints) return starts.push_back(starts.back() + members.size());
  poll();
  const Cut cut = choose_cut(points, members);
  const auto coordinate = [&](uint32_t member) { return points[member][cut.axis]; };
  const size_t below =
      members.size() -
      std::ranges::partition(members, [&](double x) { return x < cut.at; }, coordinate).size();
  const size_t least = members.size() / kMostUneven;
  const size_t middle = std::clamp(below, least, members.size() - least);
  if (middle != below) std::ranges::nth_element(members, members.begin() + middle, {}, coordinate);
  add_blocks(points, members.first(middle), poll, starts);
  add_blocks(points, members.subspan(middle), poll, starts);
}

}  // namespace

Array<uint32_t> cut_into_blocks(const Matrix& points, Array<uint32_t>& order,
                                const std::function<void()>& poll) {
  Array<uint32_t> starts{0};
  add_blocks(points, order, poll, starts);
  return starts;
}

}  // namespace pgu
