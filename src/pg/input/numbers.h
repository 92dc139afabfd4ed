#pragma once

#include "pg/input/types.h"

// Single values as doubles. Times are seconds, as extract(epoch ...) gives them. No setting changes a result.
namespace pgu::pg {

double numeric_to_double(Datum numeric);
double number_to_double(Form form, Datum datum);
// Nothing if `text`, which is UTF-8, is not a value of that unit.
std::optional<double> text_to_double(Unit unit, std::string_view text);

}  // namespace pgu::pg
