#include "fit/stability.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace pgu {
namespace {

// With the fit itself, that stays under the cost of ten.
constexpr int kRefits = 8;
// Of the rows. Refits on as many as the model had would share the chance clumps that it has settled on.
constexpr double kDrawnShare = 0.5;

Array<uint32_t> labels_of(Context& context, const Clustering& clustering, const PointSet& sample) {
  const size_t step = tile_rows_for(clustering.work_per_row(), 256);
  Array<uint32_t> labels(sample.size());
  context.parallel_for(divide_up(sample.size(), step),
                       static_cast<double>(sample.size()) * clustering.work_per_row(),
                       [&](size_t task, size_t) {
                         Scratch scratch;
                         const size_t first = task * step;
                         clustering.assign(sample.points[first], std::min(step, sample.size() - first),
                                           &labels[first], nullptr, scratch);
                       });
  return labels;
}

// Each row comes a Poisson number of times. Many copies of one row vary too little to draw.
PointSet bootstrap(const PointSet& sample, double rows_per_weight, Random& random) {
  constexpr double kManyCopies = 64;
  PointSet drawn{Matrix(0, sample.width())};
  for (size_t i = 0; i < sample.size(); ++i) {
    const double copies = sample.complete ? std::max(sample.weights[i] * rows_per_weight, 1.0) : 1;
    double count = copies >= kManyCopies ? kDrawnShare * copies : 0;
    for (double time = 0;
         copies < kManyCopies && (time -= std::log(random.uniform())) < kDrawnShare * copies;)
      ++count;
    if (count == 0) continue;
    drawn.points.append(sample.points[i]);
    drawn.weights.push_back(sample.weights[i] * (count / copies / kDrawnShare));
  }
  return drawn.size() > 0 ? drawn : sample;
}

}  // namespace

void add_stability(Context& context, const PointSet& sample, double rows_per_weight, const Refit& refit,
                   uint64_t seed, Model& model) {
  const size_t k = model.body->k();
  const Array<uint32_t> own = labels_of(context, *model.offers<Clustering>(), sample);
  const double total = sum_of(sample.weights);
  Array<double> stability(k);
  Random random(~seed);
  for (int round = 0; round < kRefits; ++round) {
    const std::unique_ptr<Clustering> other = refit(bootstrap(sample, rows_per_weight, random), random);
    const Array<uint32_t> theirs = labels_of(context, *other, sample);
    std::map<std::pair<uint32_t, uint32_t>, double> shared;
    Array<double> our_shares(k);
    Array<double> their_shares(other->k());
    for (size_t i = 0; i < sample.size(); ++i) {
      const double share = sample.weights[i] / total;
      shared[{own[i], theirs[i]}] += share;
      our_shares[own[i]] += share;
      their_shares[theirs[i]] += share;
    }
    Array<double> both(k);
    Array<double> either(k);
    for (const auto& [labels, share] : shared) {
      both[labels.first] += share * share;
      either[labels.first] += share * (our_shares[labels.first] + their_shares[labels.second] - share);
    }
    for (size_t c = 0; c < k; ++c)
      stability[c] += either[c] > 0 ? std::min(both[c] / either[c], 1.0) / kRefits : 0;
  }
  Value::List by_number;
  for (const uint32_t label : model.clusters->labels()) by_number.emplace_back(stability[label]);
  model.facts.emplace_back("stability", std::move(by_number));
}

}  // namespace pgu
