#include "linalg/leading_directions.h"

#include "base/random.h"
#include "kernels/product.h"
#include "linalg/dense.h"

namespace pgu {

LeadingDirections leading_directions(Context& context, const Matrix& rows, size_t count, int power_steps,
                                     uint64_t seed) {
  const size_t width = rows.columns();
  Random random(seed);
  Matrix mixes(count, rows.rows());
  for (double& value : mixes) value = random.symmetric();
  const Panels<double> columns = Panels<double>::of_columns(rows.data(), rows.rows(), width);
  Matrix basis;
  for (int step = 0; step <= power_steps; ++step) {
    basis = multiply(context, mixes, columns);
    orthonormalize(context, basis);
    mixes = transposed(multiply(context, rows, Panels<double>::of_rows(basis.data(), count, width)));
  }
  return {std::move(basis), kernels::dot(mixes.data(), mixes.data(), mixes.size())};
}

}  // namespace pgu
