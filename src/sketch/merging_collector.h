#pragma once

#include "rows/collector.h"

namespace pgu {

class Sketch;

// A collector that takes sketches in place of rows too.
class MergingCollector : public Collector {
 public:
  using Collector::Collector;

  // It must have the same columns; see reconciled.
  void add_sketch(Sketch& sketch);

 protected:
  // The sketch has this collector's columns, and input() includes it.
  virtual void absorb(Sketch& sketch) = 0;
};

}  // namespace pgu
