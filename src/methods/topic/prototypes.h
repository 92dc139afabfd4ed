#pragma once

#include "base/context.h"
#include "model/body.h"

namespace pgu::topic {

// Points that stand for the rows, and the search for the nearest of them. Many prototypes are put on shelves
// of similar ones, and a point is compared only with those on its nearest shelves.
class Prototypes {
 public:
  // Rounds the points to single precision, as offsets from their median.
  static Prototypes of_points(Context& context, Matrix points);
  static Prototypes read(ByteReader& in, size_t width, const Poll& poll);
  void write(ByteWriter& out) const;

  size_t size() const { return offsets().rows(); }
  size_t width() const { return offsets().columns(); }
  size_t bytes() const { return offsets().bytes(); }
  double work_per_row() const;
  // The prototypes up to a shift and a scale.
  const MatrixOf<float>& offsets() const { return stored_.offsets; }
  void point(size_t index, double* out) const;

  // `squared` may be null. A point's result does not depend on its batch.
  void find(const double* points, size_t count, uint32_t* indexes, double* squared, Scratch& scratch) const;

 private:
  // point = origin + unit * offset
  struct Stored {
    Array<double> origin;
    double unit = 1;
    MatrixOf<float> offsets;
    Array<uint32_t> shelves;  // of each prototype
  };

  struct Shelf {
    Array<uint32_t> members;
    NearestCenter search;
  };

  Prototypes(Stored stored, const Poll& poll);
  size_t searched_shelves() const;
  // Leaves searched_shelves() of them for each point in scratch.indexes.
  void choose_shelves(const double* points, size_t count, Scratch& scratch) const;

  Stored stored_;
  std::vector<Shelf> shelves_;
  Panels<float> shelf_means_;      // of the offsets
  Array<float> shelf_half_norms_;  // half the squared length of each mean
};

}  // namespace pgu::topic
