#pragma once

#include <utility>
#include <vector>

#include "base/bytes.h"

namespace pgu {

// The distribution of the training rows' anomaly scores: exact for up to 64 different scores, and otherwise
// linear between knots that crowd toward the top.
class ScoreRanks {
 public:
  // Pairs of a score and its weight.
  explicit ScoreRanks(Array<std::pair<double, double>> scores);
  static ScoreRanks read(ByteReader& in);
  void write(ByteWriter& out) const;

  // The share of training rows with a lower score.
  double share_below(double score) const;
  // From the lowest score to the highest.
  double range() const { return knots_.back().score - knots_.front().score; }

 private:
  struct Knot {
    double score;
    float below;
    float through;
  };

  ScoreRanks() = default;

  std::vector<Knot> knots_;
};

}  // namespace pgu
