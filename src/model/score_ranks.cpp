#include "model/score_ranks.h"

#include <algorithm>

#include "base/error.h"

namespace pgu {
namespace {

constexpr size_t kEvenKnots = 64;
constexpr size_t kMostKnots = 1024;

}  // namespace

ScoreRanks::ScoreRanks(Array<std::pair<double, double>> scores) {
  double total = 0;
  for (const auto& [score, weight] : scores) {
    require_finite(score);
    total += weight;
  }
  std::ranges::sort(scores);
  size_t distinct = 0;
  for (const auto& entry : scores) {
    if (distinct > 0 && scores[distinct - 1].first == entry.first) {
      scores[distinct - 1].second += entry.second;
    } else {
      scores[distinct++] = entry;
    }
  }
  double below = 0;
  double due = 0;
  for (size_t i = 0; i < distinct; ++i) {
    const double through = i + 1 == distinct ? 1 : std::min(below + scores[i].second / total, 1.0);
    if (distinct <= kEvenKnots || through >= due || i + 1 == distinct) {
      knots_.push_back({scores[i].first, static_cast<float>(below), static_cast<float>(through)});
      due = through + std::max(std::min(1.0 / kEvenKnots, (1 - through) / 4), 1e-6);
    }
    below = through;
  }
}

double ScoreRanks::share_below(double score) const {
  const auto next =
      std::ranges::partition_point(knots_, [&](const Knot& knot) { return knot.score < score; });
  if (next == knots_.end()) return 1;
  if (next == knots_.begin()) return 0;
  const Knot& last = *(next - 1);
  const double fraction = (score / 2 - last.score / 2) / (next->score / 2 - last.score / 2);
  const double share =
      last.through + (fraction < 1 ? fraction : 1) * (static_cast<double>(next->below) - last.through);
  // Stored in single precision: 0.99 should come back as 0.99.
  return std::round(share * 1e7) / 1e7;
}

void ScoreRanks::write(ByteWriter& out) const {
  out.put_count(knots_.size());
  out.put_values(knots_);
}

ScoreRanks ScoreRanks::read(ByteReader& in) {
  ScoreRanks ranks;
  for (size_t left = in.get_count(1, kMostKnots); left > 0; --left) {
    const Knot knot{in.get_number(), std::bit_cast<float>(in.get<uint32_t>()),
                    std::bit_cast<float>(in.get<uint32_t>())};
    const bool rising = ranks.knots_.empty() ||
                        (ranks.knots_.back().score < knot.score && ranks.knots_.back().through <= knot.below);
    require_intact(rising && knot.below >= 0 && knot.below <= knot.through && knot.through <= 1,
                   "its percentiles are out of order");
    ranks.knots_.push_back(knot);
  }
  return ranks;
}

}  // namespace pgu
