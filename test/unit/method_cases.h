#pragma once

#include "unit/support.h"

namespace pgu::test {

// A way to call a method. The property, fault and fuzz tests cover each one in method_cases().
struct MethodCase {
  std::string name;
  FitCall call;

  const Method& method() const { return method_named(call.method); }
  bool keeps_rows() const { return method().keeps_rows(); }
};

const std::vector<MethodCase>& method_cases();
// For the names of parameterized tests.
std::ostream& operator<<(std::ostream& out, const MethodCase& method_case);

// Two numbers, a category and a block of two, in three groups, with some of each missing.
Table mixed_table(size_t rows, uint64_t seed);

// Every number that a scorer gives for the rows, and that a reader gives for the model. The SQL functions
// raise an error for one that is not finite.
Array<double> all_outputs(const Model& model, const Table& table);

}  // namespace pgu::test
