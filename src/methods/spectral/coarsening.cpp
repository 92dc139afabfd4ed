#include "methods/spectral/coarsening.h"

#include <ranges>

#include "methods/spectral/tuning.h"

namespace pgu {

Coarsening::Coarsening(Context& context, SparseMatrix links, Array<double> weights, size_t enough)
    : context_(context) {
  Array<double> volumes(links.size());
  for (size_t i = 0; i < links.size(); ++i) {
    for (const auto& link : links[i]) volumes[i] += link.value;
  }
  levels_.push_back({std::move(links), std::move(volumes), std::move(weights)});
  while (coarsest().links.size() > enough) {
    const size_t count = form_groups(levels_.back());
    if (10 * count > 9 * coarsest().links.size() || 8 * count < enough) break;
    levels_.push_back(contract(coarsest(), count));
  }
}

// Each node that has no group yet goes with the neighbor that it is most tightly linked to, or that one's
// group.
size_t Coarsening::form_groups(Level& level) const {
  constexpr uint32_t kNone = UINT32_MAX;
  level.groups.assign(level.links.size(), kNone);
  uint32_t count = 0;
  for (size_t i = 0; i < level.links.size(); ++i) {
    context_.poll();
    if (level.groups[i] != kNone) continue;
    size_t partner = i;
    double tightest = 0;
    for (const auto& [j, affinity] : level.links[i]) {
      // Dividing by the volume keeps hubs from swallowing everything around them.
      const double tightness = affinity / (level.volumes[i] + level.volumes[j]);
      if (affinity < kWeakLink * level.volumes[i] || tightness <= tightest) continue;
      tightest = tightness;
      partner = j;
    }
    if (level.groups[partner] == kNone) level.groups[partner] = count++;
    level.groups[i] = level.groups[partner];
  }
  return count;
}

Coarsening::Level Coarsening::contract(const Level& level, size_t count) const {
  const auto size = static_cast<uint32_t>(level.links.size());
  Array<double> volumes(count);
  Array<double> weights(count);
  Array<uint32_t> first(count, size);
  Array<uint32_t> next(size);
  for (uint32_t i = 0; i < size; ++i) {
    const uint32_t group = level.groups[i];
    volumes[group] += level.volumes[i];
    weights[group] += level.weights[i];
    next[i] = std::exchange(first[group], i);
  }
  SparseMatrix links =
      SparseMatrix::build(context_, count, level.links.entries() / 3, [&](uint32_t group, const auto& add) {
        for (uint32_t i = first[group]; i < size; i = next[i]) {
          for (const auto& [j, affinity] : level.links[i]) {
            if (level.groups[j] != group) add(level.groups[j]) += affinity;
          }
        }
      });
  return {std::move(links), std::move(volumes), std::move(weights)};
}

Array<uint32_t> Coarsening::refine(Array<uint32_t> labels, size_t k) const {
  for (auto level = levels_.rbegin() + 1; level != levels_.rend(); ++level) {
    labels =
        Array<uint32_t>(std::from_range,
                        level->groups | std::views::transform([&](uint32_t group) { return labels[group]; }));
    mend_borders(level->links, labels, k);
  }
  return labels;
}

// Moves each node to the cluster that it has the most affinity with, unless it is the last of its own.
void Coarsening::mend_borders(const SparseMatrix& links, Array<uint32_t>& labels, size_t k) const {
  Array<size_t> sizes(k);
  for (const uint32_t label : labels) ++sizes[label];
  Array<double> pulls(k);
  bool moved = true;
  for (int sweep = 0; sweep < kMostSweeps && std::exchange(moved, false); ++sweep) {
    for (size_t i = 0; i < links.size(); ++i) {
      context_.poll();
      const uint32_t own = labels[i];
      const auto is_inside = [&](const auto& link) { return labels[link.column] == own; };
      if (sizes[own] == 1 || std::ranges::all_of(links[i], is_inside)) continue;
      for (const auto& [j, affinity] : links[i]) pulls[labels[j]] += affinity;
      for (const auto& link : links[i]) {
        if (pulls[labels[link.column]] > pulls[labels[i]]) labels[i] = labels[link.column];
      }
      for (const auto& link : links[i]) pulls[labels[link.column]] = 0;
      --sizes[own];
      ++sizes[labels[i]];
      moved |= labels[i] != own;
    }
  }
}

}  // namespace pgu
