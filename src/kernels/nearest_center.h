#pragma once

#include <cstdint>
#include <vector>

#include "base/matrix.h"
#include "kernels/panels.h"

namespace pgu {

// Finds the center that is nearest by kernels::squared_distance, ties to the lexicographically smaller
// center. Single precision only rules centers out, with a bound on its error, so the answer is the same on
// every CPU.
class NearestCenter {
 public:
  // One for each thread.
  struct Scratch {
    Array<float> floats;
    Array<uint32_t> labels;
    Panels<float> rows;
  };

  // Everything the kernels read.
  struct Tables {
    Matrix centers;
    Array<double> origin;  // single precision holds (x - origin) * scale
    double scale = 1;
    float tolerance = 0;         // relative error of a single-precision sum over the width
    MatrixOf<float> narrow;      // the centers, when few columns make rows across lanes the faster way
    Panels<float> doubled;       // -2 * center
    Array<float> bias;           // a little under |center|^2; infinite in the padding
    Panels<float> coarse;        // `doubled` at 16 bits, two coordinates in each entry
    Array<float> coarse_errors;  // how far that is from `doubled`
  };

  explicit NearestCenter(Matrix centers);

  const Matrix& centers() const { return tables_.centers; }
  uint32_t find(const double* row, Scratch& scratch) const;
  // `rows` is count by width. `distances` receives the squared distances, unless it is null.
  void find_all(const double* rows, size_t count, uint32_t* labels, double* distances,
                Scratch& scratch) const;

 private:
  void add_coarse_table();

  Tables tables_;
};

}  // namespace pgu
