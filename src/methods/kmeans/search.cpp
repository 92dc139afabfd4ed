#include "methods/kmeans/search.h"

#include "kernels/nearest_center.h"
#include "methods/kmeans/breathing.h"
#include "methods/kmeans/regions.h"
#include "methods/kmeans/seeding.h"
#include "methods/kmeans/tuning.h"

namespace pgu {
namespace {

// Nothing if T is too coarse for the sample.
template <class T>
std::optional<SearchResult> search_in(Context& context, const PointSet& sample, const SearchPlan& plan,
                                      Random& random) {
  const SearchSpace<T> space(context, sample);
  const size_t rows =
      plan.rows >= sample.size() ? sample.size() : plan.rows / PanelsView<T>::kStep * PanelsView<T>::kStep;
  const double pass_work = static_cast<double>(rows * plan.k * (sample.width() + 4));
  const bool by_region = plan.k >= kRegionalCenters && !plan.is_region;
  const auto passes =
      static_cast<size_t>(plan.is_region ? kFewestPasses
                                         : std::clamp(kBreathingWork / pass_work,
                                                      by_region ? 0 : kFewestPasses, 10 * kFewestPasses));
  // Regions have breathed already, so a few more passes would gain nothing.
  const bool breathes = plan.breathes && (!by_region || passes >= 2 * kSettlingSteps);

  std::optional<Solution<T>> best;
  std::optional<Lloyd<T>> lloyd;
  for (size_t restart = 0; restart < plan.restarts; ++restart) {
    context.set_phase("searching for centers",
                      static_cast<double>(restart) / static_cast<double>(plan.restarts));
    lloyd.emplace(space, rows,
                  restart == 0 && plan.start != nullptr ? space.narrow(*plan.start)
                  : by_region ? space.narrow(search_by_region(context, sample, rows, plan, random))
                              : seed_centers(space, rows, plan.k, random));
    // A lone start has nothing to be compared with, so its error is not needed.
    if (by_region && !breathes && plan.restarts == 1) {
      best = {lloyd->centers(), HUGE_VAL};
      break;
    }
    Solution<T> found = breathe(*lloyd, breathes ? passes : 0, random);
    if (!best || found.error < best->error) best = std::move(found);
  }
  if (rows < sample.size() || best->error != lloyd->error())
    lloyd.emplace(space, sample.size(), std::move(best->centers));
  const size_t first_pass = lloyd->passes();
  const auto steps = [&] { return lloyd->passes() - first_pass; };
  const double affordable =
      kRegionalPolishWork / pass_work * static_cast<double>(rows) / static_cast<double>(sample.size());
  const size_t most_steps =
      by_region ? std::min(plan.steps, static_cast<size_t>(std::max(affordable, 1.0))) : plan.steps;
  lloyd->run(plan.tolerance, most_steps);
  for (int round = 0;
       round < kRounds && plan.breathes && sample.complete && plan.tolerance == 0 &&
       sample.size() <= kSmallCluster * plan.k && steps() < most_steps && lloyd->move_single_rows();
       ++round) {
    lloyd->run(0, most_steps - steps());
  }
  if (std::is_same_v<T, float> && !space.resolves(lloyd->error())) return std::nullopt;
  return SearchResult{space.widen(lloyd->centers()), space.widen_error(lloyd->error()), steps()};
}

}  // namespace

SearchResult search_centers(Context& context, const PointSet& sample, const SearchPlan& plan,
                            Random& random) {
  std::optional<SearchResult> result = search_in<float>(context, sample, plan, random);
  if (!result) result = search_in<double>(context, sample, plan, random);
  return std::move(*result);
}

SearchResult restart_empty_centers(Context& context, const PointSet& sample, const Matrix& centers,
                                   size_t k) {
  const SearchSpace<double> space(context, sample);
  MatrixOf<double> start = space.narrow(centers);
  const Array<double> first(start[0], start[1]);
  while (start.rows() < k) start.append(first.data());
  Lloyd<double> lloyd(space, sample.size(), start);
  // A tolerance of 1 stops at the first step that restarts nothing.
  lloyd.run(1, 16);
  return {lloyd.passes() == 1 ? space.widen(start) : space.widen(lloyd.centers()),
          space.widen_error(lloyd.error()), lloyd.passes()};
}

size_t search_rows(size_t k) {
  return std::max(
      {kLeastSearchRows, std::min(kAmpleRowsPerCenter * k, kMostAmpleRows), kLeastRowsPerCenter * k});
}

PointSet resample_by_error(const Dataset& data, PointSet pilot, const Projection& pilot_projection, size_t k,
                           const SampleRequest& request, Random& random) {
  SearchResult rough =
      search_centers(data.context(), pilot, {.k = k, .breathes = false, .tolerance = 1, .steps = 1}, random);
  // The rows around a center of few points have little error, and would be as rare as they were in the pilot.
  NearestCenter::Scratch scratch;
  const NearestCenter nearest(rough.centers);
  Array<double> points(rough.centers.rows());
  Array<double> weights(points.size());
  for (size_t i = 0; i < pilot.size(); ++i) {
    if (i % 64 == 0) data.context().poll();
    const uint32_t label = nearest.find(pilot.points[i], scratch);
    points[label] += 1;
    weights[label] += pilot.weights[i];
  }
  Array<double> bonuses(points.size());
  for (size_t c = 0; c < points.size(); ++c) {
    if (points[c] > 0 && points[c] < kFewPilotPoints)
      bonuses[c] = 2 * kFewPilotPoints / static_cast<double>(request.rows) * (data.weight() / weights[c]);
  }
  pilot = {};
  return draw_sample(
      data, request.rows, request.projection,
      importance_of_error(data, std::move(rough.centers), rough.error, pilot_projection, std::move(bonuses)));
}

Importance importance_of_error(const Dataset& data, Matrix centers, double error,
                               const Projection& projection, Array<double> bonuses) {
  bonuses.resize(centers.rows());
  struct Shared {
    NearestCenter nearest;
    std::vector<NearestCenter::Scratch> scratches;
  };
  const double work = static_cast<double>(centers.size()) + projection.work_per_row;
  const auto shared = std::make_shared<Shared>(Shared{
      NearestCenter(std::move(centers)), std::vector<NearestCenter::Scratch>(data.context().threads())});
  // Half of the sample goes by weight, and half by error.
  const double per_error = error > 0 ? data.weight() / error : std::numeric_limits<double>::max();
  return {(error > 0 ? 2 : 1) * data.weight(), work,
          [shared, per_error, projection, bonuses = std::move(bonuses)](const Tile& tile, double* out) {
            Array<uint32_t> labels(tile.count);
            Array<double> projected(tile.count * projection.width);
            if (projection.width != 0) projection.apply(tile.points, tile.count, projected.data());
            shared->nearest.find_all(projection.width != 0 ? projected.data() : tile.points, tile.count,
                                     labels.data(), out, shared->scratches[Workers::current_thread()]);
            for (size_t i = 0; i < tile.count; ++i)
              out[i] = 1 + std::min(out[i] * per_error + bonuses[labels[i]], 1e100);
          }};
}

}  // namespace pgu
