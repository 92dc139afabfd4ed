#pragma once

#include "features/encoding.h"
#include "rows/row_store.h"

namespace pgu {

// The scales of the columns, and the model of their gaps. `store` must be sorted.
Encoding measure_encoding(Context& context, const InputSummary& input, const RowStore& store);

}  // namespace pgu
