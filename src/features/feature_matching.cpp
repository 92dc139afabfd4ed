#include "features/feature_matching.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"

namespace pgu {

Array<size_t> match_features(const Encoding& encoding, const std::vector<std::string>& others, size_t count,
                             std::string_view who) {
  const std::vector<std::string> names = encoding.feature_names();
  Array<size_t> positions(names.size(), kAbsentFeature);
  if (others.empty() || encoding.layout().shape() != Shape::kNamedRow) {
    if (count != names.size()) {
      throw Error(Fault::kBadParameter,
                  formatted("{} expects centers of {} features, got {}", who, names.size(), count),
                  formatted("The features are {}.", abridged(listed(names))));
    }
    for (size_t f = 0; f < names.size(); ++f) positions[f] = f;
    return positions;
  }
  std::unordered_map<std::string, size_t> exact;
  std::unordered_map<std::string, size_t> loose;
  for (size_t i = 0; i < others.size(); ++i) {
    exact.emplace(others[i], i);
    loose.emplace(folded(others[i]), i);
  }
  for (size_t f = 0; f < names.size(); ++f) {
    if (exact.contains(names[f])) {
      positions[f] = exact[names[f]];
    } else if (loose.contains(folded(names[f])) && (!encoding.features()[f].is_category ||
                                                    encoding.layout().options().text == TextReading::kFold)) {
      positions[f] = loose[folded(names[f])];
    }
  }
  if (std::ranges::all_of(positions, [](size_t position) { return position == kAbsentFeature; })) {
    throw Error(Fault::kMissingColumn,
                formatted("{} expects a model with some of the features {}, got one with {}", who,
                          abridged(listed(names)), abridged(listed(others))),
                "Centers are matched by feature name.");
  }
  return positions;
}

}  // namespace pgu
