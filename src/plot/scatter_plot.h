#pragma once

#include <array>

#include "base/context.h"
#include "plot/label_tally.h"
#include "plot/plot_options.h"

namespace pgu::plot {

// Takes any number of rows in bounded memory. The picture depends on the rows, and not on their order.
class ScatterPlot {
 public:
  static constexpr size_t kMostPoints = 10000;

  explicit ScatterPlot(Context& context) : context_(context) {}

  // A row is left out, and counted, unless x and y are finite.
  void add(double x, double y, Label label);
  // None if there is no point.
  std::optional<std::string> svg(const PlotOptions& options) const;

 private:
  void extend_range(const LabelledPoint& point);
  void reserve_memory();
  std::string caption(std::optional<size_t> sampled) const;

  Context& context_;
  size_t rows_ = 0;
  size_t rows_skipped_ = 0;
  // One more than is drawn, which tells whether any were dropped.
  PointSample sample_{kMostPoints + 1};
  LabelTally labels_;
  std::array<LabelledPoint, 4> extremes_{};  // left, right, bottom, top
  Reservation memory_;
};

}  // namespace pgu::plot
