#include "features/columns.h"

#include <ranges>

#include "base/error.h"

namespace pgu {

void require_same_srid(const Column& expected, std::optional<int32_t> srid) {
  if (!expected.srid || !srid || expected.srid == srid) return;
  throw Error(Fault::kBadData,
              formatted("expected points of SRID {}, got one of SRID {}", *expected.srid, *srid),
              *srid == 0 ? "Name the point's reference system with ST_SetSRID."
                         : "Convert the points with ST_Transform.");
}

std::vector<std::string> names_of(const std::vector<Column>& columns) {
  return {std::from_range, columns | std::views::transform(&Column::name)};
}

}  // namespace pgu
