#pragma once

#include <span>

#include "features/columns.h"
#include "pg/input/types.h"

namespace pgu::pg {

// The inverse of reading: values of a type from numbers. They are rounded to what the type and its modifier
// can hold.

// Null if no number can be written as this type. `values` is a block, a time on a dial, or one number.
std::optional<Datum> datum_of_numbers(const Type& type, int32 modifier, const Column& column,
                                      std::span<const double> values);

// `text` is in UTF-8.
Datum datum_of_text(const Type& type, int32 modifier, std::string_view text);

// Replaces the array's NULLs with the values at their positions.
Datum filled_array(const Type& type, int32 modifier, Datum array, std::span<const double> values);

}  // namespace pgu::pg
