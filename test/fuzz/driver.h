#pragma once

#include "unit/method_cases.h"

// Each *_fuzzer.cpp defines seeds() and run(). An Error is a fine answer to any input; every other exception
// would reach the user as an internal error, and is a finding.
namespace pgu::test {

std::vector<std::string> seeds();
void run(std::string_view input);

// Reports a finding unless `condition` holds.
void require(bool condition, const char* what);
// Lets mutations past the checksum.
std::string with_digest_repaired(std::string_view bytes);
// A few rows that the layout can read.
Table rows_for(const Layout& layout);

// Fits with little memory, and cancels what a user would have to. Whatever is refused must be freed.
void try_fit(const std::function<void(Context&)>& fit);

}  // namespace pgu::test
