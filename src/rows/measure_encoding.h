#pragma once

#include "features/encoding.h"
#include "rows/row_store.h"

namespace pgu {

// The scales of the columns, and the model of their gaps. `store` must be sorted.
Encoding measure_encoding(Context& context, const InputSummary& input, const RowStore& store);

// If the encoding predicts gaps, fits their model to these raw rows.
void add_gap_model(Context& context, const RowBatch& sample, Encoding& encoding);

}  // namespace pgu
